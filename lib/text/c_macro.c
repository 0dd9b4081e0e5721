/* The definitions of the operators that C lacks. */
#include "ast/node.h"
#include "text/c_expr.h"

static void put_macros(loom_printer *p, uint32_t operators)
{
    /* With a positive divisor, no step of floord can overflow. */
    static const char *const definitions[N_OPERATORS] = {
        [loom_ast_expr_op_max] = "(a, b) ((a) > (b) ? (a) : (b))\n",
        [loom_ast_expr_op_min] = "(a, b) ((a) < (b) ? (a) : (b))\n",
        [loom_ast_expr_op_fdiv_q] = "(n, d) ((n) / (d) - ((n) % (d) < 0))\n",
    };
    if (p->ctx->options.print_macro_once)
        operators &= ~p->macros_defined;
    p->macros_defined |= operators;
    for (int op = 0; op < N_OPERATORS; op++)
        if (definitions[op] && (operators >> op & 1)) {
            put_text(p, "#define ");
            put_text(p, c_spelling(p, (enum loom_ast_expr_op_type)op));
            put_text(p, definitions[op]);
        }
}

loom_printer *loom_ast_expr_op_type_print_macro(enum loom_ast_expr_op_type type, loom_printer *p)
{
    if (!p || !operator_check(p->ctx, type))
        return loom_printer_free(p);
    put_macros(p, UINT32_C(1) << type);
    return printer_finish(p);
}

loom_printer *loom_ast_expr_print_macros(loom_ast_expr *expr, loom_printer *p)
{
    if (!p || !expr)
        return loom_printer_free(p);
    put_macros(p, expr_operators(expr));
    return printer_finish(p);
}

loom_printer *loom_ast_node_print_macros(loom_ast_node *node, loom_printer *p)
{
    if (!p || !node)
        return loom_printer_free(p);
    put_macros(p, node_operators(node));
    return printer_finish(p);
}
