/* The options that steer generation. They belong to the context, and a non-zero switch is on. */
#ifndef POLYLOOM_OPTIONS_H
#define POLYLOOM_OPTIONS_H

#include <polyloom/ctx.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Default on: i <= min(a, b), in place of i <= a && i <= b. */
LOOM_API loom_stat loom_options_set_ast_build_atomic_upper_bound(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_atomic_upper_bound(loom_ctx *ctx);

/* Default on: pdiv_q and pdiv_r, C's / and %, where the dividend is known not to be negative. */
LOOM_API loom_stat loom_options_set_ast_build_prefer_pdiv(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_prefer_pdiv(loom_ctx *ctx);

/* Default on: a piecewise function is written with min and max where it is one. */
LOOM_API loom_stat loom_options_set_ast_build_detect_min_max(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_detect_min_max(loom_ctx *ctx);

/* Default on: no test of a condition that the bounds of inner loops enforce, and no bound that
 * they enforce and that saves only a few idle iterations. */
LOOM_API loom_stat loom_options_set_ast_build_exploit_nested_bounds(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_exploit_nested_bounds(loom_ctx *ctx);

/* Default off: instances with the same schedule point stay in the same loops. */
LOOM_API loom_stat loom_options_set_ast_build_group_coscheduled(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_group_coscheduled(loom_ctx *ctx);

/* Default explicit: separate loops are cut at the bounds as stated, not at those that follow. */
#define LOOM_AST_BUILD_SEPARATION_BOUNDS_EXPLICIT 0
#define LOOM_AST_BUILD_SEPARATION_BOUNDS_IMPLICIT 1
LOOM_API loom_stat loom_options_set_ast_build_separation_bounds(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_separation_bounds(loom_ctx *ctx);

/* Default on: a strided loop is scaled down where that makes no other coefficient larger. */
LOOM_API loom_stat loom_options_set_ast_build_scale_strides(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_scale_strides(loom_ctx *ctx);

/* Default on: if nodes may have an else branch. */
LOOM_API loom_stat loom_options_set_ast_build_allow_else(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_allow_else(loom_ctx *ctx);

/* Default on: conditions may have an or. Otherwise the body is repeated for each case. */
LOOM_API loom_stat loom_options_set_ast_build_allow_or(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_allow_or(loom_ctx *ctx);

/*
 * Default balance: what the generator prefers where it can trade the size of the code against the
 * tests that it executes. Loop types are obeyed in any case. Another value is an error.
 */
enum loom_favor { loom_favor_balance, loom_favor_size, loom_favor_speed };
LOOM_API loom_stat loom_options_set_ast_build_favor(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_build_favor(loom_ctx *ctx);

#ifdef __cplusplus
}
#endif

#endif
