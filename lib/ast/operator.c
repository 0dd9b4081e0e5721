/* The names of operators, and which of them a tree uses. */
#include "ast/node.h"

#define NAMED(op) [loom_ast_expr_op_##op] = #op

const char *operator_name(enum loom_ast_expr_op_type op)
{
    static const char *const names[N_OPERATORS] = {
        NAMED(and),       NAMED(and_then), NAMED(or),     NAMED(or_else), NAMED(max),
        NAMED(min),       NAMED(minus),    NAMED(add),    NAMED(sub),     NAMED(mul),
        NAMED(div),       NAMED(fdiv_q),   NAMED(pdiv_q), NAMED(pdiv_r),  NAMED(zdiv_r),
        NAMED(cond),      NAMED(select),   NAMED(eq),     NAMED(le),      NAMED(lt),
        NAMED(ge),        NAMED(gt),       NAMED(call),   NAMED(access),  NAMED(member),
        NAMED(address_of)};
    return names[op];
}

bool operator_check(loom_ctx *ctx, enum loom_ast_expr_op_type op)
{
    if ((unsigned)op < N_OPERATORS)
        return true;
    ctx_error(ctx, loom_error_invalid, "%d is not an operator", (int)op);
    return false;
}

uint32_t expr_operators(const loom_ast_expr *expr)
{
    if (!expr || expr->type != loom_ast_expr_op)
        return 0;
    uint32_t operators = UINT32_C(1) << expr->op;
    for (unsigned i = 0; i < expr->n_args; i++)
        operators |= expr_operators(expr->args[i]);
    return operators;
}

uint32_t node_operators(const loom_ast_node *node)
{
    uint32_t operators =
        expr_operators(node->expr) | expr_operators(node->init) | expr_operators(node->inc);
    for (size_t i = 0; i < node->n_children; i++)
        operators |= node_operators(node->children[i]);
    return operators;
}

static loom_stat foreach_operator(loom_ctx *ctx, uint32_t operators,
                                  loom_stat (*fn)(enum loom_ast_expr_op_type type, void *user),
                                  void *user)
{
    const uint64_t errors_before = ctx->n_errors;
    for (int op = 0; op < N_OPERATORS; op++)
        if ((operators >> op & 1) && fn((enum loom_ast_expr_op_type)op, user) < 0) {
            ctx_callback_failed(ctx, errors_before);
            return loom_stat_error;
        }
    return loom_stat_ok;
}

loom_stat loom_ast_expr_foreach_ast_expr_op_type(
    loom_ast_expr *expr, loom_stat (*fn)(enum loom_ast_expr_op_type type, void *user), void *user)
{
    return expr ? foreach_operator(expr->ctx, expr_operators(expr), fn, user) : loom_stat_error;
}

loom_stat loom_ast_node_foreach_ast_expr_op_type(
    loom_ast_node *node, loom_stat (*fn)(enum loom_ast_expr_op_type type, void *user), void *user)
{
    return node ? foreach_operator(node->ctx, node_operators(node), fn, user) : loom_stat_error;
}
