/* Errors, failing callbacks, and the quota. */
#include "client.h"

static const char schedule_text[] =
    "{ domain: \"[n] -> { A[i, j] : 0 <= j <= i < n }\", child: { schedule: \"[{ A[i, j] -> [i] "
    "}]\","
    "  child: { mark: inner, child: { schedule: \"[{ A[i, j] -> [j] }]\" } } } }";

static void report(isl_ctx *ctx, const char *what, const void *result)
{
    printf("%s: %s, error %d\n", what, result ? "a result" : "NULL", isl_ctx_last_error(ctx));
    isl_ctx_reset_error(ctx);
}

/* Takes both. */
static void generate(const char *what, isl_ast_build *build, isl_schedule *schedule)
{
    isl_ctx *ctx = isl_ast_build_get_ctx(build);
    isl_ast_node *tree = isl_ast_build_node_from_schedule(build, schedule);
    report(ctx, what, tree);
    isl_ast_node_free(tree);
    isl_ast_build_free(build);
}

static bool goes_on(void *countdown)
{
    return --*(int *)countdown != 0;
}

static isl_ast_node *at_node(isl_ast_node *node, isl_ast_build *build, void *countdown)
{
    (void)build;
    return goes_on(countdown) ? node : isl_ast_node_free(node);
}

static isl_id *before_for(isl_ast_build *build, void *countdown)
{
    return goes_on(countdown) ? isl_id_alloc(isl_ast_build_get_ctx(build), "loop", NULL) : NULL;
}

static isl_stat before_mark(isl_id *mark, isl_ast_build *build, void *countdown)
{
    return mark && build && goes_on(countdown) ? isl_stat_ok : isl_stat_error;
}

static void fail_each_callback(isl_ctx *ctx)
{
    enum { N_CALLS = 7 };
    for (int failing = 1; failing <= N_CALLS + 1; failing++) {
        int countdown = failing;
        isl_ast_build *build = isl_ast_build_alloc(ctx);
        build = isl_ast_build_set_at_each_domain(build, at_node, &countdown);
        build = isl_ast_build_set_after_each_for(build, at_node, &countdown);
        build = isl_ast_build_set_after_each_mark(build, at_node, &countdown);
        build = isl_ast_build_set_before_each_for(build, before_for, &countdown);
        build = isl_ast_build_set_before_each_mark(build, before_mark, &countdown);
        isl_ast_node *tree =
            isl_ast_build_node_from_schedule(build, isl_schedule_read_from_str(ctx, schedule_text));
        printf("callback %d fails: %s\n", failing, tree ? "a result" : "NULL");
        isl_ast_node_free(tree);
        isl_ast_build_free(build);
    }
    isl_ctx_reset_error(ctx);
}

static void try_quota(isl_ctx *ctx, const char *what, unsigned long quota, const char *text)
{
    isl_schedule *schedule = isl_schedule_read_from_str(ctx, text);
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    isl_ctx_reset_operations(ctx);
    isl_ctx_set_max_operations(ctx, quota);
    generate(what, build, schedule);
    REQUIRE(isl_ctx_get_max_operations(ctx) == quota);
    isl_ctx_set_max_operations(ctx, 0);
}

static isl_ast_node *give_own_node(isl_ast_node *node, isl_ast_build *build, void *own)
{
    (void)build;
    isl_ast_node_free(node);
    return isl_ast_node_copy(own);
}

static void misuse_objects(isl_ctx *ctx)
{
    isl_ast_expr *one = isl_ast_expr_from_val(isl_val_one(ctx));
    isl_ast_node *own = isl_ast_node_alloc_user(isl_ast_expr_copy(one));
    report(ctx, "id of a number", isl_ast_expr_get_id(one));
    report(ctx, "body of a statement", isl_ast_node_for_get_body(own));
    report(ctx, "annotation of a plain node", isl_ast_node_get_annotation(own));
    report(ctx, "a fraction", isl_ast_expr_from_val(isl_val_read_from_str(ctx, "1/2")));
    report(ctx, "address of a number", isl_ast_expr_address_of(isl_ast_expr_copy(one)));
    report(ctx, "a third operand",
           isl_ast_expr_set_op_arg(isl_ast_expr_add(isl_ast_expr_copy(one), isl_ast_expr_copy(one)),
                                   2, isl_ast_expr_copy(one)));
    report(ctx, "past a list",
           isl_ast_node_list_drop(isl_ast_node_to_list(isl_ast_node_copy(own)), 1, 1));
    REQUIRE(!isl_ast_expr_add(one, NULL) && isl_ast_node_get_type(NULL) == isl_ast_node_error);
    REQUIRE(
        !isl_ast_build_node_from_schedule(NULL, isl_schedule_read_from_str(ctx, schedule_text)));
    REQUIRE(!isl_ast_build_restrict(isl_ast_build_alloc(ctx), NULL));

    isl_ast_build *build =
        isl_ast_build_set_at_each_domain(isl_ast_build_alloc(ctx), give_own_node, own);
    isl_ast_node *tree = isl_ast_build_node_from_schedule_map(
        build, isl_union_map_read_from_str(ctx, "{ A[] -> [] }"));
    REQUIRE(tree == own);
    report(ctx, "an undefined value",
           isl_ast_build_expr_from_pw_aff(build, isl_pw_aff_read_from_str(ctx, "{ [1] : false }")));
    isl_ast_build_free(build);
    isl_ast_node_free(tree);
    isl_ast_node_free(own);
}

void make_mistakes(isl_ctx *ctx)
{
    isl_options_set_on_error(ctx, ISL_ON_ERROR_CONTINUE);
    misuse_objects(ctx);
    fail_each_callback(ctx);
    generate(
        "no lower bound", isl_ast_build_alloc(ctx),
        isl_schedule_read_from_str(
            ctx, "{ domain: \"{ A[i] : i < 0 }\", child: { schedule: \"[{ A[i] -> [i] }]\" } }"));
    try_quota(ctx, "a small quota", 100,
              "{ domain: \"[n] -> { A[i] : 0 <= i < n, 999 }\", child: {"
              "  schedule: \"[{ A[i] -> [i] }]\", options: \"{ unroll[x] }\" } }");
    try_quota(ctx, "GCC's quota", 350000, schedule_text);

    isl_schedule *schedule = isl_schedule_read_from_str(ctx, schedule_text);
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    isl_ctx_abort(ctx);
    generate("after an abort", build, schedule);
    isl_ctx_resume(ctx);
}
