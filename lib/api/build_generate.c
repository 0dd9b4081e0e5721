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

/* Only a callback, of this call or of one around it, can keep the store beyond the call. */
static void note_brief_store(loom_ctx *ctx, const struct hooks *hooks)
{
    ctx->store.is_brief |= !ctx->boundary->outer && !hooks->at_each_domain.fn &&
                           !hooks->after_each_for.fn && !hooks->after_each_mark.fn &&
                           !hooks->before_each_for && !hooks->before_each_mark &&
                           !hooks->create_leaf;
}

static void *from_tree(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    note_brief_store(ctx, &args->build->hooks);
    const struct tree *root = tree_of(ctx, args->input);
    const loom_ast_build build = build_import(ctx, args->build);
    return loom_ast_node_copy(generate_tree(ctx, &build, root));
}

static void *from_map(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    note_brief_store(ctx, &args->build->hooks);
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
