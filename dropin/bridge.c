#include "bridge.h"

#include <isl/ast_build.h>
#include <string.h>

struct bridge *bridge_alloc(isl_ctx *ctx)
{
    struct bridge *bridge = object_alloc(ctx, sizeof *bridge);
    if (!bridge)
        return NULL;
    bridge->loom = loom_ctx_alloc();
    bridge->ids = isl_hash_table_alloc(ctx, 16);
    if (!bridge->loom)
        (void)FAIL(ctx, isl_error_alloc, "out of memory");
    return bridge->loom && bridge->ids ? bridge : bridge_free(bridge);
}

static isl_stat release_ids(void **entry, void *unused)
{
    (void)unused;
    isl_id_free(loom_id_get_user(*entry));
    loom_id_free(*entry);
    return isl_stat_ok;
}

struct bridge *bridge_free(struct bridge *bridge)
{
    if (!object_release(bridge))
        return NULL;
    if (bridge->ids)
        isl_hash_table_foreach(bridge->object.ctx, bridge->ids, release_ids, NULL);
    isl_hash_table_free(bridge->object.ctx, bridge->ids);
    isl_id_list_free(bridge->outer_ids);
    loom_id_list_free(bridge->outer_iterators);
    loom_ctx_free(bridge->loom);
    object_destroy(bridge);
    return NULL;
}

unsigned long quota_pause(isl_ctx *ctx)
{
    const unsigned long quota = isl_ctx_get_max_operations(ctx);
    isl_ctx_set_max_operations(ctx, 0);
    return quota;
}

void quota_resume(isl_ctx *ctx, unsigned long quota)
{
    /* isl has gone on counting, and its count can be neither read nor set. */
    if (quota)
        isl_ctx_reset_operations(ctx);
    isl_ctx_set_max_operations(ctx, quota);
}

void bridge_start_call(struct bridge *bridge, unsigned long quota)
{
#define PASS_ON(option)                                                                            \
    loom_options_set_ast_build_##option(bridge->loom,                                              \
                                        isl_options_get_ast_build_##option(bridge->object.ctx))
    PASS_ON(atomic_upper_bound);
    PASS_ON(prefer_pdiv);
    PASS_ON(detect_min_max);
    PASS_ON(exploit_nested_bounds);
    PASS_ON(group_coscheduled);
    PASS_ON(separation_bounds);
    PASS_ON(scale_strides);
    PASS_ON(allow_else);
    PASS_ON(allow_or);
    if (bridge->open_calls++ > 0)
        return;
    loom_ctx_reset_steps(bridge->loom);
    /* A step takes about as long as one of isl's operations, and an input needs far fewer. */
    loom_ctx_set_max_steps(bridge->loom, quota);
}

static enum isl_error export_error(enum loom_error error)
{
    switch (error) {
    case loom_error_alloc:
    case loom_error_memory:
        return isl_error_alloc;
    case loom_error_steps:
        return isl_error_quota;
    case loom_error_limit:
    case loom_error_overflow:
        return isl_error_unsupported;
    case loom_error_internal:
        return isl_error_internal;
    default:
        return isl_error_invalid;
    }
}

void bridge_end_call(struct bridge *bridge)
{
    /* isl keeps the pointer, not the text, and has no place that would free a copy. */
    static _Thread_local char message[512];
    const enum loom_error error = loom_ctx_last_error(bridge->loom);
    bridge->open_calls--;
    /* Where a callback failed, the cause is in the client's context already, if it has one. */
    if (error != loom_error_none && error != loom_error_callback) {
        snprintf(message, sizeof message, "polyloom: %s", loom_ctx_last_error_msg(bridge->loom));
        (void)FAIL(bridge->object.ctx, export_error(error), message);
    }
    loom_ctx_reset_error(bridge->loom);
}

static isl_bool stands_for(const void *entry, const void *id)
{
    return isl_bool_ok(loom_id_get_user((loom_id *)entry) == id);
}

loom_id *import_id(struct bridge *bridge, isl_id *id)
{
    isl_ctx *ctx = bridge->object.ctx;
    struct isl_hash_table_entry *entry =
        id ? isl_hash_table_find(ctx, bridge->ids, isl_id_get_hash(id), stands_for, id, 1) : NULL;
    if (entry && !entry->data) {
        entry->data = loom_id_alloc(bridge->loom, isl_id_get_name(id), id);
        if (entry->data)
            return entry->data;
        isl_hash_table_remove(ctx, bridge->ids, entry);
        entry = NULL;
    }
    isl_id_free(id);
    return entry ? entry->data : NULL;
}

/* The client's id for a dimension of its context, if iterator stands for that dimension. */
static isl_id *find_outer(const struct bridge *bridge, const loom_id *iterator)
{
    for (int i = 0; i < isl_id_list_size(bridge->outer_ids); i++) {
        loom_id *outer = loom_id_list_get_at(bridge->outer_iterators, i);
        const bool is_match = outer == iterator;
        loom_id_free(outer);
        if (is_match)
            return isl_id_list_get_at(bridge->outer_ids, i);
    }
    return NULL;
}

static isl_bool is_not_named(isl_id *id, void *name)
{
    return isl_bool_ok(!isl_id_get_name(id) || strcmp(isl_id_get_name(id), name) != 0);
}

isl_id *export_id(struct bridge *bridge, loom_id *id)
{
    if (!id || loom_id_get_user(id))
        return isl_id_copy(loom_id_get_user(id));
    if (!bridge->outer_ids)
        return isl_id_alloc(bridge->object.ctx, loom_id_get_name(id), NULL);
    isl_id *outer = find_outer(bridge, id);
    if (outer)
        return outer;
    /* The generator has not seen the names of the context's dimensions, and may hide one. */
    char name[64];
    snprintf(name, sizeof name, "%s", loom_id_get_name(id));
    for (int k = 0; !isl_id_list_every(bridge->outer_ids, is_not_named, name); k++)
        snprintf(name, sizeof name, "%s_inner%d", loom_id_get_name(id), k);
    return isl_id_alloc(bridge->object.ctx, name, NULL);
}

/* Large numbers cross as digits, the one form that both have however isl was built. */
loom_val *import_val(struct bridge *bridge, isl_val *val)
{
    char *digits = isl_val_to_str(val);
    loom_val *result = digits ? loom_val_read_from_str(bridge->loom, digits) : NULL;
    free(digits);
    return result;
}

isl_val *export_val(struct bridge *bridge, loom_val *val)
{
    char *digits = loom_val_to_str(val);
    isl_val *result = digits ? isl_val_read_from_str(bridge->object.ctx, digits) : NULL;
    free(digits);
    return result;
}
