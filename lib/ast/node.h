/*
 * Nodes: counted, one allocation each, and changed only while they have a single holder. Their
 * depth is limited when they are made, so functions may recurse over them.
 */
#ifndef LOOM_AST_NODE_H
#define LOOM_AST_NODE_H

#include "ast/expr.h"

/* What the generator knows of a loop. */
struct loop_facts {
    loom_ast_expr_list *lower; /* init is their maximum; NULL: read them off init when asked */
    loom_ast_expr_list *upper; /* inclusive; NULL: read them off the condition when asked */
    loom_val *trip_count;      /* NULL unless constant */
    int band_member;           /* -1 if none */
    bool coincident;
};

struct loom_ast_node {
    loom_ctx *ctx;
    size_t refs;
    enum loom_ast_node_type type;
    unsigned depth;
    loom_id *annotation; /* may be NULL */
    loom_id *mark;
    /* A statement's call, or the condition of an if or a loop. NULL in a degenerate loop. */
    loom_ast_expr *expr;
    loom_ast_expr *iterator, *init, *inc; /* inc is NULL in a degenerate loop */
    struct loop_facts facts;
    /* A loop's body; then and perhaps else; a mark's node; a block's statements. */
    size_t n_children;
    loom_ast_node *children[];
};

static inline bool node_is_degenerate(const loom_ast_node *node)
{
    return node->type == loom_ast_node_for && !node->inc;
}

/* Takes the loop, both lists and trip_count. Only trip_count may be NULL without failure. */
loom_ast_node *node_for_set_facts(loom_ast_node *node, loom_ast_expr_list *lower,
                                  loom_ast_expr_list *upper, loom_val *trip_count, int band_member,
                                  bool coincident);
/* For a loop that has just been made: the values of its iterator, the last increment included. */
loom_ast_node *node_for_set_range(loom_ast_node *node, struct interval range);
/* Whether loom_ast_node_for_get_upper_bounds can answer for this loop. */
bool node_for_has_bounds(const loom_ast_node *node);

/* Takes the n nodes, but not the array. Saves the list of loom_ast_node_block_from_children. */
loom_ast_node *node_block(loom_ctx *ctx, size_t n, loom_ast_node *const *children);
/* Takes both. Keeps the node's annotation and facts. */
loom_ast_node *node_set_child(loom_ast_node *node, size_t index, loom_ast_node *child);

/* Takes all. Each expression replaces one with the same value, and is NULL where there is none. */
loom_ast_node *node_set_exprs(loom_ast_node *node, loom_ast_expr *expr, loom_ast_expr *iterator,
                              loom_ast_expr *init, loom_ast_expr *inc);

/* False for NULL, and false with an error for a node of another type. */
bool node_check(const loom_ast_node *node, enum loom_ast_node_type type);
/* The enumerator's name without its prefix. */
const char *node_type_name(enum loom_ast_node_type type);
/* As expr_operators, for a whole tree. */
uint32_t node_operators(const loom_ast_node *node);

#endif
