#include "analysis/plan_expr.h"

#include "gen/piecewise.h"

static void release_expr(void *expr)
{
    loom_ast_expr_free(expr);
}

loom_ast_expr *plan_keep(loom_ctx *ctx, loom_ast_expr *expr)
{
    if (!expr)
        ctx_unwind(ctx);
    ctx_store_own(ctx, expr, release_expr);
    return expr;
}

loom_ast_expr *plan_number(loom_ctx *ctx, num value)
{
    return plan_keep(ctx, expr_from_num(ctx, value));
}

/* Sums and products of such integers fit 64 bits. */
static bool is_small(const loom_ast_expr *expr)
{
    return expr->type == loom_ast_expr_int && !expr->big && expr->small == (int32_t)expr->small;
}

static bool fold(enum loom_ast_expr_op_type op, int64_t a, int64_t b, int64_t *value)
{
    switch (op) {
    case loom_ast_expr_op_add:
        *value = a + b;
        return true;
    case loom_ast_expr_op_sub:
        *value = a - b;
        return true;
    case loom_ast_expr_op_mul:
        *value = a * b;
        return true;
    case loom_ast_expr_op_pdiv_q:
        *value = a / b;
        return true;
    case loom_ast_expr_op_le:
        *value = a <= b;
        return true;
    default:
        return false;
    }
}

loom_ast_expr *plan_binary(enum loom_ast_expr_op_type op, loom_ast_expr *a, loom_ast_expr *b)
{
    int64_t value = 0;
    if (is_small(a) && is_small(b) && fold(op, a->small, b->small, &value))
        return plan_number(a->ctx, num_from_int(a->ctx, value));
    const bool is_product = op == loom_ast_expr_op_mul;
    const bool is_sum = op == loom_ast_expr_op_add;
    if (is_product ? expr_is_int(a, 0) || expr_is_int(b, 1) : is_sum && expr_is_int(b, 0))
        return a;
    if (is_product ? expr_is_int(b, 0) || expr_is_int(a, 1) : is_sum && expr_is_int(a, 0))
        return b;
    loom_ast_expr *result = expr_binary(op, loom_ast_expr_copy(a), loom_ast_expr_copy(b));
    const struct interval range = interval_of_width(PLAN_BITS);
    return plan_keep(a->ctx, expr_set_range(result, &range, false));
}

loom_ast_expr *plan_function(loom_ctx *ctx, const struct scope *scope, piece_list pieces)
{
    const struct function function = {.n = pieces.n, .pieces = pieces.at};
    return plan_keep(ctx, draft_finish(ctx, scope->known, draft_function(ctx, scope, &function)));
}

loom_ast_expr *plan_function_or_0(loom_ctx *ctx, const struct scope *scope, piece_list pieces)
{
    piece_list total = {0};
    const struct set *rest = set_from_conj(ctx, scope->generated.hull);
    for (size_t i = 0; i < pieces.n; i++) {
        LIST_PUSH(ctx, total, pieces.at[i]);
        rest = set_subtract(ctx, rest, pieces.at[i].domain);
    }
    LIST_PUSH(ctx, total, (struct piece){set_simplify(ctx, rest), aff_constant(ctx, 0)});
    return plan_function(ctx, scope, total);
}
