/* A device program as a module, its host code and, for OpenCL, its source text. */
#include <stdlib.h>

#include "emit/device_c.h"
#include "emit/host.h"
#include "emit/offload.h"
#include "emit/spirv/emitter.h"
#include "map/names.h"
#include "map/widths.h"

static void release_ranges(void *ranges)
{
    ranges_free(ranges);
}

static struct words write_module(loom_ctx *ctx, const loom_spirv_program *program)
{
    /* The release comes after a jump has left this frame. */
    struct ranges *ranges = STORE(ctx, struct ranges, 1);
    *ranges = (struct ranges){.ctx = ctx, .purpose = FOR_C};
    const size_t n = program->device.plan.n;
    struct emitter e = {ctx,
                        program->target,
                        &program->device,
                        module_start(ctx, program->target),
                        ctx_defer(ctx, ranges, release_ranges),
                        .buffers = memset(SCRATCH(ctx, spirv_id, n), 0, n * sizeof(spirv_id))};
    for (size_t i = 0; i < program->device.n_launches; i++)
        emit_launch(&e, program->device.launches[i]);
    /* A module must have an entry point. Without a launch, the host's part is an empty block. */
    if (program->device.n_launches == 0)
        emit_launch(&e, &(const struct launch){.name = "dispatch_0",
                                               .group_size = {1, 1, 1},
                                               .body = program->device.host});
    return module_finish(&e.module);
}

static char *write_opencl_c(loom_ctx *ctx, const struct device_program *device)
{
    loom_printer *p = loom_printer_print_str(
        device_printer(ctx),
        "#pragma OPENCL FP_CONTRACT OFF\n"
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
        "#define int64_t long\n#define INT64_MAX LONG_MAX\n#define _Bool bool\n");
    p = print_offload_macros(p);
    for (size_t i = 0; i < device->n_launches; i++)
        p = print_device_function(p, DIALECT_OPENCL, device, device->launches[i], "dispatch_");
    return printer_into_text(p);
}

/* Takes text. */
static const char *kept(loom_ctx *ctx, char *text)
{
    return text_format(ctx, "%s", (char *)ctx_defer(ctx, text, free));
}

struct request {
    loom_spirv_program program;
    bool is_serial;
};

static void *make_program(loom_ctx *ctx, const void *data)
{
    const struct request *request = data;
    loom_spirv_program *program = store_copy(ctx, &request->program, sizeof *program);
    const loom_spirv_target *target = program->target;
    ctx_store_keep(ctx, &target->hold);
    host_check_arrays(ctx, program->kernel, "SPIR-V", false);
    const struct device_traits traits = {
        true, target_allows(target, loom_spirv_capability, "Int64"), true,
        target->pointer_bits == 64 ? TYPE_LONG : TYPE_INT, request->is_serial};
    program->device = device_program_make(ctx, program->kernel, traits);
    program->module = write_module(ctx, program);
    program->opencl_c = target->is_kernel ? kept(ctx, write_opencl_c(ctx, &program->device)) : NULL;
    program->host_code = kept(ctx, host_statements(program));
    program->notes = program->kernel->notes ? program->kernel->notes : "";
    for (size_t i = 0; i < program->device.n_launches; i++)
        program->notes =
            text_format(ctx, "%s%s", program->notes, program->device.launches[i]->notes);
    ctx_handle_opened(ctx, &program->hold);
    return program;
}

loom_spirv_program *program_make(const loom_kernel *kernel, const loom_spirv_target *target)
{
    const bool has_int64 = target_allows(target, loom_spirv_capability, "Int64");
    struct request request = {.program = {.kernel = kernel, .target = target}};
    return device_call(kernel, device_options(kernel->ctx),
                       has_int64 ? signature_width(&kernel->signature) : NARROW_BITS, 0,
                       make_program, &request, &request.is_serial);
}
