/* The public calls on kernels. */
#include "analysis/doubts.h"
#include "analysis/legality.h"
#include "api/handles.h"
#include "api/kernel_change.h"
#include "emit/c_file.h"
#include "emit/c_guard.h"
#include "emit/cuda.h"
#include "emit/kernel_file.h"
#include "front/function.h"
#include "front/read.h"
#include "front/script.h"
#include "kernel/operands.h"
#include "kernel/schedule.h"
#include "optimize/script.h"

loom_kernel *loom_kernel_copy(loom_kernel *kernel)
{
    if (kernel)
        ctx_handle_opened(kernel->ctx, &kernel->hold);
    return kernel;
}

loom_kernel *loom_kernel_free(loom_kernel *kernel)
{
    if (kernel)
        ctx_handle_closed(kernel->ctx, &kernel->hold);
    return NULL;
}

loom_ctx *loom_kernel_get_ctx(loom_kernel *kernel)
{
    return kernel ? kernel->ctx : NULL;
}

struct read_args {
    const char *text, *file;
    size_t length;
};

static void *from_text(loom_ctx *ctx, const void *data)
{
    const struct read_args *args = data;
    script steps = {0};
    loom_kernel *kernel =
        read_kernel(ctx, source_open(ctx, args->text, args->length, args->file), &steps);
    if (wants_warnings(ctx)) {
        warn_of_bounds(ctx, kernel);
        warn_of_races(ctx, kernel);
    }
    return loom_kernel_copy(script_apply(ctx, kernel, steps));
}

loom_kernel *loom_kernel_read(loom_ctx *ctx, const char *text, size_t length, const char *file)
{
    return handle_call(ctx, NULL, from_text, &(const struct read_args){text, file, length});
}

static void *from_function(loom_ctx *ctx, const void *data)
{
    const struct read_args *args = data;
    loom_kernel *kernel =
        read_function(ctx, source_open(ctx, args->text, args->length, args->file));
    if (wants_warnings(ctx))
        warn_of_bounds(ctx, kernel);
    return loom_kernel_copy(kernel);
}

loom_kernel *loom_kernel_read_function(loom_ctx *ctx, const char *text, size_t length,
                                       const char *file)
{
    return handle_call(ctx, NULL, from_function, &(const struct read_args){text, file, length});
}

char *loom_kernel_to_guard(loom_kernel *kernel)
{
    return kernel ? write_to_text(kernel->ctx, &kernel->hold, write_guard, kernel) : NULL;
}

char *loom_kernel_to_str(loom_kernel *kernel)
{
    return kernel ? write_to_text(kernel->ctx, &kernel->hold, write_kernel_file, kernel) : NULL;
}

static void *get_reads(loom_ctx *ctx, const void *kernel)
{
    return wrap_union_map(ctx, kernel_accesses(ctx, kernel, USE_READ));
}

loom_union_map *loom_kernel_get_reads(loom_kernel *kernel)
{
    return handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), get_reads, kernel);
}

static void *get_writes(loom_ctx *ctx, const void *kernel)
{
    return wrap_union_map(ctx, kernel_accesses(ctx, kernel, USE_WRITE));
}

loom_union_map *loom_kernel_get_writes(loom_kernel *kernel)
{
    return handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), get_writes, kernel);
}

static void *get_schedule(loom_ctx *ctx, const void *kernel)
{
    return wrap_schedule(ctx, ((const loom_kernel *)kernel)->schedule);
}

loom_schedule *loom_kernel_get_schedule(loom_kernel *kernel)
{
    return handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), get_schedule, kernel);
}

static void set_schedule(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                         const void *data)
{
    const loom_schedule *schedule = data;
    if (schedule->root == kernel->schedule)
        return;
    kernel_adopt(ctx, changed, tree_of(ctx, schedule));
    kernel_check_equivalent(ctx, kernel, changed);
}

loom_kernel *loom_kernel_set_schedule(loom_kernel *kernel, loom_schedule *schedule)
{
    kernel = handle_shared_ctx(loom_kernel_get_ctx(kernel), loom_schedule_get_ctx(schedule))
                 ? kernel_change(kernel, set_schedule, schedule)
                 : loom_kernel_free(kernel);
    loom_schedule_free(schedule);
    return kernel;
}

static void transform(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                      const void *data)
{
    const struct read_args *args = data;
    const struct source source = source_open(ctx, args->text, args->length, args->file);
    script steps = {0};
    read_script(
        ctx, &source,
        (struct scalar){.text = source.begin, .length = (size_t)(source.end - source.begin)},
        &steps);
    memcpy(changed, script_apply(ctx, kernel, steps), sizeof *changed);
}

loom_kernel *loom_kernel_transform(loom_kernel *kernel, const char *script, size_t length,
                                   const char *file)
{
    return kernel_change(kernel, transform, &(const struct read_args){script, file, length});
}

static void set_reassociate(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                            const void *allowed)
{
    (void)ctx, (void)kernel;
    changed->reassociates = *(const int *)allowed;
}

loom_kernel *loom_kernel_set_reassociate(loom_kernel *kernel, int allowed)
{
    return kernel_change(kernel, set_reassociate, &allowed);
}

char *loom_kernel_to_source(loom_kernel *kernel, enum loom_target target, unsigned flags)
{
    if (kernel && target == loom_target_cuda)
        return cuda_write(kernel, flags);
    return kernel ? c_file_write(kernel, target, flags) : NULL;
}
