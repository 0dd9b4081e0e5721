/*
 * The values that expressions take, for clients that choose their own types. Ranges hold for all
 * parameter values that the type and the context allow, and may be wider than the true ones.
 */
#ifndef POLYLOOM_RANGE_H
#define POLYLOOM_RANGE_H

#include <polyloom/ast.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Parameters are signed integers of this many bits, from 2 to 64; 32 at first. Above 32, C code
 * takes them to be declared with a 64-bit type. Set it before making a build. A parameter for
 * which a context states a bound beyond this width ranges over 64 bits.
 */
LOOM_API loom_stat loom_options_set_ast_parameter_width(loom_ctx *ctx, int bits);
LOOM_API int loom_options_get_ast_parameter_width(loom_ctx *ctx);

/*
 * Bounds on the value. A generated id knows its bounds from the context or its loop; any other id
 * counts as a parameter. The range of loom_ast_node_for_get_iterator includes the last increment.
 * NULL, without an error, for a bound beyond 2^125 and for the value of a call or an access.
 */
LOOM_API LOOM_GIVE loom_val *loom_ast_expr_get_min(LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_val *loom_ast_expr_get_max(LOOM_KEEP loom_ast_expr *expr);
/*
 * The bits of a signed type that holds every integer in the expression, intermediate results
 * included. INT_MAX if 126 are not proved enough; -1 after an error.
 */
LOOM_API int loom_ast_expr_get_width(LOOM_KEEP loom_ast_expr *expr);

/*
 * The same tree, in which the calls above also know the conditions and the relations between loops
 * that hold at each expression. Those expressions must then stay where these hold. Printing C
 * needs no such call.
 */
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_refine_ranges(LOOM_TAKE loom_ast_node *node);

#ifdef __cplusplus
}
#endif

#endif
