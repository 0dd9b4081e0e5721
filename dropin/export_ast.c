/* Expressions and nodes. */
#include "export.h"

_Static_assert((int)isl_ast_expr_op_fdiv_q == (int)loom_ast_expr_op_fdiv_q &&
                   (int)isl_ast_expr_op_address_of == (int)loom_ast_expr_op_address_of &&
                   (int)isl_ast_node_for == (int)loom_ast_node_for &&
                   (int)isl_ast_node_user == (int)loom_ast_node_user,
               "the operators and the types of nodes correspond");

/* The pointer of an id that carries an object of the client through the generator. */
struct parcel {
    isl_ast_node *node;
    isl_id *annotation;
};

static void release_contents(struct parcel parcel)
{
    isl_ast_node_free(parcel.node);
    isl_id_free(parcel.annotation);
}

static void free_parcel(void *parcel)
{
    release_contents(*(struct parcel *)parcel);
    free(parcel);
}

static loom_id *wrap(struct bridge *bridge, struct parcel contents)
{
    if (!contents.node && !contents.annotation)
        return NULL;
    struct parcel *parcel = isl_alloc_type(bridge->object.ctx, struct parcel);
    loom_id *id = parcel ? loom_id_alloc(bridge->loom, NULL, parcel) : NULL;
    if (!id) {
        release_contents(contents);
        free(parcel);
        return NULL;
    }
    *parcel = contents;
    return loom_id_set_free_user(id, free_parcel);
}

/* Takes id, and gives copies of the contents. */
static struct parcel unwrap(loom_id *id)
{
    const struct parcel *parcel = loom_id_get_user(id);
    struct parcel contents = {0};
    if (parcel)
        contents =
            (struct parcel){isl_ast_node_copy(parcel->node), isl_id_copy(parcel->annotation)};
    loom_id_free(id);
    return contents;
}

loom_ast_node *wrap_node(struct bridge *bridge, isl_ast_node *node)
{
    return loom_ast_node_user_from_expr(
        loom_ast_expr_from_id(wrap(bridge, (struct parcel){.node = node})));
}

loom_id *wrap_annotation(struct bridge *bridge, isl_id *annotation)
{
    return wrap(bridge, (struct parcel){.annotation = annotation});
}

static isl_ast_expr *export_integer(struct bridge *bridge, loom_val *val)
{
    const bool is_small = sizeof(long) >= sizeof(int64_t) && loom_val_fits_si(val) > 0;
    isl_ast_expr *expr = is_small ? expr_from_long(bridge->object.ctx, loom_val_get_num_si(val))
                                  : isl_ast_expr_from_val(export_val(bridge, val));
    loom_val_free(val);
    return expr;
}

static isl_id *take_id(struct bridge *bridge, loom_id *id)
{
    isl_id *result = export_id(bridge, id);
    loom_id_free(id);
    return result;
}

/* In isl a field is always the head of an access, even one without indices. Takes expr. */
static isl_ast_expr *as_access(isl_ast_expr *expr)
{
    if (!expr || expr->op != isl_ast_expr_op_member)
        return expr;
    return isl_ast_expr_access(expr, isl_ast_expr_list_alloc(expr->object.ctx, 0));
}

static isl_ast_expr *export_bare(struct bridge *bridge, loom_ast_expr *expr)
{
    const enum loom_ast_expr_type type = loom_ast_expr_get_type(expr);
    isl_ast_expr *result = NULL;
    if (type == loom_ast_expr_int) {
        result = export_integer(bridge, loom_ast_expr_int_get_val(expr));
    } else if (type == loom_ast_expr_id) {
        result = isl_ast_expr_from_id(take_id(bridge, loom_ast_expr_id_get_id(expr)));
    } else if (type == loom_ast_expr_op) {
        result = expr_start(bridge->object.ctx, (int)loom_ast_expr_op_get_type(expr),
                            loom_ast_expr_op_get_n_arg(expr));
        for (int i = 0; result && i < result->n_args; i++) {
            isl_ast_expr *arg = export_bare(bridge, loom_ast_expr_op_get_arg(expr, i));
            result->args[i] = result->op == isl_ast_expr_op_access ? arg : as_access(arg);
        }
    }
    loom_ast_expr_free(expr);
    return expr_finish(result);
}

isl_ast_expr *export_expr(struct bridge *bridge, loom_ast_expr *expr)
{
    return as_access(export_bare(bridge, expr));
}

/* The generator's own statements are calls, so a bare id is a parcel. */
static isl_ast_node *export_statement(struct bridge *bridge, loom_ast_expr *expr)
{
    if (loom_ast_expr_get_type(expr) != loom_ast_expr_id)
        return isl_ast_node_user_from_expr(export_expr(bridge, expr));
    isl_ast_node *node = unwrap(loom_ast_expr_id_get_id(expr)).node;
    loom_ast_expr_free(expr);
    return node;
}

static isl_ast_node *export_block(struct bridge *bridge, loom_ast_node_list *list)
{
    isl_ast_node *block =
        list ? node_start(bridge->object.ctx, isl_ast_node_block, loom_ast_node_list_size(list))
             : NULL;
    for (int i = 0; block && i < block->n_children; i++)
        block->children[i] = export_node(bridge, loom_ast_node_list_get_at(list, i));
    loom_ast_node_list_free(list);
    return node_finish(block);
}

/* A loop, an if or a mark. Keeps node. */
static isl_ast_node *export_parent(struct bridge *bridge, loom_ast_node *node)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);
    const bool has_else = type == loom_ast_node_if && loom_ast_node_if_has_else_node(node);
    isl_ast_node *result = node_start(bridge->object.ctx, (int)type, has_else ? 2 : 1);
    if (!result)
        return NULL;
    if (type == loom_ast_node_for) {
        result->is_degenerate = loom_ast_node_for_is_degenerate(node);
        result->annotation = unwrap(loom_ast_node_get_annotation(node)).annotation;
        result->parts[PART_ITERATOR] = export_expr(bridge, loom_ast_node_for_get_iterator(node));
        result->parts[PART_INIT] = export_expr(bridge, loom_ast_node_for_get_init(node));
        result->parts[PART_MAIN] = export_expr(bridge, loom_ast_node_for_get_cond(node));
        result->parts[PART_INC] = export_expr(bridge, loom_ast_node_for_get_inc(node));
        result->children[0] = export_node(bridge, loom_ast_node_for_get_body(node));
    } else if (type == loom_ast_node_if) {
        result->parts[PART_MAIN] = export_expr(bridge, loom_ast_node_if_get_cond(node));
        result->children[0] = export_node(bridge, loom_ast_node_if_get_then_node(node));
        if (has_else)
            result->children[1] = export_node(bridge, loom_ast_node_if_get_else_node(node));
    } else {
        result->mark = take_id(bridge, loom_ast_node_mark_get_id(node));
        result->children[0] = export_node(bridge, loom_ast_node_mark_get_node(node));
    }
    return node_finish(result);
}

isl_ast_node *export_node(struct bridge *bridge, loom_ast_node *node)
{
    const enum loom_ast_node_type type = loom_ast_node_get_type(node);
    isl_ast_node *result = NULL;
    if (type == loom_ast_node_user)
        result = export_statement(bridge, loom_ast_node_user_get_expr(node));
    else if (type == loom_ast_node_block)
        result = export_block(bridge, loom_ast_node_block_get_children(node));
    else if (node)
        result = export_parent(bridge, node);
    loom_ast_node_free(node);
    return result;
}
