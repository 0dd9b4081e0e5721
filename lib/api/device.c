/* The public calls that steer the mapping to a device. */
#include <polyloom/device.h>

#include "api/kernel_change.h"

enum { MAX_BLOCK_POINTS = 256, MAX_STRIP = 1024 };

static void optimize(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                     const void *unused)
{
    (void)ctx, (void)kernel, (void)unused;
    changed->device.optimizes = true;
}

loom_kernel *loom_kernel_optimize_for_device(loom_kernel *kernel)
{
    return kernel_change(kernel, optimize, NULL);
}

struct sizes_args {
    enum loom_device_sizes kind;
    const int64_t *sizes;
    size_t n;
};

static void set_sizes(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                      const void *data)
{
    (void)kernel;
    const struct sizes_args *args = data;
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
}

loom_kernel *loom_kernel_set_device_sizes(loom_kernel *kernel, enum loom_device_sizes kind,
                                          const int64_t *sizes, size_t n)
{
    return kernel_change(kernel, set_sizes, &(const struct sizes_args){kind, sizes, n});
}
