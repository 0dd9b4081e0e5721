/* The grid, loops and conditions that run on the device. */
#include "emit/spirv/emitter.h"

/* A loop between its header and its end. */
struct open_loop_state {
    struct spirv_loop loop; /* all zero for a degenerate one */
    spirv_id step;
};

void emit_bind(struct emitter *e, const loom_id *name, struct value value)
{
    LIST_PUSH(e->ctx, e->entry.names, (struct named){name, value});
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
__attribute__((noinline)) static struct open_loop_state open_loop(struct emitter *e,
                                                                  const loom_ast_node *node)
{
    struct measured_loop header;
    ranges_enter_loop(e->ranges, node, &header);
    if (e->ranges->failed)
        ctx_unwind(e->ctx);
    const enum scalar_type type =
        emitter_type_for(e, header.saturates ? INTERVAL_ALL : header.range);
    const struct value start = emit_integer(e, header.init, type);
    struct open_loop_state open = {0};
    if (node_is_degenerate(node)) {
        emit_bind(e, node->iterator->id, start);
        return open;
    }
    open.step = emit_integer(e, header.inc, type).id;
    open.loop = loop_open(&e->entry.function, emit_type(e, type), start.id);
    open.loop.copies = loop_unrolling(e->entry.launch, node);
    emit_bind(e, node->iterator->id, (struct value){open.loop.counter, type});
    bound_iterator(e->ranges, node, &header);
    loop_test(&e->entry.function, &open.loop, emit_condition(e, header.cond));
    return open;
}

static void emit_node(struct emitter *e, const loom_ast_node *node);

static void emit_loop(struct emitter *e, const loom_ast_node *node)
{
    const struct open_loop_state open = open_loop(e, node);
    emit_node(e, node->children[0]);
    if (!node_is_degenerate(node))
        loop_close(&e->entry.function, &open.loop, open.step);
    e->entry.names.n--;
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

static void emit_barrier(struct emitter *e)
{
    const spirv_id group = emit_integer_constant(e, TYPE_INT, SpvScopeWorkgroup).id;
    const int order = e->target->is_kernel ? SpvMemorySemanticsSequentiallyConsistentMask
                                           : SpvMemorySemanticsAcquireReleaseMask;
    const spirv_id semantics =
        emit_integer_constant(e, TYPE_INT, order | SpvMemorySemanticsWorkgroupMemoryMask).id;
    function_do(&e->entry.function, SpvOpControlBarrier, WORDS(group, group, semantics));
}

static void emit_node(struct emitter *e, const loom_ast_node *node)
{
    const struct ranges_mark outside = ranges_mark(e->ranges);
    e->node = node;
    if (node->type == loom_ast_node_for)
        emit_loop(e, node);
    else if (node->type == loom_ast_node_if)
        emit_if(e, node);
    else if (node->type == loom_ast_node_user && statement_is_barrier(nest_statement(node)))
        emit_barrier(e);
    else if (node->type == loom_ast_node_user)
        emit_body(e, node);
    else
        for (size_t i = 0; i < node->n_children; i++)
            emit_node(e, node->children[i]);
    ranges_restore(e->ranges, outside);
}

static struct value emit_measured(struct emitter *e, const loom_ast_expr *expr,
                                  enum scalar_type type)
{
    return emit_integer(e, emitter_measure(e, expr), type);
}

/* rest numbers the values along one axis of the hardware. */
static void bind_axes(struct emitter *e, size_t along, struct value rest)
{
    const struct grid_axis *axes = e->entry.launch->axes + along;
    const size_t n = launch_axes_along(e->entry.launch, along);
    for (size_t k = 0; k < n; k++) {
        struct value own = rest;
        if (k + 1 < n) {
            const struct value count = emit_measured(e, axes[k].count, rest.type);
            own = emit_binary(e, SpvOpUMod, rest, count);
            rest = emit_binary(e, SpvOpUDiv, rest, count);
        }
        if (axes[k].type == TYPE_LONG)
            emitter_type_for(e, interval_of_width(WIDE_BITS));
        own = emit_conversion(e, own, axes[k].type);
        if (!expr_is_int(axes[k].low, 0) && (n > 1 || !e->entry.launch->is_cooperative))
            own = emit_binary(e, SpvOpIAdd, own, emit_measured(e, axes[k].low, own.type));
        emit_bind(e, axes[k].name, own);
    }
}

/* Goes into the body. Count and step are below the type's sign bit, so the counter does not wrap.
 */
static struct open_loop_state open_grid_loop(struct emitter *e, size_t along)
{
    const struct launch *launch = e->entry.launch;
    const struct grid_axis *axes = launch->axes + along;
    const size_t n = launch_axes_along(launch, along);
    struct interval counts = emitter_range(e, emitter_measure(e, axes->count));
    counts.low = 0;
    const enum scalar_type type = n > 1 ? TYPE_LONG : emitter_type_for(e, counts);
    struct value total = emit_measured(e, axes->count, type);
    for (size_t k = 1; k < n; k++)
        total = emit_binary(e, SpvOpIMul, total, emit_measured(e, axes[k].count, type));
    struct open_loop_state open = {.step = emit_conversion(e, emit_grid_size(e, along), type).id};
    const struct value first = emit_conversion(e, emit_builtin(e, BUILTIN_THREAD, along), type);
    open.loop = loop_open(&e->entry.function, emit_type(e, type), first.id);
    loop_test(&e->entry.function, &open.loop,
              emit_test(e, SpvOpULessThan, open.loop.counter, total.id));
    bind_axes(e, along, (struct value){open.loop.counter, type});
    return open;
}

void emit_launch(struct emitter *e, const struct launch *launch)
{
    emit_entry_start(e, launch);
    for (size_t i = 0; i < launch->n_digits; i++) {
        const struct digit digit = launch->digits[i];
        struct value value = emit_conversion(e, emit_builtin(e, BUILTIN_IN_GROUP, 0), TYPE_INT);
        if (digit.divisor > 1)
            value =
                emit_binary(e, SpvOpUDiv, value, emit_integer_constant(e, TYPE_INT, digit.divisor));
        emit_bind(
            e, digit.name,
            emit_binary(e, SpvOpUMod, value, emit_integer_constant(e, TYPE_INT, digit.modulus)));
    }
    struct open_loop_state loops[GRID_AXES];
    for (size_t along = 0; along < GRID_AXES && launch->starts[along]; along++) {
        const struct value start = emit_name(e, launch->starts[along]);
        bind_axes(
            e, along,
            emit_binary(e, SpvOpIAdd, start,
                        emit_conversion(e, emit_builtin(e, BUILTIN_GROUP, along), start.type)));
    }
    const size_t n = launch->is_cooperative       ? 0
                     : launch->n_axes < GRID_AXES ? launch->n_axes
                                                  : GRID_AXES;
    for (size_t along = n; along-- > 0;)
        loops[along] = open_grid_loop(e, along);
    emit_node(e, launch->body);
    for (size_t along = 0; along < n; along++)
        loop_close(&e->entry.function, &loops[along].loop, loops[along].step);
    emit_entry_finish(e);
    ranges_forget_parameters(e->ranges);
}
