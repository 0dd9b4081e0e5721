#include "map/grid.h"

bool grid_is_inside(const loom_ast_node *node)
{
    bool found = nest_can_share(node);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = grid_is_inside(node->children[i]);
    return found;
}

bool grid_stays_on_host(const loom_ast_node *node)
{
    return !nest_can_share(node) && grid_is_inside(node);
}

/* Whether the node does nothing but run its one child at most once. */
static bool is_transparent(const loom_ast_node *node)
{
    return node->n_children == 1 && (node->type != loom_ast_node_for || node_is_degenerate(node));
}

struct grid grid_find(const loom_ast_node *root)
{
    struct grid grid = {.root = root};
    for (const loom_ast_node *node = root; grid.n < GRID_AXES; node = node->children[0])
        if (nest_can_share(node)) {
            memmove(grid.loops + 1, grid.loops, grid.n++ * sizeof *grid.loops);
            grid.loops[0] = node;
        } else if (!is_transparent(node)) {
            break;
        }
    return grid;
}

int grid_group_size(const struct grid *grid, size_t axis)
{
    /* Every Vulkan device takes 128 invocations in a group. */
    static const int sizes[][GRID_AXES] = {{1, 1, 1}, {64, 1, 1}, {16, 4, 1}, {16, 2, 2}};
    return sizes[grid->n][axis];
}

/* Takes expr, as do the other functions here that have one. */
static loom_ast_expr *with_int(enum loom_ast_expr_op_type op, loom_ast_expr *expr, int64_t value)
{
    return expr_binary(op, expr, loom_ast_expr_from_si(loom_ast_expr_get_ctx(expr), value));
}

static loom_ast_expr *last_value(const loom_ast_node *loop)
{
    loom_ast_expr *bound = loom_ast_expr_copy(loop->expr->args[1]);
    return loop->expr->op == loom_ast_expr_op_lt ? with_int(loom_ast_expr_op_sub, bound, 1) : bound;
}

static loom_ast_expr *from_start(loom_ast_expr *expr, const loom_ast_node *loop)
{
    return expr_is_int(loop->init, 0) ? expr
                                      : loom_ast_expr_sub(expr, loom_ast_expr_copy(loop->init));
}

static loom_ast_expr *trip_count(const loom_ast_node *loop)
{
    const bool has_unit_step = expr_is_int(loop->inc, 1);
    if (has_unit_step && loop->expr->op == loom_ast_expr_op_lt)
        return from_start(loom_ast_expr_copy(loop->expr->args[1]), loop);
    loom_ast_expr *steps = from_start(last_value(loop), loop);
    if (!has_unit_step)
        steps = expr_binary(loom_ast_expr_op_fdiv_q, steps, loom_ast_expr_copy(loop->inc));
    return with_int(loom_ast_expr_op_add, steps, 1);
}

/* Only borrows count. */
static loom_ast_expr *at_iteration(loom_ast_expr *count, const loom_ast_node *loop,
                                   loom_ast_expr *value)
{
    loom_id_to_ast_expr *table = loom_id_to_ast_expr_set(loom_id_to_ast_expr_alloc(loop->ctx, 1),
                                                         loom_id_copy(loop->iterator->id), value);
    return loom_ast_expr_substitute_ids(loom_ast_expr_copy(count), table);
}

/* The most at the first, the middle and the last iteration, which covers triangles and diamonds. */
static loom_ast_expr *sampled(loom_ast_expr *count, const loom_ast_node *loop)
{
    loom_ast_expr *result = at_iteration(count, loop, loom_ast_expr_copy(loop->init));
    if (!node_is_degenerate(loop) && loom_ast_expr_is_equal(result, count) == loom_bool_false) {
        loom_ast_expr *sum = loom_ast_expr_add(loom_ast_expr_copy(loop->init), last_value(loop));
        loom_ast_expr *const samples[] = {
            loom_ast_expr_from_si(loop->ctx, 1), result,
            at_iteration(count, loop, with_int(loom_ast_expr_op_fdiv_q, sum, 2)),
            at_iteration(count, loop, last_value(loop))};
        result = loom_ast_expr_alloc_op(loop->ctx, loom_ast_expr_op_max, 4, samples);
    }
    loom_ast_expr_free(count);
    return result;
}

static loom_ast_expr *count_from(const loom_ast_node *node, const loom_ast_node *loop)
{
    if (node == loop)
        return trip_count(loop);
    loom_ast_expr *count = count_from(node->children[0], loop);
    return node->type == loom_ast_node_for ? sampled(count, node) : count;
}

loom_ast_expr *grid_invocations(const struct grid *grid, size_t axis)
{
    return axis < grid->n ? count_from(grid->root, grid->loops[axis])
                          : loom_ast_expr_from_si(grid->root->ctx, 1);
}
