/* Texts for messages, notes and names. */
#ifndef LOOM_BASE_FORMAT_H
#define LOOM_BASE_FORMAT_H

#include "base/ctx.h"

/* As printf, in the store. */
const char *text_format(loom_ctx *ctx, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
