/* Projections, least values and sample points. */
#include "set/extremum.h"
#include "set/project.h"
#include "support/set_trial.h"

PROPERTY(projection_agrees_with_enumeration, 200)
{
    const struct set *set = set_restrict(t->ctx, random_set(t), box(t));
    const int first = rng_below(&t->rng, t->n_vars);
    const struct set *outer = noted(t, "outer", set_project(t->ctx, set, t->vars[first]->level));
    int fibre = 1;

    REQUIRE(t, set_level(outer) < t->vars[first]->level);
    for (int i = first; i < t->n_vars; i++)
        fibre *= 2 * t->radius + 1;
    for (int start = 0; start < t->n_points; start += fibre) {
        bool exists = false;
        for (int point = start; point < start + fibre && !exists; point++)
            exists = holds_at(t, set, point);
        REQUIRE(t, holds_at(t, outer, start) == exists);
    }
}

PROPERTY(projection_agrees_with_isl, 200)
{
    /* An unbounded variable with a huge coefficient leaves as many cases. */
    t->has_huge = false;
    const struct set *set = noted_conj(t, "operand", random_conj(t, NULL));
    const uint32_t level = random_var(t)->level;
    const struct set *outer = noted(t, "outer", set_project(t->ctx, set, level));
    isl_set *ours = judge_set(t, outer);

    REQUIRE(t, set_level(outer) < level);
    REQUIRE(t, judge_equal(t, ours, judge_project(t, set, level)));
}

PROPERTY(relaxed_projection_is_a_superset, 300)
{
    const struct conj *conj = random_conj(t, NULL);
    const struct set *set = noted_conj(t, "operand", conj);
    const uint32_t level = random_var(t)->level;
    const struct conj *outer = conj_project(t->ctx, conj, level);

    REQUIRE(t, is_within(t, set, noted_conj(t, "outer", outer)));
    REQUIRE(t, outer->level < level);
}

PROPERTY(shadow_is_a_superset_with_plain_bounds, 300)
{
    const struct conj *conj = random_conj(t, NULL);
    const struct set *set = noted_conj(t, "operand", conj);
    const struct var *var = random_var(t);
    const struct conj *shadow = conj_shadow(t->ctx, conj, var->level);

    REQUIRE(t, is_within(t, set, noted_conj(t, "shadow", shadow)));
    REQUIRE(t, shadow->level <= var->level);
    for (size_t i = 0; i < shadow->n; i++) {
        const struct con con = shadow->cons[i];
        REQUIRE(t, !form_has_in_floor(con.aff.form, var));
        REQUIRE(t, con.modulus <= 0 || !form_involves(con.aff.form, var));
    }
}

PROPERTY(minimum_agrees_with_enumeration, 300)
{
    const struct set *set = random_set(t);
    const struct aff aff = random_aff(t, NULL);
    enum extent extent = EXTENT_EMPTY;
    num least = 0, minimum = 0;

    t->log = text_of(&t->texts, "%s\n  objective: %s", t->log, aff_text(t, aff));
    for (int point = 0; point < t->n_points; point++) {
        if (!holds_at(t, set, point))
            continue;
        const num value = value_at(t, aff, point);
        least = extent == EXTENT_EMPTY ? value : num_min(least, value);
        extent = EXTENT_FINITE;
    }
    REQUIRE(t, set_minimum(t->ctx, set_restrict(t->ctx, set, box(t)), aff, &minimum) == extent);
    REQUIRE(t, extent == EXTENT_EMPTY || minimum == least);
}

/* The part of set where aff is at most limit. */
static const struct set *up_to(struct trial *t, const struct set *set, struct aff aff, num limit)
{
    const struct con con = con_ge(aff_shift(t->ctx, aff_neg(aff), limit));
    return set_intersect(t->ctx, set, set_from_con(t->ctx, con));
}

PROPERTY(minimum_and_lower_bound_agree_with_isl, 300)
{
    loom_ctx *ctx = t->ctx;
    const struct conj *conj = random_conj(t, NULL);
    const struct set *set = noted_conj(t, "operand", conj);
    /* A constraint's own expression is bounded more often than a random one. */
    const struct aff aff = conj->n && rng_percent(&t->rng, 50)
                               ? conj->cons[rng_below(&t->rng, (int)conj->n)].aff
                               : random_aff(t, NULL);
    num minimum = 0, bound = 0;

    t->log = text_of(&t->texts, "%s\n  objective: %s", t->log, aff_text(t, aff));
    const enum extent exact = conj_minimum(ctx, conj, aff, &minimum);
    const enum extent relaxed = conj_lower_bound(ctx, conj, aff, &bound);
    REQUIRE(t, is_empty(t, set, exact == EXTENT_EMPTY));
    if (exact == EXTENT_FINITE) {
        REQUIRE(t, is_empty(t, up_to(t, set, aff, minimum), false));
        REQUIRE(t, is_empty(t, up_to(t, set, aff, num_sub(ctx, minimum, 1)), true));
        REQUIRE(t, relaxed != EXTENT_EMPTY);
        REQUIRE(t, relaxed != EXTENT_FINITE || !num_less(minimum, bound));
    } else if (exact == EXTENT_UNBOUNDED) {
        num far = num_from_int(ctx, INT64_MAX);
        far = num_mul(ctx, far, far);
        REQUIRE(t, is_empty(t, up_to(t, set, aff, -num_mul(ctx, far, far)), false));
        REQUIRE(t, relaxed == EXTENT_UNBOUNDED);
    }
}

PROPERTY(sample_lies_in_the_set, 300)
{
    const struct set *set = random_set(t);
    struct aff vars[MAX_VARS];
    num values[MAX_VARS];

    for (int i = 0; i < t->n_vars; i++)
        vars[i] = aff_var(t->ctx, t->vars[i]);
    if (!set_sample(t->ctx, set, vars, (size_t)t->n_vars, values)) {
        REQUIRE(t, is_empty(t, set, true));
        return;
    }
    for (int i = 0; i < t->n_vars; i++) {
        const struct aff value = aff_constant(t->ctx, values[i]);
        set = set_substitute(t->ctx, set, subst_var(t->vars[i], &value));
    }
    REQUIRE(t, holds_at(t, set, 0));
}
