/* Positions in input text, for messages. */
#ifndef LOOM_SCHEDULE_PLACE_H
#define LOOM_SCHEDULE_PLACE_H

#include "base/ctx.h"

/* Where something stands in the text that it was read from. line is 0 if it was built by calls. */
struct place {
    const char *file; /* may be NULL */
    unsigned line, column;
};

/* Fails with loom_error_invalid and a message that starts with the place, if there is one. */
_Noreturn void place_fail(loom_ctx *ctx, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Puts the place, if there is one, in front of the recorded message, and jumps. */
_Noreturn void place_unwind(loom_ctx *ctx, struct place place);

/* Tells the client's warning handler, if there is one. It never fails, and needs no boundary. */
void place_warn(loom_ctx *ctx, struct place place, const char *format, ...) PRINTF_LIKE(3, 4);

/* Work that serves only a warning is skipped unless this holds. */
static inline bool wants_warnings(const loom_ctx *ctx)
{
    return ctx->warning_handler != NULL;
}

#endif
