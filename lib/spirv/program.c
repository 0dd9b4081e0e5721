/* Splitting a kernel's loops between the host and the entry points of a module. */
#include <polyloom/range.h>

#include <stdlib.h>

#include "api/handles.h"
#include "spirv/emitter.h"

struct splitter {
    struct emitter emitter;
    LIST(const struct entry_point *) entry_points;
};

static void release_node(void *node)
{
    loom_ast_node_free(node);
}

static void release_ranges(void *ranges)
{
    ranges_free(ranges);
}

/* Takes node. The boundary holds the result. */
static loom_ast_node *held(loom_ctx *ctx, loom_ast_node *node)
{
    return ctx_defer(ctx, node, release_node);
}

static loom_ast_node *kept_in_store(loom_ctx *ctx, loom_ast_node *node)
{
    ctx_store_own(ctx, loom_ast_node_copy(node), release_node);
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
    return held(e->ctx, loom_ast_node_user_from_expr(call));
}

static loom_ast_node *block_of(loom_ctx *ctx, size_t n, loom_ast_node *const *nodes)
{
    for (size_t i = 0; i < n; i++)
        loom_ast_node_copy(nodes[i]);
    return held(ctx, n == 1 ? nodes[0] : node_block(ctx, n, nodes));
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
        host = held(node->ctx, node_set_child(loom_ast_node_copy(host), i, child));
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
    ctx_handle_opened(ctx);
    return program;
}

bool program_limits(const loom_spirv_program *program, const struct argument *argument)
{
    return argument->rank == 0 && type_is_integer(argument->type) &&
           8 * (int)type_bytes(argument->type) > program->parameter_width &&
           nest_mentions(program->nest, argument->id);
}

/* Gives up some of the range of the arguments if that is what it takes to rule out overflow. */
static loom_spirv_program *make_widest(loom_ctx *ctx, loom_spirv_program request)
{
    static const int widths[] = {64, 62, 55, 48, 41, 34, 32, 30, 28, 24, 20, 16};
    const struct signature *signature = &request.kernel->signature;
    const bool has_int64 = target_allows(request.target, loom_spirv_capability, "Int64");
    int widest = NARROW_BITS;
    for (size_t i = 0; has_int64 && i < signature->n; i++)
        if (signature->arguments[i].rank == 0 && signature->arguments[i].type == TYPE_LONG)
            widest = WIDE_BITS;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        if (widths[i] > widest)
            continue;
        if (widths[i] < widest)
            loom_ctx_reset_error(ctx);
        request.parameter_width = widths[i];
        loom_options_set_ast_parameter_width(ctx, widths[i]);
        loom_spirv_program *program = handle_call(ctx, make_program, &request);
        if (program || ctx->error != loom_error_overflow)
            return program;
    }
    return NULL;
}

loom_spirv_program *loom_kernel_to_spirv(loom_kernel *kernel, loom_spirv_target *target)
{
    loom_ctx *ctx = handle_shared_ctx(loom_kernel_get_ctx(kernel), target ? target->ctx : NULL);
    if (!ctx)
        return NULL;
    const int former_width = loom_options_get_ast_parameter_width(ctx);
    loom_spirv_program *program =
        make_widest(ctx, (loom_spirv_program){.kernel = kernel, .target = target});
    loom_options_set_ast_parameter_width(ctx, former_width);
    return program;
}

loom_spirv_program *loom_spirv_program_free(loom_spirv_program *program)
{
    if (program)
        ctx_handle_closed(program->kernel->ctx);
    return NULL;
}

const uint32_t *loom_spirv_program_get_words(loom_spirv_program *program, size_t *n_words)
{
    if (n_words)
        *n_words = program ? program->module.n : 0;
    return program ? program->module.at : NULL;
}
