/*
 * Expressions: immutable, counted, one allocation each. Their depth is limited when they are
 * made, so functions may recurse over them. All constructors take their arguments, and return
 * NULL if one of them is NULL.
 */
#ifndef LOOM_AST_EXPR_H
#define LOOM_AST_EXPR_H

#include <polyloom/ast.h>

#include "ast/interval.h"
#include "base/id.h"

enum { N_OPERATORS = loom_ast_expr_op_address_of + 1 };

struct loom_ast_expr {
    loom_ctx *ctx;
    size_t refs;
    enum loom_ast_expr_type type;
    enum loom_ast_expr_op_type op; /* loom_ast_expr_op_error unless type is loom_ast_expr_op */
    unsigned n_args, depth;
    bool has_range;
    bool is_iterator;      /* an id that a loop declares, perhaps outside what is printed */
    struct interval range; /* what is known of the value from outside the expression */
    loom_val *big;         /* an integer that does not fit small, else NULL */
    union {
        int64_t small;
        loom_id *id;
    };
    loom_ast_expr *args[];
};

loom_ast_expr *expr_from_num(loom_ctx *ctx, num value);
loom_ast_expr *expr_binary(enum loom_ast_expr_op_type op, loom_ast_expr *a, loom_ast_expr *b);
/* An operator whose arguments are still NULL. Set them all, then call expr_finish. */
loom_ast_expr *expr_start(loom_ctx *ctx, enum loom_ast_expr_op_type op, size_t n_args);
loom_ast_expr *expr_finish(loom_ast_expr *expr);

/* Only for an expression that has just been made, or NULL. Returns it. */
static inline loom_ast_expr *expr_set_range(loom_ast_expr *expr, const struct interval *range,
                                            bool is_iterator)
{
    if (expr) {
        expr->is_iterator = is_iterator;
        expr->has_range = true;
        expr->range = *range;
    }
    return expr;
}

static inline bool expr_is_int(const loom_ast_expr *expr, int64_t value)
{
    return expr->type == loom_ast_expr_int && !expr->big && expr->small == value;
}

/* The enumerator's name without its prefix. */
const char *operator_name(enum loom_ast_expr_op_type op);
static inline bool operator_compares(enum loom_ast_expr_op_type op)
{
    return op >= loom_ast_expr_op_eq && op <= loom_ast_expr_op_gt;
}

/* Records an error unless op is an operator. */
bool operator_check(loom_ctx *ctx, enum loom_ast_expr_op_type op);

/* Sets of operators, with bit 1 << op for each. */
uint32_t expr_operators(const loom_ast_expr *expr);

/* Records an error unless an expression or node of this depth may be made. */
bool ast_depth_check(loom_ctx *ctx, unsigned depth);

#endif
