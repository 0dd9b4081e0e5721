#include "gen/wide.h"

#include "ast/ranges.h"
#include "gen/known.h"
#include "set/query.h"

/* The facts without divisions, which are slow with such numbers, and the parameters' ranges. */
static const struct conj *plain_facts(loom_ctx *ctx, const struct scope *scope,
                                      const struct form *asked)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj *hull = scope->generated.hull;
    con_list facts = {0};
    for (size_t i = 0; i < hull->n; i++)
        if (!hull->cons[i].aff.form->floored && hull->cons[i].modulus <= 0)
            LIST_PUSH(ctx, facts, hull->cons[i]);
    for (size_t i = 0; i < scope->params.n; i++) {
        const struct aff param = aff_var(ctx, scope->params.vars[i]);
        const struct interval own = known_aff_range(ctx, scope, param);
        if (!interval_fits(own, WIDE_BITS) ||
            !((hull->support | asked->support) & param.form->support))
            continue;
        LIST_PUSH(ctx, facts, con_ge(aff_shift(ctx, param, -num_from_int(ctx, (int64_t)own.low))));
        LIST_PUSH(ctx, facts,
                  con_ge(aff_shift(ctx, aff_neg(param), num_from_int(ctx, (int64_t)own.high))));
    }
    hull = conj_from_normal(ctx, facts.at, facts.n);
    arena_release(&ctx->scratch, mark);
    return hull;
}

static bool is_never_negative(loom_ctx *ctx, const struct conj *facts, struct aff aff)
{
    num low = 0;
    if (!aff.form->floored)
        return conj_implies(ctx, facts, con_normalize(ctx, con_ge(aff)));
    return conj_lower_bound(ctx, facts, aff, &low) != EXTENT_UNBOUNDED && low >= 0;
}

bool wide_fits(loom_ctx *ctx, const struct scope *scope, struct aff aff)
{
    if (!known_has_wide(ctx, scope->known))
        return true;
    const struct interval range = known_aff_range(ctx, scope, aff);
    if (interval_fits(range, WIDE_BITS))
        return true;
    const struct conj *facts = plain_facts(ctx, scope, aff.form);
    return (range.low >= INT64_MIN ||
            is_never_negative(ctx, facts, aff_shift(ctx, aff, -num_from_int(ctx, INT64_MIN)))) &&
           (range.high <= INT64_MAX ||
            is_never_negative(ctx, facts,
                              aff_shift(ctx, aff_neg(aff), num_from_int(ctx, INT64_MAX))));
}

static struct aff variable_named(loom_ctx *ctx, const struct scope *scope, loom_id *id)
{
    for (const struct open_loop *loop = scope->loops; loop; loop = loop->outer)
        if (loop->iterator == id)
            return aff_var(ctx, loop->dim);
    return aff_var(ctx, param_var(ctx, id));
}

/* Has no form unless the operation is affine. */
static struct aff apply(loom_ctx *ctx, enum loom_ast_expr_op_type op, struct aff a, struct aff b)
{
    switch (op) {
    case loom_ast_expr_op_minus:
        return aff_neg(a);
    case loom_ast_expr_op_add:
        return aff_add(ctx, a, b);
    case loom_ast_expr_op_sub:
        return aff_sub(ctx, a, b);
    case loom_ast_expr_op_mul:
        return aff_scale(ctx, b, a.constant);
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_fdiv_q:
    case loom_ast_expr_op_pdiv_q:
        return aff_floor(ctx, a, b.constant);
    case loom_ast_expr_op_pdiv_r:
        return aff_mod(ctx, a, b.constant);
    default:
        return (struct aff){0};
    }
}

static struct aff count_excess(loom_ctx *ctx, const struct scope *scope, const struct draft *draft,
                               size_t *excess)
{
    if (draft->n == 0)
        return draft->id ? variable_named(ctx, scope, draft->id) : aff_constant(ctx, draft->value);
    const struct aff first = count_excess(ctx, scope, draft->args[0], excess);
    struct aff last = first;
    for (size_t i = 1; i < draft->n; i++)
        last = count_excess(ctx, scope, draft->args[i], excess);
    const struct aff value =
        first.form && last.form ? apply(ctx, draft->op, first, last) : (struct aff){0};
    *excess += value.form && !wide_fits(ctx, scope, value);
    return value;
}

size_t wide_excess(loom_ctx *ctx, const struct scope *scope, const struct draft *draft)
{
    size_t excess = 0;
    if (draft && known_has_wide(ctx, scope->known) && !ctx_is_thrifty(ctx))
        count_excess(ctx, scope, draft, &excess);
    return excess;
}
