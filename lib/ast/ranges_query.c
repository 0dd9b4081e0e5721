/* Ranges for clients. */
#include <polyloom/range.h>

#include "ast/ranges.h"

loom_stat loom_options_set_ast_parameter_width(loom_ctx *ctx, int bits)
{
    if (!ctx)
        return loom_stat_error;
    if (bits < 2 || bits > WIDE_BITS) {
        ctx_error(ctx, loom_error_invalid, "parameters have 2 to %d bits, not %d", WIDE_BITS, bits);
        return loom_stat_error;
    }
    ctx->options.parameter_width = bits;
    return loom_stat_ok;
}

int loom_options_get_ast_parameter_width(loom_ctx *ctx)
{
    return ctx ? ctx->options.parameter_width : -1;
}

/* The end with this sign. */
static loom_val *end_of_range(const loom_ast_expr *expr, int sign)
{
    if (!expr)
        return NULL;
    struct ranges r = {.ctx = expr->ctx, .purpose = FOR_CLIENTS};
    ranges_measure(&r, expr);
    loom_val *end = NULL;
    if (!r.failed && !r.notes.at[0].is_opaque) {
        const int128 value = sign < 0 ? r.notes.at[0].range.low : r.notes.at[0].range.high;
        end = value == sign * UNBOUNDED ? NULL : int128_to_val(expr->ctx, value);
    }
    ranges_free(&r);
    return end;
}

loom_val *loom_ast_expr_get_min(loom_ast_expr *expr)
{
    return end_of_range(expr, -1);
}

loom_val *loom_ast_expr_get_max(loom_ast_expr *expr)
{
    return end_of_range(expr, 1);
}

int loom_ast_expr_get_width(loom_ast_expr *expr)
{
    if (!expr)
        return -1;
    struct ranges r = {.ctx = expr->ctx, .purpose = FOR_CLIENTS};
    struct interval all = interval_point(0);
    ranges_measure(&r, expr);
    for (size_t i = 0; !r.failed && i < r.notes.n; i++)
        if (!r.notes.at[i].is_opaque)
            all = interval_hull(all, r.notes.at[i].range);
    ranges_free(&r);
    return r.failed ? -1 : interval_width(all);
}

static loom_ast_expr *copy_measured(const struct ranges *r, loom_ast_expr *expr, size_t index)
{
    if (!expr || r->failed)
        return NULL;
    const struct note *note = &r->notes.at[index];
    if (expr->type == loom_ast_expr_id && !note->is_opaque)
        return expr_set_range(loom_ast_expr_from_id(loom_id_copy(expr->id)), &note->range,
                              expr->is_iterator || r->variables.at[note->variable].is_iterator);
    if (expr->type != loom_ast_expr_op)
        return loom_ast_expr_copy(expr);
    loom_ast_expr *copy = expr_start(expr->ctx, expr->op, expr->n_args);
    index++;
    for (unsigned i = 0; copy && i < expr->n_args; i++, index = r->notes.at[index].end)
        copy->args[i] = copy_measured(r, expr->args[i], index);
    return expr_finish(note->is_opaque ? copy : expr_set_range(copy, &note->range, false));
}

/* Both leave r at the place of the first child. */
__attribute__((noinline)) static loom_ast_node *attach_to_loop(struct ranges *r,
                                                               loom_ast_node *node)
{
    struct measured_loop header;
    ranges_enter_loop(r, node, &header);
    loom_ast_expr *iterator = loom_ast_expr_from_id(loom_id_copy(node->iterator->id));
    return node_set_exprs(node, copy_measured(r, node->expr, header.cond.note),
                          expr_set_range(iterator, &header.range, true),
                          copy_measured(r, node->init, header.init.note),
                          copy_measured(r, node->inc, header.inc.note));
}

static loom_ast_node *attach_to_expr(struct ranges *r, loom_ast_node *node)
{
    const size_t note = ranges_measure(r, node->expr).note;
    return node_set_exprs(node, copy_measured(r, node->expr, note), NULL, NULL, NULL);
}

loom_ast_node *ranges_attach(struct ranges *r, loom_ast_node *node)
{
    const struct ranges_mark outside = ranges_mark(r);
    if (node && node->expr && node->type != loom_ast_node_for)
        node = attach_to_expr(r, node);
    else if (node && node->type == loom_ast_node_for)
        node = attach_to_loop(r, node);
    for (size_t i = 0; node && i < node->n_children; i++) {
        const struct ranges_mark inside = ranges_mark(r);
        if (node->type == loom_ast_node_if)
            ranges_assume(r, (struct measured){node->expr, outside.notes}, i == 0);
        node = node_set_child(node, i, ranges_attach(r, loom_ast_node_copy(node->children[i])));
        ranges_restore(r, inside);
    }
    ranges_restore(r, outside);
    return r->failed ? loom_ast_node_free(node) : node;
}

loom_ast_node *loom_ast_node_refine_ranges(loom_ast_node *node)
{
    if (!node)
        return NULL;
    struct ranges r = {.ctx = node->ctx, .purpose = FOR_CLIENTS};
    node = ranges_attach(&r, node);
    ranges_free(&r);
    return node;
}
