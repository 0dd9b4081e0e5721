/*
 * Expressions in scratch memory. Queries may fail at any time while one is being put together,
 * and alternatives are thrown away, so counted expressions are only made of finished drafts.
 */
#ifndef LOOM_GEN_DRAFT_H
#define LOOM_GEN_DRAFT_H

#include "ast/expr.h"

struct known;

struct draft {
    enum loom_ast_expr_op_type op; /* loom_ast_expr_op_error for an id or an integer */
    unsigned n, depth;
    loom_id *id; /* borrowed */
    num value;
    const struct draft *args[];
};

typedef LIST(const struct draft *) draft_list;

const struct draft *draft_int(loom_ctx *ctx, num value);
const struct draft *draft_id(loom_ctx *ctx, loom_id *id);
const struct draft *draft_op(loom_ctx *ctx, enum loom_ast_expr_op_type op,
                             const struct draft *const *args, size_t n);
/* Returns b alone if a is NULL, which suits a running sum or conjunction. */
const struct draft *draft_binary(loom_ctx *ctx, enum loom_ast_expr_op_type op,
                                 const struct draft *a, const struct draft *b);
/* min or max, or the only element. */
const struct draft *draft_extremum(loom_ctx *ctx, enum loom_ast_expr_op_type op, draft_list list);

/* The number of operands and operators. */
size_t draft_size(const struct draft *draft);

/* Gives a reference, or NULL with the error recorded. Does not jump. */
loom_ast_expr *draft_finish(loom_ctx *ctx, const struct known *known, const struct draft *draft);

#endif
