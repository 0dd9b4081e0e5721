/*
 * The loops of a kernel, with what is known of them, in no target's terms.
 *
 * A user node is a call with one argument for each operand of its statement: an access, or the
 * value of a coordinate. No iterator has the name of an argument, and every loop has an end.
 */
#ifndef LOOM_MAP_NEST_H
#define LOOM_MAP_NEST_H

#include "analysis/reduction.h"
#include "ast/node.h"
#include "gen/build.h"
#include "kernel/hint.h"

enum analysis {
    ANALYSIS_NONE,
    ANALYSIS_PARALLEL, /* decides for each loop whether it is parallel */
    ANALYSIS_EXPLAINED /* and finds a conflict if it is not */
};

struct reduced {
    const struct argument *variable;
    enum reduction reduction;
};

typedef LIST(const struct argument *) variable_list;

/* In the store. Without an analysis, only loops with HINT_SIMD are judged. */
struct parallelism {
    /* Exact: no two iterations of one execution conflict, but on locals that are declared inside.
     */
    bool is_parallel;
    const char *conflict; /* may be NULL */
    /* If there are any, it is not parallel, but would be with a copy of these for each thread. */
    size_t n_reduced;
    const struct reduced *reduced;
    variable_list locals; /* to be declared in its body; always set */
    unsigned hints;
    const struct scope *scope;         /* inside it */
    const struct directive *directive; /* see map/threads.h */
};

/* The boundary holds the result. */
loom_ast_node *nest_generate(loom_ctx *ctx, const loom_kernel *kernel, enum analysis analysis);
/* With the scope and the other hooks of build. Nothing is known of the loops. */
loom_ast_node *nest_generate_plain(loom_ctx *ctx, const loom_kernel *kernel, loom_ast_build build);

/* Takes node. The boundary holds the result. */
loom_ast_node *nest_hold(loom_ctx *ctx, loom_ast_node *node);

/* The locals that node uses, and that no loop in it declares. In scratch memory. */
variable_list nest_free_locals(loom_ctx *ctx, const loom_ast_node *node);

/* None of these jumps. */

bool has_variable(variable_list list, const struct argument *variable);
void nest_release(void *node);

const struct statement *nest_statement(const loom_ast_node *user);
const struct parallelism *nest_parallelism(const loom_ast_node *loop);
/* Whether a loop that can run more than once is in node, or is node. */
bool nest_has_loop(const loom_ast_node *node);
/* Whether node is a parallel loop that can run more than once, up to one inclusive or strict bound.
 */
bool nest_can_share(const loom_ast_node *node);
/* The same, but for its reductions. */
bool nest_can_reduce(const loom_ast_node *node);
/* How many such loops, from node on, are perfectly nested and scan a box. */
size_t nest_box_depth(const loom_ast_node *node);
/* expr may be NULL. */
bool expr_mentions(const loom_ast_expr *expr, const loom_id *id);
/* Whether an expression of the loops, a condition or an operand has the id. */
bool nest_mentions(const loom_ast_node *node, const loom_id *id);

/* Whether the caller gives an address, with nothing but the declaration to say what is there. */
static inline bool variable_is_pointer(const struct argument *variable)
{
    return variable->origin == ORIGIN_ARGUMENT && variable->rank > 0 && !variable->is_reference &&
           variable->aliasing != ALIASING_OBJECT;
}

static inline const loom_ast_expr *nest_operand(const loom_ast_node *user, const struct typed *expr)
{
    return user->expr->args[1 + expr->operand];
}

#endif
