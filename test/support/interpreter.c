#include "support/interpreter.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITERATIONS = 200000, MAX_CALLS = 20000 };

const char too_many_iterations[] = "too many iterations";

struct binding {
    const char *name;
    wide value;
    const struct binding *outer;
};

struct machine {
    const struct params *params;
    const struct binding *iterators;
    wide limit;
    long iterations;
    struct trace *trace;
    struct texts *texts;
    const char *fault;
};

static wide fail(struct machine *m, const char *problem, loom_ast_expr *expr)
{
    if (!m->fault) {
        char *code = loom_ast_expr_to_C_str(expr);
        m->fault = text_of(m->texts, "%s: %.300s", problem, code);
        free(code);
    }
    return 0;
}

static wide evaluate(struct machine *m, loom_ast_expr *expr);

static wide argument(struct machine *m, loom_ast_expr *expr, int position)
{
    SCOPED_EXPR arg = loom_ast_expr_op_get_arg(expr, position);
    return evaluate(m, arg);
}

static wide value_of(loom_val *val)
{
    if (loom_val_fits_si(val) == loom_bool_true)
        return loom_val_get_num_si(val);
    char *text = loom_val_to_str(val);
    wide value = 0;
    for (const char *digit = text + (*text == '-'); *digit; digit++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, *digit - '0', &value))
            abort();
    free(text);
    return value * loom_val_sgn(val);
}

static wide look_up(struct machine *m, loom_ast_expr *expr)
{
    const char *name = expr_name(expr);
    for (const struct binding *b = m->iterators; b; b = b->outer)
        if (strcmp(b->name, name) == 0)
            return b->value;
    for (int i = 0; i < m->params->n; i++)
        if (strcmp(m->params->names[i], name) == 0)
            return m->params->values[i];
    return fail(m, "unbound name", expr);
}

static wide divide(struct machine *m, loom_ast_expr *expr, wide a, wide b)
{
    const enum loom_ast_expr_op_type op = loom_ast_expr_op_get_type(expr);

    if (b <= 0)
        return fail(m, "the divisor is not positive", expr);
    if (a < 0 && (op == loom_ast_expr_op_pdiv_q || op == loom_ast_expr_op_pdiv_r))
        return fail(m, "negative dividend", expr);
    if (op == loom_ast_expr_op_pdiv_r || op == loom_ast_expr_op_zdiv_r)
        return a % b;
    if (op == loom_ast_expr_op_div && a % b != 0)
        return fail(m, "inexact division", expr);
    return a / b - (a % b < 0);
}

static wide apply(struct machine *m, loom_ast_expr *expr, wide a, wide b)
{
    wide result = 0;
    switch (loom_ast_expr_op_get_type(expr)) {
    case loom_ast_expr_op_max:
        return a > b ? a : b;
    case loom_ast_expr_op_min:
        return a < b ? a : b;
    case loom_ast_expr_op_add:
        return __builtin_add_overflow(a, b, &result) ? fail(m, "overflow", expr) : result;
    case loom_ast_expr_op_sub:
        return __builtin_sub_overflow(a, b, &result) ? fail(m, "overflow", expr) : result;
    case loom_ast_expr_op_mul:
        return __builtin_mul_overflow(a, b, &result) ? fail(m, "overflow", expr) : result;
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_fdiv_q:
    case loom_ast_expr_op_pdiv_q:
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        return divide(m, expr, a, b);
    case loom_ast_expr_op_eq:
        return a == b;
    case loom_ast_expr_op_le:
        return a <= b;
    case loom_ast_expr_op_lt:
        return a < b;
    case loom_ast_expr_op_ge:
        return a >= b;
    case loom_ast_expr_op_gt:
        return a > b;
    default:
        return fail(m, "not an arithmetic operator", expr);
    }
}

/* An operand that cannot affect the result is skipped: it may rely on those before it. */
static wide operate(struct machine *m, loom_ast_expr *expr)
{
    wide value = argument(m, expr, 0);

    switch (loom_ast_expr_op_get_type(expr)) {
    case loom_ast_expr_op_and:
    case loom_ast_expr_op_and_then:
        return value && argument(m, expr, 1);
    case loom_ast_expr_op_or:
    case loom_ast_expr_op_or_else:
        return value || argument(m, expr, 1);
    case loom_ast_expr_op_cond:
    case loom_ast_expr_op_select:
        return argument(m, expr, value ? 1 : 2);
    case loom_ast_expr_op_minus:
        return -value;
    default:
        for (int i = 1; i < loom_ast_expr_op_get_n_arg(expr); i++)
            value = apply(m, expr, value, argument(m, expr, i));
        return value;
    }
}

static wide checked(struct machine *m, wide value, loom_ast_expr *expr)
{
    return -m->limit <= value && value < m->limit ? value : fail(m, "overflow", expr);
}

static wide evaluate(struct machine *m, loom_ast_expr *expr)
{
    const enum loom_ast_expr_type type = loom_ast_expr_get_type(expr);

    if (type == loom_ast_expr_id)
        return look_up(m, expr);
    if (type == loom_ast_expr_op)
        return checked(m, operate(m, expr), expr);
    loom_val *val = loom_ast_expr_int_get_val(expr);
    const wide value = value_of(val);
    loom_val_free(val);
    return checked(m, value, expr);
}

static void run(struct machine *m, loom_ast_node *node);

/* The greatest of sign times each bound. Frees the list. */
static wide extreme_bound(struct machine *m, loom_ast_expr_list *bounds, int sign)
{
    wide extreme = -m->limit;
    for (int i = 0; i < loom_ast_expr_list_size(bounds); i++) {
        SCOPED_EXPR bound = loom_ast_expr_list_get_at(bounds, i);
        const wide value = sign * evaluate(m, bound);
        extreme = value > extreme ? value : extreme;
    }
    loom_ast_expr_list_free(bounds);
    return extreme;
}

/* What the loop says about itself, against what it did. */
static void check_claims(struct machine *m, loom_ast_node *loop, wide start, wide step, wide trips)
{
    SCOPED_EXPR cond = loom_ast_node_for_get_cond(loop);
    loom_val *claimed = loom_ast_node_for_get_trip_count(loop);
    const wide last = -extreme_bound(m, loom_ast_node_for_get_upper_bounds(loop), -1);

    if (claimed && value_of(claimed) != trips)
        fail(m, "wrong trip count", cond);
    if (extreme_bound(m, loom_ast_node_for_get_lower_bounds(loop), 1) != start)
        fail(m, "wrong list of lower bounds", cond);
    if ((last < start ? 0 : (last - start) / step + 1) != trips)
        fail(m, "wrong list of upper bounds", cond);
    loom_val_free(claimed);
}

static void run_for(struct machine *m, loom_ast_node *node)
{
    SCOPED_EXPR iterator = loom_ast_node_for_get_iterator(node);
    SCOPED_EXPR init = loom_ast_node_for_get_init(node);
    SCOPED_EXPR cond = loom_ast_node_for_get_cond(node);
    SCOPED_EXPR inc = loom_ast_node_for_get_inc(node);
    SCOPED_NODE body = loom_ast_node_for_get_body(node);
    const wide start = evaluate(m, init), step = evaluate(m, inc);
    struct binding binding = {expr_name(iterator), start, m->iterators};
    wide trips = 0;

    if (step <= 0) {
        fail(m, "the stride is not positive", inc);
        return;
    }
    m->iterators = &binding;
    for (; !m->fault && evaluate(m, cond); trips++) {
        if (++m->iterations > MAX_ITERATIONS)
            m->fault = too_many_iterations;
        run(m, body);
        binding.value = checked(m, binding.value + step, iterator);
    }
    m->iterators = binding.outer;
    if (!m->fault)
        check_claims(m, node, start, step, trips);
}

static void run_if(struct machine *m, loom_ast_node *node)
{
    SCOPED_EXPR cond = loom_ast_node_if_get_cond(node);
    SCOPED_NODE branch = evaluate(m, cond) ? loom_ast_node_if_get_then_node(node)
                                           : loom_ast_node_if_get_else_node(node);
    if (branch)
        run(m, branch);
}

static void run_block(struct machine *m, loom_ast_node *node)
{
    loom_ast_node_list *children = loom_ast_node_block_get_children(node);
    for (int i = 0; !m->fault && i < loom_ast_node_list_size(children); i++) {
        SCOPED_NODE child = loom_ast_node_list_get_at(children, i);
        run(m, child);
    }
    loom_ast_node_list_free(children);
}

static void run_call(struct machine *m, loom_ast_node *node)
{
    SCOPED_EXPR expr = loom_ast_node_user_get_expr(node);
    SCOPED_EXPR function = loom_ast_expr_op_get_arg(expr, 0);
    struct call call = {expr_name(function), loom_ast_expr_op_get_n_arg(expr) - 1, {0}};

    if (call.n_args > MAX_ARGS || m->trace->n == MAX_CALLS) {
        fail(m, "too many calls or arguments", expr);
        return;
    }
    for (int i = 0; i < call.n_args; i++)
        if (__builtin_add_overflow(argument(m, expr, i + 1), 0, &call.args[i]))
            fail(m, "overflow", expr);
    APPEND(m->trace->calls, m->trace->n, call);
}

static void run(struct machine *m, loom_ast_node *node)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);

    if (type == loom_ast_node_for) {
        run_for(m, node);
    } else if (type == loom_ast_node_if) {
        run_if(m, node);
    } else if (type == loom_ast_node_block) {
        run_block(m, node);
    } else if (type == loom_ast_node_mark) {
        SCOPED_NODE marked = loom_ast_node_mark_get_node(node);
        run(m, marked);
    } else {
        run_call(m, node);
    }
}

const char *interpret(loom_ast_node *ast, const struct params *params, int bits,
                      struct trace *trace, struct texts *texts)
{
    struct machine m = {
        .params = params, .limit = (wide)1 << (bits - 1), .trace = trace, .texts = texts};
    run(&m, ast);
    return m.fault;
}
