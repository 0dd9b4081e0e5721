/* Operations that may give up: whatever they return must still be true where the context is. */
#include "set/coalesce.h"
#include "set/floors.h"
#include "set/lattice.h"
#include "set/project.h"
#include "set/query.h"
#include "set/simplify.h"
#include "support/set_trial.h"

/* Half of the time it shares constraints with set, so that there is something to simplify. */
static const struct conj *random_context(struct trial *t, const struct set *set)
{
    const struct conj *context =
        rng_percent(&t->rng, 30) ? conj_universe(t->ctx) : random_conj(t, NULL);

    if (set->n > 0 && rng_percent(&t->rng, 50))
        context = random_relative(t, set->parts[0]);
    if (conj_is_empty(t->ctx, context))
        context = conj_universe(t->ctx);
    noted_conj(t, "context", context);
    return context;
}

static bool is_same_in(struct trial *t, const struct set *a, const struct set *b,
                       const struct conj *context)
{
    return is_same(t, set_restrict(t->ctx, a, context), set_restrict(t->ctx, b, context));
}

static const struct conj *random_operand(struct trial *t)
{
    const struct conj *conj = random_conj(t, NULL);
    noted_conj(t, "operand", conj);
    return conj;
}

/* ---- Conjunctions ---- */

static void check_rewriting(struct trial *t,
                            const struct conj *(*rewrite)(loom_ctx *, const struct conj *,
                                                          const struct conj *))
{
    const struct conj *conj = random_operand(t);
    const struct set *set = set_from_conj(t->ctx, conj);
    const struct conj *context = random_context(t, set);

    REQUIRE(t,
            is_same_in(t, set, noted_conj(t, "result", rewrite(t->ctx, conj, context)), context));
}

PROPERTY(conj_simplify_keeps_the_points, 150)
{
    check_rewriting(t, conj_simplify);
}

PROPERTY(conj_drop_implied_keeps_the_points, 100)
{
    check_rewriting(t, conj_drop_implied);
}

PROPERTY(conj_gist_keeps_the_points, 150)
{
    check_rewriting(t, conj_gist);
}

PROPERTY(conj_detect_equalities_keeps_the_points, 100)
{
    check_rewriting(t, conj_detect_equalities);
}

PROPERTY(conj_simplify_floors_keeps_the_points, 150)
{
    check_rewriting(t, conj_simplify_floors);
}

PROPERTY(triangulating_and_unflooring_keep_the_points, 150)
{
    const struct conj *conj = random_operand(t);
    const struct set *set = set_from_conj(t->ctx, conj);
    const struct conj *unfloored = conj_unfloor_equalities(t->ctx, conj, random_var(t)->level);

    REQUIRE(t, is_same(t, set, noted_conj(t, "triangular", lattice_triangulate(t->ctx, conj))));
    REQUIRE(t, unfloored == conj || is_same(t, set, noted_conj(t, "unfloored", unfloored)));
}

PROPERTY(queries_claim_only_what_is_true, 300)
{
    loom_ctx *ctx = t->ctx;
    const struct conj *conj = random_operand(t);
    const struct set *set = set_from_conj(ctx, conj);
    const struct conj *context = random_context(t, set);
    const struct set *known = set_from_conj(ctx, context);

    if (conj_excludes(ctx, context, conj))
        REQUIRE(t, is_empty(t, set_restrict(ctx, set, context), true));
    if (conj_implies_all(ctx, context, conj))
        REQUIRE(t, is_within(t, known, set));
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        const struct set *half = set_from_con(ctx, con);

        if (conj_excludes_con(ctx, context, con))
            REQUIRE(t, is_empty(t, set_restrict(ctx, half, context), true));
        if (conj_implies(ctx, context, con) || conj_states(context, con) ||
            cons_imply(ctx, context->cons, context->n, con))
            REQUIRE(t, is_within(t, known, half));
        REQUIRE(t, conj->is_false || (conj_states(conj, con) && conj_implies(ctx, conj, con)));
    }
}

/* ---- Expressions ---- */

static bool is_multiple_on(struct trial *t, const struct conj *conj, struct aff aff, num modulus)
{
    const struct con claim = modulus ? con_multiple(aff, modulus) : con_eq(aff);
    return is_within(t, set_from_conj(t->ctx, conj),
                     noted(t, "claim", set_from_con(t->ctx, claim)));
}

PROPERTY(facts_about_expressions_hold, 200)
{
    loom_ctx *ctx = t->ctx;
    const struct aff known = random_aff(t, NULL), other = random_aff(t, NULL);
    const num modulus = rng_between(&t->rng, 2, 6), divisor = rng_between(&t->rng, 2, 4);
    const struct con fact = rng_percent(&t->rng, 75) ? con_multiple(known, modulus) : con_eq(known);
    const struct conj *conj = conj_add(ctx, random_conj(t, NULL), fact);
    const struct aff aff = aff_combine(ctx, 1, known, rng_below(&t->rng, 5), other);
    num remainder = 0;

    noted_conj(t, aff_text(t, aff), conj);
    const struct residue residue = lattice_residue(ctx, conj, aff);
    REQUIRE(t, is_multiple_on(t, conj, aff_shift(ctx, aff, -residue.value), residue.modulus));
    if (lattice_remainder(ctx, conj, aff, divisor, &remainder))
        REQUIRE(t, is_multiple_on(t, conj, aff_shift(ctx, aff, -remainder), divisor));
    const struct aff reduced = lattice_reduce(ctx, conj, aff, divisor);
    REQUIRE(t, is_multiple_on(t, conj, aff_sub(ctx, aff, reduced), divisor));
    const struct aff floor = aff_floor(ctx, aff, divisor);
    REQUIRE(t,
            is_multiple_on(t, conj, aff_sub(ctx, floor, aff_simplify_floors(ctx, floor, conj)), 0));
}

PROPERTY(a_floor_is_what_its_definition_says, 100)
{
    const struct aff numerator = random_aff(t, NULL), value = random_aff(t, NULL);
    const struct aff aff = aff_floor(t->ctx, numerator, rng_between(&t->rng, 2, 6));
    const struct var *floor = form_find_floor(aff.form, LEVEL_PARAM);

    if (!floor)
        return;
    const struct con equality = con_eq(aff_sub(t->ctx, aff_var(t->ctx, floor), value));
    const struct set *definition = noted_conj(t, "result", floor_definition(t->ctx, floor, value));
    REQUIRE(t, !form_find_floor(floor->numerator.form, LEVEL_PARAM));
    REQUIRE(t, is_same(t, noted(t, "equality", set_from_con(t->ctx, equality)), definition));
}

/* ---- Unions ---- */

static void check_union_rewriting(struct trial *t,
                                  const struct set *(*rewrite)(loom_ctx *, const struct set *,
                                                               const struct conj *))
{
    const struct set *set = random_set(t);
    const struct conj *context = random_context(t, set);
    const struct set *result = noted(t, "result", rewrite(t->ctx, set, context));

    REQUIRE(t, result->n <= set->n);
    REQUIRE(t, is_same_in(t, set, result, context));
}

PROPERTY(coalescing_keeps_the_points, 150)
{
    check_union_rewriting(t, set_coalesce);
}

PROPERTY(set_gist_keeps_the_points, 100)
{
    check_union_rewriting(t, set_gist);
}

PROPERTY(widening_keeps_the_points, 100)
{
    check_union_rewriting(t, set_widen_parts);
}

PROPERTY(set_simplify_keeps_the_points_and_no_empty_part, 100)
{
    const struct set *set = random_set(t);
    const struct set *result = noted(t, "result", set_simplify(t->ctx, set));

    REQUIRE(t, is_same(t, set, result));
    for (size_t i = 0; i < result->n; i++)
        REQUIRE(t, !conj_is_empty(t->ctx, result->parts[i]));
}

PROPERTY(hull_is_a_superset, 150)
{
    const struct set *set = random_set(t);
    const struct conj *context = random_context(t, set);
    const struct set *hull = noted_conj(t, "hull", set_hull(t->ctx, set, context));

    REQUIRE(t, is_within(t, set_restrict(t->ctx, set, context), hull));
}

PROPERTY(subtraction_in_a_context_is_exact_and_disjoint, 300)
{
    const struct set *a = set_from_conj(t->ctx, random_operand(t));
    const struct set *b = random_set(t);
    const struct conj *context = random_context(t, b);
    const struct set *known = set_from_conj(t->ctx, context);
    const struct set *rest = noted(t, "result", set_subtract_in(t->ctx, a, b, context));

    for (int point = 0; point < t->n_points; point++) {
        if (!holds_at(t, known, point))
            continue;
        int holding = 0;
        for (size_t i = 0; i < rest->n; i++)
            holding += holds_at(t, set_from_conj(t->ctx, rest->parts[i]), point);
        REQUIRE(t, holding == (holds_at(t, a, point) && !holds_at(t, b, point)));
    }
}

/* Without these, giving up always would pass. */
PROPERTY(the_obvious_is_simplified, 32)
{
    loom_ctx *ctx = t->ctx;
    const struct conj *cube = box(t);
    const struct con cut = con_ge(aff_var(ctx, random_var(t)));
    const struct conj *halves[] = {
        conj_add(ctx, cube, cut),
        conj_add(ctx, cube, con_ge(aff_shift(ctx, aff_neg(cut.aff), -1))),
    };
    const struct set *both = set_make(ctx, halves, 2);

    REQUIRE(t, conj_gist(ctx, halves[0], cube)->n == 1);
    REQUIRE(t, conj_excludes(ctx, halves[0], halves[1]));
    REQUIRE(t, set_coalesce(ctx, both, conj_universe(ctx))->n == 1);
    REQUIRE(t, is_within(t, noted_conj(t, "hull", set_hull(ctx, both, conj_universe(ctx))), both));
    REQUIRE(t, conj_shadow(ctx, cube, t->vars[0]->level)->n == 2);
}
