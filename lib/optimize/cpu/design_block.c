/* Register blocks and cache tiles, for nests in which all data is used many times. */
#include "optimize/cpu/design.h"

enum {
    BLOCK_VECTORS = 4,   /* across a block */
    ASSUMED_EXTENT = 16, /* of an inner reduction whose size is not known */
    MIN_DEPTH = 4,
    RIDER_TILE = 8,
    BLOCKS_PER_THREAD_TILE = 4,
    UNFIT = 1000
};

/* A reference of a heavy member. Temporaries of the innermost loop are left out. */
struct use {
    size_t vertex;
    const struct reference *reference;
};

typedef LIST(struct use) use_list;

static use_list uses_of(loom_ctx *ctx, const struct model *model, const struct outlook *outlook)
{
    use_list uses = {0};
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const struct profile *profile = &model->profiles[outlook->heavy.at[i]];
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct reference *reference = &profile->references.at[r];
            if (!reference->temporary || !reference->temporary->is_tied)
                LIST_PUSH(ctx, uses, (struct use){outlook->heavy.at[i], reference});
        }
    }
    return uses;
}

/* Whether it has fewer dimensions than the nest, so that each element is touched many times. */
static bool is_reused(loom_ctx *ctx, const struct outlook *outlook, struct use use)
{
    const struct reference *reference = use.reference;
    const struct vertex *vertex = &outlook->cluster.vertices[use.vertex];
    uint64_t scanned = 0;
    for (size_t k = 0; k < outlook->axes.n; k++) {
        if (!moves_with(outlook, use.vertex, reference, k))
            return true;
        scanned |= coordinate_bit((size_t)outlook->axes.at[k].row.leads[use.vertex]);
    }
    const struct aff *subscripts = reference->subscripts;
    if (!subscripts || reference->scatters || reference->temporary)
        return false;
    size_t rank = 0;
    for (size_t k = 0; k < reference->array->rank; k++)
        rank += (form_coordinates(ctx, subscripts[k].form, vertex->tuple->n) & scanned) != 0;
    return rank < outlook->axes.n;
}

static bool is_in(index_list list, size_t k)
{
    for (size_t i = 0; i < list.n; i++)
        if (list.at[i] == k)
            return true;
    return false;
}

/* Whether a bound of the axis depends on an inner reduction, as at the border of an image. */
static bool is_clipped(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                       const struct block *block, size_t k)
{
    const struct profile *profile = &model->profiles[outlook->leader];
    uint64_t inner = profile->tiny;
    for (size_t i = 1; i < block->reductions.n; i++)
        inner |= coordinate_bit((size_t)axis_lead(outlook, block->reductions.at[i]));
    for (size_t i = 0; i < profile->hull->n; i++) {
        const uint64_t involved =
            form_coordinates(ctx, profile->hull->cons[i].aff.form,
                             outlook->cluster.vertices[outlook->leader].tuple->n);
        if (has_coordinate(involved, axis_lead(outlook, k)) && (involved & inner))
            return true;
    }
    return false;
}

/* Whether the reference stays in place along an axis, other than k, of those in outputs. */
static bool is_shared(const struct outlook *outlook, struct use use, index_list outputs, size_t k)
{
    for (size_t i = 0; i < outputs.n; i++)
        if (outputs.at[i] != k && !moves_with(outlook, use.vertex, use.reference, outputs.at[i]))
            return true;
    return false;
}

/* What is not contiguous along the vectors must be copied, which pays only if it is shared. */
static size_t vector_cost(loom_ctx *ctx, const struct outlook *outlook, use_list uses,
                          index_list outputs, size_t k)
{
    size_t cost = 0;
    for (size_t i = 0; i < uses.n; i++) {
        const struct reference *reference = uses.at[i].reference;
        const enum stride stride =
            reference_stride(ctx, reference, outlook->axes.at[k].row.leads[uses.at[i].vertex]);
        if (stride <= STRIDE_UNIT)
            continue;
        if (reference->is_written ||
            (reference->is_sure && is_shared(outlook, uses.at[i], outputs, k)))
            cost += 1;
        else
            cost += stride == STRIDE_SHORT ? 3 : UNFIT;
    }
    return cost;
}

/* The reads that each row of a block would otherwise load again. */
static size_t count_shared(const struct outlook *outlook, use_list uses, size_t vector, size_t k)
{
    size_t n = 0;
    for (size_t i = 0; i < uses.n; i++)
        n += moves_with(outlook, uses.at[i].vertex, uses.at[i].reference, vector) &&
             !moves_with(outlook, uses.at[i].vertex, uses.at[i].reference, k);
    return n;
}

bool block_packs(loom_ctx *ctx, const struct outlook *outlook, const struct block *block, size_t v,
                 const struct reference *reference)
{
    const int lead = outlook->axes.at[block->vector_axis].row.leads[v];
    const enum stride stride = reference_stride(ctx, reference, lead);
    if (reference->is_written || stride == STRIDE_NONE || block->row_axis == NO_AXIS ||
        moves_with(outlook, v, reference, block->row_axis))
        return false;
    for (size_t i = 0; i < block->riders.n; i++)
        if (moves_with(outlook, v, reference, block->riders.at[i]))
            return false;
    /* Rows of an array lie far apart, and may all fall in a few sets of the cache. */
    return stride != STRIDE_UNIT ||
           (block->reductions.n == 1 &&
            reference_stride(ctx, reference,
                             outlook->axes.at[block->reductions.at[0]].row.leads[v]) == STRIDE_FAR);
}

/* Sorts the axes into reductions and the outputs. False unless the outputs can go outside. */
static bool sort_axes(loom_ctx *ctx, const struct outlook *outlook, use_list uses,
                      struct block *block, index_list *outputs)
{
    const bool is_one_band = outlook->axes.at[outlook->axes.n - 1].band == 0;
    for (size_t k = 0; k < outlook->axes.n; k++) {
        size_t n_moving = 0;
        size_t n_written = 0;
        for (size_t i = 0; i < uses.n; i++) {
            const struct use use = uses.at[i];
            n_written += use.reference->is_written;
            n_moving +=
                use.reference->is_written && moves_with(outlook, use.vertex, use.reference, k);
        }
        const struct axis axis = outlook->axes.at[k];
        if (n_moving == 0)
            LIST_PUSH(ctx, block->reductions, k);
        else if (n_moving == n_written && axis.band == 0 && (axis.is_parallel || is_one_band))
            LIST_PUSH(ctx, *outputs, k);
        else
            return false;
    }
    return outputs->n > 0 && block->reductions.n > 0 &&
           outlook->axes.at[block->reductions.at[0]].band == 0;
}

static bool choose_axes(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                        use_list uses, index_list outputs, struct block *block)
{
    size_t least = UNFIT - 1;
    for (size_t i = 0; i < outputs.n; i++) {
        const size_t k = outputs.at[i];
        const size_t cost = vector_cost(ctx, outlook, uses, outputs, k) +
                            (is_clipped(ctx, model, outlook, block, k) ? 2 : 0);
        if (cost <= least && axis_fills(model, outlook, k, block->lanes)) {
            least = cost;
            block->vector_axis = k;
        }
    }
    size_t most = 1;
    for (size_t i = 0; block->vector_axis != NO_AXIS && i < outputs.n; i++) {
        const size_t shared = count_shared(outlook, uses, block->vector_axis, outputs.at[i]);
        if (shared >= most && axis_fills(model, outlook, outputs.at[i], 2)) {
            most = shared;
            block->row_axis = outputs.at[i];
        }
    }
    return block->vector_axis != NO_AXIS;
}

/* Half the registers hold sums, and one tile of what the rows share fills the first cache. */
static void choose_sizes(const struct model *model, const struct outlook *outlook, use_list uses,
                         struct block *block)
{
    const struct profile *profile = &model->profiles[outlook->leader];
    size_t n_sums = 0;
    for (size_t i = 0; i < uses.n; i++)
        n_sums += uses.at[i].reference->is_written;
    const size_t vectors = model->machine.vector_registers / 2 / (n_sums ? n_sums : 1);
    block->width = block->lanes * BLOCK_VECTORS;
    if (block->row_axis == NO_AXIS)
        block->width = block->lanes * power_of_two(vectors / 2, 1);
    while (block->width > block->lanes &&
           !axis_fills(model, outlook, block->vector_axis, block->width))
        block->width /= 2;
    block->rows = 1;
    if (block->row_axis != NO_AXIS)
        block->rows = power_of_two(vectors / BLOCK_VECTORS, 2);
    while (block->rows > 2 && !axis_fills(model, outlook, block->row_axis, block->rows))
        block->rows /= 2;

    size_t depth = model->machine.l1_bytes / ((size_t)block->width * profile->widest);
    for (size_t c = 0; c < outlook->cluster.vertices[outlook->leader].tuple->n; c++)
        if (profile->tiny & coordinate_bit(c))
            depth /= (size_t)profile->windows[c].size;
    for (size_t i = 1; i < block->reductions.n; i++) {
        const num extent = profile->windows[axis_lead(outlook, block->reductions.at[i])].size;
        depth /= extent ? (size_t)extent : ASSUMED_EXTENT;
    }
    block->depth = power_of_two(depth, MIN_DEPTH);
}

/* The loops outside the block come one by one, so that neighbours can share them. */
static bool add_outer_strip(loom_ctx *ctx, const struct model *model, struct design *design,
                            struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    const struct block *block = &design->block;
    const struct axis *axes = outlook->axes.at;
    for (size_t k = 0; k < outlook->axes.n; k++)
        if (k != block->row_axis && k != block->vector_axis && !is_in(block->reductions, k) &&
            design_add_strip(ctx, design, axes[k].row, is_in(block->riders, k) ? RIDER_TILE : 1))
            return true;
    /* The rows of a tile read a quarter of the second cache, over and over. */
    const bool forks = wants_threads(model, situation);
    const num rows = power_of_two(model->machine.l2_bytes / (model->machine.l1_bytes / 4) /
                                      (model->machine.has_threads ? 2 : 1),
                                  block->rows);
    const bool has_rows = block->row_axis != NO_AXIS;
    if (forks && axes[block->vector_axis].is_parallel &&
        !(has_rows && axes[block->row_axis].is_parallel))
        return design_add_strip(ctx, design, axes[block->vector_axis].row,
                                block->width * BLOCKS_PER_THREAD_TILE);
    if (!has_rows || !design_add_strip(ctx, design, axes[block->row_axis].row, rows))
        return false;
    if (forks && !axes[block->row_axis].is_parallel) {
        LIST_PUSH(ctx, design->strips, design->strips.at[0]);
        design->strips.at[0] = (struct strip){axes[block->reductions.at[0]].row, rows};
        design->method = METHOD_WAVEFRONT;
    }
    return true;
}

/* Vectors along a sum of narrow integers hold more of them than vectors of the wide sums do. */
static bool is_narrow_dot_product(loom_ctx *ctx, const struct outlook *outlook, use_list uses,
                                  const struct block *block)
{
    const size_t k = block->reductions.at[block->reductions.n - 1];
    for (size_t i = 0; i < uses.n; i++) {
        const struct reference *reference = uses.at[i].reference;
        const enum stride stride =
            reference_stride(ctx, reference, outlook->axes.at[k].row.leads[uses.at[i].vertex]);
        if (stride > STRIDE_UNIT ||
            (stride == STRIDE_UNIT && type_bytes(reference->array->type) >= type_bytes(TYPE_INT)))
            return false;
    }
    return !axis_recurrence(ctx, outlook, k);
}

bool design_block(loom_ctx *ctx, const struct model *model, struct design *design,
                  struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    if (!outlook->is_complete || outlook_call(model, outlook))
        return false;
    const use_list uses = uses_of(ctx, model, outlook);
    for (size_t i = 0; i < uses.n; i++)
        if (!is_reused(ctx, outlook, uses.at[i]) ||
            (uses.at[i].reference->is_written && !uses.at[i].reference->is_sure))
            return false;
    const size_t lanes = model->machine.vector_bytes / model->profiles[outlook->leader].widest;
    struct block block = {NO_AXIS, NO_AXIS, .lanes = power_of_two(lanes, 1)};
    index_list outputs = {0};
    if (!sort_axes(ctx, outlook, uses, &block, &outputs) ||
        is_narrow_dot_product(ctx, outlook, uses, &block) ||
        !choose_axes(ctx, model, outlook, uses, outputs, &block))
        return false;
    choose_sizes(model, outlook, uses, &block);
    for (size_t i = 0; block.row_axis != NO_AXIS && i < outputs.n; i++)
        if (outputs.at[i] != block.row_axis && block.riders.n == 0 &&
            count_shared(outlook, uses, block.vector_axis, outputs.at[i]) > 0)
            LIST_PUSH(ctx, block.riders, outputs.at[i]);
    design->block = block;
    design->is_vector = true;
    if (!add_outer_strip(ctx, model, design, situation))
        design->method = METHOD_BLOCK;
    return true;
}
