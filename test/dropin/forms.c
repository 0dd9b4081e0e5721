/* Every kind of node, set and option that has to be converted. Each schedule is a total order. */
#include "client.h"

static const char *const trees[] = {
    "{ domain: \"[n, m] -> { A[i] : 0 <= i < n; B[i] : 0 <= i < m }\", child: {"
    "  context: \"[n, m] -> { [] : n <= 100 }\", child: { sequence: ["
    "  { filter: \"{ B[i] }\", child: { guard: \"[n] -> { [] : n mod 2 = 0 }\", child: {"
    "    schedule: \"[{ B[i] -> [-i] }]\" } } },"
    "  { filter: \"{ A[i] }\", child: { set: [ { filter: \"{ A[i] }\", child: {"
    "    schedule: \"[m] -> [{ A[i] -> [i] : i < m or i > 5; A[i] -> [-1 - i] : m <= i <= 5 }]\" } "
    "} ] } }"
    "  ] } } }",
    "{ domain: \"[n] -> { A[i] : 0 <= i < n }\", child: {"
    "  schedule: \"[{ A[i] -> [floor(i / 4)] }]\", child: {"
    "  schedule: \"[{ A[i] -> [i] }]\","
    "  options: \"[n] -> { isolate[[t] -> [i]] : 0 <= t and 4t + 3 < n; [isolate[] -> unroll[x]]; "
    "atomic[x] }\" } } }",
    "{ domain: \"{ A[i] : 0 <= i < 5 }\", child: { schedule: \"[{ A[i] -> [i] }]\", child: {"
    "  extension: \"{ [i] -> load[i, k] : 0 <= i < 5 and 0 <= k < i }\", child: { sequence: ["
    "  { filter: \"{ load[i, k] }\", child: { schedule: \"[{ load[i, k] -> [k] }]\" } },"
    "  { filter: \"{ A[i] }\" } ] } } } }",
    "{ domain: \"[n] -> { G[t] : 0 <= t < n }\", child: { schedule: \"[{ G[t] -> [t] }]\", child: {"
    "  contraction: \"{ A[i] -> G[floor(i / 2)] }\", expansion: \"{ G[t] -> A[i] : 2t <= i <= 2t + "
    "1 }\","
    "  child: { schedule: \"[{ A[i] -> [-i] }]\" } } } }",
    "{ domain: \"[n] -> { }\", child: { schedule: \"[n] -> [{ A[i] -> [i + n] }]\" } }",
    "{ domain: \"{ A[] }\", child: { schedule: \"[]\" } }",
};

static const char *const maps[][2] = {
    {"[n] -> { S[A[i] -> B[j]] -> [[i] -> T[j]] : 0 <= j <= i < n }", "{ }"},
    {"[n] -> { A[i] -> [i] : exists (a, b : i = 3a + 5b and 0 <= a <= n and 0 <= b <= 2) }", "{ }"},
    {"[n] -> { A[i] -> [i] : 0 <= i < 9n and (floor(i / 2) + floor(floor(i / 3) / 2)) mod 3 = 1 }",
     "{ }"},
    {"[n] -> { A[i] -> [i] : 0 <= i < 9 and (n - i) mod 4294967296 < 5 }", "{ }"},
    {"[n] -> { A[i, j] -> [i, j, 0] : 0 <= i < n and 0 <= j < 3; B[i] -> [i, 1, 1] : 2 <= i < 7 }",
     "{ [i, j, k] -> separate[0]; [i, j, k] -> unroll[1] }"},
};

/* The call again, from the build's schedule, which must have the right tuples. */
static isl_ast_node *rebuild_call(isl_ast_node *node, isl_ast_build *build, void *user)
{
    (void)user;
    isl_ast_node_free(node);
    return isl_ast_node_alloc_user(isl_ast_build_call_from_pw_multi_aff(build, instance_at(build)));
}

static isl_ast_node *generate_inner(isl_ast_build *build, void *user)
{
    isl_union_map *inner =
        isl_union_map_read_from_str(isl_ast_build_get_ctx(build), "{ A[i, j] -> [-j] }");
    isl_union_map *schedule = isl_union_map_range_product(isl_ast_build_get_schedule(build), inner);
    build = isl_ast_build_set_at_each_domain(build, rebuild_call, user);
    isl_ast_node *node = isl_ast_build_node_from_schedule_map(build, schedule);
    isl_ast_build_free(build);
    return node;
}

/* Takes tree. */
static void print_tree(isl_ast_node *tree)
{
    REQUIRE(tree != NULL);
    isl_ctx *ctx = isl_ast_node_get_ctx(tree);
    isl_ast_print_options *options =
        isl_ast_print_options_set_print_user(isl_ast_print_options_alloc(ctx), print_call, NULL);
    isl_printer *p = isl_ast_node_print_macros(tree, c_printer(ctx));
    isl_printer_free(
        isl_printer_print_str(isl_ast_node_print(tree, p, options), "trace(\"end\");\n"));
    isl_ast_node_free(tree);
}

/* Takes build. */
static void print_map(isl_ast_build *build, const char *schedule)
{
    isl_union_map *map = isl_union_map_read_from_str(isl_ast_build_get_ctx(build), schedule);
    print_tree(isl_ast_build_ast_from_schedule(build, map));
    isl_ast_build_free(build);
}

static void print_all(isl_ast_build *build)
{
    isl_ctx *ctx = isl_ast_build_get_ctx(build);
    for (size_t i = 0; i < sizeof trees / sizeof *trees; i++)
        print_tree(
            isl_ast_build_node_from_schedule(build, isl_schedule_read_from_str(ctx, trees[i])));
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
        print_map(isl_ast_build_set_options(isl_ast_build_copy(build),
                                            isl_union_map_read_from_str(ctx, maps[i][1])),
                  maps[i][0]);
}

void generate_every_form(isl_ctx *ctx)
{
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    print_all(build);
    print_map(isl_ast_build_set_create_leaf(isl_ast_build_copy(build), generate_inner, NULL),
              "[n, m] -> { A[i, j] -> [i] : 0 <= i < n and m <= j <= 2i }");
    build = isl_ast_build_set_at_each_domain(build, rebuild_call, NULL);
    isl_options_set_ast_build_atomic_upper_bound(ctx, 0);
    isl_options_set_ast_always_print_block(ctx, 1);
    print_all(build);
    isl_ast_build_free(build);

    /* The dimensions of a context are loops of the client's own. */
    puts("for (int row = 0; row < n; row++)");
    print_map(isl_ast_build_from_context(isl_set_read_from_str(ctx, "{ X[row] : row >= 0 }")),
              "{ A[i, j] -> [X[i] -> [j]] : 0 <= j <= i }");
}
