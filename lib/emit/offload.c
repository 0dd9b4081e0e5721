/*
 * The outermost parallel loops are spread over the device. The host runs the loops around them,
 * which touch no data, and whatever has no parallel loop runs on one thread of the device.
 */
#include "emit/offload.h"

#include "emit/c_body.h"
#include "text/c_expr.h"
#include "text/c_name.h"

loom_printer *print_offload_macros(loom_printer *p)
{
    p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_min, p);
    p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_max, p);
    return loom_ast_expr_op_type_print_macro(loom_ast_expr_op_fdiv_q, p);
}

static bool has_parallel_loop(const loom_ast_node *node)
{
    bool found = nest_can_share(node);
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = has_parallel_loop(node->children[i]);
    return found;
}

static const loom_ast_node *body_below(const loom_ast_node *loop, size_t depth)
{
    for (; depth > 0; depth--)
        loop = loop->children[0];
    return loop;
}

/* In OpenACC, GCC multiplies the trip counts of collapsed loops even if they are negative. */
static bool open_collapse_guard(loom_printer *p, const loom_ast_node *loop, size_t depth)
{
    bool is_open = false;
    for (; depth > 0; depth--, loop = loop->children[0]) {
        if (loop->facts.trip_count)
            continue;
        if (!is_open)
            put_indent(p);
        put_text(p, is_open ? " && " : "if (");
        is_open = true;
        loom_ast_expr *runs = expr_binary(loop->expr->op, loom_ast_expr_copy(loop->init),
                                          loom_ast_expr_copy(loop->expr->args[1]));
        p->failed |= !runs;
        if (runs)
            put_c_expr(p, runs);
        loom_ast_expr_free(runs);
    }
    if (is_open) {
        put_text(p, ") ");
        open_brace(p);
    }
    return is_open;
}

/* Unless told otherwise, GCC copies the host's iterators back after each OpenACC construct. */
static void put_clauses(loom_printer *p, const struct data_region *region,
                        const struct host_loop *loops, const loom_ast_node *node)
{
    bool is_open = false;
    for (; loops && region->is_openacc; loops = loops->outer)
        if (nest_mentions(node, loops->iterator)) {
            put_text(p, is_open ? ", " : " firstprivate(");
            put_c_name(p, loops->iterator);
            is_open = true;
        }
    put_text(p, is_open ? ")" : "");
    put_construct_clauses(p, region, node);
}

static void put_serial_directive(loom_printer *p, const struct data_region *region,
                                 const struct host_loop *loops, const loom_ast_node *node)
{
    put_pragma(p, region, "target", "serial");
    put_clauses(p, region, loops, node);
}

/* Starts the directive that shares out a box of loops. Returns whether it opens a brace. */
static bool put_sharing(loom_printer *p, const struct data_region *region,
                        const loom_ast_node *loop, size_t depth, bool is_outermost)
{
    const loom_ast_node *body = body_below(loop, depth);
    const bool is_guarded = region->is_openacc && depth > 1 && open_collapse_guard(p, loop, depth);
    put_pragma(p, region, "target teams distribute parallel for",
               is_outermost ? "parallel loop gang" : "loop");
    if (region->is_openacc)
        put_text(p, has_parallel_loop(body) ? "" : " vector");
    else if (depth == 1) /* clang warns that it cannot vectorize collapsed loops */
        put_text(p, nest_has_loop(body) ? "" : " simd");
    if (depth > 1) {
        put_text(p, " collapse(");
        put_int(p, (int64_t)depth);
        put_char(p, ')');
    }
    return is_guarded;
}

/* Writes the loop's directive, if it has one. Returns the state for its body. */
static struct offload_state put_directive(loom_printer *p, const struct data_region *region,
                                          const loom_ast_node *loop, struct offload_state state)
{
    const size_t depth = nest_box_depth(loop);
    state.is_guarded = false;
    if (state.collapsed > 0) {
        state.collapsed--;
    } else if (state.construct == CONSTRUCT_NONE && depth > 0) {
        state =
            (struct offload_state){CONSTRUCT_PARALLEL, state.host_loops, .collapsed = depth - 1};
        state.is_guarded = put_sharing(p, region, loop, depth, true);
        put_clauses(p, region, state.host_loops, loop);
    } else if (state.construct == CONSTRUCT_NONE && !has_parallel_loop(loop)) {
        put_serial_directive(p, region, state.host_loops, loop);
        state.construct = CONSTRUCT_SERIAL;
    } else if (depth > 0 && !region->is_openacc) {
        if (!nest_has_loop(loop->children[0])) {
            put_pragma(p, region, "simd", "");
            put_char(p, '\n');
        }
    } else if (depth > 0 && !has_parallel_loop(body_below(loop, depth))) {
        state.is_guarded = put_sharing(p, region, loop, depth, false);
        put_char(p, '\n');
        state.collapsed = depth - 1;
    }
    return state;
}

/* The loop with a statement without an annotation, which stands for the directive, at its top. */
static loom_ast_node *with_cache_directive(loom_ast_node *loop)
{
    loom_ast_node *body = loop->children[0];
    loom_ast_node_list *list = body->type == loom_ast_node_block
                                   ? loom_ast_node_block_get_children(body)
                                   : loom_ast_node_list_from_ast_node(loom_ast_node_copy(body));
    list = loom_ast_node_list_insert(
        list, 0, loom_ast_node_user_from_expr(loom_ast_expr_from_si(loop->ctx, 0)));
    return node_set_child(loom_ast_node_copy(loop), 0, loom_ast_node_block_from_children(list));
}

loom_printer *print_offloaded_loop(loom_printer *p, loom_ast_print_options *options,
                                   loom_ast_node *loop, struct offload *offload)
{
    const struct offload_state outer = offload->state;
    struct offload_state *state = &offload->state;
    *state = put_directive(p, &offload->region, loop, outer);
    const struct host_loop on_host = {loop->iterator->id, outer.host_loops};
    if (state->construct == CONSTRUCT_NONE)
        state->host_loops = &on_host;
    const bool caches = state->construct == CONSTRUCT_PARALLEL && state->collapsed == 0 &&
                        !state->cached && !node_is_degenerate(loop) &&
                        nest_has_loop(loop->children[0]) && nest_parallelism(loop)->note;
    if (caches)
        state->cached = nest_parallelism(loop)->note;
    loom_ast_node *printed = caches ? with_cache_directive(loop) : loom_ast_node_copy(loop);
    p = loom_ast_node_for_print(printed, p, options);
    loom_ast_node_free(printed);
    if (p && state->is_guarded)
        close_brace(p, "\n");
    *state = outer;
    return p;
}

static void put_cache_directives(loom_printer *p, const struct offload *offload)
{
    for (const struct cached_section *section = offload->state.cached; section;
         section = section->next) {
        put_pragma(p, &offload->region, "", "cache(");
        put_c_name(p, section->array->id);
        for (size_t k = 0; k < section->array->rank; k++)
            put_range(p, section->axes[k].offset, section->axes[k].count);
        put_text(p, ")\n");
    }
}

loom_printer *print_offloaded_statement(loom_printer *p, loom_ast_print_options *options,
                                        loom_ast_node *node, void *offload)
{
    const struct offload *own = offload;
    loom_ast_print_options_free(options);
    if (own->state.construct == CONSTRUCT_NONE)
        put_serial_directive(p, &own->region, own->state.host_loops, node);
    if (node->annotation)
        put_c_body(p, node);
    else
        put_cache_directives(p, own);
    return printer_finish(p);
}
