#include "set/congruence.h"

#include "set/floors.h"
#include "set/lattice.h"
#include "set/pool.h"
#include "set/query.h"

/* Two close bounds may leave room for one solution only: the first past one of them. */
static bool pin(loom_ctx *ctx, struct con con, const struct conj *facts, struct aff *zero)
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

/* Congruences modulo 3 and 4 have become one modulo 12, and either may pin the variable alone. */
static bool pin_by_factor(loom_ctx *ctx, struct con con, const struct conj *facts, struct aff *zero)
{
    static const num primes[] = {2, 3, 5, 7, 11, 13};
    for (size_t i = 0; i < sizeof primes / sizeof *primes; i++) {
        num others = con.modulus;
        while (num_mod(ctx, others, primes[i]) == 0)
            others = num_floor_div(ctx, others, primes[i]);
        if (others == 1 || others == con.modulus)
            continue;
        const struct con part =
            con_normalize(ctx, con_multiple(con.aff, num_floor_div(ctx, con.modulus, others)));
        if (part.modulus > 0 && part.aff.form->level == con.aff.form->level &&
            pin(ctx, part, facts, zero))
            return true;
    }
    return false;
}

static const struct conj *pin_all(loom_ctx *ctx, const struct conj *conj,
                                  const struct conj *context)
{
    const struct conj *result = conj;
    for (size_t i = 0; i < conj->n && !ctx_is_thrifty(ctx); i++) {
        const struct con con = conj->cons[i];
        struct aff zero;
        if (con.modulus <= 0 || conj_states(context, con))
            continue;
        const struct conj *facts = conj_intersect(ctx, conj, context);
        if (pin(ctx, con, facts, &zero) || pin_by_factor(ctx, con, facts, &zero))
            result = conj_add(ctx, result, con_eq(zero));
    }
    return result;
}

const struct conj *conj_pin_congruences(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context)
{
    return conj->has_congruence ? recently(ctx, RECENT_PIN, pin_all, conj, context) : conj;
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

static struct con drop_rounding(loom_ctx *ctx, struct con con, const struct conj *context)
{
    const struct form *form = con.aff.form;
    for (size_t i = 0; con.modulus == CON_GE && form->floored && i < form->n; i++) {
        const struct var *floor = form->terms[i].var;
        const num sign = form->terms[i].coef > 0 ? 1 : -1;
        num excess = 0;
        if (floor->divisor != num_abs(form->terms[i].coef))
            continue;
        const struct aff rest = aff_without(ctx, con.aff, floor);
        if (!lattice_remainder(ctx, context, rest, floor->divisor, &excess))
            continue;
        const num slack = sign > 0 ? 0 : num_add(ctx, floor->divisor, -1);
        return con_ge(aff_shift(ctx, aff_combine(ctx, 1, rest, sign, floor->numerator),
                                num_sub(ctx, slack, excess)));
    }
    return con;
}

const struct conj *conj_drop_rounding(loom_ctx *ctx, const struct conj *conj,
                                      const struct conj *context)
{
    if (!conj->floored || !context->has_lattice)
        return conj;
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    for (size_t i = 0; i < conj->n; i++)
        cons[i] = drop_rounding(ctx, conj->cons[i], context);
    return conj_make(ctx, cons, conj->n);
}

bool congruence_extend(loom_ctx *ctx, struct con con, const struct conj *own,
                       const struct conj *other, struct con *extended)
{
    num miss = 0;
    if (con.modulus <= 0 || !lattice_remainder(ctx, other, con.aff, con.modulus, &miss))
        return false;
    /* A multiple of another expression, which vanishes on own, may make up for the miss. */
    for (size_t i = 0; i < own->n; i++) {
        const struct con pivot = own->cons[i];
        num height = 0;
        num inverse = 0;
        num unused = 0;
        if (pivot.modulus == CON_GE || pivot.aff.form == con.aff.form ||
            num_mod(ctx, pivot.modulus, con.modulus) != 0 ||
            !lattice_remainder(ctx, other, pivot.aff, con.modulus, &height) || height == 0)
            continue;
        const num gcd = num_bezout(ctx, height, con.modulus, &inverse, &unused);
        if (num_mod(ctx, miss, gcd) != 0)
            continue;
        const num factor = num_mul(ctx, num_floor_div(ctx, miss, gcd), inverse);
        *extended = con_normalize(
            ctx, con_multiple(aff_combine(ctx, 1, con.aff, -factor, pivot.aff), con.modulus));
        return true;
    }
    const num shared = num_gcd(ctx, miss, con.modulus);
    *extended = con_normalize(ctx, con_multiple(con.aff, shared));
    return shared != 1;
}

/* aff mod modulus < length */
struct arc {
    struct aff aff;
    num modulus, length;
};

static bool as_arc(loom_ctx *ctx, struct con con, struct arc *arc)
{
    if (con.modulus != CON_GE || !con.aff.form->floored) {
        *arc = (struct arc){con.aff, con.modulus, 1};
        return con.modulus > 0;
    }
    const struct term top = form_top(con.aff.form);
    if (top.var->divisor <= 0 || top.var->divisor != num_abs(top.coef))
        return false;
    /* The constraint is r <= edge, or r >= edge, of the remainder r. */
    const num sign = top.coef > 0 ? 1 : -1;
    const struct aff edge =
        aff_combine(ctx, sign, con.aff, 1, aff_mod(ctx, top.var->numerator, top.var->divisor));
    *arc = (struct arc){top.var->numerator, top.var->divisor, num_add(ctx, edge.constant, 1)};
    if (sign < 0) {
        arc->aff = aff_shift(ctx, arc->aff, -edge.constant);
        arc->length = num_sub(ctx, arc->modulus, edge.constant);
    }
    return aff_is_constant(edge);
}

/* Whether b starts within a, or right after it. */
static bool extend_arc(loom_ctx *ctx, struct arc a, struct arc b, struct con *joined)
{
    const struct aff offset = aff_sub(ctx, a.aff, b.aff);
    const num start = num_mod(ctx, offset.constant, a.modulus);
    if (num_mod(ctx, offset.form->content, a.modulus) != 0 || num_less(a.length, start))
        return false;
    const num last = num_add(ctx, num_max(a.length, num_add(ctx, start, b.length)), -1);
    /* Of the two ends, that which needs no constant in the remainder is the shorter to write. */
    const struct aff from_end = aff_shift(ctx, a.aff, num_sub(ctx, -1, last));
    if (num_mod(ctx, from_end.constant, a.modulus) == 0)
        *joined = con_ge(aff_shift(ctx, aff_mod(ctx, from_end, a.modulus),
                                   num_sub(ctx, num_add(ctx, last, 1), a.modulus)));
    else
        *joined = con_ge(aff_shift(ctx, aff_neg(aff_mod(ctx, a.aff, a.modulus)), last));
    *joined = con_normalize(ctx, *joined);
    return true;
}

bool remainders_join(loom_ctx *ctx, struct con con, con_list others, struct con *joined)
{
    struct arc own;
    struct arc other;
    if (!as_arc(ctx, con, &own))
        return false;
    for (size_t i = 0; i < others.n; i++)
        if (as_arc(ctx, others.at[i], &other) && other.modulus == own.modulus &&
            (extend_arc(ctx, own, other, joined) || extend_arc(ctx, other, own, joined)))
            return true;
    return false;
}
