/* isl_ast_expr: making, reading and changing. */
#include "ast.h"

static isl_ast_expr *expr_alloc(isl_ctx *ctx, enum isl_ast_expr_type type, int n_args)
{
    isl_ast_expr *expr = object_alloc(ctx, sizeof *expr + (size_t)n_args * sizeof *expr->args);
    if (expr) {
        expr->type = type;
        expr->op = isl_ast_expr_op_error;
        expr->n_args = n_args;
    }
    return expr;
}

isl_ast_expr *expr_from_long(isl_ctx *ctx, long value)
{
    isl_ast_expr *expr = expr_alloc(ctx, isl_ast_expr_int, 0);
    if (expr)
        expr->small = value;
    return expr;
}

isl_ast_expr *expr_start(isl_ctx *ctx, enum isl_ast_expr_op_type op, int n_args)
{
    isl_ast_expr *expr = expr_alloc(ctx, isl_ast_expr_op, n_args);
    if (expr)
        expr->op = op;
    return expr;
}

isl_ast_expr *expr_finish(isl_ast_expr *expr)
{
    for (int i = 0; expr && i < expr->n_args; i++)
        if (!expr->args[i])
            return isl_ast_expr_free(expr);
    return expr;
}

isl_ast_expr *isl_ast_expr_copy(isl_ast_expr *expr)
{
    return object_copy(expr);
}

isl_ast_expr *isl_ast_expr_free(isl_ast_expr *expr)
{
    if (!object_release(expr))
        return NULL;
    isl_id_free(expr->id);
    isl_val_free(expr->val);
    for (int i = 0; i < expr->n_args; i++)
        isl_ast_expr_free(expr->args[i]);
    object_destroy(expr);
    return NULL;
}

isl_ast_expr *isl_ast_expr_from_val(isl_val *v)
{
    isl_ctx *ctx = isl_val_get_ctx(v);
    isl_ast_expr *expr = isl_val_is_int(v) == isl_bool_false
                             ? FAIL(ctx, isl_error_invalid, "the value is not an integer")
                             : expr_alloc(ctx, isl_ast_expr_int, 0);
    if (expr)
        expr->val = v;
    else
        isl_val_free(v);
    return expr;
}

isl_ast_expr *isl_ast_expr_from_id(isl_id *id)
{
    isl_ast_expr *expr = expr_alloc(isl_id_get_ctx(id), isl_ast_expr_id, 0);
    if (expr)
        expr->id = id;
    else
        isl_id_free(id);
    return expr;
}

/* Takes the n arguments. */
static isl_ast_expr *operation(enum isl_ast_expr_op_type op, int n, isl_ast_expr *const *args)
{
    isl_ast_expr *expr = expr_start(object_ctx(args[0]), op, n);
    for (int i = 0; i < n; i++) {
        if (expr)
            expr->args[i] = args[i];
        else
            isl_ast_expr_free(args[i]);
    }
    return expr_finish(expr);
}

#define DEFINE_BINARY(name)                                                                        \
    isl_ast_expr *isl_ast_expr_##name(isl_ast_expr *expr1, isl_ast_expr *expr2)                    \
    {                                                                                              \
        return operation(isl_ast_expr_op_##name, 2, (isl_ast_expr *[]){expr1, expr2});             \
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

isl_ast_expr *isl_ast_expr_neg(isl_ast_expr *expr)
{
    return operation(isl_ast_expr_op_minus, 1, &expr);
}

isl_ast_expr *isl_ast_expr_address_of(isl_ast_expr *expr)
{
    if (!expr || expr->op == isl_ast_expr_op_access)
        return operation(isl_ast_expr_op_address_of, 1, &expr);
    (void)FAIL(expr->object.ctx, isl_error_invalid, "only an access has an address");
    return isl_ast_expr_free(expr);
}

static isl_ast_expr *apply(enum isl_ast_expr_op_type op, isl_ast_expr *head,
                           isl_ast_expr_list *list)
{
    const isl_size n = isl_ast_expr_list_size(list);
    isl_ast_expr *expr = n < 0 ? NULL : expr_start(object_ctx(head), op, n + 1);
    for (int i = 0; expr && i <= n; i++)
        expr->args[i] = i == 0 ? isl_ast_expr_copy(head) : isl_ast_expr_list_get_at(list, i - 1);
    isl_ast_expr_free(head);
    isl_ast_expr_list_free(list);
    return expr_finish(expr);
}

isl_ast_expr *isl_ast_expr_access(isl_ast_expr *array, isl_ast_expr_list *indices)
{
    return apply(isl_ast_expr_op_access, array, indices);
}

isl_ast_expr *isl_ast_expr_call(isl_ast_expr *function, isl_ast_expr_list *arguments)
{
    return apply(isl_ast_expr_op_call, function, arguments);
}

isl_ctx *isl_ast_expr_get_ctx(isl_ast_expr *expr)
{
    return object_ctx(expr);
}

enum isl_ast_expr_type isl_ast_expr_get_type(isl_ast_expr *expr)
{
    return expr ? expr->type : isl_ast_expr_error;
}

static bool expr_check(const isl_ast_expr *expr, enum isl_ast_expr_type type)
{
    static const char *const messages[] = {[isl_ast_expr_op] = "the expression is not an operation",
                                           [isl_ast_expr_id] = "the expression is not an id",
                                           [isl_ast_expr_int] = "the expression is not an integer"};
    if (expr && expr->type != type)
        (void)FAIL(expr->object.ctx, isl_error_invalid, messages[type]);
    return expr && expr->type == type;
}

isl_val *isl_ast_expr_int_get_val(isl_ast_expr *expr)
{
    if (!expr_check(expr, isl_ast_expr_int))
        return NULL;
    return expr->val ? isl_val_copy(expr->val) : isl_val_int_from_si(expr->object.ctx, expr->small);
}

isl_id *isl_ast_expr_id_get_id(isl_ast_expr *expr)
{
    return expr_check(expr, isl_ast_expr_id) ? isl_id_copy(expr->id) : NULL;
}

enum isl_ast_expr_op_type isl_ast_expr_op_get_type(isl_ast_expr *expr)
{
    return expr_check(expr, isl_ast_expr_op) ? expr->op : isl_ast_expr_op_error;
}

isl_size isl_ast_expr_op_get_n_arg(isl_ast_expr *expr)
{
    return expr_check(expr, isl_ast_expr_op) ? expr->n_args : isl_size_error;
}

static bool has_arg(const isl_ast_expr *expr, int pos)
{
    if (!expr_check(expr, isl_ast_expr_op))
        return false;
    if (pos >= 0 && pos < expr->n_args)
        return true;
    (void)FAIL(expr->object.ctx, isl_error_invalid, "the operation has no such argument");
    return false;
}

isl_ast_expr *isl_ast_expr_op_get_arg(isl_ast_expr *expr, int pos)
{
    return has_arg(expr, pos) ? isl_ast_expr_copy(expr->args[pos]) : NULL;
}

/* Takes an operation, and gives an equal one that no one else holds. */
static isl_ast_expr *own_operation(isl_ast_expr *expr)
{
    if (expr->object.refs == 1)
        return expr;
    isl_ast_expr *own = expr_start(expr->object.ctx, expr->op, expr->n_args);
    for (int i = 0; own && i < own->n_args; i++)
        own->args[i] = isl_ast_expr_copy(expr->args[i]);
    isl_ast_expr_free(expr);
    return own;
}

isl_ast_expr *isl_ast_expr_set_op_arg(isl_ast_expr *expr, int pos, isl_ast_expr *arg)
{
    if (!arg || !has_arg(expr, pos))
        expr = isl_ast_expr_free(expr);
    else if (expr->args[pos] != arg)
        expr = own_operation(expr);
    if (!expr)
        return isl_ast_expr_free(arg);
    isl_ast_expr *former = expr->args[pos];
    expr->args[pos] = arg;
    isl_ast_expr_free(former);
    return expr;
}

isl_bool isl_ast_expr_is_equal(isl_ast_expr *expr1, isl_ast_expr *expr2)
{
    if (!expr1 || !expr2)
        return isl_bool_error;
    if (expr1->type != expr2->type || expr1->op != expr2->op || expr1->id != expr2->id ||
        expr1->n_args != expr2->n_args)
        return isl_bool_false;
    isl_bool equal = isl_bool_true;
    if (expr1->type == isl_ast_expr_int) {
        isl_val *a = isl_ast_expr_int_get_val(expr1);
        isl_val *b = isl_ast_expr_int_get_val(expr2);
        equal = isl_val_eq(a, b);
        isl_val_free(a);
        isl_val_free(b);
    }
    for (int i = 0; equal == isl_bool_true && expr1 != expr2 && i < expr1->n_args; i++)
        equal = isl_ast_expr_is_equal(expr1->args[i], expr2->args[i]);
    return equal;
}

static isl_ast_expr *substitute(isl_ast_expr *expr, isl_id_to_ast_expr *table)
{
    if (expr && expr->id) {
        const isl_maybe_isl_ast_expr found = isl_id_to_ast_expr_try_get(table, expr->id);
        if (found.valid == isl_bool_false)
            return expr;
        isl_ast_expr_free(expr);
        return found.value;
    }
    for (int i = 0; expr && i < expr->n_args; i++)
        expr = isl_ast_expr_set_op_arg(expr, i, substitute(object_copy(expr->args[i]), table));
    return expr;
}

isl_ast_expr *isl_ast_expr_substitute_ids(isl_ast_expr *expr, isl_id_to_ast_expr *id2expr)
{
    expr = id2expr ? substitute(expr, id2expr) : isl_ast_expr_free(expr);
    isl_id_to_ast_expr_free(id2expr);
    return expr;
}
