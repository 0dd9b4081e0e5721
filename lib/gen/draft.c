#include "gen/draft.h"

#include "gen/known.h"

static struct draft *allocate(loom_ctx *ctx, enum loom_ast_expr_op_type op, size_t n)
{
    struct draft *draft =
        arena_alloc(ctx, &ctx->scratch, sizeof *draft + n * sizeof(const struct draft *));
    *draft = (struct draft){.op = op, .n = (unsigned)n};
    return draft;
}

const struct draft *draft_int(loom_ctx *ctx, num value)
{
    struct draft *draft = allocate(ctx, loom_ast_expr_op_error, 0);
    draft->value = value;
    return draft;
}

const struct draft *draft_id(loom_ctx *ctx, loom_id *id)
{
    struct draft *draft = allocate(ctx, loom_ast_expr_op_error, 0);
    draft->id = id;
    return draft;
}

const struct draft *draft_op(loom_ctx *ctx, enum loom_ast_expr_op_type op,
                             const struct draft *const *args, size_t n)
{
    struct draft *draft = allocate(ctx, op, n);
    for (size_t i = 0; i < n; i++) {
        draft->args[i] = args[i];
        draft->depth = args[i]->depth >= draft->depth ? args[i]->depth + 1 : draft->depth;
    }
    if (!ast_depth_check(ctx, draft->depth))
        ctx_unwind(ctx);
    return draft;
}

const struct draft *draft_binary(loom_ctx *ctx, enum loom_ast_expr_op_type op,
                                 const struct draft *a, const struct draft *b)
{
    return a ? draft_op(ctx, op, (const struct draft *[]){a, b}, 2) : b;
}

const struct draft *draft_extremum(loom_ctx *ctx, enum loom_ast_expr_op_type op, draft_list list)
{
    return list.n == 1 ? list.at[0] : draft_op(ctx, op, list.at, list.n);
}

size_t draft_size(const struct draft *draft)
{
    size_t size = 1;
    for (size_t i = 0; i < draft->n; i++)
        size += draft_size(draft->args[i]);
    return size;
}

loom_ast_expr *draft_finish(loom_ctx *ctx, const struct known *known, const struct draft *draft)
{
    if (draft->op == loom_ast_expr_op_error)
        return draft->id ? known_id(known, draft->id) : expr_from_num(ctx, draft->value);
    loom_ast_expr *expr = expr_start(ctx, draft->op, draft->n);
    for (size_t i = 0; expr && i < draft->n; i++)
        expr->args[i] = draft_finish(ctx, known, draft->args[i]);
    return expr_finish(expr);
}
