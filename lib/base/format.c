#include "base/format.h"

#include <stdarg.h>
#include <stdio.h>

const char *text_format(loom_ctx *ctx, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = STORE(ctx, char, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}
