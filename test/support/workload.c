#include "support/workload.h"

#include <string.h>

#include "support/pipeline.h"

static const char *const inputs[] = {
    "[n] -> { A[i, j] -> [i + j, 2j] : 0 <= i, j < n; B[i] -> [i, 1] : 0 <= i < n and i % 3 = 1 }"
    "[n] -> { : n > 0 } { [a, b] -> separate[0] }",

    "domain: \"[n] -> { S[i] : 0 <= i < n }\"\n"
    "child:\n"
    "  schedule: \"[{ S[i] -> [floor(i/2)] }, { S[i] -> [i mod 2] }]\"\n"
    "  options: \"[n] -> { isolate[[] -> [a, b]] : 0 <= 2a <= n - 2; [isolate[] -> unroll[1]] }\"\n"
    "  child: { mark: body }\n",

    "# \tevery other kind of node\n"
    "domain: '[n] -> { S[0:3] }'\n"
    "child:\n"
    "  context: '[t] -> { : t >= 0 }'\n"
    "  child:\n"
    "    extension: '[t] -> { [] -> E[t] }'\n"
    "    child:\n"
    "      set:\n"
    "      - { filter: '{ E[i] }', child: { guard: '[n] -> { : n > 1 or n < -1 }' } }\n"
    "      - filter: '{ S[i] }'\n"
    "        child:\n"
    "          contraction: '{ T[j] -> S[floor(j/2)] }'\n"
    "          expansion: '{ S[i] -> T[2i:2i + 1] }'\n",

    "[n] -> { S[i] -> [i] : 0 <= 36893488147419103363i <= n + 73786976294838206727 and n < 9 }",
};

static char *finish(loom_ast_node *ast)
{
    char *json = loom_ast_node_to_json(ast);
    loom_ast_node_free(ast);
    return json;
}

static char *generate(loom_ctx *ctx, const char *text, build_setup *setup)
{
    return finish(
        pipeline_run(ctx, (struct pipeline){.file = "f", .setup = setup}, text, strlen(text)));
}

static loom_ast_node *write_leaf(loom_ast_build *build, void *user)
{
    (void)user;
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    build =
        loom_ast_build_set_iterators(build, loom_id_list_from_id(loom_id_alloc(ctx, "k", NULL)));
    loom_ast_node *node = loom_ast_build_node_from_schedule_map(
        build, loom_union_map_read_from_str(ctx, "{ T[i, k] -> [[i] -> [k]] : 0 <= k <= i }"));
    loom_ast_build_free(build);
    return node;
}

static loom_ast_build *with_nested_loops(loom_ast_build *build, void *user)
{
    return loom_ast_build_set_create_leaf(build, write_leaf, user);
}

static char *transform(loom_ctx *ctx)
{
    loom_set *square = loom_set_read_from_str(ctx, "[n] -> { S[i, j] : 0 <= i, j < n }");
    loom_set *upper = loom_set_read_from_str(ctx, "{ S[i, j] : j > i }");
    loom_schedule *band = loom_schedule_band(
        loom_pw_aff_read_from_str(ctx, "{ S[i, j] -> [i, j] }"), loom_schedule_leaf(ctx));
    band = loom_schedule_band_interchange(band, (const int[]){1, 0}, 2);
    band = loom_schedule_band_tile(band, (const int64_t[]){4, 8}, 2);
    band = loom_schedule_mark(loom_id_alloc(ctx, "tiles", NULL), band);
    loom_ast_build *build = loom_ast_build_alloc(ctx);
    loom_ast_node *ast = loom_ast_build_node_from_schedule(
        build, loom_schedule_domain(loom_set_coalesce(loom_set_subtract(square, upper)), band));
    loom_ast_build_free(build);
    return finish(ast);
}

static char *write_expressions(loom_ctx *ctx)
{
    loom_ast_build *build =
        loom_ast_build_from_context(loom_set_read_from_str(ctx, "{ [a] : a > 0 }"));
    loom_pw_aff *element = loom_pw_aff_pullback(
        loom_pw_aff_read_from_str(ctx, "[n] -> { S[i] -> A[min(i, n), (i > 3 ? i % 3 : n)] }"),
        loom_pw_aff_read_from_str(ctx, "{ [a] -> S[2a] }"));
    loom_ast_expr *test = loom_ast_build_expr_from_set(
        build, loom_set_read_from_str(ctx, "[n] -> { [a] : a < n or a % 4 = 1 }"));
    loom_ast_expr *access = loom_ast_build_access_from_pw_multi_aff(build, element);
    loom_ast_build_free(build);
    return finish(loom_ast_node_alloc_if(test, loom_ast_node_user_from_expr(access)));
}

char *workload_run(loom_ctx *ctx, int which)
{
    switch (which) {
    case 4:
        return generate(ctx, inputs[1], with_curious_callbacks);
    case 5:
        return generate(ctx, "[n] -> { S[i] -> [i] : 0 <= i < n }", with_nested_loops);
    case 6:
        return transform(ctx);
    case 7:
        return write_expressions(ctx);
    default:
        return generate(ctx, inputs[which], NULL);
    }
}
