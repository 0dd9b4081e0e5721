/* The public calls that generate. */
#include "api/build_call.h"
#include "gen/generate.h"

/*
 * The subject of a generation. A schedule that calls have put together is copied instead, so that
 * its root, and not the order of those calls, decides the order of the parameters.
 */
static const struct hold *as_read(const loom_ctx *ctx, const struct hold *schedule)
{
    return !ctx->current && !schedule->store->parent ? schedule : NULL;
}

static void *from_tree(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    ctx->store.is_brief |= !ctx->boundary->outer;
    const struct tree *root = tree_of(ctx, args->input);
    const loom_ast_build build = build_import(ctx, args->build);
    return loom_ast_node_copy(generate_tree(ctx, &build, root));
}

static void *from_map(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    ctx->store.is_brief |= !ctx->boundary->outer;
    const struct relation *map = relation_of_map(ctx, args->input);
    const loom_ast_build build = build_import(ctx, args->build);
    return loom_ast_node_copy(generate_map(ctx, &build, map));
}

loom_ast_node *loom_ast_build_node_from_schedule(loom_ast_build *build, loom_schedule *schedule)
{
    loom_ast_node *node = schedule ? build_call(build, as_read(schedule->ctx, &schedule->hold),
                                                schedule->ctx, schedule, from_tree)
                                   : NULL;
    loom_schedule_free(schedule);
    return node;
}

loom_ast_node *loom_ast_build_node_from_schedule_map(loom_ast_build *build,
                                                     loom_union_map *schedule)
{
    loom_ast_node *node = schedule ? build_call(build, as_read(schedule->ctx, &schedule->hold),
                                                schedule->ctx, schedule, from_map)
                                   : NULL;
    loom_union_map_free(schedule);
    return node;
}
