/* The public calls on order, projection and simplification, against isl on random relations. */
#include <isl/ctx.h>
#include <isl/id.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/union_map.h>
#include <isl/union_set.h>

#include <stdlib.h>

#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/rng.h"
#include "support/texts.h"

static const char *random_condition(struct texts *texts, struct rng *rng)
{
    static const char *const sums[] = {"a",      "b",     "c",     "d",       "a + c", "b - d",
                                       "2c - a", "c + d", "n - d", "3d - 2b", "c - n"};
    const char *all = "";
    for (int parts = rng_between(rng, 1, 2); parts > 0; parts--) {
        const char *part = "-3 <= a, b, c, d <= 4";
        for (int k = rng_between(rng, 1, 3); k > 0; k--) {
            const char *sum = RNG_PICK(rng, sums);
            const char *test =
                rng_percent(rng, 20)
                    ? text_of(texts, "(%s) mod 3 = 1", sum)
                    : text_of(texts, "%s %s %s", sum,
                              rng_percent(rng, 15) ? "=" : "<=", RNG_PICK(rng, sums));
            part = text_join(texts, part, " and ", test);
        }
        all = text_join(texts, all, " or ", part);
    }
    return all;
}

static void same_map(loom_union_map *ours, isl_map *theirs)
{
    char *text = isl_map_to_str(theirs);
    assert_map_is(ours, text);
    free(text);
    isl_map_free(theirs);
}

static void same_set(loom_set *ours, isl_set *theirs)
{
    char *text = isl_set_to_str(theirs);
    assert_set_is(ours, text);
    free(text);
    isl_set_free(theirs);
}

TEST_RANGE(random_relations_agree_with_isl, 0, 24)
{
    struct texts texts = {0};
    struct rng rng = {(uint64_t)_i};
    loom_ctx *ctx = loom_ctx_alloc();
    isl_ctx *isl = isl_ctx_alloc();
    const char *first = random_condition(&texts, &rng);
    const char *second = random_condition(&texts, &rng);
    const char *maps[] = {text_of(&texts, "[n] -> { S[a, b] -> S[c, d] : %s }", first),
                          text_of(&texts, "[n] -> { S[a, b] -> S[c, d] : %s }", second)};
    const char *sets[] = {text_of(&texts, "[n] -> { S[a, b, c, d] : %s }", first),
                          text_of(&texts, "[n] -> { S[a, b, c, d] : %s }", second)};
#define OUR_MAP(k) loom_union_map_read_from_str(ctx, maps[k])
#define OUR_SET(k) loom_set_read_from_str(ctx, sets[k])
#define ISL_MAP(k) isl_map_read_from_str(isl, maps[k])
#define ISL_SET(k) isl_set_read_from_str(isl, sets[k])
    same_map(loom_union_map_lexmin(OUR_MAP(0)), isl_map_lexmin(ISL_MAP(0)));
    same_map(loom_union_map_lexmax(OUR_MAP(1)), isl_map_lexmax(ISL_MAP(1)));
    same_set(loom_set_lexmin(OUR_SET(1)), isl_set_lexmin(ISL_SET(1)));
    same_set(loom_set_lexmax(OUR_SET(0)), isl_set_lexmax(ISL_SET(0)));
    same_set(loom_union_map_deltas(OUR_MAP(0)), isl_map_deltas(ISL_MAP(0)));
    same_set(loom_set_project_out(OUR_SET(0), 1, 2),
             isl_set_set_tuple_name(isl_set_project_out(ISL_SET(0), isl_dim_set, 1, 2), "S"));
    same_set(loom_set_project_out_param(OUR_SET(1), loom_id_alloc(ctx, "n", NULL)),
             isl_set_project_out(ISL_SET(1), isl_dim_param, 0, 1));
    same_set(loom_set_intersect(loom_set_gist(OUR_SET(0), OUR_SET(1)), OUR_SET(1)),
             isl_set_intersect(ISL_SET(0), ISL_SET(1)));
    same_map(loom_union_map_intersect(loom_union_map_gist(OUR_MAP(1), OUR_MAP(0)), OUR_MAP(0)),
             isl_map_intersect(ISL_MAP(0), ISL_MAP(1)));
    isl_ctx_free(isl);
    texts_free(&texts);
    finish_ctx(ctx);
}

TEST(points_and_instances_are_ordered)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set *points = loom_set_read_from_str(ctx, "{ S[i, j] : 0 <= i, j < 3; T[5] }");
    assert_map_is(loom_set_lex_lt(loom_set_copy(points), loom_set_copy(points)),
                  "{ S[i, j] -> S[k, l] : 0 <= i, j, k, l < 3 and 3i + j < 3k + l }");
    assert_map_is(
        loom_set_lex_le(loom_set_copy(points), points),
        "{ S[i, j] -> S[k, l] : 0 <= i, j, k, l < 3 and 3i + j <= 3k + l; T[5] -> T[5] }");
    loom_schedule *tree = loom_schedule_read_from_str(
        ctx,
        "{domain: '[n] -> { S[i] : 0 <= i < n; T[] }', child: {sequence: [{filter: '{ T[] }'}, "
        "{filter: '{ S[i] }', child: {schedule: '{ S[i] -> [-i] }'}}]}}");
    loom_union_map *times = loom_schedule_to_map(tree);
    assert_map_is(loom_union_map_copy(times),
                  "[n] -> { T[] -> [0, 0]; S[i] -> [1, -i] : 0 <= i < n }");
    assert_map_is(loom_union_map_lex_lt(loom_union_map_copy(times), loom_union_map_copy(times)),
                  "[n] -> { T[] -> S[i] : 0 <= i < n; S[i] -> S[k] : 0 <= k < i < n }");
    assert_map_is(
        loom_union_map_lex_le(loom_union_map_copy(times), times),
        "[n] -> { T[] -> T[]; T[] -> S[i] : 0 <= i < n; S[i] -> S[k] : 0 <= k <= i < n }");
    loom_schedule_free(tree);
    finish_ctx(ctx);
}

TEST(gist_drops_what_the_context_says)
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_set_is(
        loom_set_gist(loom_set_read_from_str(ctx, "[n] -> { S[i] : 0 <= i < n and n > 2 }"),
                      loom_set_read_from_str(ctx, "[n] -> { S[i] : i >= 0 and n > 5 }")),
        "[n] -> { S[i] : i < n }");
    finish_ctx(ctx);
}

TEST(mistakes_are_errors)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(
        loom_set_lexmin(loom_set_read_from_str(ctx, "{ S[i, j] : i >= 0 and j <= i }")));
    assert_error(ctx, loom_error_invalid, "no lexicographic minimum");
    ck_assert_ptr_null(loom_set_project_out(loom_set_read_from_str(ctx, "{ S[i, j] }"), 1, 2));
    assert_error(ctx, loom_error_invalid, "S[...] has only 2 coordinates");
    ck_assert_ptr_null(loom_set_project_out(loom_set_read_from_str(ctx, "{ S[i, j] }"), -1, 1));
    assert_error(ctx, loom_error_invalid, "negative");
    ck_assert_ptr_null(loom_set_project_out_param(loom_set_read_from_str(ctx, "{ S[i] }"), NULL));
    finish_ctx(ctx);
}
