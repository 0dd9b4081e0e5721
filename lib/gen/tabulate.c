#include "gen/tabulate.h"

#include "set/query.h"

enum {
    /* Shorter guards are not worth the work. */
    LONG_GUARD = 100,
    MAX_CASES = 16
};

static size_t form_length(const struct form *form)
{
    size_t length = form->n;
    for (size_t i = 0; form->floored && i < form->n; i++)
        if (form->terms[i].var->divisor != 0)
            length += 2 + form_length(form->terms[i].var->numerator.form);
    return length;
}

static size_t length_of(const struct set *set)
{
    size_t length = 0;
    for (size_t p = 0; p < set->n; p++)
        for (size_t i = 0; i < set->parts[p]->n; i++)
            length += 1 + form_length(set->parts[p]->cons[i].aff.form);
    return length;
}

struct few_values {
    struct aff variable;
    num first, count;
};

/* Looks for the variable inside a floor that has the fewest values, but more than one. */
static void find_few(loom_ctx *ctx, const struct conj *facts, const struct form *form,
                     bool is_divided, struct few_values *best)
{
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        const struct aff variable = aff_var(ctx, var);
        num low = 0;
        num high = 0;
        if (var->divisor != 0)
            find_few(ctx, facts, var->numerator.form, true, best);
        if (var->divisor != 0 || !is_divided ||
            conj_lower_bound(ctx, facts, variable, &low) != EXTENT_FINITE ||
            conj_lower_bound(ctx, facts, aff_neg(variable), &high) != EXTENT_FINITE)
            continue;
        const num count = num_sub(ctx, num_sub(ctx, 1, high), low);
        if (count > 1 && num_less(count, best->count))
            *best = (struct few_values){variable, low, count};
    }
}

static const struct set *tabulate(loom_ctx *ctx, struct facts facts, const struct set *guard,
                                  num max_cases)
{
    struct few_values few = {.count = max_cases + 1};
    for (size_t p = 0; p < guard->n; p++)
        for (size_t i = 0; i < guard->parts[p]->n; i++)
            find_few(ctx, facts.hull, guard->parts[p]->cons[i].aff.form, false, &few);
    if (!few.variable.form)
        return guard;
    const struct set *cases = set_empty(ctx);
    for (num k = 0; k < few.count; k++) {
        const struct aff value = aff_constant(ctx, num_add(ctx, few.first, k));
        const struct conj *here =
            conj_add(ctx, conj_universe(ctx), con_eq(aff_sub(ctx, few.variable, value)));
        const struct facts given = facts_add(ctx, facts, here);
        const struct set *own = facts_gist(
            ctx, given,
            set_substitute(ctx, guard, subst_var(few.variable.form->terms[0].var, &value)));
        cases = set_union(
            ctx, cases, set_restrict(ctx, tabulate(ctx, given, own, max_cases / few.count), here));
    }
    cases = facts_gist(ctx, facts, cases);
    return length_of(cases) < length_of(guard) ? cases : guard;
}

const struct set *tabulate_guard(loom_ctx *ctx, struct facts facts, const struct set *guard)
{
    const bool is_long =
        guard->n <= MAX_CASES && set_has_floors(guard) && length_of(guard) > LONG_GUARD;
    return is_long && !ctx_is_thrifty(ctx) ? tabulate(ctx, facts, guard, MAX_CASES) : guard;
}
