/* The public calls that steer the mapping to a device. */
#include <polyloom/device.h>

#include "api/handles.h"
#include "kernel/kernel.h"

enum { MAX_BLOCK_POINTS = 256, MAX_STRIP = 1024 };

static void *optimize(loom_ctx *ctx, const void *kernel)
{
    loom_kernel *changed = store_copy(ctx, kernel, sizeof *changed);
    changed->device.optimizes = true;
    return loom_kernel_copy(changed);
}

loom_kernel *loom_kernel_optimize_for_device(loom_kernel *kernel)
{
    loom_kernel *changed = handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), optimize, kernel);
    loom_kernel_free(kernel);
    return changed;
}

struct sizes_args {
    const loom_kernel *kernel;
    enum loom_device_sizes kind;
    const int64_t *sizes;
    size_t n;
};

static void *set_sizes(loom_ctx *ctx, const void *data)
{
    const struct sizes_args *args = data;
    loom_kernel *changed = store_copy(ctx, args->kernel, sizeof *changed);
    const struct {
        int *sizes;
        size_t n;
        int most;
        const char *whole, *parts;
    } kinds[] = {
        [loom_device_group] = {changed->device.group, GRID_AXES, MAX_GROUP_THREADS, "group",
                               "threads"},
        [loom_device_block] = {changed->device.block, GRID_AXES, MAX_BLOCK_POINTS, "block",
                               "points"},
        [loom_device_strip] = {&changed->device.strip, 1, MAX_STRIP, "strip", "iterations"}};
    const size_t kind = (size_t)args->kind;
    if (kind >= sizeof kinds / sizeof *kinds)
        ctx_fail(ctx, loom_error_invalid, "there is no kind of sizes %d", (int)args->kind);
    if (args->n > kinds[kind].n || (args->n > 0 && !args->sizes))
        ctx_fail(ctx, loom_error_invalid, "a %s takes an array of at most %zu sizes",
                 kinds[kind].whole, kinds[kind].n);
    int room = kinds[kind].most;
    for (size_t k = 0; k < kinds[kind].n; k++) {
        if (k < args->n && (args->sizes[k] < 1 || args->sizes[k] > room))
            ctx_fail(ctx, loom_error_invalid, "a %s has from 1 to %d %s", kinds[kind].whole,
                     kinds[kind].most, kinds[kind].parts);
        kinds[kind].sizes[k] = k < args->n ? (int)args->sizes[k] : 0;
        room /= k < args->n ? kinds[kind].sizes[k] : 1;
    }
    return loom_kernel_copy(changed);
}

loom_kernel *loom_kernel_set_device_sizes(loom_kernel *kernel, enum loom_device_sizes kind,
                                          const int64_t *sizes, size_t n)
{
    loom_kernel *changed = handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), set_sizes,
                                       &(const struct sizes_args){kernel, kind, sizes, n});
    loom_kernel_free(kernel);
    return changed;
}
