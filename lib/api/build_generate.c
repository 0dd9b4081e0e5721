/* The public calls that generate. */
#include "api/build_call.h"
#include "gen/generate.h"

static void *from_tree(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    return loom_ast_node_copy(generate_tree(ctx, args->build, args->input));
}

static void *from_map(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    return loom_ast_node_copy(generate_map(ctx, args->build, args->input));
}

loom_ast_node *loom_ast_build_node_from_schedule(loom_ast_build *build, loom_schedule *schedule)
{
    loom_ast_node *node =
        schedule ? build_call(build, schedule->ctx, schedule->root, from_tree) : NULL;
    loom_schedule_free(schedule);
    return node;
}

loom_ast_node *loom_ast_build_node_from_schedule_map(loom_ast_build *build,
                                                     loom_union_map *schedule)
{
    loom_ast_node *node =
        schedule ? build_call(build, schedule->ctx, schedule->relation, from_map) : NULL;
    loom_union_map_free(schedule);
    return node;
}
