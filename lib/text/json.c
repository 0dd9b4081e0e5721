/* ASTs as JSON. doc/driver.md describes the format. */
#include <stdlib.h>

#include "ast/node.h"
#include "base/list.h"
#include "text/printer.h"

static void put_string(loom_printer *p, const char *text)
{
    if (!text) {
        put_text(p, "null");
        return;
    }
    put_char(p, '"');
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            put_escape(p, "\\u00", *text);
        else
            put_char(p, *text);
    put_char(p, '"');
}

/* For every member of an object but the first. */
static loom_printer *key(loom_printer *p, const char *name)
{
    put_text(p, ",\"");
    put_text(p, name);
    put_text(p, "\":");
    return p;
}

static void put_bool(loom_printer *p, bool value)
{
    put_text(p, value ? "true" : "false");
}

static void put_expr(loom_printer *p, const loom_ast_expr *expr)
{
    if (p->failed)
        return;
    if (expr->type == loom_ast_expr_id) {
        put_string(p, expr->id->name);
    } else if (expr->big) {
        put_val(p, expr->big);
    } else if (expr->type == loom_ast_expr_int) {
        put_int(p, expr->small);
    } else {
        put_text(p, "{\"op\":");
        put_string(p, operator_name(expr->op));
        key(p, "args");
        for (unsigned i = 0; i < expr->n_args; i++) {
            put_char(p, i ? ',' : '[');
            put_expr(p, expr->args[i]);
        }
        put_text(p, "]}");
    }
}

/* Takes expr. */
static void put_made_expr(loom_printer *p, loom_ast_expr *expr)
{
    p->failed |= !expr;
    if (expr)
        put_expr(p, expr);
    loom_ast_expr_free(expr);
}

/* Takes bounds. */
static void put_bounds(loom_printer *p, loom_ast_expr_list *bounds)
{
    const struct list *list = (struct list *)bounds;
    p->failed |= !list;
    put_char(p, '[');
    for (size_t i = 0; list && i < list->n; i++) {
        put_text(p, i ? "," : "");
        put_expr(p, list->at[i]);
    }
    put_char(p, ']');
    loom_ast_expr_list_free(bounds);
}

static void put_loop_header(loom_printer *p, loom_ast_node *node)
{
    put_expr(key(p, "iterator"), node->iterator);
    put_expr(key(p, "init"), node->init);
    put_made_expr(key(p, "cond"), loom_ast_node_for_get_cond(node));
    put_made_expr(key(p, "inc"), loom_ast_node_for_get_inc(node));
    put_bool(key(p, "degenerate"), node_is_degenerate(node));
    put_bounds(key(p, "lower_bounds"), loom_ast_node_for_get_lower_bounds(node));
    if (node_for_has_bounds(node))
        put_bounds(key(p, "upper_bounds"), loom_ast_node_for_get_upper_bounds(node));
    if (node_is_degenerate(node))
        put_int(key(p, "trip_count"), 1);
    else if (node->facts.trip_count)
        put_val(key(p, "trip_count"), node->facts.trip_count);
    if (node->facts.band_member >= 0)
        put_int(key(p, "band_member"), node->facts.band_member);
    put_bool(key(p, "coincident"), node->facts.coincident);
}

static void put_node(loom_printer *p, loom_ast_node *node)
{
    if (p->failed)
        return;
    put_text(p, "{\"type\":");
    put_string(p, node_type_name(node->type));
    if (node->annotation)
        put_string(key(p, "annotation"), node->annotation->name);
    switch (node->type) {
    case loom_ast_node_for:
        put_loop_header(p, node);
        put_node(key(p, "body"), node->children[0]);
        break;
    case loom_ast_node_if:
        put_expr(key(p, "cond"), node->expr);
        put_node(key(p, "then"), node->children[0]);
        if (node->n_children == 2)
            put_node(key(p, "else"), node->children[1]);
        break;
    case loom_ast_node_block:
        put_char(key(p, "children"), '[');
        for (size_t i = 0; i < node->n_children; i++) {
            put_text(p, i ? "," : "");
            put_node(p, node->children[i]);
        }
        put_char(p, ']');
        break;
    case loom_ast_node_mark:
        put_string(key(p, "id"), node->mark->name);
        put_node(key(p, "node"), node->children[0]);
        break;
    default:
        put_expr(key(p, "expr"), node->expr);
    }
    put_char(p, '}');
}

char *loom_ast_expr_to_json(loom_ast_expr *expr)
{
    loom_printer *p = expr ? loom_printer_to_str(expr->ctx) : NULL;
    if (p)
        put_expr(p, expr);
    return printer_into_text(p);
}

char *loom_ast_node_to_json(loom_ast_node *node)
{
    loom_printer *p = node ? loom_printer_to_str(node->ctx) : NULL;
    if (p)
        put_node(p, node);
    return printer_into_text(p);
}

char *loom_ast_expr_to_str(loom_ast_expr *expr)
{
    return loom_ast_expr_to_json(expr);
}

char *loom_ast_node_to_str(loom_ast_node *node)
{
    return loom_ast_node_to_json(node);
}

static void dump(char *text)
{
    if (text)
        (void)fprintf(stderr, "%s\n", text);
    free(text);
}

void loom_ast_expr_dump(loom_ast_expr *expr)
{
    dump(loom_ast_expr_to_json(expr));
}

void loom_ast_node_dump(loom_ast_node *node)
{
    dump(loom_ast_node_to_json(node));
}
