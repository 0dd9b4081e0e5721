/* Work that has a result, inside a boundary of its own. */
#ifndef LOOM_BASE_CALL_H
#define LOOM_BASE_CALL_H

#include "base/ctx.h"

typedef void *ctx_work(loom_ctx *ctx, const void *args);

/* As ctx_try_on. Returns the result of work, or NULL if it fails. */
void *ctx_call(loom_ctx *ctx, const struct hold *subject, ctx_work *work, const void *args);
/* The same, with these options in place of those that the client gave the context. */
void *ctx_call_with(loom_ctx *ctx, const struct hold *subject, struct options options,
                    ctx_work *work, const void *args);

#endif
