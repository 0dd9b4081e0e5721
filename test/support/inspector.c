/* The checks of interpreter.h that also reach code that no sample runs. */
#include <stdbool.h>
#include <string.h>

#include "support/interpreter.h"

struct scope {
    const char *iterator;
    const struct scope *outer;
};

struct inspection {
    loom_ctx *ctx;
    const struct params *params;
    const struct scope *scope;
    struct texts *texts;
    const char *fault;
};

static void forbid(struct inspection *in, bool happens, const char *fault)
{
    if (happens && !in->fault)
        in->fault = fault;
}

static enum loom_ast_expr_op_type operator_of(loom_ast_expr *expr)
{
    return loom_ast_expr_get_type(expr) == loom_ast_expr_op ? loom_ast_expr_op_get_type(expr)
                                                            : loom_ast_expr_op_error;
}

static bool is_bound(const struct inspection *in, const char *name)
{
    for (const struct scope *scope = in->scope; scope; scope = scope->outer)
        if (strcmp(scope->iterator, name) == 0)
            return true;
    for (int i = 0; i < in->params->n; i++)
        if (strcmp(in->params->names[i], name) == 0)
            return true;
    return false;
}

static bool is_test_for_zero(loom_ast_expr *expr)
{
    if (operator_of(expr) != loom_ast_expr_op_eq)
        return false;
    SCOPED_EXPR right = loom_ast_expr_op_get_arg(expr, 1);
    if (loom_ast_expr_get_type(right) != loom_ast_expr_int)
        return false;
    loom_val *val = loom_ast_expr_int_get_val(right);
    const bool is_zero = loom_val_sgn(val) == 0;
    loom_val_free(val);
    return is_zero;
}

static void inspect_expr(struct inspection *in, loom_ast_expr *expr)
{
    const enum loom_ast_expr_op_type op = operator_of(expr);

    if (loom_ast_expr_get_type(expr) == loom_ast_expr_id && !is_bound(in, expr_name(expr)))
        forbid(in, true, text_of(in->texts, "unbound name %s", expr_name(expr)));
    if (op == loom_ast_expr_op_error)
        return;
    forbid(in,
           (op == loom_ast_expr_op_pdiv_q || op == loom_ast_expr_op_pdiv_r) &&
               !loom_options_get_ast_build_prefer_pdiv(in->ctx),
           "pdiv_q or pdiv_r although prefer_pdiv is off");
    for (int i = op == loom_ast_expr_op_call; i < loom_ast_expr_op_get_n_arg(expr); i++) {
        SCOPED_EXPR arg = loom_ast_expr_op_get_arg(expr, i);
        forbid(in, operator_of(arg) == loom_ast_expr_op_zdiv_r && !is_test_for_zero(expr),
               "zdiv_r is not just compared with zero");
        inspect_expr(in, arg);
    }
}

/* Looks through conjunctions. */
static bool any_conjunct(loom_ast_expr *cond, bool (*test)(loom_ast_expr *conjunct))
{
    const enum loom_ast_expr_op_type op = operator_of(cond);
    if (op != loom_ast_expr_op_and && op != loom_ast_expr_op_and_then)
        return test(cond);
    SCOPED_EXPR left = loom_ast_expr_op_get_arg(cond, 0);
    SCOPED_EXPR right = loom_ast_expr_op_get_arg(cond, 1);
    return any_conjunct(left, test) || any_conjunct(right, test);
}

static bool is_disjunction(loom_ast_expr *expr)
{
    return operator_of(expr) == loom_ast_expr_op_or ||
           operator_of(expr) == loom_ast_expr_op_or_else;
}

static bool is_below(loom_ast_expr *expr)
{
    return operator_of(expr) == loom_ast_expr_op_le || operator_of(expr) == loom_ast_expr_op_lt;
}

static bool is_below_min(loom_ast_expr *expr)
{
    SCOPED_EXPR bound = is_below(expr) ? loom_ast_expr_op_get_arg(expr, 1) : NULL;
    return bound && operator_of(bound) == loom_ast_expr_op_min;
}

static bool is_atomic_bound(loom_ast_expr *cond, loom_ast_expr *iterator)
{
    SCOPED_EXPR left = is_below(cond) ? loom_ast_expr_op_get_arg(cond, 0) : NULL;
    return left ? loom_ast_expr_is_equal(left, iterator) == loom_bool_true
                : loom_ast_expr_get_type(cond) == loom_ast_expr_int;
}

static void inspect_node(struct inspection *in, loom_ast_node *node);

static void inspect_for(struct inspection *in, loom_ast_node *node)
{
    SCOPED_EXPR iterator = loom_ast_node_for_get_iterator(node);
    SCOPED_EXPR init = loom_ast_node_for_get_init(node);
    SCOPED_EXPR cond = loom_ast_node_for_get_cond(node);
    SCOPED_EXPR inc = loom_ast_node_for_get_inc(node);
    SCOPED_NODE body = loom_ast_node_for_get_body(node);
    const struct scope scope = {expr_name(iterator), in->scope};

    if (is_bound(in, scope.iterator))
        forbid(in, true, text_of(in->texts, "the iterator %s shadows a name", scope.iterator));
    forbid(in, loom_ast_expr_get_type(inc) != loom_ast_expr_int, "the stride is not a constant");
    if (loom_options_get_ast_build_atomic_upper_bound(in->ctx))
        forbid(in, !is_atomic_bound(cond, iterator),
               "not a single upper bound although atomic_upper_bound is on");
    else if (loom_ast_node_for_is_degenerate(node) == loom_bool_false)
        forbid(in, any_conjunct(cond, is_below_min),
               "min as an upper bound although atomic_upper_bound is off");
    inspect_expr(in, init);
    in->scope = &scope;
    inspect_expr(in, cond);
    inspect_node(in, body);
    in->scope = scope.outer;
}

static void inspect_if(struct inspection *in, loom_ast_node *node)
{
    SCOPED_EXPR cond = loom_ast_node_if_get_cond(node);
    SCOPED_NODE then_node = loom_ast_node_if_get_then_node(node);
    SCOPED_NODE else_node = loom_ast_node_if_get_else_node(node);

    forbid(in, !loom_options_get_ast_build_allow_or(in->ctx) && any_conjunct(cond, is_disjunction),
           "a disjunction although allow_or is off");
    forbid(in, !loom_options_get_ast_build_allow_else(in->ctx) && else_node,
           "an else although allow_else is off");
    inspect_expr(in, cond);
    inspect_node(in, then_node);
    if (else_node)
        inspect_node(in, else_node);
}

static void inspect_node(struct inspection *in, loom_ast_node *node)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);

    if (type == loom_ast_node_for) {
        inspect_for(in, node);
    } else if (type == loom_ast_node_if) {
        inspect_if(in, node);
    } else if (type == loom_ast_node_block) {
        loom_ast_node_list *children = loom_ast_node_block_get_children(node);
        for (int i = 0; i < loom_ast_node_list_size(children); i++) {
            SCOPED_NODE child = loom_ast_node_list_get_at(children, i);
            inspect_node(in, child);
        }
        loom_ast_node_list_free(children);
    } else if (type == loom_ast_node_mark) {
        SCOPED_NODE marked = loom_ast_node_mark_get_node(node);
        inspect_node(in, marked);
    } else {
        SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
        forbid(in, operator_of(call) != loom_ast_expr_op_call, "a statement is not a call");
        inspect_expr(in, call);
    }
}

const char *inspect(loom_ast_node *ast, const struct params *params, struct texts *texts)
{
    struct inspection in = {.ctx = loom_ast_node_get_ctx(ast), .params = params, .texts = texts};
    inspect_node(&in, ast);
    return in.fault;
}
