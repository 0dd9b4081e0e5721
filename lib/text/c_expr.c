#include "text/c_expr.h"

#include "text/c_name.h"
#include "text/c_operator.h"
#include "text/c_refusal.h"

static const struct c_operator operators[N_OPERATORS] = {
    [loom_ast_expr_op_and] = C_AND,
    [loom_ast_expr_op_and_then] = C_AND,
    [loom_ast_expr_op_or] = C_OR,
    [loom_ast_expr_op_or_else] = C_OR,
    [loom_ast_expr_op_max] = {"max", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_min] = {"min", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_minus] = C_NEGATE,
    [loom_ast_expr_op_add] = C_ADD,
    [loom_ast_expr_op_sub] = C_SUB,
    [loom_ast_expr_op_mul] = C_MUL,
    [loom_ast_expr_op_div] = C_DIV,
    [loom_ast_expr_op_fdiv_q] = {"floord", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_pdiv_q] = C_DIV,
    [loom_ast_expr_op_pdiv_r] = C_REM,
    [loom_ast_expr_op_zdiv_r] = C_REM,
    [loom_ast_expr_op_cond] = C_CHOICE,
    [loom_ast_expr_op_select] = C_CHOICE,
    [loom_ast_expr_op_eq] = C_EQ,
    [loom_ast_expr_op_le] = C_LE,
    [loom_ast_expr_op_lt] = C_LT,
    [loom_ast_expr_op_ge] = C_GE,
    [loom_ast_expr_op_gt] = C_GT,
    [loom_ast_expr_op_call] = {"", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_access] = {"", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_member] = {".", PRECEDENCE_PRIMARY},
    [loom_ast_expr_op_address_of] = C_ADDRESS,
};

const char *c_spelling(const loom_printer *p, enum loom_ast_expr_op_type op)
{
    return p->names[op] ? p->names[op] : operators[op].symbol;
}

/* Without calls and accesses, which may have effects or give a NaN. */
static bool is_arithmetic(const loom_ast_expr *expr)
{
    for (unsigned i = 0; i < expr->n_args; i++)
        if (!is_arithmetic(expr->args[i]))
            return false;
    return expr->op < loom_ast_expr_op_call;
}

/* x < y || x > y, which is how the generator says x != y. */
static bool is_unequal(const loom_printer *p, const loom_ast_expr *expr)
{
    if (expr->op != loom_ast_expr_op_or || expr->args[0]->op != loom_ast_expr_op_lt ||
        expr->args[1]->op != loom_ast_expr_op_gt)
        return false;
    if (!is_arithmetic(expr->args[0]))
        return false;
    /* A client that renames these may mean something else by them. */
    if (p->names[loom_ast_expr_op_or] || p->names[loom_ast_expr_op_lt] ||
        p->names[loom_ast_expr_op_gt])
        return false;
    return loom_ast_expr_is_equal(expr->args[0]->args[0], expr->args[1]->args[0]) &&
           loom_ast_expr_is_equal(expr->args[0]->args[1], expr->args[1]->args[1]);
}

static enum precedence binding_of(const loom_ast_expr *expr)
{
    if (expr->type == loom_ast_expr_op)
        return operators[expr->op].precedence;
    const bool has_sign =
        expr->type == loom_ast_expr_int && expr->small < 0 && expr->small != INT64_MIN;
    return has_sign ? PRECEDENCE_PREFIX : PRECEDENCE_PRIMARY;
}

static bool is_division(const loom_ast_expr *expr)
{
    return binding_of(expr) == PRECEDENCE_PRODUCT && expr->op != loom_ast_expr_op_mul;
}

static bool needs_parentheses(const loom_printer *p, const loom_ast_expr *parent, unsigned position)
{
    const loom_ast_expr *arg = parent->args[position];
    const enum precedence outer = binding_of(parent);
    const enum precedence inner = is_unequal(p, arg) ? PRECEDENCE_EQUALITY : binding_of(arg);
    if (inner == PRECEDENCE_PRIMARY)
        return false;
    if (precedence_compares(outer) && precedence_compares(inner))
        return true;
    if (inner == outer) {
        if (outer == PRECEDENCE_CHOICE)
            return position < 2;
        return position > 0 || outer == PRECEDENCE_PREFIX || is_division(parent) ||
               is_division(arg);
    }
    /* C needs only the first of these. Compilers warn of the second, and readers slip on both. */
    return inner < outer || (outer == PRECEDENCE_OR && inner == PRECEDENCE_AND) ||
           (outer == PRECEDENCE_SUM && is_division(arg));
}

static void put_subexpr(loom_printer *p, const loom_ast_expr *expr);

static void put_cast(loom_printer *p)
{
    if (p->note && p->note->has_huge_cast)
        put_text(p, "(__int128_t)");
    else if (p->note && p->note->has_cast)
        put_text(p, "(int64_t)");
}

/* For the client's code, which should not meet 128 bits where the value needs no more than 64. */
static void put_value(loom_printer *p, const loom_ast_expr *expr)
{
    const bool narrows = p->note && p->note->is_huge && !p->note->is_opaque &&
                         interval_fits(p->note->range, WIDE_BITS);
    const bool enclosed = narrows && binding_of(expr) != PRECEDENCE_PRIMARY;
    if (narrows)
        put_text(p, enclosed ? "(int64_t)(" : "(int64_t)");
    put_subexpr(p, expr);
    if (enclosed)
        put_char(p, ')');
}

static void put_operand(loom_printer *p, const loom_ast_expr *parent, unsigned position)
{
    const bool enclosed = needs_parentheses(p, parent, position);
    put_cast(p);
    if (enclosed)
        put_char(p, '(');
    put_subexpr(p, parent->args[position]);
    if (enclosed)
        put_char(p, ')');
}

static void put_c_int(loom_printer *p, const loom_ast_expr *expr)
{
    if (expr->big) {
        put_val(p, expr->big);
    } else if (expr->small == INT64_MIN) {
        /* Its magnitude is not a signed constant. */
        put_text(p, "(-9223372036854775807 - 1)");
    } else {
        put_int(p, expr->small);
    }
}

/* f(f(a, b), c) */
static void put_macro_calls(loom_printer *p, const loom_ast_expr *expr)
{
    for (unsigned i = 1; i < expr->n_args; i++) {
        put_text(p, c_spelling(p, expr->op));
        put_char(p, '(');
    }
    put_cast(p);
    put_subexpr(p, expr->args[0]);
    for (unsigned i = 1; i < expr->n_args; i++) {
        put_text(p, ", ");
        put_cast(p);
        put_subexpr(p, expr->args[i]);
        put_char(p, ')');
    }
}

/* Prints the text, and then an argument of parent, which may have been printed before. */
static void put_again(loom_printer *p, const char *text, struct measured parent, unsigned position)
{
    const struct measured arg = measured_arg(&p->ranges, parent, position);
    const bool enclosed =
        binding_of(arg.expr) <
        (parent.expr->op == loom_ast_expr_op_fdiv_q ? PRECEDENCE_PREFIX : PRECEDENCE_SUM);
    put_text(p, text);
    p->note = &p->ranges.notes.at[arg.note];
    put_cast(p);
    put_text(p, enclosed ? "(" : "");
    put_subexpr(p, arg.expr);
    put_text(p, enclosed ? ")" : "");
}

/* (n / d - (n % d < 0)), or (a <= b && a <= c ? a : b <= c ? b : c) */
static void put_written_out(loom_printer *p, struct measured value)
{
    const loom_ast_expr *expr = value.expr;
    if (expr->op == loom_ast_expr_op_fdiv_q) {
        put_again(p, "(", value, 0);
        put_again(p, " / ", value, 1);
        put_again(p, " - (", value, 0);
        put_again(p, " % ", value, 1);
        put_text(p, " < 0))");
        return;
    }
    for (unsigned i = 0; i + 1 < expr->n_args; i++) {
        for (unsigned j = i + 1; j < expr->n_args; j++) {
            put_again(p, j > i + 1 ? " && " : i > 0 ? " : " : "(", value, i);
            put_again(p, expr->op == loom_ast_expr_op_min ? " <= " : " >= ", value, j);
        }
        put_again(p, " ? ", value, i);
    }
    put_again(p, " : ", value, expr->n_args - 1);
    put_char(p, ')');
}

static void put_call(loom_printer *p, const loom_ast_expr *expr)
{
    const loom_ast_expr *function = expr->args[0];
    if (function->type != loom_ast_expr_id || function->id->length > 0)
        put_operand(p, expr, 0);
    else if (p->note)
        p->note++;
    put_char(p, '(');
    for (unsigned i = 1; i < expr->n_args; i++) {
        if (i > 1)
            put_text(p, ", ");
        put_value(p, expr->args[i]);
    }
    put_char(p, ')');
}

static void put_access(loom_printer *p, const loom_ast_expr *expr)
{
    put_operand(p, expr, 0);
    for (unsigned i = 1; i < expr->n_args; i++) {
        put_char(p, '[');
        put_subexpr(p, expr->args[i]);
        put_char(p, ']');
    }
}

static void put_infix(loom_printer *p, const loom_ast_expr *expr)
{
    const bool spaced = expr->op != loom_ast_expr_op_member;
    put_operand(p, expr, 0);
    if (spaced)
        put_char(p, ' ');
    put_text(p, c_spelling(p, expr->op));
    if (spaced)
        put_char(p, ' ');
    put_operand(p, expr, 1);
    if (expr->n_args == 3) {
        put_text(p, " : ");
        put_operand(p, expr, 2);
    }
}

static void put_unequal(loom_printer *p, const loom_ast_expr *expr)
{
    const struct note *own = p->note ? p->note - 1 : NULL;
    if (own)
        p->note++;
    put_operand(p, expr->args[0], 0);
    put_text(p, " != ");
    put_operand(p, expr->args[0], 1);
    if (own)
        p->note = &p->ranges.notes.at[own->end];
}

static void put_subexpr(loom_printer *p, const loom_ast_expr *expr)
{
    if (p->failed)
        return;
    if (p->note)
        p->note++;
    switch (expr->op) {
    case loom_ast_expr_op_error:
        if (expr->type == loom_ast_expr_id)
            put_c_name(p, expr->id);
        else
            put_c_int(p, expr);
        break;
    case loom_ast_expr_op_max:
    case loom_ast_expr_op_min:
    case loom_ast_expr_op_fdiv_q:
        if (p->note && note_is_written_out(p->note - 1, expr->op))
            put_written_out(p, (struct measured){expr, (size_t)(p->note - 1 - p->ranges.notes.at)});
        else
            put_macro_calls(p, expr);
        break;
    case loom_ast_expr_op_minus:
    case loom_ast_expr_op_address_of:
        put_text(p, c_spelling(p, expr->op));
        put_operand(p, expr, 0);
        break;
    case loom_ast_expr_op_call:
        put_call(p, expr);
        break;
    case loom_ast_expr_op_access:
        put_access(p, expr);
        break;
    default:
        if (is_unequal(p, expr))
            put_unequal(p, expr);
        else
            put_infix(p, expr);
    }
}

void put_uncast_expr(loom_printer *p, const loom_ast_expr *expr)
{
    p->note = NULL;
    put_subexpr(p, expr);
}

void put_measured(loom_printer *p, struct measured value)
{
    p->note = p->ranges.purpose == FOR_C ? &p->ranges.notes.at[value.note] : NULL;
    put_value(p, value.expr);
}

struct measured put_c_part(loom_printer *p, const loom_ast_expr *expr)
{
    const struct measured value = ranges_measure(&p->ranges, expr);
    if (c_accepts(p, expr))
        put_measured(p, value);
    return value;
}

struct ranges_mark c_open(loom_printer *p)
{
    if (p->open_calls++ == 0)
        p->ranges.purpose = *p->ctx->options.iterator_type ? FOR_NAMES : FOR_C;
    p->ranges.has_huge = !p->lacks_huge;
    return ranges_mark(&p->ranges);
}

void c_close(loom_printer *p, struct ranges_mark mark)
{
    if (p && p->open_calls > 1) {
        p->open_calls--;
        ranges_restore(&p->ranges, mark);
    } else if (p) {
        p->open_calls = 0;
        p->root = loom_ast_node_free(p->root);
        ranges_forget_parameters(&p->ranges);
    }
}

void put_c_expr(loom_printer *p, const loom_ast_expr *expr)
{
    const struct ranges_mark mark = c_open(p);
    put_c_part(p, expr);
    c_close(p, mark);
}

loom_printer *loom_printer_print_ast_expr(loom_printer *p, loom_ast_expr *expr)
{
    if (!p || !expr)
        return loom_printer_free(p);
    put_c_expr(p, expr);
    return printer_finish(p);
}

char *loom_ast_expr_to_C_str(loom_ast_expr *expr)
{
    loom_printer *p = loom_printer_to_str(loom_ast_expr_get_ctx(expr));
    return printer_into_text(loom_printer_print_ast_expr(p, expr));
}
