/* Expressions that the store holds, so that nobody counts references to them. All of these jump. */
#ifndef LOOM_ANALYSIS_PLAN_EXPR_H
#define LOOM_ANALYSIS_PLAN_EXPR_H

#include "analysis/section.h"
#include "ast/expr.h"
#include "gen/scope.h"

/* Offsets and sizes within an array that exists need no more. */
enum { PLAN_BITS = 58 };

/* Takes expr. */
loom_ast_expr *plan_keep(loom_ctx *ctx, loom_ast_expr *expr);
loom_ast_expr *plan_number(loom_ctx *ctx, num value);
/* The result must be an offset, a size or a truth value. */
loom_ast_expr *plan_binary(enum loom_ast_expr_op_type op, loom_ast_expr *a, loom_ast_expr *b);
/* Where the function is not defined, the first has some value, and the second is 0. */
loom_ast_expr *plan_function(loom_ctx *ctx, const struct scope *scope, piece_list pieces);
loom_ast_expr *plan_function_or_0(loom_ctx *ctx, const struct scope *scope, piece_list pieces);

#endif
