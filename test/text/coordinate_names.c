/* Printed sets, maps and trees have the names that their coordinates were given. */
#include <polyloom/polyloom.h>

#include <stdlib.h>
#include <string.h>

#include "support/harness.h"

#define SET(text) loom_set_read_from_str(ctx, text)
#define MAP(text) loom_union_map_read_from_str(ctx, text)

/* Takes set. It must also read back as itself. */
static void check_set(loom_set *set, const char *part)
{
    char *text = loom_set_to_str(set);
    ck_assert_msg(text && strstr(text, part), "%s lacks %s", text, part);
    loom_set *again = loom_set_read_from_str(loom_set_get_ctx(set), text);
    ck_assert_int_eq(loom_set_is_equal(set, again), loom_bool_true);
    loom_set_free(again);
    loom_set_free(set);
    free(text);
}

/* The same for a map. */
static void check_map(loom_union_map *map, const char *part)
{
    char *text = loom_union_map_to_str(map);
    ck_assert_msg(text && strstr(text, part), "%s lacks %s", text, part);
    loom_union_map *again = loom_union_map_read_from_str(loom_union_map_get_ctx(map), text);
    ck_assert_int_eq(loom_union_map_is_equal(map, again), loom_bool_true);
    loom_union_map_free(again);
    loom_union_map_free(map);
    free(text);
}

TEST(operations_hand_names_on)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const char *step = "{ [a] -> [b] : b > a }";
    check_set(SET("{ S[row, col'] : row < col' }"), "S[row, col'] : col' >= row + 1");
    check_set(loom_set_union(SET("{ S[a] : a > 0 }"), SET("{ S[b] : b < 0; T[c] }")), "S[a] :");
    check_set(loom_set_union(SET("{ S[a] }"), SET("{ T[c] }")), "S[a]; T[c]");
    check_set(loom_set_project_out(SET("{ S[a, b, c] : a < c }"), 1, 1), "S[a, c]");
    check_set(loom_set_apply(SET("{ [x] : x > 0 }"), MAP(step)), "[b]");
    check_set(loom_union_map_domain(MAP(step)), "[a]");
    check_set(loom_union_map_range(MAP(step)), "[b]");
    check_set(loom_union_map_wrap(MAP(step)), "[[a] -> [b]]");
    check_map(loom_set_unwrap(SET("{ [[p, q] -> [r]] }")), "[p, q] -> [r]");
    check_map(loom_union_map_reverse(MAP(step)), "[b] -> [a]");
    check_map(loom_union_map_apply_range(MAP(step), MAP("{ [c] -> [d] : d > c }")), "[a] -> [d]");
    check_map(loom_union_map_intersect_domain(MAP(step), SET("{ [x] : x > 0 }")), "[a] -> [b]");

    /* A long chain of calls moves the set to other stores. */
    loom_set *set = SET("{ S[kept] : kept > 0 }");
    for (int i = 0; i < 30; i++)
        set = loom_set_coalesce(set);
    check_set(set, "S[kept]");
    loom_ctx_free(ctx);
}

TEST(names_never_clash)
{
    loom_ctx *ctx = loom_ctx_alloc();
    check_set(loom_set_intersect(SET("{ S[n] : n > 0 }"), SET("[n] -> { S[i] : i < n }")),
              "S[n_2]");
    check_map(MAP("{ S[i1] -> [i1 + 1] }"), "S[i1] -> [i1_2]");
    check_map(loom_set_lex_lt(SET("{ S[i', i_2] }"), SET("{ S[i', i_2] }")),
              "S[i', i_2] -> S[i_3, i_2_2]");
    loom_ctx_free(ctx);
}

TEST(bands_share_the_names_of_the_domain)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = loom_schedule_read_from_str(
        ctx, "{ domain: \"{ S[row] : 0 < row < 9 }\", child: { schedule: \"{ S[i] -> [i] }\" } }");
    const int path[] = {0};
    loom_schedule *band =
        loom_schedule_band_scale(loom_schedule_get_at(tree, path, 1), (const int64_t[]){2}, 1);
    tree = loom_schedule_set_at(tree, path, 1, band);
    char *text = loom_schedule_to_str(tree);
    ck_assert_ptr_nonnull(strstr(text, "S[row] -> [(2row)]"));
    check_map(loom_schedule_to_map(tree), "S[row] ->");
    free(text);
    loom_schedule_free(tree);
    loom_ctx_free(ctx);
}
