#include "ast/node.h"

#include "base/list.h"
#include "base/slab.h"

static size_t node_bytes(size_t n_children)
{
    return sizeof(loom_ast_node) + n_children * sizeof(loom_ast_node *);
}

static void release_facts(const struct loop_facts *facts)
{
    loom_ast_expr_list_free(facts->lower);
    loom_ast_expr_list_free(facts->upper);
    loom_val_free(facts->trip_count);
}

static void release_parts(const loom_ast_node *node, loom_ast_node *const *children)
{
    loom_id_free(node->annotation);
    loom_id_free(node->mark);
    loom_ast_expr_free(node->expr);
    if (node->type == loom_ast_node_for) {
        loom_ast_expr_free(node->iterator);
        loom_ast_expr_free(node->init);
        loom_ast_expr_free(node->inc);
        release_facts(&node->facts);
    }
    for (size_t i = 0; i < node->n_children; i++)
        loom_ast_node_free(children[i]);
}

/* 0 if a child is missing. */
static unsigned depth_above(size_t n, loom_ast_node *const *children)
{
    unsigned depth = 1;
    for (size_t i = 0; i < n; i++) {
        if (!children[i])
            return 0;
        if (children[i]->depth >= depth)
            depth = children[i]->depth + 1;
    }
    return depth;
}

/* Takes the parts and the children. The ctx of the parts is NULL if one of them is missing. */
static loom_ast_node *assemble(const loom_ast_node *parts, loom_ast_node *const *children)
{
    const unsigned depth = parts->ctx ? depth_above(parts->n_children, children) : 0;
    loom_ast_node *node = NULL;
    if (depth && ast_depth_check(parts->ctx, depth))
        node = slab_alloc(parts->ctx, node_bytes(parts->n_children));
    if (!node) {
        release_parts(parts, children);
        return NULL;
    }
    *node = *parts;
    node->refs = 1;
    node->depth = depth;
    for (size_t i = 0; i < parts->n_children; i++)
        node->children[i] = children[i];
    return node;
}

loom_ast_node *loom_ast_node_copy(loom_ast_node *node)
{
    if (node)
        node->refs++;
    return node;
}

loom_ast_node *loom_ast_node_free(loom_ast_node *node)
{
    if (!node || --node->refs > 0)
        return NULL;
    release_parts(node, node->children);
    slab_free(node->ctx, node, node_bytes(node->n_children));
    return NULL;
}

/* Brings the depth up to date with the children. */
static loom_ast_node *measured(loom_ast_node *node)
{
    if (!node)
        return NULL;
    node->depth = depth_above(node->n_children, node->children);
    return ast_depth_check(node->ctx, node->depth) ? node : loom_ast_node_free(node);
}

/* The same node with no other holder. */
static loom_ast_node *own(loom_ast_node *node)
{
    if (!node || node->refs == 1)
        return node;
    node->refs--;
    loom_id_copy(node->annotation);
    loom_id_copy(node->mark);
    loom_ast_expr_copy(node->expr);
    loom_ast_expr_copy(node->iterator);
    loom_ast_expr_copy(node->init);
    loom_ast_expr_copy(node->inc);
    loom_ast_expr_list_copy(node->facts.lower);
    loom_ast_expr_list_copy(node->facts.upper);
    loom_val_copy(node->facts.trip_count);
    for (size_t i = 0; i < node->n_children; i++)
        loom_ast_node_copy(node->children[i]);
    return assemble(node, node->children);
}

static loom_ast_node *make_loop(loom_ctx *ctx, loom_id *iterator, loom_ast_expr *init,
                                loom_ast_expr *cond, loom_ast_expr *inc, loom_ast_node *body)
{
    loom_ast_expr *variable = loom_ast_expr_from_id(iterator);
    const loom_ast_node parts = {.ctx = variable ? ctx : NULL,
                                 .type = loom_ast_node_for,
                                 .expr = cond,
                                 .iterator = variable,
                                 .init = init,
                                 .inc = inc,
                                 .facts.band_member = -1,
                                 .n_children = 1};
    return assemble(&parts, &body);
}

loom_ast_node *loom_ast_node_alloc_for(loom_id *iterator, loom_ast_expr *init, loom_ast_expr *cond,
                                       loom_ast_expr *inc, loom_ast_node *body)
{
    return make_loop(init && cond && inc ? init->ctx : NULL, iterator, init, cond, inc, body);
}

loom_ast_node *loom_ast_node_alloc_degenerate_for(loom_id *iterator, loom_ast_expr *init,
                                                  loom_ast_node *body)
{
    return make_loop(loom_ast_expr_get_ctx(init), iterator, init, NULL, NULL, body);
}

static loom_ast_node *around_expr(enum loom_ast_node_type type, loom_ast_expr *expr, size_t n,
                                  loom_ast_node *const *children)
{
    const loom_ast_node parts = {
        .ctx = loom_ast_expr_get_ctx(expr), .type = type, .expr = expr, .n_children = n};
    return assemble(&parts, children);
}

loom_ast_node *loom_ast_node_alloc_if(loom_ast_expr *cond, loom_ast_node *then_node)
{
    return around_expr(loom_ast_node_if, cond, 1, &then_node);
}

loom_ast_node *loom_ast_node_alloc_if_else(loom_ast_expr *cond, loom_ast_node *then_node,
                                           loom_ast_node *else_node)
{
    return around_expr(loom_ast_node_if, cond, 2, (loom_ast_node *[]){then_node, else_node});
}

loom_ast_node *loom_ast_node_user_from_expr(loom_ast_expr *expr)
{
    return around_expr(loom_ast_node_user, expr, 0, NULL);
}

loom_ast_node *loom_ast_node_alloc_mark(loom_id *mark, loom_ast_node *node)
{
    const loom_ast_node parts = {
        .ctx = loom_id_get_ctx(mark), .type = loom_ast_node_mark, .mark = mark, .n_children = 1};
    return assemble(&parts, &node);
}

loom_ast_node *node_block(loom_ctx *ctx, size_t n, loom_ast_node *const *children)
{
    const loom_ast_node parts = {.ctx = ctx, .type = loom_ast_node_block, .n_children = n};
    return assemble(&parts, children);
}

loom_ast_node *loom_ast_node_block_from_children(loom_ast_node_list *children)
{
    struct list *list = (struct list *)children;
    loom_ast_node *node = list ? slab_alloc(list->ctx, node_bytes(list->n)) : NULL;
    if (node) {
        *node = (loom_ast_node){
            .ctx = list->ctx, .refs = 1, .type = loom_ast_node_block, .n_children = list->n};
        for (size_t i = 0; i < list->n; i++)
            node->children[i] = loom_ast_node_copy(list->at[i]);
    }
    list_free(list);
    return measured(node);
}

loom_ast_node *node_for_set_facts(loom_ast_node *node, loom_ast_expr_list *lower,
                                  loom_ast_expr_list *upper, loom_val *trip_count, int band_member,
                                  bool coincident)
{
    const struct loop_facts facts = {lower, upper, trip_count, band_member, coincident};
    node = lower && upper && node_check(node, loom_ast_node_for) ? own(node)
                                                                 : loom_ast_node_free(node);
    release_facts(node ? &node->facts : &facts);
    if (node)
        node->facts = facts;
    return node;
}

loom_ast_node *node_for_set_range(loom_ast_node *node, struct interval range)
{
    if (node)
        expr_set_range(node->iterator, &range, true);
    return node;
}

/* Sets child and leaves the depth for measured to put right. */
static loom_ast_node *replace_child(loom_ast_node *node, size_t index, loom_ast_node *child)
{
    if (node && child == node->children[index]) {
        loom_ast_node_free(child);
        return node;
    }
    node = child ? own(node) : loom_ast_node_free(node);
    loom_ast_node_free(node ? node->children[index] : child);
    if (node)
        node->children[index] = child;
    return node;
}

loom_ast_node *node_set_child(loom_ast_node *node, size_t index, loom_ast_node *child)
{
    return measured(replace_child(node, index, child));
}

loom_ast_node *node_set_exprs(loom_ast_node *node, loom_ast_expr *expr, loom_ast_expr *iterator,
                              loom_ast_expr *init, loom_ast_expr *inc)
{
    const bool is_complete = node && !node->expr == !expr && !node->iterator == !iterator &&
                             !node->init == !init && !node->inc == !inc;
    node = is_complete ? own(node) : loom_ast_node_free(node);
    loom_ast_expr_free(node ? node->expr : expr);
    loom_ast_expr_free(node ? node->iterator : iterator);
    loom_ast_expr_free(node ? node->init : init);
    loom_ast_expr_free(node ? node->inc : inc);
    if (node) {
        node->expr = expr;
        node->iterator = iterator;
        node->init = init;
        node->inc = inc;
    }
    return node;
}

loom_ast_node *loom_ast_node_set_annotation(loom_ast_node *node, loom_id *annotation)
{
    node = annotation ? own(node) : loom_ast_node_free(node);
    loom_id_free(node ? node->annotation : annotation);
    if (node)
        node->annotation = annotation;
    return node;
}

loom_stat loom_ast_node_foreach_descendant_top_down(
    loom_ast_node *node, loom_bool (*fn)(loom_ast_node *node, void *user), void *user)
{
    if (!node)
        return loom_stat_error;
    const uint64_t errors_before = node->ctx->n_errors;
    const loom_bool descend = fn(node, user);
    if (descend < 0) {
        ctx_callback_failed(node->ctx, errors_before);
        return loom_stat_error;
    }
    for (size_t i = 0; descend && i < node->n_children; i++)
        if (loom_ast_node_foreach_descendant_top_down(node->children[i], fn, user) < 0)
            return loom_stat_error;
    return loom_stat_ok;
}

loom_ast_node *loom_ast_node_map_descendant_bottom_up(
    loom_ast_node *node, loom_ast_node *(*fn)(loom_ast_node *node, void *user), void *user)
{
    for (size_t i = 0; node && i < node->n_children; i++) {
        loom_ast_node *child = loom_ast_node_copy(node->children[i]);
        node = replace_child(node, i, loom_ast_node_map_descendant_bottom_up(child, fn, user));
    }
    node = measured(node);
    if (!node)
        return NULL;
    loom_ctx *ctx = node->ctx;
    const uint64_t errors_before = ctx->n_errors;
    node = fn(node, user);
    if (!node)
        ctx_callback_failed(ctx, errors_before);
    return node;
}

DEFINE_LIST(ast_node)
