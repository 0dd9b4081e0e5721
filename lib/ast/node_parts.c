/* Reading the parts of a node. */
#include "ast/node.h"

const char *node_type_name(enum loom_ast_node_type type)
{
    static const char *const names[] = {[loom_ast_node_for] = "for",
                                        [loom_ast_node_if] = "if",
                                        [loom_ast_node_block] = "block",
                                        [loom_ast_node_mark] = "mark",
                                        [loom_ast_node_user] = "user"};
    return names[type];
}

bool node_check(const loom_ast_node *node, enum loom_ast_node_type type)
{
    if (node && node->type != type)
        ctx_error(node->ctx, loom_error_invalid, "the node has type '%s', not '%s'",
                  node_type_name(node->type), node_type_name(type));
    return node && node->type == type;
}

static loom_ast_node *child(loom_ast_node *node, enum loom_ast_node_type type, size_t index)
{
    return node_check(node, type) && index < node->n_children
               ? loom_ast_node_copy(node->children[index])
               : NULL;
}

static bool is_loop(const loom_ast_node *node)
{
    return node_check(node, loom_ast_node_for);
}

loom_ctx *loom_ast_node_get_ctx(loom_ast_node *node)
{
    return node ? node->ctx : NULL;
}

enum loom_ast_node_type loom_ast_node_get_type(loom_ast_node *node)
{
    return node ? node->type : loom_ast_node_error;
}

loom_id *loom_ast_node_get_annotation(loom_ast_node *node)
{
    return node ? loom_id_copy(node->annotation) : NULL;
}

loom_ast_expr *loom_ast_node_for_get_iterator(loom_ast_node *node)
{
    return is_loop(node) ? loom_ast_expr_copy(node->iterator) : NULL;
}

loom_ast_expr *loom_ast_node_for_get_init(loom_ast_node *node)
{
    return is_loop(node) ? loom_ast_expr_copy(node->init) : NULL;
}

loom_ast_expr *loom_ast_node_for_get_cond(loom_ast_node *node)
{
    if (!is_loop(node))
        return NULL;
    if (node_is_degenerate(node))
        return loom_ast_expr_le(loom_ast_expr_copy(node->iterator), loom_ast_expr_copy(node->init));
    return loom_ast_expr_copy(node->expr);
}

loom_ast_expr *loom_ast_node_for_get_inc(loom_ast_node *node)
{
    if (!is_loop(node))
        return NULL;
    return node->inc ? loom_ast_expr_copy(node->inc) : loom_ast_expr_from_si(node->ctx, 1);
}

loom_ast_node *loom_ast_node_for_get_body(loom_ast_node *node)
{
    return child(node, loom_ast_node_for, 0);
}

loom_bool loom_ast_node_for_is_degenerate(loom_ast_node *node)
{
    return is_loop(node) ? (loom_bool)node_is_degenerate(node) : loom_bool_error;
}

/* Adds the terms of a minimum or maximum, each less 1 if the bound is strict. */
static loom_ast_expr_list *add_terms(loom_ast_expr_list *list, loom_ast_expr *bound,
                                     enum loom_ast_expr_op_type extremum, bool strict)
{
    if (bound->op == extremum) {
        for (unsigned i = 0; i < bound->n_args; i++)
            list = add_terms(list, bound->args[i], extremum, strict);
        return list;
    }
    loom_ast_expr *term = loom_ast_expr_copy(bound);
    if (strict)
        term = loom_ast_expr_sub(term, loom_ast_expr_from_si(bound->ctx, 1));
    return loom_ast_expr_list_add(list, term);
}

static bool mentions(const loom_ast_expr *expr, const loom_id *id)
{
    for (unsigned i = 0; i < expr->n_args; i++)
        if (mentions(expr->args[i], id))
            return true;
    return expr->type == loom_ast_expr_id && expr->id == id;
}

static bool is_conjunction(const loom_ast_expr *cond)
{
    return cond->op == loom_ast_expr_op_and || cond->op == loom_ast_expr_op_and_then;
}

static bool bounds_from_above(const loom_ast_expr *cond, loom_ast_expr *iterator)
{
    if (cond->type == loom_ast_expr_int)
        return !expr_is_int(cond, 0);
    if (is_conjunction(cond))
        return bounds_from_above(cond->args[0], iterator) &&
               bounds_from_above(cond->args[1], iterator);
    return (cond->op == loom_ast_expr_op_lt || cond->op == loom_ast_expr_op_le) &&
           loom_ast_expr_is_equal(cond->args[0], iterator) &&
           !mentions(cond->args[1], iterator->id);
}

bool node_for_has_bounds(const loom_ast_node *node)
{
    return node->facts.upper || node_is_degenerate(node) ||
           bounds_from_above(node->expr, node->iterator);
}

static loom_ast_expr_list *add_upper_bounds(loom_ast_expr_list *list, const loom_ast_expr *cond)
{
    if (cond->type == loom_ast_expr_int)
        return list;
    if (is_conjunction(cond))
        return add_upper_bounds(add_upper_bounds(list, cond->args[0]), cond->args[1]);
    return add_terms(list, cond->args[1], loom_ast_expr_op_min, cond->op == loom_ast_expr_op_lt);
}

loom_ast_expr_list *loom_ast_node_for_get_lower_bounds(loom_ast_node *node)
{
    if (!is_loop(node))
        return NULL;
    if (node->facts.lower)
        return loom_ast_expr_list_copy(node->facts.lower);
    return add_terms(loom_ast_expr_list_alloc(node->ctx, 1), node->init, loom_ast_expr_op_max,
                     false);
}

loom_ast_expr_list *loom_ast_node_for_get_upper_bounds(loom_ast_node *node)
{
    if (!is_loop(node))
        return NULL;
    if (node->facts.upper)
        return loom_ast_expr_list_copy(node->facts.upper);
    if (!node_for_has_bounds(node)) {
        ctx_error(node->ctx, loom_error_invalid,
                  "the loop's condition is not a list of upper bounds");
        return NULL;
    }
    loom_ast_expr_list *list = loom_ast_expr_list_alloc(node->ctx, 1);
    if (node_is_degenerate(node))
        return add_terms(list, node->init, loom_ast_expr_op_min, false);
    return add_upper_bounds(list, node->expr);
}

loom_val *loom_ast_node_for_get_trip_count(loom_ast_node *node)
{
    if (!is_loop(node))
        return NULL;
    return node_is_degenerate(node) ? loom_val_int_from_si(node->ctx, 1)
                                    : loom_val_copy(node->facts.trip_count);
}

int loom_ast_node_for_get_band_member(loom_ast_node *node)
{
    return is_loop(node) ? node->facts.band_member : -1;
}

loom_bool loom_ast_node_for_is_coincident(loom_ast_node *node)
{
    return is_loop(node) ? (loom_bool)node->facts.coincident : loom_bool_error;
}

loom_ast_expr *loom_ast_node_if_get_cond(loom_ast_node *node)
{
    return node_check(node, loom_ast_node_if) ? loom_ast_expr_copy(node->expr) : NULL;
}

loom_ast_node *loom_ast_node_if_get_then_node(loom_ast_node *node)
{
    return child(node, loom_ast_node_if, 0);
}

loom_bool loom_ast_node_if_has_else_node(loom_ast_node *node)
{
    return node_check(node, loom_ast_node_if) ? (loom_bool)(node->n_children == 2)
                                              : loom_bool_error;
}

loom_ast_node *loom_ast_node_if_get_else_node(loom_ast_node *node)
{
    return child(node, loom_ast_node_if, 1);
}

loom_ast_node_list *loom_ast_node_block_get_children(loom_ast_node *node)
{
    if (!node_check(node, loom_ast_node_block))
        return NULL;
    loom_ast_node_list *list = loom_ast_node_list_alloc(node->ctx, (int)node->n_children);
    for (size_t i = 0; i < node->n_children; i++)
        list = loom_ast_node_list_add(list, loom_ast_node_copy(node->children[i]));
    return list;
}

loom_id *loom_ast_node_mark_get_id(loom_ast_node *node)
{
    return node_check(node, loom_ast_node_mark) ? loom_id_copy(node->mark) : NULL;
}

loom_ast_node *loom_ast_node_mark_get_node(loom_ast_node *node)
{
    return child(node, loom_ast_node_mark, 0);
}

loom_ast_expr *loom_ast_node_user_get_expr(loom_ast_node *node)
{
    return node_check(node, loom_ast_node_user) ? loom_ast_expr_copy(node->expr) : NULL;
}
