#include "api/handles.h"

#include "base/call.h"

loom_set *wrap_set(loom_ctx *ctx, const struct relation *relation)
{
    loom_set *set = STORE(ctx, loom_set, 1);
    *set = (loom_set){ctx, relation};
    return loom_set_copy(set);
}

loom_union_map *wrap_union_map(loom_ctx *ctx, const struct relation *relation)
{
    loom_union_map *map = STORE(ctx, loom_union_map, 1);
    *map = (loom_union_map){ctx, relation};
    return loom_union_map_copy(map);
}

loom_pw_aff *wrap_pw_aff(loom_ctx *ctx, const struct mapping *mapping)
{
    loom_pw_aff *function = STORE(ctx, loom_pw_aff, 1);
    *function = (loom_pw_aff){ctx, mapping};
    return loom_pw_aff_copy(function);
}

loom_schedule *wrap_schedule(loom_ctx *ctx, const struct tree *root)
{
    loom_schedule *schedule = STORE(ctx, loom_schedule, 1);
    *schedule = (loom_schedule){ctx, root};
    return loom_schedule_copy(schedule);
}

DEFINE_REFERENCES(set)
DEFINE_REFERENCES(union_map)
DEFINE_REFERENCES(pw_aff)
DEFINE_REFERENCES(schedule)

void *handle_call(loom_ctx *ctx, void *(*work)(loom_ctx *ctx, const void *args), const void *args)
{
    return ctx ? ctx_call(ctx, work, args) : NULL;
}

loom_ctx *handle_shared_ctx(loom_ctx *a, loom_ctx *b)
{
    if (a && b && a != b) {
        ctx_error(a, loom_error_invalid, "the arguments belong to different contexts");
        ctx_error(b, loom_error_invalid, "the arguments belong to different contexts");
    }
    return a == b ? a : NULL;
}
