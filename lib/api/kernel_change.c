#include "api/kernel_change.h"

#include "api/handles.h"
#include "schedule/import.h"

struct change {
    const loom_kernel *kernel;
    kernel_edit *edit;
    const void *args;
};

/* Whether the two differ in nothing but their schedules and settings. */
static bool is_variant(const loom_kernel *kernel, const loom_kernel *forebear)
{
    loom_kernel same;
    memcpy(&same, forebear, sizeof same);
    same.schedule = kernel->schedule;
    same.instances = kernel->instances;
    same.reassociates = kernel->reassociates;
    same.device = kernel->device;
    same.forebear = kernel->forebear;
    same.hold = kernel->hold;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding only costs memory */
    return memcmp(&same, kernel, sizeof same) == 0;
}

static void *apply_edit(loom_ctx *ctx, const void *data)
{
    const struct change *change = data;
    const loom_kernel *kernel = change->kernel;
    loom_kernel *changed = store_copy(ctx, kernel, sizeof *changed);
    change->edit(ctx, kernel, changed, change->args);
    const loom_kernel *forebear = kernel->forebear ? kernel->forebear : kernel;
    changed->forebear = is_variant(changed, forebear) ? forebear : NULL;
    return loom_kernel_copy(changed);
}

/* The current store continues that of the forebear, and none of those in between. */
static void *move_to_forebear(loom_ctx *ctx, const void *data)
{
    const loom_kernel *kernel = data;
    loom_kernel *moved = store_copy(ctx, kernel, sizeof *moved);
    const struct source_store from = import_from(ctx, &kernel->hold);
    if (kernel->schedule != kernel->forebear->schedule)
        moved->schedule = import_tree(from, kernel->schedule);
    if (kernel->instances != kernel->forebear->instances)
        moved->instances = import_relation(from, kernel->instances);
    return loom_kernel_copy(moved);
}

loom_kernel *kernel_change(loom_kernel *kernel, kernel_edit *edit, const void *args)
{
    loom_ctx *ctx = loom_kernel_get_ctx(kernel);
    loom_kernel *changed =
        handle_call(ctx, HOLD(kernel), apply_edit, &(const struct change){kernel, edit, args});
    const bool is_far =
        changed && kernel->forebear && changed->forebear && !ctx->current && !HOLD_VALUE(kernel);
    loom_kernel_free(kernel);
    if (!is_far)
        return changed;
    loom_kernel *moved = handle_call(ctx, &changed->forebear->hold, move_to_forebear, changed);
    loom_kernel_free(changed);
    return moved;
}
