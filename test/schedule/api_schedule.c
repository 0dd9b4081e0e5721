/* Building, inspecting and transforming schedule trees. */
#include <stdlib.h>

#include "support/api_set_checks.h"
#include "support/harness.h"

#define SET(text) loom_set_read_from_str(ctx, text)
#define MAP(text) loom_union_map_read_from_str(ctx, text)
#define FUNCTION(text) loom_pw_aff_read_from_str(ctx, text)

/* Takes tree. */
static loom_schedule *descend(loom_schedule *tree, int levels)
{
    for (; levels > 0; levels--) {
        loom_schedule *child = loom_schedule_get_child(tree, 0);
        loom_schedule_free(tree);
        tree = child;
    }
    return tree;
}

TEST(every_kind_of_node)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree =
        loom_schedule_mark(loom_id_alloc(ctx, "m", NULL), loom_schedule_leaf(ctx));
    tree = loom_schedule_expansion(MAP("{ T[j] -> S[i] : 2i <= j <= 2i + 1 }"),
                                   MAP("{ S[i] -> T[2i:2i + 1] }"), tree);
    tree = loom_schedule_filter(SET("{ S[i] }"), tree);
    loom_schedule *children[] = {
        loom_schedule_filter(SET("{ S[i] }"), loom_schedule_set(ctx, &tree, 1)),
        loom_schedule_filter(SET("{ E[] }"), loom_schedule_leaf(ctx))};
    tree = loom_schedule_extension(MAP("{ [a] -> E[] }"), loom_schedule_sequence(ctx, children, 2));
    tree =
        loom_schedule_band(FUNCTION("{ S[i] -> [i] }"), loom_schedule_guard(SET("{ [1:] }"), tree));
    tree = loom_schedule_band_set_permutable(loom_schedule_band_set_coincident(tree, 0, 1), 1);
    tree = loom_schedule_band_set_loop_type(tree, 0, loom_ast_loop_atomic);
    tree = loom_schedule_band_set_isolate_loop_type(tree, 0, loom_ast_loop_unroll);
    tree = loom_schedule_band_set_isolate(tree, MAP("{ [] -> [2:3] }"));
    ck_assert_int_eq(loom_schedule_band_n_member(tree), 1);
    ck_assert_int_eq(loom_schedule_band_get_permutable(tree), loom_bool_true);
    ck_assert_int_eq(loom_schedule_band_get_coincident(tree, 0), loom_bool_true);
    ck_assert_int_eq(loom_schedule_band_get_loop_type(tree, 0), loom_ast_loop_atomic);
    ck_assert_int_eq(loom_schedule_band_get_isolate_loop_type(tree, 0), loom_ast_loop_unroll);
    tree = loom_schedule_domain(SET("{ S[0:9] }"), loom_schedule_context(SET("{ [] }"), tree));
    ck_assert_int_eq(loom_schedule_validate(tree), loom_stat_ok);
    assert_tree_is(
        loom_schedule_copy(tree),
        "{ domain: '{ S[0:9] }', child: { context: '{ [] }', child: {"
        " schedule: '[{ S[i] -> [i] }]', permutable: 1, coincident: [1],"
        " options: '{ atomic[0]; [isolate[] -> unroll[0]]; isolate[[] -> [2:3]] }', child: {"
        " guard: '{ [1:] }', child: { extension: '{ [a] -> E[] }', child: { sequence: ["
        " { filter: '{ S[i] }', child: { set: [ { filter: '{ S[i] }', child: {"
        " contraction: '{ T[j] -> S[floor(j/2)] }', expansion: '{ S[i] -> T[2i:2i + 1] }',"
        " child: { mark: m } } } ] } }, { filter: '{ E[] }' } ] } } } } } }");

    tree = descend(tree, 9);
    ck_assert_int_eq(loom_schedule_get_type(tree), loom_schedule_node_expansion);
    ck_assert_int_eq(loom_schedule_n_children(tree), 1);
    assert_map_is(loom_schedule_get_contraction(tree), "{ T[j] -> S[floor(j/2)] }");
    ck_assert_ptr_null(loom_schedule_get_set(tree));
    assert_error(ctx, loom_error_invalid, "this expansion node has no set");
    loom_schedule_free(tree);
    finish_ctx(ctx);
}

TEST(any_mark_survives_printing)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_id *mark = loom_id_alloc(ctx, "a \"b\"\n# \\ caf\u00E9", NULL);
    loom_schedule *tree = loom_schedule_mark(loom_id_copy(mark), loom_schedule_leaf(ctx));
    char *text = loom_schedule_to_str(tree);
    loom_schedule_free(tree);
    tree = loom_schedule_read_from_str(ctx, text);
    loom_id *again = loom_schedule_get_mark(tree);
    ck_assert_ptr_eq(again, mark);
    loom_id_free(again);
    loom_id_free(mark);
    loom_schedule_free(tree);
    free(text);
    finish_ctx(ctx);
}

/* A band below one outer member, with another band between it and an extension. */
static loom_schedule *anchored_band(loom_ctx *ctx)
{
    return loom_schedule_read_from_str(
        ctx, "{ schedule: '[{ S[i, j] -> [i] }, { S[i, j] -> [j] }]', coincident: [1, 0],"
             " options: '{ isolate[[o] -> [a, b]] : o < a < 2b; unroll[1] }',"
             " child: { schedule: '[{ S[i, j] -> [0] }]',"
             " child: { extension: '{ [o, a, b, c] -> E[o, a, b, c] }' } } }");
}

/* Takes band. */
static void assert_band(loom_schedule *band, const char *members, const char *isolate,
                        const char *extension)
{
    assert_map_is(loom_union_map_from_pw_aff(loom_schedule_band_get_members(band)), members);
    assert_map_is(loom_schedule_band_get_isolate(band), isolate);
    while (loom_schedule_get_type(band) == loom_schedule_node_band)
        band = descend(band, 1);
    assert_map_is(loom_schedule_get_map(band), extension);
    loom_schedule_free(band);
}

TEST(tile)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const char *extension = "{ [o, s, t, a, b, c] -> E[o, a, b, c] : s = [a/4] and t = [b/32] }";
    loom_schedule *tiles = loom_schedule_band_tile(anchored_band(ctx), (int64_t[]){4, 32}, 2);
    ck_assert_int_eq(loom_schedule_band_get_loop_type(tiles, 1), loom_ast_loop_default);
    assert_band(loom_schedule_get_child(tiles, 0), "{ S[i, j] -> [i, j] }",
                "{ [o, s, t] -> [a, b] : o < a < 2b }", extension);
    assert_band(tiles, "{ S[i, j] -> [floor(i/4), floor(j/32)] }", "{ }", extension);
    finish_ctx(ctx);
}

TEST(interchange)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *band = loom_schedule_band_interchange(anchored_band(ctx), (int[]){1, 0}, 2);
    ck_assert_int_eq(loom_schedule_band_get_loop_type(band, 0), loom_ast_loop_unroll);
    ck_assert_int_eq(loom_schedule_band_get_coincident(band, 1), loom_bool_true);
    assert_band(band, "{ S[i, j] -> [j, i] }", "{ [o] -> [b, a] : o < a < 2b }",
                "{ [o, b, a, c] -> E[o, a, b, c] }");
    finish_ctx(ctx);
}

TEST(scale)
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_band(loom_schedule_band_scale(anchored_band(ctx), (int64_t[]){-1, 3}, 2),
                "{ S[i, j] -> [-i, 3j] }", "{ [o] -> [a, b] : o < -a < 2 * floor(b/3) }",
                "{ [o, a, b, c] -> E[o, -a, b/3, c] }");
    finish_ctx(ctx);
}

TEST(shift)
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_band(loom_schedule_band_shift(anchored_band(ctx), FUNCTION("[n] -> { [n, 1] }")),
                "[n] -> { S[i, j] -> [i + n, j + 1] }",
                "[n] -> { [o] -> [a, b] : o < a - n < 2b - 2 }",
                "[n] -> { [o, a, b, c] -> E[o, a - n, b - 1, c] }");
    ck_assert_ptr_null(
        loom_schedule_band_shift(anchored_band(ctx), FUNCTION("{ S[i, j] -> [0, i] }")));
    assert_error(ctx, loom_error_invalid, "refers to member 1");
    loom_schedule *band =
        loom_schedule_band(FUNCTION("{ A[i] -> [i]; B[i] -> [i] }"), loom_schedule_leaf(ctx));
    band = loom_schedule_band_shift(band, FUNCTION("{ B[i] -> [max(i, 0)] }"));
    assert_map_is(loom_union_map_from_pw_aff(loom_schedule_band_get_members(band)),
                  "{ A[i] -> [i]; B[i] -> [max(2i, i)] }");
    loom_schedule_free(band);
    finish_ctx(ctx);
}

TEST(split)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const char *extension = "{ [o, a, b, c] -> E[o, a, b, c] }";
    loom_schedule *outer = loom_schedule_band_split(anchored_band(ctx), 1);
    assert_band(loom_schedule_get_child(outer, 0), "{ S[i, j] -> [j] }",
                "{ [o, a] -> [b] : o < a < 2b }", extension);
    assert_band(outer, "{ S[i, j] -> [i] }", "{ [o] -> [a] : o < a }", extension);
    finish_ctx(ctx);
}

TEST(wrong_arguments)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(loom_schedule_band_tile(anchored_band(ctx), (int64_t[]){4, 0}, 2));
    assert_error(ctx, loom_error_invalid, "tile sizes cannot be 0");
    ck_assert_ptr_null(loom_schedule_band_scale(anchored_band(ctx), (int64_t[]){4}, 1));
    assert_error(ctx, loom_error_invalid, "2 members, but there are 1 factors");
    ck_assert_ptr_null(loom_schedule_band_interchange(anchored_band(ctx), (int[]){1, 1}, 2));
    assert_error(ctx, loom_error_invalid, "member 1 twice");
    ck_assert_ptr_null(loom_schedule_band_split(loom_schedule_leaf(ctx), 0));
    assert_error(ctx, loom_error_invalid, "expected a band");
    ck_assert_ptr_null(loom_schedule_set_child(anchored_band(ctx), 1, loom_schedule_leaf(ctx)));
    assert_error(ctx, loom_error_invalid, "no child at that position");
    loom_schedule *children[] = {loom_schedule_leaf(ctx), loom_schedule_filter(SET("{ }"), NULL)};
    ck_assert_ptr_null(loom_schedule_sequence(ctx, children, 2));
    finish_ctx(ctx);
}

static loom_schedule *mark_inner_bands(loom_schedule *node, int depth, void *calls_left)
{
    if ((*(int *)calls_left)-- == 0)
        return loom_schedule_free(node);
    if (depth == 0 || loom_schedule_get_type(node) != loom_schedule_node_band)
        return node;
    return loom_schedule_mark(loom_id_alloc(loom_schedule_get_ctx(node), "inner", NULL), node);
}

TEST(rewriting_from_the_leaves_up)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const char *text = "{ domain: '{ S[i] }', child: { schedule: '[{ S[i] -> [i] }]',"
                       " child: { schedule: '[]' } } }";
    int calls_left = 4;
    loom_schedule *tree = loom_schedule_read_from_str(ctx, text);
    tree = loom_schedule_map_bottom_up(tree, mark_inner_bands, &calls_left);
    assert_tree_is(loom_schedule_copy(tree),
                   "{ domain: '{ S[i] }', child: { schedule: '[{ S[i] -> [i] }]',"
                   " child: { mark: inner, child: { schedule: '[]' } } } }");
    assert_tree_is(loom_schedule_set_child(loom_schedule_copy(tree), 0, loom_schedule_leaf(ctx)),
                   "domain: '{ S[i] }'");
    calls_left = 2;
    ck_assert_ptr_null(loom_schedule_map_bottom_up(tree, mark_inner_bands, &calls_left));
    assert_error(ctx, loom_error_callback, "rewriting");
    finish_ctx(ctx);
}
