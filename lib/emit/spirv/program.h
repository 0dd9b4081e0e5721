/* A kernel split between host and device. Like its handle, it lives in the store. */
#ifndef LOOM_EMIT_SPIRV_PROGRAM_H
#define LOOM_EMIT_SPIRV_PROGRAM_H

#include "analysis/data_plan.h"
#include "emit/spirv/module.h"
#include "map/device.h"

/* In a shader, input k is at byte k * INPUT_BYTES of the uniform block. Arrays follow by number. */
enum { INPUT_BYTES = 8, INPUT_BINDING = 0, FIRST_ARRAY_BINDING = 1 };

struct loom_spirv_program {
    const loom_kernel *kernel;
    const loom_spirv_target *target;
    struct device_program device; /* as far as it is in the store; each launch is an entry point */
    struct words module;
    const char *host_code; /* the statements of the C function */
    const char *opencl_c;  /* the same entry points as source text; NULL for Vulkan */
    const char *notes;
    struct hold hold;
};

/* With logical addressing the buffers, which come last, are bound and not handed over. */
static inline size_t target_count_inputs(const loom_spirv_target *target,
                                         const struct launch *launch)
{
    size_t n = launch->n_inputs;
    while (!target->is_physical && n > 0 && !launch->inputs[n - 1].value)
        n--;
    return n;
}

/* Gives a reference, or NULL with the error recorded. */
loom_spirv_program *program_make(const loom_kernel *kernel, const loom_spirv_target *target);
/* The C file, for free(). Needs a boundary. */
char *program_source(loom_ctx *ctx, const loom_spirv_program *program);
/* For free(). NULL, with the error recorded, on failure. */
char *host_statements(const loom_spirv_program *program);

#endif
