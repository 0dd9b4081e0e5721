#include <polyloom/options.h>

#include "base/ctx.h"

#define DEFINE_OPTION(NAME, FIELD)                                                                 \
    loom_stat loom_options_set_ast_build_##NAME(loom_ctx *ctx, int value)                          \
    {                                                                                              \
        if (!ctx)                                                                                  \
            return loom_stat_error;                                                                \
        ctx->options.FIELD = value != 0;                                                           \
        return loom_stat_ok;                                                                       \
    }                                                                                              \
    int loom_options_get_ast_build_##NAME(loom_ctx *ctx)                                           \
    {                                                                                              \
        return ctx ? ctx->options.FIELD : -1;                                                      \
    }

DEFINE_OPTION(atomic_upper_bound, atomic_upper_bound)
DEFINE_OPTION(prefer_pdiv, prefer_pdiv)
DEFINE_OPTION(detect_min_max, detect_min_max)
DEFINE_OPTION(exploit_nested_bounds, exploit_nested_bounds)
DEFINE_OPTION(group_coscheduled, group_coscheduled)
DEFINE_OPTION(separation_bounds, implicit_separation_bounds)
DEFINE_OPTION(scale_strides, scale_strides)
DEFINE_OPTION(allow_else, allow_else)
DEFINE_OPTION(allow_or, allow_or)

loom_stat loom_options_set_ast_build_favor(loom_ctx *ctx, int value)
{
    if (!ctx)
        return loom_stat_error;
    if (value < loom_favor_balance || value > loom_favor_speed) {
        ctx_error(ctx, loom_error_invalid, "%d is not a value of enum loom_favor", value);
        return loom_stat_error;
    }
    ctx->options.favor = (enum loom_favor)value;
    return loom_stat_ok;
}

int loom_options_get_ast_build_favor(loom_ctx *ctx)
{
    return ctx ? (int)ctx->options.favor : -1;
}
