/* Isolating full tiles: the code stays right, and the full tiles get constant trip counts. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/interpreter.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { SIZE = 4 };

/* Statements have the coordinates i and j, and the band has the members i and skew * i + j. */
static const struct nest {
    const char *domain;
    int skew;
    int t_fills; /* the instances of T in a full tile */
} nests[] = {
    {"S[i, j] : 0 <= i < n and 0 <= j < m", 0, 0},
    {"S[i, j] : 3 - m <= i <= n and -6 <= j <= 9", 0, 0},
    {"S[i, j] : 0 <= j <= i < n", 0, 0},
    {"S[i, j] : 0 <= i and 0 <= j and 2i + j <= n + m", 0, 0},
    {"S[i, j] : 0 <= i < n and 0 <= j < m", 1, 0},
    {"S[i, j] : 0 <= i < n and 1 <= j < m + i", 3, 0},
    {"S[i, j] : 0 <= i < n and 0 <= j < m; T[i, j] : 1 <= i <= n and 1 <= j <= m", 0, SIZE *SIZE},
    {"S[i, j] : 0 <= i < n and 0 <= j < m; T[i, j] : 0 <= i < n and 1 <= j <= m", 2, SIZE *SIZE},
    {"T[i, j] : 0 <= i < n and j = 0; S[i, j] : 0 <= i < n and 0 <= j < m", 0, SIZE},
    {"T[i, j] : 0 <= i < n and j = i; S[i, j] : 0 <= j < i < n", 0, SIZE},
};

static loom_ast_node *generate(loom_schedule *schedule)
{
    loom_ast_build *build = loom_ast_build_alloc(loom_schedule_get_ctx(schedule));
    loom_ast_node *ast =
        loom_ast_build_node_from_schedule(build, loom_schedule_isolate_full_tiles(schedule));
    loom_ast_build_free(build);
    return ast;
}

static const char *tiled_text(const struct nest *nest, bool is_scaled, struct texts *texts)
{
    const char *inner = text_of(texts, "%d * i + j", nest->skew);
    const char *members[] = {
        text_of(texts, "%d * floor(i / %d)", is_scaled ? SIZE : 1, SIZE),
        text_of(texts, "%d * floor((%s) / %d)", is_scaled ? SIZE : 1, inner, SIZE),
        is_scaled ? text_of(texts, "i mod %d", SIZE) : "i",
        is_scaled ? text_of(texts, "(%s) mod %d", inner, SIZE) : inner};
    for (int k = 0; k < 4; k++)
        members[k] = text_of(texts, "{ S[i, j] -> [%s]; T[i, j] -> [%s] }", members[k], members[k]);
    return text_of(texts,
                   "domain: \"[n, m] -> { %s }\"\n"
                   "child:\n"
                   "  schedule: \"[%s, %s]\"\n"
                   "  child:\n"
                   "    schedule: \"[%s, %s]\"\n",
                   nest->domain, members[0], members[1], members[2], members[3]);
}

static loom_ast_node *drop_if_partial(loom_ast_node *node, void *user)
{
    if (loom_ast_node_get_type(node) != loom_ast_node_for)
        return node;
    SCOPED_EXPR iterator = loom_ast_node_for_get_iterator(node);
    loom_val *trips = loom_ast_node_for_get_trip_count(node);
    const bool stays =
        strcmp(expr_name(iterator), "c2") < 0 || (trips && loom_val_get_num_si(trips) == SIZE);
    loom_val_free(trips);
    if (stays)
        return node;
    loom_ast_node_free(node);
    return loom_ast_node_block_from_children(loom_ast_node_list_alloc(user, 0));
}

static int64_t tile_of(const struct nest *nest, const struct call *call)
{
    const int64_t offset = INT64_C(100) * SIZE;
    return (call->args[0] + offset) / SIZE * 1000 +
           (nest->skew * call->args[0] + call->args[1] + offset) / SIZE;
}

static int count_in_tile(const struct nest *nest, const struct trace *trace, const char *name,
                         int64_t tile)
{
    int n = 0;
    for (size_t i = 0; i < trace->n; i++)
        n += strcmp(trace->calls[i].name, name) == 0 && tile_of(nest, &trace->calls[i]) == tile;
    return n;
}

static struct trace run(loom_ast_node *ast, int64_t n, int64_t m, struct texts *texts)
{
    const struct params params = {2, {"n", "m"}, {n, m}};
    struct trace trace = {0};
    const char *fault = interpret(ast, &params, 64, &trace, texts);
    ck_assert_msg(!fault, "%s", fault);
    return trace;
}

TEST_RANGE(full_tiles_have_constant_trip_counts, 0, 2 * sizeof nests / sizeof *nests)
{
    const struct nest *nest = &nests[_i / 2];
    struct verification v = {0};
    loom_ctx *ctx = loom_ctx_alloc();
    const char *text = tiled_text(nest, _i % 2, &v.texts);
    loom_ast_node *ast = generate(loom_schedule_read_from_str(ctx, text));
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    const char *fault = verify_ast(&v, ast, text);
    ck_assert_msg(!fault, "%s", fault);

    loom_ast_node *constant =
        loom_ast_node_map_descendant_bottom_up(loom_ast_node_copy(ast), drop_if_partial, ctx);
    int n_full = 0;
    for (int64_t n = 7; n <= 18; n++) {
        const struct trace all = run(ast, n, 13 + n / 3, &v.texts);
        const struct trace fast = run(constant, n, 13 + n / 3, &v.texts);
        for (size_t i = 0; i < all.n; i++) {
            const int64_t tile = tile_of(nest, &all.calls[i]);
            const int others = count_in_tile(nest, &all, "T", tile);
            if (count_in_tile(nest, &all, "S", tile) < SIZE * SIZE ||
                (others != 0 && others != nest->t_fills))
                continue;
            ck_assert_int_eq(count_in_tile(nest, &fast, "S", tile), (intmax_t)SIZE * SIZE);
            n_full++;
        }
        free(all.calls);
        free(fast.calls);
    }
    ck_assert_int_gt(n_full, 0);
    loom_ast_node_free(constant);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    texts_free(&v.texts);
}

TEST_RANGE(random_trees_stay_right, 0, 4)
{
    struct verification v = {0};
    int n_changed = 0;
    for (int seed = _i * 150; seed < (_i + 1) * 150; seed++) {
        char *text = random_input((uint64_t)seed);
        struct input input = input_split(text);
        loom_ctx *ctx = loom_ctx_alloc();
        loom_schedule *tree = input.tree ? loom_schedule_read_from_str(ctx, input.tree) : NULL;
        loom_schedule *isolated = loom_schedule_isolate_full_tiles(loom_schedule_copy(tree));
        ck_assert_msg(isolated || !tree, "seed %d: %s", seed, loom_ctx_last_error_msg(ctx));
        char *before = loom_schedule_to_str(tree);
        char *after = loom_schedule_to_str(isolated);
        if (tree && strcmp(before, after) != 0) {
            const char *fault = verify_text(&v, after);
            ck_assert_msg(!fault, "seed %d: %s", seed, fault);
            n_changed++;
        }
        free(before);
        free(after);
        loom_schedule_free(isolated);
        loom_schedule_free(tree);
        loom_ctx_free(ctx);
        input_free(&input);
        free(text);
    }
    ck_assert_int_gt(n_changed, 0);
    texts_free(&v.texts);
}

TEST(the_root_must_be_a_domain)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(loom_schedule_isolate_full_tiles(loom_schedule_leaf(ctx)));
    ck_assert_ptr_nonnull(strstr(loom_ctx_last_error_msg(ctx), "domain node"));
    loom_ctx_free(ctx);
}
