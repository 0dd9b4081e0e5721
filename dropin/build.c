/* Making builds, setting them up, and opening them for a call. */
#include "build.h"

#include <isl/space.h>
#include <isl/union_map.h>

#include "import.h"

isl_ast_build *isl_ast_build_from_context(isl_set *set)
{
    isl_ast_build *build = object_alloc(isl_set_get_ctx(set), sizeof *build);
    if (build)
        build->context = set;
    else
        isl_set_free(set);
    return build;
}

isl_ast_build *isl_ast_build_alloc(isl_ctx *ctx)
{
    return ctx ? isl_ast_build_from_context(isl_set_universe(isl_space_params_alloc(ctx, 0)))
               : NULL;
}

isl_ast_build *build_at(struct bridge *bridge, loom_ast_build *place,
                        const struct callbacks *callbacks)
{
    isl_ast_build *build = object_alloc(bridge->object.ctx, sizeof *build);
    if (build) {
        build->bridge = object_copy(bridge);
        build->place = loom_ast_build_copy(place);
        build->callbacks = *callbacks;
    }
    return build;
}

isl_ast_build *isl_ast_build_copy(isl_ast_build *build)
{
    return object_copy(build);
}

isl_ast_build *isl_ast_build_free(isl_ast_build *build)
{
    if (!object_release(build))
        return NULL;
    loom_ast_build_free(build->place);
    bridge_free(build->bridge);
    isl_set_free(build->context);
    isl_set_list_free(build->restrictions);
    isl_union_map_free(build->options);
    isl_id_list_free(build->iterators);
    object_destroy(build);
    return NULL;
}

isl_ctx *isl_ast_build_get_ctx(isl_ast_build *build)
{
    return object_ctx(build);
}

/* Takes a build, and gives an equal one that no one else holds. */
static isl_ast_build *own_build(isl_ast_build *build)
{
    if (!build || build->object.refs == 1)
        return build;
    isl_ast_build *own = object_alloc(build->object.ctx, sizeof *own);
    if (own)
        *own = (isl_ast_build){own->object,
                               object_copy(build->bridge),
                               loom_ast_build_copy(build->place),
                               isl_set_copy(build->context),
                               isl_set_list_copy(build->restrictions),
                               isl_union_map_copy(build->options),
                               isl_id_list_copy(build->iterators),
                               build->callbacks};
    isl_ast_build_free(build);
    return own;
}

isl_ast_build *isl_ast_build_restrict(isl_ast_build *build, isl_set *set)
{
    build = own_build(build);
    if (!build) {
        isl_set_free(set);
        return NULL;
    }
    if (!build->restrictions)
        build->restrictions = isl_set_list_alloc(build->object.ctx, 1);
    build->restrictions = isl_set_list_add(build->restrictions, set);
    return build->restrictions ? build : isl_ast_build_free(build);
}

isl_ast_build *isl_ast_build_set_options(isl_ast_build *build, isl_union_map *options)
{
    build = options ? own_build(build) : isl_ast_build_free(build);
    isl_union_map_free(build ? build->options : options);
    if (build)
        build->options = options;
    return build;
}

isl_ast_build *isl_ast_build_set_iterators(isl_ast_build *build, isl_id_list *iterators)
{
    build = iterators ? own_build(build) : isl_ast_build_free(build);
    isl_id_list_free(build ? build->iterators : iterators);
    if (build)
        build->iterators = iterators;
    return build;
}

#define DEFINE_SETTER(name, type)                                                                  \
    isl_ast_build *isl_ast_build_set_##name(isl_ast_build *build, type *fn, void *user)            \
    {                                                                                              \
        build = own_build(build);                                                                  \
        if (build) {                                                                               \
            build->callbacks.name = fn;                                                            \
            build->callbacks.name##_user = user;                                                   \
        }                                                                                          \
        return build;                                                                              \
    }

DEFINE_SETTER(at_each_domain, node_fn)
DEFINE_SETTER(before_each_for, loop_fn)
DEFINE_SETTER(after_each_for, node_fn)
DEFINE_SETTER(before_each_mark, mark_fn)
DEFINE_SETTER(after_each_mark, node_fn)
DEFINE_SETTER(create_leaf, leaf_fn)

/* Expressions call a dimension of the context by its id, if it has one. */
static bool name_outer_iterators(struct bridge *bridge, loom_ast_build *build, isl_set *context)
{
    isl_ctx *ctx = bridge->object.ctx;
    bridge->outer_iterators = loom_ast_build_get_iterators(build);
    const loom_size n = loom_id_list_size(bridge->outer_iterators);
    isl_id_list *ids = n < 0 ? NULL : isl_id_list_alloc(ctx, n);
    for (int i = 0; i < n; i++) {
        loom_id *iterator = loom_id_list_get_at(bridge->outer_iterators, i);
        ids = isl_id_list_add(ids, isl_set_has_dim_id(context, isl_dim_set, (unsigned)i) > 0
                                       ? isl_set_get_dim_id(context, isl_dim_set, (unsigned)i)
                                       : export_id(bridge, iterator));
        loom_id_free(iterator);
    }
    bridge->outer_ids = ids;
    return ids != NULL;
}

static loom_ast_build *import_context(struct bridge *bridge, isl_set *context)
{
    loom_ast_build *build = loom_ast_build_from_context(import_set(bridge, isl_set_copy(context)));
    if (isl_set_dim(context, isl_dim_set) > 0 && !name_outer_iterators(bridge, build, context))
        return loom_ast_build_free(build);
    return build;
}

/* Any allocation by isl fails, with the right error, after an abort or once the quota is spent. */
static bool may_work(isl_ctx *ctx)
{
    void *probe = isl_malloc_or_die(ctx, 1);
    const bool is_granted = probe != NULL;
    free(probe);
    return is_granted;
}

bool call_start(struct call *call, isl_ast_build *build)
{
    if (!build || !may_work(build->object.ctx))
        return false;
    call->quota = quota_pause(build->object.ctx);
    call->bridge = build->bridge ? object_copy(build->bridge) : bridge_alloc(build->object.ctx);
    if (!call->bridge) {
        quota_resume(build->object.ctx, call->quota);
        return false;
    }
    bridge_start_call(call->bridge, call->quota);
    call->build = build->place ? loom_ast_build_copy(build->place)
                               : import_context(call->bridge, build->context);
    for (int i = 0; i < isl_set_list_size(build->restrictions); i++)
        call->build = loom_ast_build_restrict(
            call->build, import_set(call->bridge, isl_set_list_get_at(build->restrictions, i)));
    return true;
}

void call_end(struct call *call)
{
    loom_ast_build_free(call->build);
    quota_resume(call->bridge->object.ctx, call->quota);
    bridge_end_call(call->bridge);
    bridge_free(call->bridge);
}
