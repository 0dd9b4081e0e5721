/* isl_ast_node: making, reading and traversal. */
#include "ast.h"

isl_ast_node *node_start(isl_ctx *ctx, enum isl_ast_node_type type, int n_children)
{
    isl_ast_node *node =
        object_alloc(ctx, sizeof *node + (size_t)n_children * sizeof *node->children);
    if (node) {
        node->type = type;
        node->n_children = n_children;
    }
    return node;
}

isl_ast_node *node_finish(isl_ast_node *node)
{
    if (!node)
        return NULL;
    bool is_whole = node->type == isl_ast_node_block || node->mark || node->parts[PART_MAIN];
    for (int i = 0; node->type == isl_ast_node_for && i < N_PARTS; i++)
        is_whole = is_whole && node->parts[i];
    for (int i = 0; i < node->n_children; i++)
        is_whole = is_whole && node->children[i];
    return is_whole ? node : isl_ast_node_free(node);
}

isl_ast_node *isl_ast_node_copy(isl_ast_node *node)
{
    return object_copy(node);
}

isl_ast_node *isl_ast_node_free(isl_ast_node *node)
{
    if (!object_release(node))
        return NULL;
    for (int i = 0; i < N_PARTS; i++)
        isl_ast_expr_free(node->parts[i]);
    for (int i = 0; i < node->n_children; i++)
        isl_ast_node_free(node->children[i]);
    isl_id_free(node->mark);
    isl_id_free(node->annotation);
    object_destroy(node);
    return NULL;
}

/* Takes a node, and gives an equal one that no one else holds. */
static isl_ast_node *own_node(isl_ast_node *node)
{
    if (!node || node->object.refs == 1)
        return node;
    isl_ast_node *own = node_start(node->object.ctx, node->type, node->n_children);
    if (own) {
        own->is_degenerate = node->is_degenerate;
        own->annotation = isl_id_copy(node->annotation);
        own->mark = isl_id_copy(node->mark);
        for (int i = 0; i < N_PARTS; i++)
            own->parts[i] = isl_ast_expr_copy(node->parts[i]);
        for (int i = 0; i < node->n_children; i++)
            own->children[i] = isl_ast_node_copy(node->children[i]);
    }
    isl_ast_node_free(node);
    return own;
}

isl_ast_node *isl_ast_node_user_from_expr(isl_ast_expr *expr)
{
    isl_ast_node *node = node_start(object_ctx(expr), isl_ast_node_user, 0);
    if (node)
        node->parts[PART_MAIN] = expr;
    else
        isl_ast_expr_free(expr);
    return node;
}

isl_ast_node *isl_ast_node_block_from_children(isl_ast_node_list *list)
{
    isl_ast_node *node =
        node_start(object_ctx(list), isl_ast_node_block, isl_ast_node_list_size(list));
    for (int i = 0; node && i < node->n_children; i++)
        node->children[i] = isl_ast_node_list_get_at(list, i);
    isl_ast_node_list_free(list);
    return node;
}

isl_ctx *isl_ast_node_get_ctx(isl_ast_node *node)
{
    return object_ctx(node);
}

enum isl_ast_node_type isl_ast_node_get_type(isl_ast_node *node)
{
    return node ? node->type : isl_ast_node_error;
}

isl_ast_node *isl_ast_node_set_annotation(isl_ast_node *node, isl_id *annotation)
{
    node = annotation ? own_node(node) : isl_ast_node_free(node);
    isl_id_free(node ? node->annotation : annotation);
    if (node)
        node->annotation = annotation;
    return node;
}

isl_id *isl_ast_node_get_annotation(isl_ast_node *node)
{
    return node ? isl_id_copy(node->annotation) : NULL;
}

bool node_check(const isl_ast_node *node, enum isl_ast_node_type type)
{
    static const char *const messages[] = {[isl_ast_node_for] = "the node is not a loop",
                                           [isl_ast_node_if] = "the node is not an if",
                                           [isl_ast_node_block] = "the node is not a block",
                                           [isl_ast_node_mark] = "the node is not a mark",
                                           [isl_ast_node_user] = "the node is not a statement"};
    if (node && node->type != type)
        (void)FAIL(node->object.ctx, isl_error_invalid, messages[type]);
    return node && node->type == type;
}

#define DEFINE_PART(type, name, part)                                                              \
    isl_ast_expr *isl_ast_node_##type##_get_##name(isl_ast_node *node)                             \
    {                                                                                              \
        return node_check(node, isl_ast_node_##type) ? object_copy(node->parts[part]) : NULL;      \
    }

DEFINE_PART(for, iterator, PART_ITERATOR)
DEFINE_PART(for, init, PART_INIT)
DEFINE_PART(for, cond, PART_MAIN)
DEFINE_PART(for, inc, PART_INC)
DEFINE_PART(if, cond, PART_MAIN)
DEFINE_PART(user, expr, PART_MAIN)

/* A missing else is NULL without an error, which GCC relies on. */
static isl_ast_node *child(const isl_ast_node *node, enum isl_ast_node_type type, int position)
{
    const bool is_there = node_check(node, type) && position < node->n_children;
    return is_there ? isl_ast_node_copy(node->children[position]) : NULL;
}

isl_ast_node *isl_ast_node_for_get_body(isl_ast_node *node)
{
    return child(node, isl_ast_node_for, 0);
}

isl_bool isl_ast_node_for_is_degenerate(isl_ast_node *node)
{
    return node_check(node, isl_ast_node_for) ? isl_bool_ok(node->is_degenerate) : isl_bool_error;
}

isl_ast_node *isl_ast_node_if_get_then_node(isl_ast_node *node)
{
    return child(node, isl_ast_node_if, 0);
}

isl_bool isl_ast_node_if_has_else_node(isl_ast_node *node)
{
    return node_check(node, isl_ast_node_if) ? isl_bool_ok(node->n_children > 1) : isl_bool_error;
}

isl_ast_node *isl_ast_node_if_get_else_node(isl_ast_node *node)
{
    return child(node, isl_ast_node_if, 1);
}

isl_ast_node_list *isl_ast_node_block_get_children(isl_ast_node *node)
{
    if (!node_check(node, isl_ast_node_block))
        return NULL;
    isl_ast_node_list *list = isl_ast_node_list_alloc(node->object.ctx, node->n_children);
    for (int i = 0; i < node->n_children; i++)
        list = isl_ast_node_list_add(list, isl_ast_node_copy(node->children[i]));
    return list;
}

isl_id *isl_ast_node_mark_get_id(isl_ast_node *node)
{
    return node_check(node, isl_ast_node_mark) ? isl_id_copy(node->mark) : NULL;
}

isl_ast_node *isl_ast_node_mark_get_node(isl_ast_node *node)
{
    return child(node, isl_ast_node_mark, 0);
}

isl_stat isl_ast_node_foreach_descendant_top_down(isl_ast_node *node,
                                                  isl_bool (*fn)(isl_ast_node *node, void *user),
                                                  void *user)
{
    const isl_bool descend = node ? fn(node, user) : isl_bool_error;
    for (int i = 0; descend > 0 && i < node->n_children; i++)
        if (isl_ast_node_foreach_descendant_top_down(node->children[i], fn, user) < 0)
            return isl_stat_error;
    return descend < 0 ? isl_stat_error : isl_stat_ok;
}

isl_ast_node *isl_ast_node_map_descendant_bottom_up(
    isl_ast_node *node, isl_ast_node *(*fn)(isl_ast_node *node, void *user), void *user)
{
    for (int i = 0; node && i < node->n_children; i++) {
        isl_ast_node *mapped =
            isl_ast_node_map_descendant_bottom_up(isl_ast_node_copy(node->children[i]), fn, user);
        if (mapped != node->children[i])
            node = mapped ? own_node(node) : isl_ast_node_free(node);
        isl_ast_node_free(node ? node->children[i] : mapped);
        if (node)
            node->children[i] = mapped;
    }
    return node ? fn(node, user) : NULL;
}
