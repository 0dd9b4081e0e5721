/* Generation, and the client's callbacks as polyloom's. */
#include <isl/union_map.h>

#include "build.h"
#include "export.h"
#include "import.h"

struct generation {
    struct call call;
    struct callbacks callbacks;
};

/* The client's code runs under its own quota, which it may change. Gives the callback's build. */
static isl_ast_build *enter_client(struct generation *generation, loom_ast_build *place,
                                   const struct callbacks *callbacks)
{
    quota_resume(generation->call.bridge->object.ctx, generation->call.quota);
    return build_at(generation->call.bridge, place, callbacks);
}

static void leave_client(struct generation *generation, isl_ast_build *build)
{
    generation->call.quota = quota_pause(generation->call.bridge->object.ctx);
    isl_ast_build_free(build);
}

static loom_ast_node *replace_node(struct generation *generation, loom_ast_node *node,
                                   loom_ast_build *place, node_fn *fn, void *user)
{
    isl_ast_node *own = export_node(generation->call.bridge, node);
    isl_ast_build *build = enter_client(generation, place, &generation->callbacks);
    own = own && build ? fn(own, build, user) : isl_ast_node_free(own);
    leave_client(generation, build);
    return wrap_node(generation->call.bridge, own);
}

#define DEFINE_NODE_CALLBACK(name)                                                                 \
    static loom_ast_node *name(loom_ast_node *node, loom_ast_build *place, void *data)             \
    {                                                                                              \
        const struct callbacks *callbacks = &((struct generation *)data)->callbacks;               \
        return replace_node(data, node, place, callbacks->name, callbacks->name##_user);           \
    }

DEFINE_NODE_CALLBACK(at_each_domain)
DEFINE_NODE_CALLBACK(after_each_for)
DEFINE_NODE_CALLBACK(after_each_mark)

static loom_id *before_each_for(loom_ast_build *place, void *data)
{
    struct generation *generation = data;
    const struct callbacks *callbacks = &generation->callbacks;
    isl_ast_build *build = enter_client(generation, place, callbacks);
    isl_id *annotation =
        build ? callbacks->before_each_for(build, callbacks->before_each_for_user) : NULL;
    leave_client(generation, build);
    return wrap_annotation(generation->call.bridge, annotation);
}

static loom_stat before_each_mark(loom_id *mark, loom_ast_build *place, void *data)
{
    struct generation *generation = data;
    const struct callbacks *callbacks = &generation->callbacks;
    isl_id *own = export_id(generation->call.bridge, mark);
    isl_ast_build *build = enter_client(generation, place, callbacks);
    const bool is_ok =
        build && callbacks->before_each_mark(own, build, callbacks->before_each_mark_user) >= 0;
    leave_client(generation, build);
    isl_id_free(own);
    return is_ok ? loom_stat_ok : loom_stat_error;
}

static loom_ast_node *create_leaf(loom_ast_build *place, void *data)
{
    struct generation *generation = data;
    const struct callbacks *callbacks = &generation->callbacks;
    isl_ast_build *build = enter_client(generation, place, &(struct callbacks){0});
    loom_ast_build_free(place);
    isl_ast_node *node = build ? callbacks->create_leaf(build, callbacks->create_leaf_user) : NULL;
    leave_client(generation, NULL);
    return wrap_node(generation->call.bridge, node);
}

static loom_id_list *import_iterators(struct bridge *bridge, isl_id_list *ids)
{
    const isl_size n = isl_id_list_size(ids);
    loom_id_list *list = loom_id_list_alloc(bridge->loom, n);
    for (int i = 0; i < n; i++)
        list = loom_id_list_add(list, loom_id_copy(import_id(bridge, isl_id_list_get_at(ids, i))));
    return list;
}

static bool start(struct generation *generation, isl_ast_build *build)
{
    struct call *call = &generation->call;
    if (!call_start(call, build))
        return false;
    generation->callbacks = build->callbacks;
    if (build->options)
        call->build = loom_ast_build_set_options(
            call->build, import_union_map(call->bridge, isl_union_map_copy(build->options)));
    if (build->iterators)
        call->build = loom_ast_build_set_iterators(
            call->build, import_iterators(call->bridge, build->iterators));
        /* All six are set, since a callback's place still has those of its own generation. */
#define CONNECT(name)                                                                              \
    call->build =                                                                                  \
        loom_ast_build_set_##name(call->build, build->callbacks.name ? name : NULL, generation)
    CONNECT(at_each_domain);
    CONNECT(before_each_for);
    CONNECT(after_each_for);
    CONNECT(before_each_mark);
    CONNECT(after_each_mark);
    CONNECT(create_leaf);
    return true;
}

static isl_ast_node *finish(struct call *call, loom_ast_node *root)
{
    isl_ast_node *node = export_node(call->bridge, root);
    call_end(call);
    return node;
}

isl_ast_node *isl_ast_build_node_from_schedule(isl_ast_build *build, isl_schedule *schedule)
{
    struct generation generation;
    struct call *call = &generation.call;
    if (!schedule || !start(&generation, build)) {
        isl_schedule_free(schedule);
        return NULL;
    }
    loom_schedule *tree = import_schedule(call->bridge, schedule);
    return finish(call, loom_ast_build_node_from_schedule(call->build, tree));
}

isl_ast_node *isl_ast_build_node_from_schedule_map(isl_ast_build *build, isl_union_map *schedule)
{
    struct generation generation;
    struct call *call = &generation.call;
    if (!schedule || !start(&generation, build)) {
        isl_union_map_free(schedule);
        return NULL;
    }
    loom_union_map *map = import_union_map(call->bridge, schedule);
    return finish(call, loom_ast_build_node_from_schedule_map(call->build, map));
}
