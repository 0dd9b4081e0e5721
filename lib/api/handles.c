#include "api/handles.h"

#include "base/call.h"
#include "schedule/import.h"

/* More would save copies, and keep more of what earlier calls have left behind. */
enum { MAX_ANCESTORS = 8 };

loom_set *wrap_set(loom_ctx *ctx, const struct relation *relation)
{
    loom_set *set = STORE(ctx, loom_set, 1);
    *set = (loom_set){.ctx = ctx, .relation = relation};
    return loom_set_copy(set);
}

loom_union_map *wrap_union_map(loom_ctx *ctx, const struct relation *relation)
{
    loom_union_map *map = STORE(ctx, loom_union_map, 1);
    *map = (loom_union_map){.ctx = ctx, .relation = relation};
    return loom_union_map_copy(map);
}

loom_pw_aff *wrap_pw_aff(loom_ctx *ctx, const struct mapping *mapping)
{
    loom_pw_aff *function = STORE(ctx, loom_pw_aff, 1);
    *function = (loom_pw_aff){.ctx = ctx, .mapping = mapping};
    return loom_pw_aff_copy(function);
}

loom_schedule *wrap_schedule(loom_ctx *ctx, const struct tree *root)
{
    loom_schedule *schedule = STORE(ctx, loom_schedule, 1);
    *schedule = (loom_schedule){.ctx = ctx, .root = root};
    return loom_schedule_copy(schedule);
}

DEFINE_REFERENCES(set)
DEFINE_REFERENCES(union_map)
DEFINE_REFERENCES(pw_aff)
DEFINE_REFERENCES(schedule)

const struct relation *relation_of(loom_ctx *ctx, const struct hold *hold,
                                   const struct relation *relation)
{
    return store_continues(ctx, hold) ? relation
                                      : import_relation(import_from(ctx, hold), relation);
}

const struct relation *relation_of_set(loom_ctx *ctx, const loom_set *set)
{
    return relation_of(ctx, &set->hold, set->relation);
}

const struct relation *relation_of_map(loom_ctx *ctx, const loom_union_map *map)
{
    return relation_of(ctx, &map->hold, map->relation);
}

const struct mapping *mapping_of(loom_ctx *ctx, const loom_pw_aff *function)
{
    if (store_continues(ctx, &function->hold))
        return function->mapping;
    return import_mapping(import_from(ctx, &function->hold), function->mapping);
}

const struct tree *tree_of(loom_ctx *ctx, const loom_schedule *schedule)
{
    if (store_continues(ctx, &schedule->hold))
        return schedule->root;
    return import_tree(import_from(ctx, &schedule->hold), schedule->root);
}

const struct hold *hold_to_continue(const loom_ctx *ctx, const struct hold *hold)
{
    return hold && !ctx->current && hold->store->n_ancestors < MAX_ANCESTORS ? hold : NULL;
}

void *handle_call(loom_ctx *ctx, const struct hold *subject,
                  void *(*work)(loom_ctx *ctx, const void *args), const void *args)
{
    return ctx ? ctx_call(ctx, subject, work, args) : NULL;
}

loom_ctx *handle_shared_ctx(loom_ctx *a, loom_ctx *b)
{
    if (a && b && a != b) {
        ctx_error(a, loom_error_invalid, "the arguments belong to different contexts");
        ctx_error(b, loom_error_invalid, "the arguments belong to different contexts");
    }
    return a == b ? a : NULL;
}
