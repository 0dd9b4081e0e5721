#include "schedule/place.h"

#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 1024 };

void place_unwind(loom_ctx *ctx, struct place place)
{
    if (place.line)
        ctx_fail(ctx, ctx->error, "%s:%u:%u: %s", place.file ? place.file : "<string>", place.line,
                 place.column, loom_ctx_last_error_msg(ctx));
    ctx_unwind(ctx);
}

void place_fail(loom_ctx *ctx, struct place place, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    ctx_error(ctx, loom_error_invalid, "%s", cause);
    place_unwind(ctx, place);
}
