/* Printing in the printer's format, and the YAML that is isl's own format for ASTs. */
#include "print.h"

static isl_printer *print_key(isl_printer *p, const char *key)
{
    return isl_printer_yaml_next(isl_printer_print_str(p, key));
}

static isl_printer *print_yaml_expr(isl_printer *p, isl_ast_expr *expr)
{
    p = isl_printer_yaml_start_mapping(p);
    if (expr->type == isl_ast_expr_id)
        return isl_printer_yaml_end_mapping(isl_printer_print_id(print_key(p, "id"), expr->id));
    if (expr->type == isl_ast_expr_int)
        return isl_printer_yaml_end_mapping(print_integer(print_key(p, "val"), expr));
    p = isl_printer_yaml_next(isl_printer_print_str(print_key(p, "op"), operator_name(expr->op)));
    p = isl_printer_yaml_start_sequence(print_key(p, "args"));
    for (int i = 0; i < expr->n_args; i++)
        p = isl_printer_yaml_next(print_yaml_expr(p, expr->args[i]));
    return isl_printer_yaml_end_mapping(isl_printer_yaml_end_sequence(p));
}

static isl_printer *print_part(isl_printer *p, const char *key, const isl_ast_node *node,
                               enum part part)
{
    return isl_printer_yaml_next(print_yaml_expr(print_key(p, key), node->parts[part]));
}

static isl_printer *print_yaml_node(isl_printer *p, isl_ast_node *node)
{
    if (node->type == isl_ast_node_block) {
        p = isl_printer_yaml_start_sequence(p);
        for (int i = 0; i < node->n_children; i++)
            p = isl_printer_yaml_next(print_yaml_node(p, node->children[i]));
        return isl_printer_yaml_end_sequence(p);
    }
    const char *first_child = "body";
    p = isl_printer_yaml_start_mapping(p);
    if (node->type == isl_ast_node_user) {
        p = print_part(p, "user", node, PART_MAIN);
    } else if (node->type == isl_ast_node_mark) {
        p = isl_printer_yaml_next(isl_printer_print_id(print_key(p, "mark"), node->mark));
        first_child = "node";
    } else if (node->type == isl_ast_node_if) {
        p = print_part(p, "guard", node, PART_MAIN);
        first_child = "then";
    } else {
        p = print_part(p, "iterator", node, PART_ITERATOR);
        p = print_part(p, node->is_degenerate ? "value" : "init", node, PART_INIT);
        if (!node->is_degenerate)
            p = print_part(print_part(p, "cond", node, PART_MAIN), "inc", node, PART_INC);
    }
    for (int i = 0; i < node->n_children; i++)
        p = isl_printer_yaml_next(
            print_yaml_node(print_key(p, i == 0 ? first_child : "else"), node->children[i]));
    return isl_printer_yaml_end_mapping(p);
}

/* Reports a format that has no form for ASTs. */
static bool can_print(isl_printer *p, const void *object)
{
    if (!p || !object)
        return false;
    const int format = isl_printer_get_output_format(p);
    if (format == ISL_FORMAT_C || format == ISL_FORMAT_ISL)
        return true;
    (void)FAIL(object_ctx(object), isl_error_unsupported,
               "ASTs print only as C or in isl's format");
    return false;
}

isl_printer *isl_printer_print_ast_expr(isl_printer *p, isl_ast_expr *expr)
{
    if (!can_print(p, expr))
        return isl_printer_free(p);
    const bool is_c = isl_printer_get_output_format(p) == ISL_FORMAT_C;
    return is_c ? print_c_expr(p, expr) : print_yaml_expr(p, expr);
}

isl_printer *isl_printer_print_ast_node(isl_printer *p, isl_ast_node *node)
{
    if (!can_print(p, node))
        return isl_printer_free(p);
    if (isl_printer_get_output_format(p) == ISL_FORMAT_ISL)
        return print_yaml_node(p, node);
    return isl_ast_node_print(node, p, isl_ast_print_options_alloc(node->object.ctx));
}

static isl_printer *text_printer(const void *object, int format)
{
    isl_printer *p = object ? isl_printer_to_str(object_ctx(object)) : NULL;
    return isl_printer_set_output_format(p, format);
}

char *isl_ast_expr_to_str(isl_ast_expr *expr)
{
    return printer_into_text(isl_printer_print_ast_expr(text_printer(expr, ISL_FORMAT_ISL), expr));
}

char *isl_ast_expr_to_C_str(isl_ast_expr *expr)
{
    return printer_into_text(isl_printer_print_ast_expr(text_printer(expr, ISL_FORMAT_C), expr));
}

char *isl_ast_node_to_str(isl_ast_node *node)
{
    return printer_into_text(isl_printer_print_ast_node(text_printer(node, ISL_FORMAT_ISL), node));
}

char *isl_ast_node_to_C_str(isl_ast_node *node)
{
    return printer_into_text(isl_printer_print_ast_node(text_printer(node, ISL_FORMAT_C), node));
}

void isl_ast_expr_dump(isl_ast_expr *expr)
{
    if (expr)
        dump_finish(isl_printer_print_ast_expr(dump_start(expr->object.ctx), expr));
}

void isl_ast_node_dump(isl_ast_node *node)
{
    isl_printer *p = node ? dump_start(node->object.ctx) : NULL;
    p = isl_printer_set_yaml_style(p, ISL_YAML_STYLE_BLOCK);
    isl_printer_free(isl_printer_print_ast_node(p, node));
}
