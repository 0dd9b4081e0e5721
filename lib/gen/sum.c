#include "gen/sum.h"

#include "gen/wide.h"
#include "set/floors.h"
#include "set/lattice.h"
#include "set/query.h"

enum {
    /* floord tests a sign at run time; it is worth this many tokens to avoid it. */
    FLOORD_PENALTY = 5,
    /* Any form that stays within 64 bits is better than one that may not. */
    EXCESS_PENALTY = 1000,
    /* Larger offsets that make a dividend non-negative would invite overflow. */
    MAX_OFFSET = 1 << 15
};

/* An estimate of the tokens that aff takes when it follows other terms. */
static size_t cost(struct aff aff)
{
    size_t tokens = aff.constant != 0 ? 2 : 0;
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        tokens += num_abs(term.coef) == 1 ? 2 : 4;
        if (term.var->divisor != 0)
            tokens += cost(term.var->numerator);
    }
    return tokens;
}

/* coef * op(dividend, divisor) + rest */
struct division {
    enum loom_ast_expr_op_type op;
    struct aff dividend, rest;
    num coef;
    size_t cost;
};

/* The search for the best way to write coef * floor + rest. */
struct choice {
    const struct scope *scope;
    const struct conj *facts;
    const struct var *floor;
    num coef;
    struct aff rest;
    bool is_exact; /* the numerator has a known remainder */
    num remainder;
    struct division best;
};

static void consider(loom_ctx *ctx, struct choice *choice, struct division division)
{
    division.cost = cost(division.dividend) + cost(division.rest) +
                    (num_abs(division.coef) == 1 ? 0 : 2) +
                    (division.op == loom_ast_expr_op_fdiv_q ? FLOORD_PENALTY : 0);
    /* A sum that can start with a positive term needs no leading minus. */
    division.cost += division.dividend.constant <= 0 && !division.dividend.form->rising;
    division.cost +=
        division.coef < 0 && division.rest.constant <= 0 && !division.rest.form->rising;
    division.cost += wide_fits(ctx, choice->scope, division.dividend) ? 0 : EXCESS_PENALTY;
    if (!choice->best.dividend.form || division.cost < choice->best.cost)
        choice->best = division;
}

/* The floor is sign * floor(dividend / divisor) plus an affine expression. */
static void consider_dividend(loom_ctx *ctx, struct choice *choice, struct aff dividend, num sign,
                              bool is_natural)
{
    const struct var *floor = choice->floor;
    const num divisor = floor->divisor;
    const num lag = choice->is_exact ? choice->remainder : sign < 0 ? num_add(ctx, divisor, -1) : 0;
    const struct aff whole = aff_floor(
        ctx, aff_combine(ctx, 1, aff_shift(ctx, floor->numerator, -lag), -sign, dividend), divisor);
    struct division division = {
        .op = choice->is_exact ? loom_ast_expr_op_div
              : is_natural     ? loom_ast_expr_op_pdiv_q
                               : loom_ast_expr_op_fdiv_q,
        .dividend = dividend,
        .rest = aff_combine(ctx, 1, choice->rest, choice->coef, whole),
        .coef = sign * choice->coef,
    };
    consider(ctx, choice, division);
    if (division.op != loom_ast_expr_op_pdiv_q || num_mod(ctx, division.coef, divisor) != 0)
        return;
    const num multiple = num_floor_div(ctx, division.coef, divisor);
    division.op = loom_ast_expr_op_pdiv_r;
    division.rest = aff_combine(ctx, 1, division.rest, multiple, dividend);
    division.coef = -multiple;
    consider(ctx, choice, division);
}

/* form is congruent to sign times the numerator's. Tries the constants that suit it best. */
static void consider_form(loom_ctx *ctx, struct choice *choice, const struct form *form, num sign)
{
    const num divisor = choice->floor->divisor;
    const num given = choice->floor->numerator.constant;
    const num residue = num_mod(ctx,
                                choice->is_exact ? sign * num_sub(ctx, given, choice->remainder)
                                : sign > 0       ? given
                                                 : num_sub(ctx, -1, given),
                                divisor);
    num constants[4] = {residue, num_sub(ctx, residue, divisor)};
    size_t n = 2;

    /* The one that leaves no constant outside the division. */
    const num outside = num_mul(ctx, sign * choice->rest.constant, divisor);
    if (num_mod(ctx, choice->rest.constant, num_abs(choice->coef)) == 0) {
        const num base = choice->is_exact ? sign * num_sub(ctx, given, choice->remainder)
                         : sign > 0       ? given
                                          : num_sub(ctx, num_add(ctx, divisor, -1), given);
        constants[n++] = num_add(ctx, base, num_floor_div(ctx, outside, choice->coef));
    }

    num low = 0;
    bool is_bounded =
        !choice->is_exact && ctx->options.prefer_pdiv &&
        conj_lower_bound(ctx, choice->facts, (struct aff){form, 0}, &low) == EXTENT_FINITE;
    if (is_bounded) {
        const num least = num_sub(ctx, num_mod(ctx, num_add(ctx, residue, low), divisor), low);
        if (num_less(residue, least) &&
            num_less(least, num_add(ctx, divisor, num_from_int(ctx, MAX_OFFSET))))
            constants[n++] = least;
    }
    for (size_t i = 0; i < n; i++)
        consider_dividend(ctx, choice, (struct aff){form, constants[i]}, sign,
                          is_bounded && !num_less(constants[i], -low));
}

/* The numerator, with the terms of the rest moved in that it has too. */
static const struct form *absorb_rest(loom_ctx *ctx, const struct choice *choice)
{
    struct aff numerator = choice->floor->numerator;
    for (size_t i = 0; i < choice->rest.form->n; i++) {
        const struct term term = choice->rest.form->terms[i];
        if (form_coef(numerator.form, term.var) == 0 ||
            num_mod(ctx, term.coef, num_abs(choice->coef)) != 0)
            continue;
        const num factor = num_floor_div(ctx, term.coef, choice->coef);
        numerator = aff_combine(ctx, 1, numerator, num_mul(ctx, factor, choice->floor->divisor),
                                aff_var(ctx, term.var));
    }
    return numerator.form;
}

/* The constraints that are known may bound a dividend that the numerator's own form does not. */
static void consider_facts(loom_ctx *ctx, struct choice *choice)
{
    const struct var *floor = choice->floor;
    const struct form *numerator = floor->numerator.form;
    const struct form *opposite = form_centred_mod(ctx, numerator->negated, floor->divisor);
    for (size_t i = 0; i < choice->facts->n; i++) {
        const struct con fact = choice->facts->cons[i];
        if (fact.modulus != CON_GE || (numerator->support & ~fact.aff.form->support) ||
            form_top(fact.aff.form).var->order >= floor->order)
            continue;
        const struct form *reduced = form_centred_mod(ctx, fact.aff.form, floor->divisor);
        if (reduced == numerator)
            consider_form(ctx, choice, fact.aff.form, 1);
        if (reduced == opposite)
            consider_form(ctx, choice, fact.aff.form, -1);
    }
    /* With every coefficient positive, non-negative variables are enough. */
    for (num sign = 1; sign >= -1; sign -= 2) {
        struct term *terms = SCRATCH(ctx, struct term, numerator->n);
        for (size_t i = 0; i < numerator->n; i++)
            terms[i] = (struct term){numerator->terms[i].var,
                                     num_mod(ctx, sign * numerator->terms[i].coef, floor->divisor)};
        if (num_less(floor->divisor, num_from_int(ctx, 64)))
            consider_form(ctx, choice, form_intern(ctx, terms, numerator->n), sign);
    }
}

static struct sum write_sum(loom_ctx *ctx, const struct scope *scope, struct aff aff);

/* Takes the term out of *aff and, unless it turns out to be affine, adds it to sum. */
static void write_floor(loom_ctx *ctx, const struct scope *scope, struct term term, struct aff *aff,
                        struct sum *sum)
{
    const struct var *floor = term.var;
    struct choice choice = {.scope = scope,
                            .facts = scope->generated.hull,
                            .floor = floor,
                            .coef = term.coef,
                            .rest = aff_without(ctx, *aff, floor)};
    choice.is_exact =
        lattice_remainder(ctx, choice.facts, floor->numerator, floor->divisor, &choice.remainder);
    if (choice.is_exact && num_mod(ctx, term.coef, floor->divisor) == 0) {
        *aff = aff_combine(ctx, 1, choice.rest, num_floor_div(ctx, term.coef, floor->divisor),
                           aff_shift(ctx, floor->numerator, -choice.remainder));
        return;
    }
    if (choice.is_exact && num_gcd(ctx, term.coef, floor->divisor) != 1) {
        const struct aff whole = aff_shift(ctx, floor->numerator, -choice.remainder);
        *aff = aff_add(ctx, choice.rest,
                       aff_floor(ctx, aff_scale(ctx, whole, term.coef), floor->divisor));
        return;
    }
    const struct form *absorbed = absorb_rest(ctx, &choice);
    for (num sign = 1; sign >= -1; sign -= 2) {
        const struct form *own = floor->numerator.form;
        consider_form(ctx, &choice, sign > 0 ? own : own->negated, sign);
        if (absorbed != own)
            consider_form(ctx, &choice, sign > 0 ? absorbed : absorbed->negated, sign);
    }
    if (choice.best.op == loom_ast_expr_op_fdiv_q && ctx->options.prefer_pdiv)
        consider_facts(ctx, &choice);

    const struct division best = choice.best;
    LIST_PUSH(ctx, sum->terms,
              {best.coef, draft_binary(ctx, best.op,
                                       sum_draft(ctx, scope, write_sum(ctx, scope, best.dividend)),
                                       draft_int(ctx, floor->divisor))});
    *aff = best.rest;
}

/* Adds multiples of the known equalities where that shortens aff. */
static struct aff use_equalities(loom_ctx *ctx, struct aff aff, const struct conj *facts)
{
    for (size_t i = facts->has_lattice ? facts->n : 0; i-- > 0;) {
        const struct con fact = facts->cons[i];
        if (fact.modulus != CON_EQ || !(fact.aff.form->support & aff.form->support))
            continue;
        for (size_t j = fact.aff.form->n; j-- > 0;) {
            const struct term term = fact.aff.form->terms[j];
            if (num_abs(term.coef) != 1 || !form_involves(aff.form, term.var) ||
                form_has_in_floor(fact.aff.form, term.var))
                continue;
            const struct aff value =
                aff_scale(ctx, aff_without(ctx, fact.aff, term.var), -term.coef);
            const struct aff other = aff_substitute(ctx, aff, subst_var(term.var, &value));
            if (cost(other) < cost(aff) || (aff_is_constant(other) && cost(other) == cost(aff)))
                aff = other;
        }
    }
    return aff;
}

static const struct term *last_floor(const struct form *form)
{
    for (size_t i = form->floored ? form->n : 0; i-- > 0;)
        if (form->terms[i].var->divisor != 0)
            return &form->terms[i];
    return NULL;
}

/* Does not simplify: that could bring back the floor whose dividend is being written. */
static struct sum write_sum(loom_ctx *ctx, const struct scope *scope, struct aff aff)
{
    struct sum divisions = {0};
    for (const struct term *term; (term = last_floor(aff.form));)
        write_floor(ctx, scope, *term, &aff, &divisions);

    const size_t n = aff.form->n + divisions.terms.n;
    struct sum sum = {{SCRATCH(ctx, struct summand, n), n, n}, aff.constant};
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        sum.terms.at[i] =
            (struct summand){term.coef, draft_id(ctx, scope_name(ctx, scope, term.var))};
    }
    for (size_t i = 0; i < divisions.terms.n; i++)
        sum.terms.at[n - 1 - i] = divisions.terms.at[i];
    return sum;
}

/* A larger common denominator would bring the numerator much nearer to overflow. */
enum { MAX_DENOMINATOR = 12 };

/* Floors whose remainders are known are fractions, and several of those add up to one. */
static struct aff add_up_fractions(loom_ctx *ctx, struct aff aff, const struct conj *facts)
{
    struct aff rest = aff;
    struct aff numerator = aff_constant(ctx, 0);
    num divisor = 1;
    size_t n = 0;
    for (size_t i = 0; facts->has_lattice && aff.form->floored && i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        const struct var *floor = term.var;
        num remainder = 0;
        if (floor->divisor == 0 ||
            !lattice_remainder(ctx, facts, floor->numerator, floor->divisor, &remainder))
            continue;
        const num common = num_lcm(ctx, divisor, floor->divisor);
        if (num_less(MAX_DENOMINATOR, common))
            continue;
        const num factor = num_mul(ctx, term.coef, num_floor_div(ctx, common, floor->divisor));
        const struct aff multiple = aff_shift(ctx, floor->numerator, -remainder);
        numerator =
            aff_combine(ctx, num_floor_div(ctx, common, divisor), numerator, factor, multiple);
        divisor = common;
        rest = aff_without(ctx, rest, floor);
        n++;
    }
    return n > 1 ? aff_add(ctx, rest, aff_floor(ctx, numerator, divisor)) : aff;
}

struct sum sum_from_aff(loom_ctx *ctx, const struct scope *scope, struct aff aff)
{
    const struct conj *facts = scope->generated.hull;
    aff = use_equalities(ctx, aff_simplify_floors(ctx, aff, facts), facts);
    return write_sum(ctx, scope, add_up_fractions(ctx, aff, facts));
}

static const struct draft *add_term(loom_ctx *ctx, const struct draft *left, struct summand term)
{
    const num shown = left ? num_abs(term.coef) : term.coef;
    const struct draft *right = term.factor;
    if (!right)
        right = draft_int(ctx, shown);
    else if (shown == -1)
        right = draft_op(ctx, loom_ast_expr_op_minus, &right, 1);
    else if (shown != 1)
        right = draft_binary(ctx, loom_ast_expr_op_mul, draft_int(ctx, shown), right);
    return draft_binary(ctx, term.coef < 0 ? loom_ast_expr_op_sub : loom_ast_expr_op_add, left,
                        right);
}

static const struct draft *draft_in_order(loom_ctx *ctx, struct sum sum)
{
    /* Starting with a positive term saves a minus sign. */
    size_t first = 0;
    while (first < sum.terms.n && sum.terms.at[first].coef < 0)
        first++;
    const struct draft *result = NULL;
    if (first < sum.terms.n) {
        result = add_term(ctx, NULL, sum.terms.at[first]);
    } else if (sum.constant > 0 || sum.terms.n == 0) {
        result = draft_int(ctx, sum.constant);
        sum.constant = 0;
    }
    for (size_t i = 0; i < sum.terms.n; i++)
        if (i != first)
            result = add_term(ctx, result, sum.terms.at[i]);
    return sum.constant == 0 ? result : add_term(ctx, result, (struct summand){sum.constant, NULL});
}

const struct draft *sum_draft(loom_ctx *ctx, const struct scope *scope, struct sum sum)
{
    /* A partial sum may overflow where the whole does not; another term can then come last. */
    struct safest best = safest_of(ctx, scope, draft_in_order(ctx, sum));
    for (size_t last = sum.terms.n; last-- > 0 && best.excess > 0;) {
        struct sum others = {.constant = sum.constant};
        for (size_t i = 0; i < sum.terms.n; i++)
            if (i != last)
                LIST_PUSH(ctx, others.terms, sum.terms.at[i]);
        if (others.terms.n + (sum.constant != 0) > 1)
            safest_try(ctx, scope, &best,
                       add_term(ctx, draft_in_order(ctx, others), sum.terms.at[last]));
    }
    return best.draft;
}

const struct draft *draft_aff(loom_ctx *ctx, const struct scope *scope, struct aff aff)
{
    return sum_draft(ctx, scope, sum_from_aff(ctx, scope, aff));
}
