/* Exact answers must not depend on the shortcuts taken. */
#include "base/table.h"
#include "set/extremum.h"
#include "set/project.h"
#include "support/set_trial.h"

static uint64_t answers;

static void record_points(struct trial *t, const struct set *set)
{
    for (int point = 0; point < t->n_points; point++)
        answers = hash_mix(answers, holds_at(t, set, point));
}

static void record_answers(struct trial *t)
{
    loom_ctx *ctx = t->ctx;
    const struct set *a = random_set(t);
    const struct set *b = random_set(t);
    const struct aff aff = random_aff(t, NULL);
    num minimum = 0;

    answers = hash_mix(1, set_is_empty(ctx, set_intersect(ctx, a, b)));
    answers = hash_mix(answers, set_is_subset(ctx, a, b));
    const enum extent extent = set_minimum(ctx, a, aff, &minimum);
    answers = hash_mix(answers, extent);
    for (const char *c = extent == EXTENT_FINITE ? num_to_string(ctx, minimum) : ""; *c; c++)
        answers = hash_mix(answers, (uint64_t)*c);
    record_points(t, set_subtract(ctx, a, b));
    record_points(t, set_simplify(ctx, b));
    if (!t->has_huge)
        record_points(t, set_project(ctx, a, random_var(t)->level));
}

static uint64_t answers_with(int seed, unsigned shortcuts)
{
    trial_run(record_answers, seed, shortcuts, NULL);
    return answers;
}

TEST(each_shortcut_agrees_with_the_general_path)
{
    for (int seed = 0; seed < 60; seed++) {
        const uint64_t general = answers_with(seed, 0);
        ck_assert_msg(answers_with(seed, SHORTCUT_ALL) == general, "seed %d, all shortcuts", seed);
        for (unsigned one = 1; one < SHORTCUT_ALL; one *= 2) {
            ck_assert_msg(answers_with(seed, one) == general, "seed %d, only %u", seed, one);
            ck_assert_msg(answers_with(seed, SHORTCUT_ALL ^ one) == general, "seed %d, all but %u",
                          seed, one);
        }
    }
}
