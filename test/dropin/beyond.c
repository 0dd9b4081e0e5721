/* What only the drop-in is sure to do. It has the functions of isl 0.27, whatever isl is there. */
#include "client.h"

/* NOLINTBEGIN(readability-redundant-declaration) */
isl_ast_node *isl_ast_node_block_from_children(isl_ast_node_list *list);
isl_ast_node *isl_ast_node_map_descendant_bottom_up(
    isl_ast_node *node, isl_ast_node *(*fn)(isl_ast_node *node, void *user), void *user);
isl_id_to_ast_expr *isl_id_to_ast_expr_read_from_str(isl_ctx *ctx, const char *str);
char *isl_id_to_ast_expr_to_str(isl_id_to_ast_expr *hmap);
isl_bool isl_id_to_ast_expr_is_equal(isl_id_to_ast_expr *hmap1, isl_id_to_ast_expr *hmap2);
/* NOLINTEND(readability-redundant-declaration) */

/* Takes text. */
static void expect(char *text, const char *expected)
{
    REQUIRE(text && strcmp(text, expected) == 0);
    free(text);
}

static isl_ast_node *run_twice(isl_ast_node *node, void *user)
{
    (void)user;
    if (isl_ast_node_get_type(node) != isl_ast_node_user)
        return node;
    isl_ast_node_list *list = isl_ast_node_to_list(isl_ast_node_copy(node));
    return isl_ast_node_block_from_children(isl_ast_node_list_add(list, node));
}

static void map_nodes(isl_ctx *ctx)
{
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    isl_ast_node *tree = isl_ast_build_node_from_schedule_map(
        build, isl_union_map_read_from_str(ctx, "{ A[i] -> [i] : 0 <= i <= 9 }"));
    isl_ast_node *mapped =
        isl_ast_node_map_descendant_bottom_up(isl_ast_node_copy(tree), run_twice, NULL);
    expect(isl_ast_node_to_C_str(tree), "for (int c0 = 0; c0 <= 9; c0 += 1)\n  A(c0);\n");
    expect(isl_ast_node_to_C_str(mapped),
           "for (int c0 = 0; c0 <= 9; c0 += 1) {\n  A(c0);\n  A(c0);\n}\n");
    isl_ast_node_free(mapped);
    isl_ast_node_free(tree);
    isl_ast_build_free(build);
}

static void read_tables(isl_ctx *ctx)
{
    static const char text[] = "{a: { op: min, args: [ { id: n }, { op: and, args: [ { val: -3 }, "
                               "{ op: minus, args: [ { id: m } ] } ] } ] }}";
    static const char *const wrong[] = {"", "{a}", "{a: { val: 1 }",
                                        "{a: { op: power, args: [] }}"};
    isl_id_to_ast_expr *table = isl_id_to_ast_expr_read_from_str(ctx, text);
    isl_id_to_ast_expr *ab = isl_id_to_ast_expr_read_from_str(ctx, "{a: {val: 1}, b: {id: c}}");
    isl_id_to_ast_expr *ba = isl_id_to_ast_expr_read_from_str(ctx, "{b: {id: c}, a: {val: 1}}");
    expect(isl_id_to_ast_expr_to_str(table), text);
    REQUIRE(isl_id_to_ast_expr_is_equal(ab, ba) == isl_bool_true);
    ba = isl_id_to_ast_expr_drop(ba, isl_id_alloc(ctx, "b", NULL));
    REQUIRE(isl_id_to_ast_expr_is_equal(ab, ba) == isl_bool_false);
    REQUIRE(isl_id_to_ast_expr_is_equal(table, ba) == isl_bool_false);
    isl_id_to_ast_expr_free(table);
    isl_id_to_ast_expr_free(ab);
    isl_id_to_ast_expr_free(ba);

    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        REQUIRE(!isl_id_to_ast_expr_read_from_str(ctx, wrong[i]));
        REQUIRE(isl_ctx_last_error(ctx) == isl_error_invalid);
        isl_ctx_reset_error(ctx);
    }
}

/* An iterator must not hide a dimension of the context. */
static void name_iterators(isl_ctx *ctx)
{
    isl_ast_build *build = isl_ast_build_from_context(isl_set_read_from_str(ctx, "{ [c1] }"));
    isl_ast_node *tree = isl_ast_build_node_from_schedule_map(
        build, isl_union_map_read_from_str(ctx, "{ A[i, j] -> [[i] -> [j]] : 0 <= j <= i }"));
    expect(isl_ast_node_to_C_str(tree),
           "for (int c1_inner0 = 0; c1_inner0 <= c1; c1_inner0 += 1)\n  A(c1, c1_inner0);\n");
    isl_ast_node_free(tree);
    isl_ast_build_free(build);
}

/* The cause reaches the client, and conversion leaves its quota alone. */
static void pass_on_errors(isl_ctx *ctx)
{
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    REQUIRE(!isl_ast_build_node_from_schedule_map(
        build, isl_union_map_read_from_str(ctx, "{ Endless[i] -> [i] : i < 0 }")));
    REQUIRE(strstr(isl_ctx_last_error_msg(ctx), "Endless") != NULL);
    isl_ctx_reset_error(ctx);

    enum { N_UNUSED = 400, QUOTA = 1000 };
    isl_map *map = isl_map_read_from_str(ctx, "{ A[i] -> [i] : 0 <= i <= 9 }");
    for (int i = 0; i < N_UNUSED; i++) {
        char name[16];
        snprintf(name, sizeof name, "p%d", i);
        map = isl_map_align_params(
            map, isl_space_add_param_id(isl_space_unit(ctx), isl_id_alloc(ctx, name, NULL)));
    }
    isl_union_map *schedule = isl_union_map_from_map(map);
    isl_ctx_reset_operations(ctx);
    isl_ctx_set_max_operations(ctx, QUOTA);
    isl_ast_node *tree = isl_ast_build_node_from_schedule_map(build, schedule);
    expect(isl_ast_node_to_C_str(tree), "for (int c0 = 0; c0 <= 9; c0 += 1)\n  A(c0);\n");
    isl_ctx_set_max_operations(ctx, 0);
    isl_ast_node_free(tree);
    isl_ast_build_free(build);
}

/* As in PPCG's kernels: the invariant tests of the thread's number must not copy the barrier. */
static void keep_barriers_whole(isl_ctx *ctx)
{
    isl_schedule *schedule = isl_schedule_read_from_str(
        ctx, "{ domain: \"[n, m] -> { S[k, i] : 0 <= k < n and 1 <= i < m and k - 9 <= i <= k + 9; "
             "sync[k] : 0 <= k < n }\", child: { context: \"[n, m, t0] -> { [] : 0 <= t0 < 32 }\", "
             "child: { schedule: \"[{ S[k, i] -> [k]; sync[k] -> [k] }]\", child: { sequence: [ "
             "{ filter: \"{ S[k, i] }\", child: { filter: \"[t0] -> { S[k, i] : i = t0 }\" } }, "
             "{ filter: \"{ sync[k] }\" } ] } } } }");
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    isl_ast_node *tree = isl_ast_build_node_from_schedule(build, schedule);
    char *code = isl_ast_node_to_C_str(tree);
    static const char header[] = "for (int c0 = 0; c0 < n; c0 += 1) {\n";
    REQUIRE(code && strncmp(code, header, strlen(header)) == 0);
    REQUIRE(strcmp(strstr(code, "sync") - 3, "\n  sync(c0);\n}\n") == 0);
    free(code);
    isl_ast_node_free(tree);
    isl_ast_build_free(build);
}

int main(void)
{
    isl_ctx *ctx = isl_ctx_alloc();
    map_nodes(ctx);
    read_tables(ctx);
    name_iterators(ctx);
    pass_on_errors(ctx);
    keep_barriers_whole(ctx);
    isl_options_set_on_error(ctx, ISL_ON_ERROR_WARN);
    isl_ctx_free(ctx);
    return EXIT_SUCCESS;
}
