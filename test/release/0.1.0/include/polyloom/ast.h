/*
 * Loop ASTs. Expressions and nodes are counted values: a function that changes one returns the
 * result, and other holders see no change. Each nests at most 2048 levels deep.
 */
#ifndef POLYLOOM_AST_H
#define POLYLOOM_AST_H

#include <polyloom/id.h>
#include <polyloom/val.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_ast_expr loom_ast_expr;
typedef struct loom_ast_node loom_ast_node;
typedef struct loom_id_to_ast_expr loom_id_to_ast_expr;

LOOM_DECLARE_LIST(ast_expr);
LOOM_DECLARE_LIST(ast_node);

enum loom_ast_expr_type {
    loom_ast_expr_error = -1,
    loom_ast_expr_op,
    loom_ast_expr_id,
    loom_ast_expr_int
};

/* An operator has two arguments unless it says otherwise. */
enum loom_ast_expr_op_type {
    loom_ast_expr_op_error = -1,
    loom_ast_expr_op_and,      /* both arguments may be evaluated */
    loom_ast_expr_op_and_then, /* the second is evaluated only if the first holds */
    loom_ast_expr_op_or,       /* both arguments may be evaluated */
    loom_ast_expr_op_or_else,  /* the second is evaluated only if the first does not hold */
    loom_ast_expr_op_max,      /* two or more arguments */
    loom_ast_expr_op_min,      /* two or more arguments */
    loom_ast_expr_op_minus,    /* one argument */
    loom_ast_expr_op_add,
    loom_ast_expr_op_sub,
    loom_ast_expr_op_mul,
    loom_ast_expr_op_div,    /* the division is exact */
    loom_ast_expr_op_fdiv_q, /* rounds down; the divisor is positive */
    loom_ast_expr_op_pdiv_q, /* quotient; the dividend is not negative, the divisor positive */
    loom_ast_expr_op_pdiv_r, /* remainder, under the same conditions */
    loom_ast_expr_op_zdiv_r, /* a remainder that is only compared with zero */
    loom_ast_expr_op_cond,   /* a ? b : c, evaluating only the chosen branch */
    loom_ast_expr_op_select, /* a ? b : c, where all three may be evaluated */
    loom_ast_expr_op_eq,
    loom_ast_expr_op_le,
    loom_ast_expr_op_lt,
    loom_ast_expr_op_ge,
    loom_ast_expr_op_gt,
    loom_ast_expr_op_call,      /* the function, then any number of arguments */
    loom_ast_expr_op_access,    /* the array, then any number of indices */
    loom_ast_expr_op_member,    /* the structure and its field */
    loom_ast_expr_op_address_of /* one argument */
};

enum loom_ast_node_type {
    loom_ast_node_error = -1,
    loom_ast_node_for = 1,
    loom_ast_node_if,
    loom_ast_node_block,
    loom_ast_node_mark,
    loom_ast_node_user
};

/* Making expressions. Nothing is simplified. */

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_from_val(LOOM_TAKE loom_val *val);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_from_si(loom_ctx *ctx, int64_t value);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_from_id(LOOM_TAKE loom_id *id);
/* Any operator. Takes the n expressions, but not the array that holds them. */
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_alloc_op(loom_ctx *ctx,
                                                         enum loom_ast_expr_op_type type, int n,
                                                         LOOM_TAKE loom_ast_expr *const *args);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_neg(LOOM_TAKE loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_address_of(LOOM_TAKE loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_add(LOOM_TAKE loom_ast_expr *a,
                                                    LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_sub(LOOM_TAKE loom_ast_expr *a,
                                                    LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_mul(LOOM_TAKE loom_ast_expr *a,
                                                    LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_div(LOOM_TAKE loom_ast_expr *a,
                                                    LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_pdiv_q(LOOM_TAKE loom_ast_expr *a,
                                                       LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_pdiv_r(LOOM_TAKE loom_ast_expr *a,
                                                       LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_and(LOOM_TAKE loom_ast_expr *a,
                                                    LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_and_then(LOOM_TAKE loom_ast_expr *a,
                                                         LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_or(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_or_else(LOOM_TAKE loom_ast_expr *a,
                                                        LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_le(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_lt(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_ge(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_gt(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_eq(LOOM_TAKE loom_ast_expr *a,
                                                   LOOM_TAKE loom_ast_expr *b);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_access(LOOM_TAKE loom_ast_expr *array,
                                                       LOOM_TAKE loom_ast_expr_list *indices);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_call(LOOM_TAKE loom_ast_expr *function,
                                                     LOOM_TAKE loom_ast_expr_list *arguments);

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_copy(LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_NULL loom_ast_expr *loom_ast_expr_free(LOOM_TAKE loom_ast_expr *expr);

/* Reading expressions. Asking one kind for a part of another is loom_error_invalid. */

LOOM_API loom_ctx *loom_ast_expr_get_ctx(LOOM_KEEP loom_ast_expr *expr);
LOOM_API enum loom_ast_expr_type loom_ast_expr_get_type(LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_val *loom_ast_expr_int_get_val(LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_id *loom_ast_expr_id_get_id(LOOM_KEEP loom_ast_expr *expr);
LOOM_API enum loom_ast_expr_op_type loom_ast_expr_op_get_type(LOOM_KEEP loom_ast_expr *expr);
LOOM_API loom_size loom_ast_expr_op_get_n_arg(LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_op_get_arg(LOOM_KEEP loom_ast_expr *expr, int pos);
/* Compares structure, not value. */
LOOM_API loom_bool loom_ast_expr_is_equal(LOOM_KEEP loom_ast_expr *a, LOOM_KEEP loom_ast_expr *b);
/* Calls fn once for each operator that occurs, in the order of the enumeration. */
LOOM_API loom_stat loom_ast_expr_foreach_ast_expr_op_type(
    LOOM_KEEP loom_ast_expr *expr, loom_stat (*fn)(enum loom_ast_expr_op_type type, void *user),
    void *user);

/* Changing expressions. */

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_expr_set_op_arg(LOOM_TAKE loom_ast_expr *expr, int pos,
                                                           LOOM_TAKE loom_ast_expr *arg);
/* Replaces all ids at once; the replacements are not searched again. */
LOOM_API LOOM_GIVE loom_ast_expr *
loom_ast_expr_substitute_ids(LOOM_TAKE loom_ast_expr *expr,
                             LOOM_TAKE loom_id_to_ast_expr *replacements);

/* A counted table from ids to expressions. The capacity is only a hint. */
LOOM_API LOOM_GIVE loom_id_to_ast_expr *loom_id_to_ast_expr_alloc(loom_ctx *ctx, int capacity);
LOOM_API LOOM_GIVE loom_id_to_ast_expr *
loom_id_to_ast_expr_copy(LOOM_KEEP loom_id_to_ast_expr *table);
LOOM_API LOOM_NULL loom_id_to_ast_expr *
loom_id_to_ast_expr_free(LOOM_TAKE loom_id_to_ast_expr *table);
LOOM_API LOOM_GIVE loom_id_to_ast_expr *
loom_id_to_ast_expr_set(LOOM_TAKE loom_id_to_ast_expr *table, LOOM_TAKE loom_id *id,
                        LOOM_TAKE loom_ast_expr *expr);
LOOM_API loom_bool loom_id_to_ast_expr_has(LOOM_KEEP loom_id_to_ast_expr *table,
                                           LOOM_KEEP loom_id *id);
/* A missing id is an error. */
LOOM_API LOOM_GIVE loom_ast_expr *loom_id_to_ast_expr_get(LOOM_KEEP loom_id_to_ast_expr *table,
                                                          LOOM_TAKE loom_id *id);

/* Making nodes. */

/* for (iterator = init; cond; iterator += inc) body */
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_alloc_for(LOOM_TAKE loom_id *iterator,
                                                          LOOM_TAKE loom_ast_expr *init,
                                                          LOOM_TAKE loom_ast_expr *cond,
                                                          LOOM_TAKE loom_ast_expr *inc,
                                                          LOOM_TAKE loom_ast_node *body);
/* A loop that runs once, with iterator = init. */
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_alloc_degenerate_for(LOOM_TAKE loom_id *iterator,
                                                                     LOOM_TAKE loom_ast_expr *init,
                                                                     LOOM_TAKE loom_ast_node *body);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_alloc_if(LOOM_TAKE loom_ast_expr *cond,
                                                         LOOM_TAKE loom_ast_node *then_node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_alloc_if_else(LOOM_TAKE loom_ast_expr *cond,
                                                              LOOM_TAKE loom_ast_node *then_node,
                                                              LOOM_TAKE loom_ast_node *else_node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_alloc_mark(LOOM_TAKE loom_id *mark,
                                                           LOOM_TAKE loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_node *
loom_ast_node_block_from_children(LOOM_TAKE loom_ast_node_list *children);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_user_from_expr(LOOM_TAKE loom_ast_expr *expr);

LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_copy(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_NULL loom_ast_node *loom_ast_node_free(LOOM_TAKE loom_ast_node *node);

/* Reading nodes. Asking one kind for a part of another is loom_error_invalid. */

LOOM_API loom_ctx *loom_ast_node_get_ctx(LOOM_KEEP loom_ast_node *node);
LOOM_API enum loom_ast_node_type loom_ast_node_get_type(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_set_annotation(LOOM_TAKE loom_ast_node *node,
                                                               LOOM_TAKE loom_id *annotation);
/* NULL, without an error, if there is none. */
LOOM_API LOOM_GIVE loom_id *loom_ast_node_get_annotation(LOOM_KEEP loom_ast_node *node);

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_for_get_iterator(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_for_get_init(LOOM_KEEP loom_ast_node *node);
/* iterator <= init for a degenerate loop. */
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_for_get_cond(LOOM_KEEP loom_ast_node *node);
/* The stride: a positive integer in every generated loop, and 1 in a degenerate one. */
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_for_get_inc(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_for_get_body(LOOM_KEEP loom_ast_node *node);
LOOM_API loom_bool loom_ast_node_for_is_degenerate(LOOM_KEEP loom_ast_node *node);
/* The loop starts at the greatest of these. */
LOOM_API LOOM_GIVE loom_ast_expr_list *
loom_ast_node_for_get_lower_bounds(LOOM_KEEP loom_ast_node *node);
/*
 * The loop runs while the iterator is at most each of these; with none, it does not end. For a
 * loop from loom_ast_node_alloc_for, it is an error unless the condition is a conjunction of
 * iterator <= e, iterator < e and non-zero constants.
 */
LOOM_API LOOM_GIVE loom_ast_expr_list *
loom_ast_node_for_get_upper_bounds(LOOM_KEEP loom_ast_node *node);
/* NULL, without an error, unless the number of iterations is known to be constant. */
LOOM_API LOOM_GIVE loom_val *loom_ast_node_for_get_trip_count(LOOM_KEEP loom_ast_node *node);
/* The position in its band of the member that the loop scans, or -1 if there is none. */
LOOM_API int loom_ast_node_for_get_band_member(LOOM_KEEP loom_ast_node *node);
/* Whether the schedule marks that member as coincident. */
LOOM_API loom_bool loom_ast_node_for_is_coincident(LOOM_KEEP loom_ast_node *node);

LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_if_get_cond(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_if_get_then_node(LOOM_KEEP loom_ast_node *node);
LOOM_API loom_bool loom_ast_node_if_has_else_node(LOOM_KEEP loom_ast_node *node);
/* NULL, without an error, if there is none. */
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_if_get_else_node(LOOM_KEEP loom_ast_node *node);

LOOM_API LOOM_GIVE loom_ast_node_list *
loom_ast_node_block_get_children(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_id *loom_ast_node_mark_get_id(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_mark_get_node(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE loom_ast_expr *loom_ast_node_user_get_expr(LOOM_KEEP loom_ast_node *node);

/* Traversal. */

/* Visits node and its descendants. fn returns whether to go below the node that it is given. */
LOOM_API loom_stat loom_ast_node_foreach_descendant_top_down(
    LOOM_KEEP loom_ast_node *node, loom_bool (*fn)(LOOM_KEEP loom_ast_node *node, void *user),
    void *user);
/* Replaces each node, children first, by what fn returns. */
LOOM_API LOOM_GIVE loom_ast_node *loom_ast_node_map_descendant_bottom_up(
    LOOM_TAKE loom_ast_node *node,
    LOOM_GIVE loom_ast_node *(*fn)(LOOM_TAKE loom_ast_node *node, void *user), void *user);
/* Calls fn once for each operator that occurs, in the order of the enumeration. */
LOOM_API loom_stat loom_ast_node_foreach_ast_expr_op_type(
    LOOM_KEEP loom_ast_node *node, loom_stat (*fn)(enum loom_ast_expr_op_type type, void *user),
    void *user);

#ifdef __cplusplus
}
#endif

#endif
