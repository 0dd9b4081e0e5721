/* Splitting a kernel's loops between the host and the entry points of a module. */
#include <polyloom/range.h>

#include <stdlib.h>

#include "emit/spirv/emitter.h"
#include "map/widths.h"

struct splitter {
    struct emitter emitter;
    LIST(const struct entry_point *) entry_points;
};

static void release_ranges(void *ranges)
{
    ranges_free(ranges);
}

static loom_ast_node *kept_in_store(loom_ctx *ctx, loom_ast_node *node)
{
    ctx_store_own(ctx, loom_ast_node_copy(node), nest_release);
    return node;
}

/* Writes an entry point for the node, and returns the call that takes its place. */
__attribute__((noinline)) static loom_ast_node *offload(struct splitter *s,
                                                        const loom_ast_node *node)
{
    struct emitter *e = &s->emitter;
    const struct grid grid = grid_find(node);
    emit_entry_start(e, grid);
    emit_node(e, node);
    const struct entry_point *entry = emit_entry_finish(e, s->entry_points.n);
    LIST_PUSH(e->ctx, s->entry_points, entry);
    loom_ast_expr *args[1 + GRID_AXES] = {
        loom_ast_expr_from_id(loom_id_alloc(e->ctx, entry->name, (void *)entry))};
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        args[1 + axis] = grid_invocations(&grid, axis);
    loom_ast_expr *call =
        loom_ast_expr_alloc_op(e->ctx, loom_ast_expr_op_call, 1 + GRID_AXES, args);
    return nest_hold(e->ctx, loom_ast_node_user_from_expr(call));
}

static loom_ast_node *block_of(loom_ctx *ctx, size_t n, loom_ast_node *const *nodes)
{
    for (size_t i = 0; i < n; i++)
        loom_ast_node_copy(nodes[i]);
    return nest_hold(ctx, n == 1 ? nodes[0] : node_block(ctx, n, nodes));
}

static loom_ast_node *split(struct splitter *s, loom_ast_node *node);

/* Neighbours without any parallel loop share one dispatch. */
static loom_ast_node *split_block(struct splitter *s, const loom_ast_node *block)
{
    loom_ctx *ctx = block->ctx;
    LIST(loom_ast_node *) parts = {0};
    for (size_t first = 0, end = 0; first < block->n_children; first = end) {
        while (end < block->n_children && !grid_is_inside(block->children[end]))
            end++;
        end += end == first;
        LIST_PUSH(ctx, parts, split(s, block_of(ctx, end - first, block->children + first)));
    }
    return block_of(ctx, parts.n, parts.at);
}

__attribute__((noinline)) static void enter_host_loop(struct ranges *r, const loom_ast_node *loop)
{
    struct measured_loop header;
    ranges_enter_loop(r, loop, &header);
}

/* The host's part of node, which the boundary holds. */
static loom_ast_node *split(struct splitter *s, loom_ast_node *node)
{
    if (!grid_stays_on_host(node))
        return offload(s, node);
    if (node->type == loom_ast_node_block)
        return split_block(s, node);
    struct ranges *r = s->emitter.ranges;
    loom_ast_node *host = node;
    for (size_t i = 0; i < node->n_children; i++) {
        const struct ranges_mark outside = ranges_mark(r);
        if (node->type == loom_ast_node_for)
            enter_host_loop(r, node);
        if (node->type == loom_ast_node_if)
            ranges_assume(r, emitter_measure(&s->emitter, node->expr), i == 0);
        if (r->failed)
            ctx_unwind(node->ctx);
        loom_ast_node *child = loom_ast_node_copy(split(s, node->children[i]));
        host = nest_hold(node->ctx, node_set_child(loom_ast_node_copy(host), i, child));
        ranges_restore(r, outside);
    }
    return host;
}

static void check_arrays(loom_ctx *ctx, const loom_kernel *kernel)
{
    for (size_t i = 0; i < kernel->signature.n; i++) {
        const struct argument *array = &kernel->signature.arguments[i];
        if (array->rank && (array->memory != MEMORY_HOST || array->origin != ORIGIN_ARGUMENT))
            ctx_fail(ctx, loom_error_invalid,
                     "for SPIR-V, the array '%.40s' must be an argument in the host's memory",
                     array->id->name);
    }
}

static void *make_program(loom_ctx *ctx, const void *request)
{
    loom_spirv_program *program = store_copy(ctx, request, sizeof *program);
    program->parameter_width = ctx->options.parameter_width;
    ctx_store_keep(ctx, &program->target->hold);
    check_arrays(ctx, program->kernel);
    program->nest = kept_in_store(ctx, nest_generate(ctx, program->kernel, ANALYSIS_PARALLEL));
    program->plan = data_plan_make(ctx, program->kernel);

    /* The release comes after a jump has left this frame. */
    struct ranges *ranges = STORE(ctx, struct ranges, 1);
    *ranges = (struct ranges){.ctx = ctx, .purpose = FOR_C};
    const size_t n_arrays = program->plan.n;
    struct splitter s = {.emitter = {.ctx = ctx,
                                     .target = program->target,
                                     .plan = program->plan,
                                     .module = module_start(ctx, program->target),
                                     .ranges = ctx_defer(ctx, ranges, release_ranges),
                                     .buffers = memset(SCRATCH(ctx, spirv_id, n_arrays), 0,
                                                       n_arrays * sizeof(spirv_id))}};
    program->host = kept_in_store(ctx, split(&s, program->nest));
    program->n_entry_points = s.entry_points.n;
    program->entry_points = STORE_LIST(ctx, s.entry_points);
    program->module = module_finish(&s.emitter.module);
    const char *text = ctx_defer(ctx, host_statements(program), free);
    program->host_code = store_copy(ctx, text, strlen(text) + 1);
    ctx_handle_opened(ctx, &program->hold);
    return program;
}

bool program_limits(const loom_spirv_program *program, const struct argument *argument)
{
    return argument->rank == 0 && type_is_integer(argument->type) &&
           8 * (int)type_bytes(argument->type) > program->parameter_width &&
           nest_mentions(program->nest, argument->id);
}

loom_spirv_program *program_make(const loom_kernel *kernel, const loom_spirv_target *target)
{
    const bool has_int64 = target_allows(target, loom_spirv_capability, "Int64");
    return call_at_widest(kernel->ctx, &kernel->hold, kernel->ctx->options,
                          has_int64 ? signature_width(&kernel->signature) : NARROW_BITS, 0,
                          make_program,
                          &(const loom_spirv_program){.kernel = kernel, .target = target});
}
