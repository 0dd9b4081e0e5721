/* The public calls on kernels. */
#include "analysis/doubts.h"
#include "analysis/legality.h"
#include "api/handles.h"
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

struct schedule_args {
    const loom_kernel *kernel;
    const loom_schedule *schedule;
};

/* The earliest kernel that is known to differ from this one in its schedule alone. */
static const loom_kernel *forebear_of(const loom_kernel *kernel)
{
    if (!kernel->forebear)
        return kernel;
    /* Other changes copy the field along with the rest, so it has to be checked. */
    loom_kernel same;
    memcpy(&same, kernel->forebear, sizeof same);
    same.schedule = kernel->schedule;
    same.instances = kernel->instances;
    same.forebear = kernel->forebear;
    same.hold = kernel->hold;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): other padding only costs memory */
    return memcmp(&same, kernel, sizeof same) == 0 ? kernel->forebear : kernel;
}

/* For a schedule that has been checked. */
static void *adopt_schedule(loom_ctx *ctx, const void *data)
{
    const struct schedule_args *args = data;
    loom_kernel *changed = store_copy(ctx, args->kernel, sizeof *changed);
    changed->forebear = args->kernel;
    kernel_adopt(ctx, changed, tree_of(ctx, args->schedule));
    return loom_kernel_copy(changed);
}

static void *set_schedule(loom_ctx *ctx, const void *data)
{
    const struct schedule_args *args = data;
    loom_kernel *changed = store_copy(ctx, args->kernel, sizeof *changed);
    changed->forebear = forebear_of(args->kernel);
    if (args->schedule->root != args->kernel->schedule) {
        kernel_adopt(ctx, changed, tree_of(ctx, args->schedule));
        kernel_check_equivalent(ctx, args->kernel, changed);
    }
    return loom_kernel_copy(changed);
}

loom_kernel *loom_kernel_set_schedule(loom_kernel *kernel, loom_schedule *schedule)
{
    loom_ctx *ctx = handle_shared_ctx(loom_kernel_get_ctx(kernel), loom_schedule_get_ctx(schedule));
    loom_kernel *changed = handle_call(ctx, HOLD(kernel), set_schedule,
                                       &(const struct schedule_args){kernel, schedule});
    /* A client that gives one kernel schedule after schedule must not keep the stores of all. */
    if (changed && !ctx->current && !HOLD_VALUE(kernel) && changed->forebear != kernel) {
        const struct schedule_args args = {changed->forebear, schedule};
        loom_kernel_free(changed);
        changed = handle_call(ctx, &args.kernel->hold, adopt_schedule, &args);
    }
    loom_kernel_free(kernel);
    loom_schedule_free(schedule);
    return changed;
}

struct transform_args {
    const loom_kernel *kernel;
    struct read_args script;
};

static void *transform(loom_ctx *ctx, const void *data)
{
    const struct transform_args *args = data;
    const struct source source =
        source_open(ctx, args->script.text, args->script.length, args->script.file);
    script steps = {0};
    read_script(
        ctx, &source,
        (struct scalar){.text = source.begin, .length = (size_t)(source.end - source.begin)},
        &steps);
    return loom_kernel_copy(script_apply(ctx, args->kernel, steps));
}

loom_kernel *loom_kernel_transform(loom_kernel *kernel, const char *script, size_t length,
                                   const char *file)
{
    loom_kernel *changed =
        handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), transform,
                    &(const struct transform_args){kernel, {script, file, length}});
    loom_kernel_free(kernel);
    return changed;
}

static void *keep_model(loom_ctx *ctx, const void *model)
{
    return loom_kernel_copy(store_copy(ctx, model, sizeof(loom_kernel)));
}

loom_kernel *loom_kernel_set_reassociate(loom_kernel *kernel, int allowed)
{
    if (!kernel)
        return NULL;
    loom_kernel model = *kernel;
    model.reassociates = allowed;
    loom_kernel *changed = handle_call(kernel->ctx, HOLD(kernel), keep_model, &model);
    loom_kernel_free(kernel);
    return changed;
}

char *loom_kernel_to_source(loom_kernel *kernel, enum loom_target target, unsigned flags)
{
    if (kernel && target == loom_target_cuda)
        return cuda_write(kernel, flags);
    return kernel ? c_file_write(kernel, target, flags) : NULL;
}
