#include "base/call.h"

struct call {
    ctx_work *work;
    const void *args;
    void *result;
};

static void run_call(loom_ctx *ctx, void *data)
{
    struct call *call = data;
    call->result = call->work(ctx, call->args);
}

void *ctx_call(loom_ctx *ctx, const struct hold *subject, ctx_work *work, const void *args)
{
    struct call call = {work, args, NULL};
    return ctx_try_on(ctx, subject, run_call, &call) ? call.result : NULL;
}

void *ctx_call_with(loom_ctx *ctx, const struct hold *subject, struct options options,
                    ctx_work *work, const void *args)
{
    const struct options outer = ctx->options;
    ctx->options = options;
    void *result = ctx_call(ctx, subject, work, args);
    ctx->options = outer;
    return result;
}
