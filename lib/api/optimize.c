/* The public call of the optimizer. */
#include <polyloom/optimize.h>

#include "api/handles.h"
#include "optimize/cpu/optimize.h"

enum { KIB = 1024, MIB = KIB * KIB, GIB = KIB * MIB };

struct request {
    const loom_kernel *kernel;
    enum loom_target target;
    struct loom_machine machine;
};

static size_t field(loom_ctx *ctx, const char *name, size_t given, size_t usual, size_t least,
                    size_t greatest)
{
    if (given && (given < least || given > greatest))
        ctx_fail(ctx, loom_error_invalid, "%s must be from %zu to %zu, and not %zu", name, least,
                 greatest, given);
    return given ? given : usual;
}

static void *optimize(loom_ctx *ctx, const void *data)
{
    const struct request *request = data;
    const struct loom_machine *given = &request->machine;
    if (request->target != loom_target_c && request->target != loom_target_openmp)
        ctx_fail(ctx, loom_error_invalid,
                 "kernels are optimized for the targets c and openmp only");
    const struct machine machine = {
        field(ctx, "the bytes of the first cache", given->l1_bytes, (size_t)32 * KIB, 64, GIB),
        field(ctx, "the bytes of the second cache", given->l2_bytes, MIB, 64, GIB),
        field(ctx, "the bytes of a vector", given->vector_bytes, 32, 8, 256),
        field(ctx, "the number of vector registers", given->vector_registers, 32, 8, 128),
        request->target == loom_target_openmp};
    return loom_kernel_copy(kernel_optimize(ctx, request->kernel, machine));
}

loom_kernel *loom_kernel_optimize(loom_kernel *kernel, enum loom_target target,
                                  const struct loom_machine *machine)
{
    const struct request request = {kernel, target, machine ? *machine : (struct loom_machine){0}};
    loom_kernel *optimized =
        handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), optimize, &request);
    loom_kernel_free(kernel);
    return optimized;
}
