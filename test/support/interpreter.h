/* Runs and inspects ASTs through the public interface, holding them to every promise of it. */
#ifndef LOOM_TEST_INTERPRETER_H
#define LOOM_TEST_INTERPRETER_H

#include <polyloom/polyloom.h>

#include "support/trace.h"

/*
 * Appends the calls to trace, whose names live as long as the AST. Returns NULL, or the fault.
 * Any value that needs more than bits bits, which are at most 127, is one.
 */
const char *interpret(loom_ast_node *ast, const struct params *params, int bits,
                      struct trace *trace, struct texts *texts);

/* The fault of a run that was cut short. */
extern const char too_many_iterations[];

/* Finds the faults that need no run: in names, in the use of operators, in obeying options. */
const char *inspect(loom_ast_node *ast, const struct params *params, struct texts *texts);

/* The name of an identifier, which lives as long as the expression. */
static inline const char *expr_name(loom_ast_expr *expr)
{
    loom_id *id = loom_ast_expr_id_get_id(expr);
    const char *name = loom_id_get_name(id);
    loom_id_free(id);
    return name ? name : "";
}

static inline void release_expr(loom_ast_expr **expr)
{
    loom_ast_expr_free(*expr);
}

static inline void release_node(loom_ast_node **node)
{
    loom_ast_node_free(*node);
}

/* Variables that give up their reference at the end of the block. */
#define SCOPED_EXPR __attribute__((cleanup(release_expr))) loom_ast_expr *
#define SCOPED_NODE __attribute__((cleanup(release_node))) loom_ast_node *

#endif
