/* A client that knows only isl. Each part prints the same, or an equivalent program, on both. */
#ifndef LOOM_TEST_DROPIN_CLIENT_H
#define LOOM_TEST_DROPIN_CLIENT_H

#include <isl/aff.h>
#include <isl/ast_build.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/schedule_node.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <stdbool.h>
#include <string.h>

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: not true: %s\n", file, line, text);
        exit(EXIT_FAILURE);
    }
}

/* These print statements of a C function of n and m, which trace(name, values...) observes. */
void act_as_ppcg(isl_ctx *ctx);
void act_as_polly(isl_ctx *ctx);
void generate_every_form(isl_ctx *ctx);
/* These print text. */
void use_objects(isl_ctx *ctx);
void make_mistakes(isl_ctx *ctx);

isl_printer *c_printer(isl_ctx *ctx);
/* Prints trace("name", expr...); for the arguments of expr from first on. Takes expr. */
isl_printer *print_trace(isl_printer *p, const char *name, isl_ast_expr *expr, int first);
/* A printing hook that traces a statement's call. */
isl_printer *print_call(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                        void *user);
/* The statement instance as a function of the iterators. */
isl_pw_multi_aff *instance_at(isl_ast_build *build);
/* Whether the innermost loop of build carries none of the dependences. */
bool is_parallel(isl_ast_build *build, const char *dependences);

#endif
