#include "text/json.h"

#include <stdlib.h>

#include "ast/node.h"
#include "base/list.h"

loom_printer *json_value(loom_printer *p, const char *key)
{
    if (!p->failed && p->length && p->text[p->length - 1] != '{' && p->text[p->length - 1] != '[')
        put_char(p, ',');
    if (key) {
        put_char(p, '"');
        put_text(p, key);
        put_text(p, "\":");
    }
    return p;
}

void json_open(loom_printer *p, const char *key, char bracket)
{
    put_char(json_value(p, key), bracket);
}

void json_string(loom_printer *p, const char *key, const char *text)
{
    json_value(p, key);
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

void json_int(loom_printer *p, const char *key, int64_t value)
{
    put_int(json_value(p, key), value);
}

void json_bool(loom_printer *p, const char *key, bool value)
{
    put_text(json_value(p, key), value ? "true" : "false");
}

void json_expr(loom_printer *p, const char *key, const loom_ast_expr *expr)
{
    p->failed |= !expr;
    if (!expr || p->failed)
        return;
    if (expr->type == loom_ast_expr_id) {
        json_string(p, key, expr->id->name);
    } else if (expr->big) {
        put_val(json_value(p, key), expr->big);
    } else if (expr->type == loom_ast_expr_int) {
        json_int(p, key, expr->small);
    } else {
        json_open(p, key, '{');
        json_string(p, "op", operator_name(expr->op));
        json_open(p, "args", '[');
        for (unsigned i = 0; i < expr->n_args; i++)
            json_expr(p, NULL, expr->args[i]);
        put_text(p, "]}");
    }
}

/* Takes expr. */
static void put_made_expr(loom_printer *p, const char *key, loom_ast_expr *expr)
{
    json_expr(p, key, expr);
    loom_ast_expr_free(expr);
}

/* Takes bounds. */
static void put_bounds(loom_printer *p, const char *key, loom_ast_expr_list *bounds)
{
    const struct list *list = (struct list *)bounds;
    p->failed |= !list;
    json_open(p, key, '[');
    for (size_t i = 0; list && i < list->n; i++)
        json_expr(p, NULL, list->at[i]);
    put_char(p, ']');
    loom_ast_expr_list_free(bounds);
}

static void put_loop_header(loom_printer *p, loom_ast_node *node)
{
    json_expr(p, "iterator", node->iterator);
    json_expr(p, "init", node->init);
    put_made_expr(p, "cond", loom_ast_node_for_get_cond(node));
    put_made_expr(p, "inc", loom_ast_node_for_get_inc(node));
    json_bool(p, "degenerate", node_is_degenerate(node));
    put_bounds(p, "lower_bounds", loom_ast_node_for_get_lower_bounds(node));
    if (node_for_has_bounds(node))
        put_bounds(p, "upper_bounds", loom_ast_node_for_get_upper_bounds(node));
    if (node_is_degenerate(node))
        json_int(p, "trip_count", 1);
    else if (node->facts.trip_count)
        put_val(json_value(p, "trip_count"), node->facts.trip_count);
    if (node->facts.band_member >= 0)
        json_int(p, "band_member", node->facts.band_member);
    json_bool(p, "coincident", node->facts.coincident);
}

void json_node(loom_printer *p, const char *key, loom_ast_node *node)
{
    p->failed |= !node;
    if (!node || p->failed)
        return;
    json_open(p, key, '{');
    json_string(p, "type", node_type_name(node->type));
    if (node->annotation)
        json_string(p, "annotation", node->annotation->name);
    switch (node->type) {
    case loom_ast_node_for:
        put_loop_header(p, node);
        json_node(p, "body", node->children[0]);
        break;
    case loom_ast_node_if:
        json_expr(p, "cond", node->expr);
        json_node(p, "then", node->children[0]);
        if (node->n_children == 2)
            json_node(p, "else", node->children[1]);
        break;
    case loom_ast_node_block:
        json_open(p, "children", '[');
        for (size_t i = 0; i < node->n_children; i++)
            json_node(p, NULL, node->children[i]);
        put_char(p, ']');
        break;
    case loom_ast_node_mark:
        json_string(p, "id", node->mark->name);
        json_node(p, "node", node->children[0]);
        break;
    default:
        json_expr(p, "expr", node->expr);
    }
    put_char(p, '}');
}

char *loom_ast_expr_to_json(loom_ast_expr *expr)
{
    loom_printer *p = expr ? loom_printer_to_str(expr->ctx) : NULL;
    if (p)
        json_expr(p, NULL, expr);
    return printer_into_text(p);
}

char *loom_ast_node_to_json(loom_ast_node *node)
{
    loom_printer *p = node ? loom_printer_to_str(node->ctx) : NULL;
    if (p)
        json_node(p, NULL, node);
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
