#include "optimize/cpu/optimize.h"

#include "analysis/legality.h"
#include "base/call.h"
#include "optimize/cpu/assemble.h"
#include "optimize/cpu/expand.h"
#include "optimize/cpu/rename.h"
#include "optimize/cpu/tune.h"
#include "optimize/localize.h"

/* The steps that the optimizer may take if the client has set no budget. */
enum { BASE_STEPS = 20000000, STEPS_PER_STATEMENT = 1000000 };

struct request {
    const loom_kernel *kernel;
    struct machine machine;
};

static loom_kernel *with_notes(loom_ctx *ctx, const loom_kernel *kernel, const char *const *lines,
                               size_t n, const char *separator)
{
    const char *earlier = kernel->notes ? kernel->notes : "";
    size_t room = strlen(earlier) + 2;
    for (size_t i = 0; i < n; i++)
        room += strlen(lines[i]) + strlen(separator);
    char *text = STORE(ctx, char, room);
    char *end = stpcpy(text, earlier);
    for (size_t i = 0; i < n; i++)
        end = stpcpy(stpcpy(end, lines[i]), i + 1 < n ? separator : "\n");
    loom_kernel *noted = store_copy(ctx, kernel, sizeof *kernel);
    noted->notes = *text ? text : NULL;
    return noted;
}

static void *find_order(loom_ctx *ctx, const void *data)
{
    const struct request *request = data;
    struct model model = model_make(ctx, rename_locals(ctx, kernel_localize(ctx, request->kernel)),
                                    request->machine);
    const struct step *root = tune(ctx, &model, &model.all, (struct situation){0});
    if (!root)
        return with_notes(ctx, request->kernel, NULL, 0, "");
    const loom_kernel *expanded = expand_temporaries(ctx, &model, root);
    const loom_kernel *ordered = assemble_kernel(ctx, &model, expanded, root, false);
    kernel_check_equivalent(ctx, expanded, ordered);
    if (step_has_buffers(root))
        ordered = assemble_kernel(ctx, &model, expanded, root, true);
    return with_notes(ctx, ordered, model.notes.at, model.notes.n, "\n");
}

loom_kernel *kernel_optimize(loom_ctx *ctx, const loom_kernel *kernel, struct machine machine)
{
    /* A client's budget must also pay for the code, so half of what is left stays for that. */
    const uint64_t budget = ctx->max_steps;
    const uint64_t left = budget > ctx->steps ? budget - ctx->steps : 0;
    ctx->max_steps = ctx->steps + 1 +
                     (budget ? left / 2 : BASE_STEPS + STEPS_PER_STATEMENT * kernel->n_statements);
    loom_kernel *result = ctx_call(ctx, NULL, find_order, &(const struct request){kernel, machine});
    ctx->max_steps = budget;
    if (result)
        return result;
    if (ctx->error == loom_error_cancelled || ctx->error == loom_error_alloc)
        ctx_unwind(ctx);
    const char *cause = ctx->error == loom_error_steps ? "the optimizer has spent its budget"
                                                       : loom_ctx_last_error_msg(ctx);
    result = with_notes(ctx, kernel, (const char *[]){"the order stays as it was", cause}, 2, ": ");
    loom_ctx_reset_error(ctx);
    return result;
}
