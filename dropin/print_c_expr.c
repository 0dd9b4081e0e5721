/* Expressions as C. Names are printed as they are: clients put pieces of C in them. */
#include "print.h"

/* From the tightest to the loosest. */
enum rank { POSTFIX, PREFIX, PRODUCT, SUM, COMPARISON, CONJUNCTION, DISJUNCTION, CHOICE };

static enum rank rank_of(const isl_ast_expr *expr)
{
    switch (expr->op) {
    case isl_ast_expr_op_error:
        return expr->small < 0 || (expr->val && isl_val_sgn(expr->val) < 0) ? PREFIX : POSTFIX;
    case isl_ast_expr_op_minus:
    case isl_ast_expr_op_address_of:
        return PREFIX;
    case isl_ast_expr_op_mul:
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q:
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r:
        return PRODUCT;
    case isl_ast_expr_op_add:
    case isl_ast_expr_op_sub:
        return SUM;
    case isl_ast_expr_op_eq:
    case isl_ast_expr_op_le:
    case isl_ast_expr_op_lt:
    case isl_ast_expr_op_ge:
    case isl_ast_expr_op_gt:
        return COMPARISON;
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then:
        return CONJUNCTION;
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else:
        return DISJUNCTION;
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select:
        return CHOICE;
    default:
        return POSTFIX;
    }
}

static bool needs_parentheses(const isl_ast_expr *parent, int position)
{
    const isl_ast_expr *arg = parent->args[position];
    const enum rank outer = rank_of(parent);
    const enum rank inner = rank_of(arg);
    const bool is_division = inner == PRODUCT && arg->op != isl_ast_expr_op_mul;
    if (inner != outer)
        return inner > outer || (outer == DISJUNCTION && inner == CONJUNCTION) ||
               (outer == SUM && is_division && arg->op != isl_ast_expr_op_pdiv_q);
    if (outer == CHOICE)
        return position == 0;
    return outer != POSTFIX && (position > 0 || outer == PREFIX || outer == COMPARISON ||
                                (parent->op == isl_ast_expr_op_mul && is_division));
}

struct writer {
    isl_printer *p;
    const struct spelling *spelling; /* gone when p is NULL */
};

static void put(struct writer *w, const char *text)
{
    w->p = isl_printer_print_str(w->p, text);
}

static void put_operator(struct writer *w, const isl_ast_expr *expr)
{
    if (w->p)
        put(w, spell(w->spelling, expr->op));
}

static void put_expr(struct writer *w, isl_ast_expr *expr);

static void put_between(struct writer *w, const char *before, isl_ast_expr *expr, const char *after)
{
    put(w, before);
    put_expr(w, expr);
    put(w, after);
}

static void put_operand(struct writer *w, const isl_ast_expr *parent, int position)
{
    if (needs_parentheses(parent, position))
        put_between(w, "(", parent->args[position], ")");
    else
        put_expr(w, parent->args[position]);
}

isl_printer *print_integer(isl_printer *p, isl_ast_expr *expr)
{
    if (expr->val)
        return isl_printer_print_val(p, expr->val);
    char digits[3 * sizeof expr->small + 2];
    snprintf(digits, sizeof digits, "%ld", expr->small);
    return isl_printer_print_str(p, digits);
}

static void put_expr(struct writer *w, isl_ast_expr *expr)
{
    switch (expr->op) {
    case isl_ast_expr_op_error:
        if (expr->id)
            put(w, isl_id_get_name(expr->id));
        else
            w->p = print_integer(w->p, expr);
        break;
    case isl_ast_expr_op_min:
    case isl_ast_expr_op_max:
    case isl_ast_expr_op_fdiv_q:
        for (int i = 1; i < expr->n_args; i++) {
            put_operator(w, expr);
            put(w, "(");
        }
        put_expr(w, expr->args[0]);
        for (int i = 1; i < expr->n_args; i++)
            put_between(w, ", ", expr->args[i], ")");
        break;
    case isl_ast_expr_op_call:
        put_operand(w, expr, 0);
        put(w, "(");
        for (int i = 1; i < expr->n_args; i++)
            put_between(w, i > 1 ? ", " : "", expr->args[i], "");
        put(w, ")");
        break;
    case isl_ast_expr_op_access:
        put_operand(w, expr, 0);
        for (int i = 1; i < expr->n_args; i++)
            put_between(w, "[", expr->args[i], "]");
        break;
    default:
        for (int i = 0; i < expr->n_args; i++) {
            const bool is_spaced = i > 0 && expr->op != isl_ast_expr_op_member;
            if (is_spaced)
                put(w, i == 2 ? " :" : " ");
            if (i == 1 || expr->n_args == 1)
                put_operator(w, expr);
            if (is_spaced)
                put(w, " ");
            put_operand(w, expr, i);
        }
    }
}

isl_printer *print_c_expr(isl_printer *p, isl_ast_expr *expr)
{
    struct writer w = {p, expr->type == isl_ast_expr_op ? spelling_of(p) : NULL};
    put_expr(&w, expr);
    return w.p;
}
