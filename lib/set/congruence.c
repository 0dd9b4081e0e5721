#include "set/congruence.h"

#include "set/floors.h"
#include "set/lattice.h"
#include "set/query.h"

/* The whole expression may have room for only one multiple of the modulus. */
static bool pin_by_range(loom_ctx *ctx, struct con con, const struct conj *facts, struct aff *zero)
{
    num low = 0;
    if (conj_lower_bound(ctx, facts, con.aff, &low) != EXTENT_FINITE)
        return false;
    low = num_add(ctx, low, num_mod(ctx, -low, con.modulus));
    *zero = aff_shift(ctx, con.aff, -low);
    return conj_implies(ctx, facts, con_normalize(ctx, con_ge(aff_neg(*zero))));
}

/* Or two close bounds may, and then the first solution past one of them is the only one. */
static bool pin_by_pair(loom_ctx *ctx, struct con con, const struct conj *facts, struct aff *zero)
{
    const struct term top = form_top(con.aff.form);
    for (size_t i = 0; i + 1 < facts->n && top.coef == 1; i++) {
        const struct con lower = facts->cons[i];
        const struct con upper = facts->cons[i + 1];
        const num coef = form_coef(lower.aff.form, top.var);
        if (upper.aff.form != lower.aff.form->negated || lower.modulus != CON_GE || coef == 0)
            continue;
        /* lower = coef * con + rest, where con is a multiple of the modulus. */
        const num period = num_mul(ctx, num_abs(coef), con.modulus);
        if (!num_less(num_add(ctx, lower.aff.constant, upper.aff.constant), period))
            continue;
        const struct aff rest = aff_combine(ctx, 1, lower.aff, -coef, con.aff);
        *zero =
            aff_simplify_floors(ctx, aff_sub(ctx, lower.aff, aff_mod(ctx, rest, period)), facts);
        *zero = lattice_drop_exact_floors(ctx, facts, con_eq(*zero)).aff;
        if (!zero->form->floored && form_coef(zero->form, top.var) != 0)
            return true;
    }
    return false;
}

const struct conj *conj_pin_congruences(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context)
{
    const struct conj *result = conj;
    for (size_t i = 0; conj->has_lattice && i < conj->n && !ctx_is_thrifty(ctx); i++) {
        const struct con con = conj->cons[i];
        struct aff zero;
        if (con.modulus <= 0 || con.aff.form->level < LEVEL_DIM || conj_states(context, con))
            continue;
        const struct conj *facts = conj_intersect(ctx, conj, context);
        if (pin_by_range(ctx, con, facts, &zero) || pin_by_pair(ctx, con, facts, &zero))
            result = conj_add(ctx, result, con_eq(zero));
    }
    return result;
}

const struct conj *conj_expose_congruence(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    for (size_t i = conj->floored ? conj->n : 0;
         i-- > 0 && conj->cons[i].aff.form->level == level;) {
        const struct con con = conj->cons[i];
        const struct var *floor = form_top(con.aff.form).var;
        if (con.modulus != CON_GE || floor->divisor == 0)
            continue;
        const struct term top = form_top(floor->numerator.form);
        const struct aff remainder = aff_mod(ctx, floor->numerator, floor->divisor);
        if (top.var->divisor != 0 ||
            (con.aff.form != remainder.form && con.aff.form != remainder.form->negated))
            continue;
        const num gcd = num_gcd(ctx, top.coef, floor->divisor);
        num low = 0;
        num high = 0;
        if (gcd == 1 || conj_lower_bound(ctx, conj, remainder, &low) != EXTENT_FINITE ||
            conj_lower_bound(ctx, conj, aff_neg(remainder), &high) != EXTENT_FINITE ||
            !num_less(num_sub(ctx, -high, low), gcd))
            continue;
        /* numerator - low is less than gcd past a multiple of the divisor. */
        const struct aff blocks = aff_floor(ctx, aff_shift(ctx, floor->numerator, -low), gcd);
        return conj_add(ctx, conj, con_multiple(blocks, num_floor_div(ctx, floor->divisor, gcd)));
    }
    return conj;
}
