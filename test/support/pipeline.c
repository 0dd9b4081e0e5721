#include "support/pipeline.h"

#include <string.h>

loom_ast_node *pipeline_run(loom_ctx *ctx, struct pipeline pipeline, const char *text,
                            size_t length)
{
    loom_schedule *tree = NULL;
    loom_union_map *map = NULL, *options = NULL;
    loom_set *context = NULL;
    loom_stat status =
        loom_read_input(ctx, text, length, pipeline.file, &tree, &map, &context, &options);

    if (status == loom_stat_ok && !pipeline.skips_validation)
        status =
            tree ? loom_schedule_validate(tree) : loom_schedule_map_validate(map, context, options);
    loom_ast_build *build = NULL;
    if (status == loom_stat_ok)
        build =
            tree ? loom_ast_build_alloc(ctx)
                 : loom_ast_build_set_options(loom_ast_build_from_context(loom_set_copy(context)),
                                              loom_union_map_copy(options));
    if (pipeline.setup)
        build = pipeline.setup(build, pipeline.user);
    loom_ast_node *ast = tree ? loom_ast_build_node_from_schedule(build, tree)
                              : loom_ast_build_node_from_schedule_map(build, map);
    loom_ast_build_free(build);
    loom_set_free(context);
    loom_union_map_free(options);
    return ast;
}

char *pipeline_code(loom_ctx *ctx, const char *text)
{
    loom_ast_node *ast = pipeline_run(ctx, (struct pipeline){0}, text, strlen(text));
    char *code = loom_ast_node_to_C_str(ast);
    loom_ast_node_free(ast);
    return code;
}

static loom_ast_node *ask_instance(loom_ast_node *node, loom_ast_build *build, void *user)
{
    (void)user;
    loom_ast_expr *access =
        loom_ast_build_access_from_pw_multi_aff(build, loom_ast_build_get_instance(build));
    if (!access)
        node = loom_ast_node_free(node);
    loom_ast_expr_free(access);
    return node;
}

static loom_id *ask_carries(loom_ast_build *build, void *user)
{
    loom_union_map *schedule = loom_ast_build_get_schedule(build);
    loom_union_map *ties = loom_union_map_apply_range(
        loom_union_map_copy(schedule), loom_union_map_reverse(loom_union_map_copy(schedule)));
    const loom_bool carries = loom_ast_build_loop_carries(build, ties);
    loom_union_map_free(schedule);
    loom_union_map_free(ties);
    return carries < 0 ? NULL : loom_id_alloc(loom_ast_build_get_ctx(build), "note", user);
}

static loom_ast_node *ask_condition(loom_ast_node *node, loom_ast_build *build, void *user)
{
    (void)user;
    loom_ast_expr *has_work = loom_ast_build_expr_from_set(
        build, loom_union_map_range(loom_ast_build_get_schedule(build)));
    if (!has_work)
        node = loom_ast_node_free(node);
    loom_ast_expr_free(has_work);
    return node;
}

static loom_stat ask_space(loom_id *mark, loom_ast_build *build, void *user)
{
    (void)mark;
    (void)user;
    loom_ast_build *same = loom_ast_build_restrict(loom_ast_build_copy(build),
                                                   loom_ast_build_get_schedule_space(build));
    const loom_stat status = same ? loom_stat_ok : loom_stat_error;
    loom_ast_build_free(same);
    return status;
}

loom_ast_build *with_curious_callbacks(loom_ast_build *build, void *user)
{
    build = loom_ast_build_set_at_each_domain(build, ask_instance, user);
    build = loom_ast_build_set_before_each_for(build, ask_carries, user);
    build = loom_ast_build_set_after_each_for(build, ask_condition, user);
    build = loom_ast_build_set_before_each_mark(build, ask_space, user);
    return loom_ast_build_set_after_each_mark(build, ask_condition, user);
}
