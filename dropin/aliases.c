/* The former names of functions, which clients still use. */
#include <isl/ast_build.h>

#include "print.h"

isl_val *isl_ast_expr_get_val(isl_ast_expr *expr)
{
    return isl_ast_expr_int_get_val(expr);
}

isl_id *isl_ast_expr_get_id(isl_ast_expr *expr)
{
    return isl_ast_expr_id_get_id(expr);
}

enum isl_ast_expr_op_type isl_ast_expr_get_op_type(isl_ast_expr *expr)
{
    return isl_ast_expr_op_get_type(expr);
}

isl_size isl_ast_expr_get_op_n_arg(isl_ast_expr *expr)
{
    return isl_ast_expr_op_get_n_arg(expr);
}

isl_ast_expr *isl_ast_expr_get_op_arg(isl_ast_expr *expr, int pos)
{
    return isl_ast_expr_op_get_arg(expr, pos);
}

isl_ast_node *isl_ast_node_alloc_user(isl_ast_expr *expr)
{
    return isl_ast_node_user_from_expr(expr);
}

isl_ast_node *isl_ast_node_if_get_then(isl_ast_node *node)
{
    return isl_ast_node_if_get_then_node(node);
}

isl_bool isl_ast_node_if_has_else(isl_ast_node *node)
{
    return isl_ast_node_if_has_else_node(node);
}

isl_ast_node *isl_ast_node_if_get_else(isl_ast_node *node)
{
    return isl_ast_node_if_get_else_node(node);
}

isl_stat isl_ast_expr_foreach_ast_op_type(isl_ast_expr *expr, operator_visitor *fn, void *user)
{
    return isl_ast_expr_foreach_ast_expr_op_type(expr, fn, user);
}

isl_stat isl_ast_node_foreach_ast_op_type(isl_ast_node *node, operator_visitor *fn, void *user)
{
    return isl_ast_node_foreach_ast_expr_op_type(node, fn, user);
}

isl_printer *isl_ast_op_type_set_print_name(isl_printer *p, enum isl_ast_expr_op_type type,
                                            const char *name)
{
    return isl_ast_expr_op_type_set_print_name(p, type, name);
}

isl_printer *isl_ast_op_type_print_macro(enum isl_ast_expr_op_type type, isl_printer *p)
{
    return isl_ast_expr_op_type_print_macro(type, p);
}

isl_ast_node *isl_ast_build_ast_from_schedule(isl_ast_build *build, isl_union_map *schedule)
{
    return isl_ast_build_node_from_schedule_map(build, schedule);
}
