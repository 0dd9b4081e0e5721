#include "ast/expr.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/slab.h"

bool ast_depth_check(loom_ctx *ctx, unsigned depth)
{
    if (LIKELY(depth <= LIMIT_AST_DEPTH))
        return true;
    ctx_error(ctx, loom_error_limit, "the AST is nested deeper than the limit of %d",
              LIMIT_AST_DEPTH);
    return false;
}

static size_t expr_bytes(size_t n_args)
{
    return sizeof(loom_ast_expr) + n_args * sizeof(loom_ast_expr *);
}

static loom_ast_expr *expr_alloc(loom_ctx *ctx, enum loom_ast_expr_type type, size_t n_args)
{
    loom_ast_expr *expr = ctx ? slab_alloc(ctx, expr_bytes(n_args)) : NULL;
    if (expr)
        *expr = (loom_ast_expr){.ctx = ctx,
                                .refs = 1,
                                .type = type,
                                .op = loom_ast_expr_op_error,
                                .n_args = (unsigned)n_args,
                                .depth = 1};
    return expr;
}

loom_ast_expr *loom_ast_expr_copy(loom_ast_expr *expr)
{
    if (expr)
        expr->refs++;
    return expr;
}

loom_ast_expr *loom_ast_expr_free(loom_ast_expr *expr)
{
    if (!expr || --expr->refs > 0)
        return NULL;
    if (expr->type == loom_ast_expr_id)
        loom_id_free(expr->id);
    else if (expr->big)
        loom_val_free(expr->big);
    for (unsigned i = 0; i < expr->n_args; i++)
        loom_ast_expr_free(expr->args[i]);
    slab_free(expr->ctx, expr, expr_bytes(expr->n_args));
    return NULL;
}

loom_ast_expr *loom_ast_expr_from_si(loom_ctx *ctx, int64_t value)
{
    loom_ast_expr *expr = expr_alloc(ctx, loom_ast_expr_int, 0);
    if (expr)
        expr->small = value;
    return expr;
}

loom_ast_expr *loom_ast_expr_from_val(loom_val *val)
{
    if (!val)
        return NULL;
    loom_ast_expr *expr = loom_ast_expr_from_si(val->ctx, val->small);
    if (expr && val->size)
        expr->big = val;
    else
        loom_val_free(val);
    return expr;
}

loom_ast_expr *expr_from_num(loom_ctx *ctx, num value)
{
    if (LIKELY(num_is_small(value)))
        return loom_ast_expr_from_si(ctx, value);
    return loom_ast_expr_from_val(val_from_num(ctx, value));
}

loom_ast_expr *loom_ast_expr_from_id(loom_id *id)
{
    loom_ast_expr *expr = expr_alloc(loom_id_get_ctx(id), loom_ast_expr_id, 0);
    if (expr)
        expr->id = id;
    else
        loom_id_free(id);
    return expr;
}

loom_ast_expr *expr_start(loom_ctx *ctx, enum loom_ast_expr_op_type op, size_t n_args)
{
    loom_ast_expr *expr = expr_alloc(ctx, loom_ast_expr_op, n_args);
    if (!expr)
        return NULL;
    expr->op = op;
    for (size_t i = 0; i < n_args; i++)
        expr->args[i] = NULL;
    return expr;
}

loom_ast_expr *expr_finish(loom_ast_expr *expr)
{
    if (!expr)
        return NULL;
    for (unsigned i = 0; i < expr->n_args; i++) {
        if (!expr->args[i])
            return loom_ast_expr_free(expr);
        if (expr->args[i]->depth >= expr->depth)
            expr->depth = expr->args[i]->depth + 1;
    }
    return ast_depth_check(expr->ctx, expr->depth) ? expr : loom_ast_expr_free(expr);
}

static bool accepts(enum loom_ast_expr_op_type op, int n_args)
{
    switch (op) {
    case loom_ast_expr_op_minus:
    case loom_ast_expr_op_address_of:
        return n_args == 1;
    case loom_ast_expr_op_cond:
    case loom_ast_expr_op_select:
        return n_args == 3;
    case loom_ast_expr_op_max:
    case loom_ast_expr_op_min:
        return n_args >= 2;
    case loom_ast_expr_op_call:
    case loom_ast_expr_op_access:
        return n_args >= 1;
    default:
        return n_args == 2;
    }
}

loom_ast_expr *loom_ast_expr_alloc_op(loom_ctx *ctx, enum loom_ast_expr_op_type type, int n,
                                      loom_ast_expr *const *args)
{
    loom_ast_expr *expr = NULL;
    if (ctx && operator_check(ctx, type)) {
        if (accepts(type, n))
            expr = expr_start(ctx, type, (size_t)n);
        else
            ctx_error(ctx, loom_error_invalid, "the operator %s cannot have %d arguments",
                      operator_name(type), n);
    }
    for (int i = 0; i < n; i++)
        if (expr)
            expr->args[i] = args[i];
        else
            loom_ast_expr_free(args[i]);
    return expr_finish(expr);
}

loom_ast_expr *expr_binary(enum loom_ast_expr_op_type op, loom_ast_expr *a, loom_ast_expr *b)
{
    return loom_ast_expr_alloc_op(a && b ? a->ctx : NULL, op, 2, (loom_ast_expr *[]){a, b});
}

#define DEFINE_BINARY(name)                                                                        \
    loom_ast_expr *loom_ast_expr_##name(loom_ast_expr *a, loom_ast_expr *b)                        \
    {                                                                                              \
        return expr_binary(loom_ast_expr_op_##name, a, b);                                         \
    }

DEFINE_BINARY(add)
DEFINE_BINARY(sub)
DEFINE_BINARY(mul)
DEFINE_BINARY(div)
DEFINE_BINARY(pdiv_q)
DEFINE_BINARY(pdiv_r)
DEFINE_BINARY(and)
DEFINE_BINARY(and_then)
DEFINE_BINARY(or)
DEFINE_BINARY(or_else)
DEFINE_BINARY(le)
DEFINE_BINARY(lt)
DEFINE_BINARY(ge)
DEFINE_BINARY(gt)
DEFINE_BINARY(eq)

loom_ast_expr *loom_ast_expr_neg(loom_ast_expr *expr)
{
    return loom_ast_expr_alloc_op(loom_ast_expr_get_ctx(expr), loom_ast_expr_op_minus, 1, &expr);
}

loom_ast_expr *loom_ast_expr_address_of(loom_ast_expr *expr)
{
    if (expr && expr->type != loom_ast_expr_id && expr->op != loom_ast_expr_op_access &&
        expr->op != loom_ast_expr_op_member) {
        ctx_error(expr->ctx, loom_error_invalid,
                  "only an id, an access or a member has an address");
        return loom_ast_expr_free(expr);
    }
    return loom_ast_expr_alloc_op(loom_ast_expr_get_ctx(expr), loom_ast_expr_op_address_of, 1,
                                  &expr);
}

static loom_ast_expr *apply(enum loom_ast_expr_op_type op, loom_ast_expr *head,
                            loom_ast_expr_list *rest)
{
    const struct list *list = (struct list *)rest;
    loom_ast_expr *expr = head && list ? expr_start(head->ctx, op, 1 + list->n) : NULL;
    for (unsigned i = 0; expr && i < expr->n_args; i++)
        expr->args[i] = loom_ast_expr_copy(i == 0 ? head : list->at[i - 1]);
    loom_ast_expr_free(head);
    loom_ast_expr_list_free(rest);
    return expr_finish(expr);
}

loom_ast_expr *loom_ast_expr_access(loom_ast_expr *array, loom_ast_expr_list *indices)
{
    return apply(loom_ast_expr_op_access, array, indices);
}

loom_ast_expr *loom_ast_expr_call(loom_ast_expr *function, loom_ast_expr_list *arguments)
{
    return apply(loom_ast_expr_op_call, function, arguments);
}

loom_ctx *loom_ast_expr_get_ctx(loom_ast_expr *expr)
{
    return expr ? expr->ctx : NULL;
}

enum loom_ast_expr_type loom_ast_expr_get_type(loom_ast_expr *expr)
{
    return expr ? expr->type : loom_ast_expr_error;
}

static bool check_type(const loom_ast_expr *expr, enum loom_ast_expr_type type)
{
    static const char *const names[] = {[loom_ast_expr_op] = "an operation",
                                        [loom_ast_expr_id] = "an id",
                                        [loom_ast_expr_int] = "an integer"};
    if (expr && expr->type != type)
        ctx_error(expr->ctx, loom_error_invalid, "the expression is %s, not %s", names[expr->type],
                  names[type]);
    return expr && expr->type == type;
}

static bool check_position(const loom_ast_expr *expr, int pos)
{
    if (!check_type(expr, loom_ast_expr_op))
        return false;
    if ((unsigned)pos < expr->n_args)
        return true;
    ctx_error(expr->ctx, loom_error_invalid, "an operation with %u arguments has no argument %d",
              expr->n_args, pos);
    return false;
}

loom_val *loom_ast_expr_int_get_val(loom_ast_expr *expr)
{
    if (!check_type(expr, loom_ast_expr_int))
        return NULL;
    return expr->big ? loom_val_copy(expr->big) : loom_val_int_from_si(expr->ctx, expr->small);
}

loom_id *loom_ast_expr_id_get_id(loom_ast_expr *expr)
{
    return check_type(expr, loom_ast_expr_id) ? loom_id_copy(expr->id) : NULL;
}

enum loom_ast_expr_op_type loom_ast_expr_op_get_type(loom_ast_expr *expr)
{
    return check_type(expr, loom_ast_expr_op) ? expr->op : loom_ast_expr_op_error;
}

loom_size loom_ast_expr_op_get_n_arg(loom_ast_expr *expr)
{
    return check_type(expr, loom_ast_expr_op) ? (loom_size)expr->n_args : -1;
}

loom_ast_expr *loom_ast_expr_op_get_arg(loom_ast_expr *expr, int pos)
{
    return check_position(expr, pos) ? loom_ast_expr_copy(expr->args[pos]) : NULL;
}

loom_ast_expr *loom_ast_expr_set_op_arg(loom_ast_expr *expr, int pos, loom_ast_expr *arg)
{
    loom_ast_expr *changed =
        arg && check_position(expr, pos) ? expr_start(expr->ctx, expr->op, expr->n_args) : NULL;
    for (unsigned i = 0; changed && i < changed->n_args; i++)
        changed->args[i] = loom_ast_expr_copy(i == (unsigned)pos ? arg : expr->args[i]);
    loom_ast_expr_free(expr);
    loom_ast_expr_free(arg);
    return expr_finish(changed);
}

loom_bool loom_ast_expr_is_equal(loom_ast_expr *a, loom_ast_expr *b)
{
    if (!a || !b)
        return loom_bool_error;
    if (a == b)
        return loom_bool_true;
    if (a->type != b->type || a->op != b->op || a->n_args != b->n_args || !a->big != !b->big)
        return loom_bool_false;
    if (a->type == loom_ast_expr_id)
        return (loom_bool)(a->id == b->id);
    if (a->type == loom_ast_expr_int)
        return a->big ? loom_val_eq(a->big, b->big) : (loom_bool)(a->small == b->small);
    for (unsigned i = 0; i < a->n_args; i++)
        if (!loom_ast_expr_is_equal(a->args[i], b->args[i]))
            return loom_bool_false;
    return loom_bool_true;
}

DEFINE_LIST(ast_expr)
