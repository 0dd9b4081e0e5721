/* What the libFuzzer targets share. */
#ifndef LOOM_TEST_FUZZ_H
#define LOOM_TEST_FUZZ_H

#include <polyloom/polyloom.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/ctx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(loom_ctx *ctx, bool holds, const char *claim)
{
    if (holds)
        return;
    const char *message = loom_ctx_last_error_msg(ctx);
    (void)fprintf(stderr, "It is false that %s. Error: %s\n", claim, message ? message : "none");
    abort();
}

static inline loom_ctx *fuzz_begin(uint64_t steps)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ctx_set_max_steps(ctx, steps);
    loom_ctx_set_max_memory(ctx, (size_t)64 << 20);
    return ctx;
}

static inline bool is_out_of_means(const loom_ctx *ctx)
{
    const enum loom_error error = loom_ctx_last_error(ctx);
    return error == loom_error_steps || error == loom_error_memory || error == loom_error_limit;
}

/* Checks the error of the calls since the last time, and starts afresh. */
static inline void fuzz_judge(loom_ctx *ctx, bool has_result)
{
    const enum loom_error error = loom_ctx_last_error(ctx);
    require(ctx, has_result == (error == loom_error_none), "there is a result or an error");
    require(ctx, error != loom_error_internal && error != loom_error_alloc,
            "the library blames the input");
    loom_ctx_reset_error(ctx);
    loom_ctx_reset_steps(ctx);
}

static inline int fuzz_end(loom_ctx *ctx)
{
    require(ctx, !ctx->newest, "every handle is closed");
    loom_ctx_free(ctx);
    return 0;
}

#endif
