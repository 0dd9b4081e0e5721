#include "map/widths.h"

#include "ast/ranges.h"

int signature_width(const struct signature *signature)
{
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].rank == 0 && type_is_integer(signature->arguments[i].type) &&
            !type_holds(TYPE_INT, signature->arguments[i].type))
            return WIDE_BITS;
    return NARROW_BITS;
}

void *call_at_widest(loom_ctx *ctx, const struct hold *subject, struct options options, int widest,
                     int narrowest, ctx_work *work, const void *args)
{
    static const int widths[] = {64, 62, 55, 48, 41, 34, 32, 30, 28, 24, 20, 16};
    for (size_t i = 0; i < sizeof widths / sizeof *widths && widths[i] >= narrowest; i++) {
        if (widths[i] > widest)
            continue;
        if (widths[i] < widest)
            loom_ctx_reset_error(ctx);
        options.parameter_width = widths[i];
        options.is_width_negotiable = true;
        void *result = ctx_call_with(ctx, subject, options, work, args);
        if (result || ctx->error != loom_error_overflow)
            return result;
    }
    return NULL;
}
