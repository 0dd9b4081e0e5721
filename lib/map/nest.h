/*
 * The loops of a kernel, with what is known of them, in no target's terms.
 *
 * A user node is a call with one argument for each operand of its statement: an access, or the
 * value of a coordinate. No iterator has the name of an argument, and every loop has an end.
 */
#ifndef LOOM_MAP_NEST_H
#define LOOM_MAP_NEST_H

#include <polyloom/ast_build.h>

#include "ast/node.h"
#include "kernel/kernel.h"

enum analysis {
    ANALYSIS_NONE,
    ANALYSIS_PARALLEL, /* decides for each loop whether it is parallel */
    ANALYSIS_EXPLAINED /* and finds a conflict if it is not */
};

enum { SHORT_LOOP_ITERATIONS = 1024 };

struct parallelism {
    bool is_parallel;     /* exact: no two iterations of one execution conflict */
    bool is_short;        /* parallel, and sure to end within SHORT_LOOP_ITERATIONS */
    const char *conflict; /* may be NULL */
    const void *note;     /* see nest_generate_noting */
};

/* The boundary holds the result. */
loom_ast_node *nest_generate(loom_ctx *ctx, const loom_kernel *kernel, enum analysis analysis);
/* The same, and an analysis also keeps what note returns for each loop. */
typedef const void *loop_note(loom_ctx *ctx, const loom_kernel *kernel,
                              const loom_ast_build *build);
loom_ast_node *nest_generate_noting(loom_ctx *ctx, const loom_kernel *kernel,
                                    enum analysis analysis, loop_note *note);

/* Takes node. The boundary holds the result. */
loom_ast_node *nest_hold(loom_ctx *ctx, loom_ast_node *node);

/* None of these jumps. */

void nest_release(void *node);

const struct statement *nest_statement(const loom_ast_node *user);
/* Needs an analysis. */
const struct parallelism *nest_parallelism(const loom_ast_node *loop);
/* Whether a loop that can run more than once is in node, or is node. */
bool nest_has_loop(const loom_ast_node *node);
/* Whether node is a parallel loop that can run more than once, up to one inclusive or strict bound.
 */
bool nest_can_share(const loom_ast_node *node);
/* How many such loops, from node on, are perfectly nested and scan a box. */
size_t nest_box_depth(const loom_ast_node *node);
/* Whether an expression of the loops, a condition or an operand has the id. */
bool nest_mentions(const loom_ast_node *node, const loom_id *id);

static inline const loom_ast_expr *nest_operand(const loom_ast_node *user, const struct typed *expr)
{
    return user->expr->args[1 + expr->operand];
}

#endif
