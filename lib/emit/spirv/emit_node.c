/* The loops and conditions that run on the device. */
#include "emit/spirv/emitter.h"

/* A loop between its header and its end. */
struct open_loop {
    struct spirv_loop loop; /* all zero for a degenerate one */
    spirv_id step;
    struct value iterator;
};

static struct open_loop open_sequential(struct emitter *e, const loom_ast_node *node,
                                        const struct measured_loop *header)
{
    const enum scalar_type type =
        emitter_type_for(e, header->saturates ? INTERVAL_ALL : header->range);
    struct open_loop open = {.iterator = emit_integer(e, header->init, type)};
    if (node_is_degenerate(node))
        return open;
    open.step = emit_integer(e, header->inc, type).id;
    open.loop = loop_open(&e->entry.function, emit_type(e, type), open.iterator.id);
    open.iterator.id = open.loop.counter;
    return open;
}

/* Without a sign. The type also holds the iterator's value after the loop, so this fits. */
static struct value emit_trip_count(struct emitter *e, const loom_ast_node *node,
                                    struct value start, struct value bound, struct measured step)
{
    const bool is_strict = node->expr->op == loom_ast_expr_op_lt;
    const struct value zero = emit_integer_constant(e, start.type, 0);
    struct value count = emit_binary(e, SpvOpISub, bound, start);
    if (!is_strict || !expr_is_int(node->inc, 1)) {
        const struct value one = emit_integer_constant(e, start.type, 1);
        if (is_strict)
            count = emit_binary(e, SpvOpISub, count, one);
        if (!expr_is_int(node->inc, 1))
            count = emit_binary(e, SpvOpUDiv, count, emit_integer(e, step, start.type));
        count = emit_binary(e, SpvOpIAdd, count, one);
    }
    const SpvOp test = is_strict ? SpvOpSLessThan : SpvOpSLessThanEqual;
    return emit_select(e, emit_test(e, test, start.id, bound.id), count, zero);
}

/* Goes into the body. The counter numbers the iterations, and stops at their count. */
static struct open_loop open_shared(struct emitter *e, const loom_ast_node *node,
                                    const struct measured_loop *header, size_t axis)
{
    struct spirv_function *f = &e->entry.function;
    const struct measured end = measured_arg(e->ranges, header->cond, 1);
    const enum scalar_type type =
        emitter_type_for(e, interval_hull(header->range, emitter_range(e, end)));
    const struct value start = emit_integer(e, header->init, type);
    const struct value count =
        emit_trip_count(e, node, start, emit_integer(e, end, type), header->inc);
    const struct value size = emit_conversion(e, emit_builtin(e, BUILTIN_SIZE, axis), type);
    const struct value own = emit_conversion(e, emit_builtin(e, BUILTIN_POSITION, axis), type);

    struct open_loop open = {.loop = loop_open(f, emit_type(e, type), own.id)};
    open.iterator = (struct value){open.loop.counter, type};
    const struct value rest = emit_binary(e, SpvOpISub, count, open.iterator);
    open.step = emit_select(e, emit_test(e, SpvOpULessThan, rest.id, size.id), rest, size).id;
    loop_test(f, &open.loop, emit_test(e, SpvOpULessThan, open.loop.counter, count.id));
    if (!expr_is_int(node->inc, 1))
        open.iterator =
            emit_binary(e, SpvOpIMul, open.iterator, emit_integer(e, header->inc, type));
    if (!expr_is_int(node->init, 0))
        open.iterator = emit_binary(e, SpvOpIAdd, open.iterator, start);
    return open;
}

/* The condition was measured before the iterator's range was known. */
static void bound_iterator(struct ranges *r, const loom_ast_node *node,
                           const struct measured_loop *header)
{
    const size_t variable = ranges_find(r, node->iterator);
    for (size_t i = header->cond.note; i < r->notes.at[header->cond.note].end; i++)
        if (r->notes.at[i].variable == variable)
            r->notes.at[i].range = header->range;
}

/* Goes into the body. Out of line, which keeps the frames of the recursion small. */
__attribute__((noinline)) static struct open_loop open_loop(struct emitter *e,
                                                            const loom_ast_node *node)
{
    const struct grid *grid = &e->entry.grid;
    struct measured_loop header;
    ranges_enter_loop(e->ranges, node, &header);
    if (e->ranges->failed)
        ctx_unwind(e->ctx);
    size_t axis = 0;
    while (axis < grid->n && grid->loops[axis] != node)
        axis++;
    struct open_loop open =
        axis < grid->n ? open_shared(e, node, &header, axis) : open_sequential(e, node, &header);
    LIST_PUSH(e->ctx, e->entry.iterators, (struct iterator){node->iterator->id, open.iterator});
    if (axis == grid->n && !node_is_degenerate(node)) {
        bound_iterator(e->ranges, node, &header);
        loop_test(&e->entry.function, &open.loop, emit_condition(e, header.cond));
    }
    return open;
}

static void emit_loop(struct emitter *e, const loom_ast_node *node)
{
    const struct open_loop open = open_loop(e, node);
    emit_node(e, node->children[0]);
    if (!node_is_degenerate(node))
        loop_close(&e->entry.function, &open.loop, open.step);
    e->entry.iterators.n--;
}

static void emit_if(struct emitter *e, const loom_ast_node *node)
{
    struct spirv_function *f = &e->entry.function;
    const struct measured condition = emitter_measure(e, node->expr);
    struct selection selection =
        selection_open(f, emit_condition(e, condition), node->n_children == 2);
    for (size_t i = 0; i < node->n_children; i++) {
        const struct ranges_mark undecided = ranges_mark(e->ranges);
        if (i > 0)
            selection_else(f, &selection);
        ranges_assume(e->ranges, condition, i == 0);
        emit_node(e, node->children[i]);
        ranges_restore(e->ranges, undecided);
    }
    selection_close(f, &selection);
}

void emit_node(struct emitter *e, const loom_ast_node *node)
{
    const struct ranges_mark outside = ranges_mark(e->ranges);
    e->node = node;
    if (node->type == loom_ast_node_for)
        emit_loop(e, node);
    else if (node->type == loom_ast_node_if)
        emit_if(e, node);
    else if (node->type == loom_ast_node_user)
        emit_body(e, node);
    else
        for (size_t i = 0; i < node->n_children; i++)
            emit_node(e, node->children[i]);
    ranges_restore(e->ranges, outside);
}
