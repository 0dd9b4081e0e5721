#include "schedule/place.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 1024 };

static const char *file_name(struct place place)
{
    return place.file ? place.file : "<string>";
}

void place_unwind(loom_ctx *ctx, struct place place)
{
    if (place.line)
        ctx_fail(ctx, ctx->error, "%s:%u:%u: %s", file_name(place), place.line, place.column,
                 loom_ctx_last_error_msg(ctx));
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

void place_warn(loom_ctx *ctx, struct place place, const char *format, ...)
{
    if (!wants_warnings(ctx))
        return;
    char where[PATH_MAX];
    char cause[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    (void)snprintf(where, sizeof where, "%s:%u:%u", file_name(place), place.line, place.column);
    ctx->warning_handler(place.line ? where : NULL, cause, ctx->warning_user);
}
