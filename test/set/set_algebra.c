/* Expressions, conjunctions and the operations of Boolean algebra. */
#include "support/set_trial.h"

PROPERTY(conjunction_means_what_was_written, 300)
{
    const char *written = NULL;
    const struct set *set = noted_conj(t, "made", random_conj(t, &written));

    t->log = text_of(&t->texts, "%s\n  written: %s", t->log, written);
    REQUIRE(t, judge_equal(t, judge_set(t, set), judge_read(t, written)));
}

PROPERTY(expressions_have_the_right_values, 300)
{
    loom_ctx *ctx = t->ctx;
    const struct aff x = random_aff(t, NULL), y = random_aff(t, NULL);
    const num d = rng_between(&t->rng, 1, 12);
    const struct aff sum = aff_combine(ctx, 3, x, -2, y), down = aff_floor(ctx, x, d);
    const struct aff up = aff_ceil(ctx, x, d), rest = aff_mod(ctx, x, d);

    t->log = text_of(&t->texts, "\n  x: %s\n  d: %d", aff_text(t, x), (int)d);
    REQUIRE(t, aff_equal(aff_add(ctx, x, y), aff_add(ctx, y, x)));
    REQUIRE(t, aff_equal(aff_sub(ctx, aff_add(ctx, x, y), y), x));
    for (int point = 0; point < t->n_points; point++) {
        const num value = value_at(t, x, point);
        REQUIRE(t,
                value_at(t, sum, point) == num_combine(ctx, 3, value, -2, value_at(t, y, point)));
        REQUIRE(t, value_at(t, aff_neg(x), point) == -value);
        REQUIRE(t, value_at(t, down, point) == num_floor_div(ctx, value, d));
        REQUIRE(t, value_at(t, up, point) == num_ceil_div(ctx, value, d));
        REQUIRE(t, value_at(t, rest, point) == num_mod(ctx, value, d));
    }
}

PROPERTY(a_constraint_and_its_opposites_partition_the_space, 300)
{
    const char *written = NULL;
    const struct con con = random_con(t, &written);
    const struct con normal = con_normalize(t->ctx, con);
    struct con opposites[2];
    const size_t n = con_negate(t->ctx, normal, opposites);

    t->log = text_of(&t->texts, "\n  %s", written);
    for (int point = 0; point < t->n_points; point++) {
        int holding = con_holds_at(t, con, point);
        REQUIRE(t, con_holds_at(t, normal, point) == holding);
        for (size_t i = 0; i < n; i++)
            holding += con_holds_at(t, opposites[i], point);
        REQUIRE(t, holding == 1);
    }
}

PROPERTY(inside_and_outside_make_up_a_conjunction, 200)
{
    const struct conj *conj = random_conj(t, NULL);
    const uint32_t level = random_var(t)->level;
    const struct conj *outside = conj_outside(t->ctx, conj, level);

    noted_conj(t, "operand", conj);
    REQUIRE(t, outside->level < level);
    REQUIRE(t, conj_intersect(t->ctx, outside, conj_inside(t->ctx, conj, level)) == conj);
}

PROPERTY(emptiness_is_exact, 600)
{
    const struct conj *conj = random_conj(t, NULL);
    const struct set *set =
        noted_conj(t, "operand", conj_intersect(t->ctx, conj, random_conj(t, NULL)));
    const struct set *boxed = set_restrict(t->ctx, set, box(t));
    bool has_point = false;

    for (int point = 0; point < t->n_points && !has_point; point++)
        has_point = holds_at(t, set, point);
    REQUIRE(t, set_is_empty(t->ctx, boxed) == !has_point);
    REQUIRE(t, is_empty(t, set, set_is_empty(t->ctx, set)));
}

PROPERTY(subset_is_exact, 200)
{
    const struct set *a = random_set(t);
    const struct set *b = random_set(t);
    bool is_subset_in_box = true;

    for (int point = 0; point < t->n_points; point++)
        is_subset_in_box &= !holds_at(t, a, point) || holds_at(t, b, point);
    REQUIRE(t, set_is_subset(t->ctx, set_restrict(t->ctx, a, box(t)), b) == is_subset_in_box);
    REQUIRE(t, judge_subset(t, judge_set(t, a), judge_set(t, b), set_is_subset(t->ctx, a, b)));
    REQUIRE(t, set_is_subset(t->ctx, set_intersect(t->ctx, a, b), a));
}

PROPERTY(boolean_operations_are_exact, 150)
{
    const struct set *a = random_set(t);
    const struct set *b = random_set(t);
    const struct set *either = set_union(t->ctx, a, b), *both = set_intersect(t->ctx, a, b);
    const struct set *only_a = set_subtract(t->ctx, a, b), *not_a = set_complement(t->ctx, a);

    for (int point = 0; point < t->n_points; point++) {
        const bool in_a = holds_at(t, a, point), in_b = holds_at(t, b, point);
        REQUIRE(t, holds_at(t, either, point) == (in_a || in_b));
        REQUIRE(t, holds_at(t, both, point) == (in_a && in_b));
        REQUIRE(t, holds_at(t, only_a, point) == (in_a && !in_b));
        REQUIRE(t, holds_at(t, not_a, point) == !in_a);
    }
    REQUIRE(t, set_is_subset(t->ctx, a, set_union(t->ctx, only_a, both)));
}

PROPERTY(subtraction_agrees_with_isl, 100)
{
    const struct set *a = random_set(t);
    const struct set *b = noted_conj(t, "subtrahend", random_conj(t, NULL));
    const struct set *difference = noted(t, "difference", set_subtract(t->ctx, a, b));
    isl_set *ours = judge_set(t, difference);

    REQUIRE(t, judge_equal(t, ours, isl_set_subtract(judge_set(t, a), judge_set(t, b))));
}

/* The number of the point that differs from this one in having value for variable k. */
static int moved_point(const struct trial *t, int point, int k, int value)
{
    const int side = 2 * t->radius + 1;
    int weight = 1;
    for (int i = k + 1; i < t->n_vars; i++)
        weight *= side;
    return point + (value + t->radius - point / weight % side) * weight;
}

PROPERTY(substitution_is_evaluation_at_the_image, 300)
{
    const struct set *set = random_set(t);
    const struct aff value = random_aff(t, NULL);
    const int k = rng_below(&t->rng, t->n_vars);
    const struct subst subst = rng_percent(&t->rng, 50)
                                   ? subst_var(t->vars[k], &value)
                                   : subst_levels(t->vars[k]->level, 1, &value);
    const struct set *result = noted(t, aff_text(t, value), set_substitute(t->ctx, set, subst));

    REQUIRE(t, form_involves(value.form, t->vars[k]) || !set_involves(result, t->vars[k]));
    for (int point = 0; point < t->n_points; point++) {
        const num image = value_at(t, value, point);
        if (num_abs(image) <= t->radius)
            REQUIRE(t, holds_at(t, result, point) ==
                           holds_at(t, set, moved_point(t, point, k, (int)image)));
    }
}
