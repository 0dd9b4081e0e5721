/*
 * The loops of a register block. Where a wide block is not full, narrower ones take over: one
 * vector wide, then one element. Where rows are missing, they run one at a time.
 */
#include "optimize/cpu/buffer.h"
#include "optimize/cpu/tune.h"
#include "optimize/rows.h"

enum { MANY_STATEMENTS = 24 };

struct blocking {
    struct model *model;
    const struct outlook *outlook;
    const struct block *block;
    struct situation situation;
    bool is_thrifty; /* narrower blocks would take much code, or get few iterations */
};

/* The strips that are open, the rows first. */
struct shape {
    struct strip strips[2];
    size_t n;
};

static struct row axis_row(const struct blocking *blocking, size_t k)
{
    return blocking->outlook->axes.at[k].row;
}

static struct shape shape_of(const struct blocking *blocking, num rows, num width)
{
    struct shape shape = {0};
    if (rows > 1)
        shape.strips[shape.n++] =
            (struct strip){axis_row(blocking, blocking->block->row_axis), rows};
    if (width > 1)
        shape.strips[shape.n++] =
            (struct strip){axis_row(blocking, blocking->block->vector_axis), width};
    return shape;
}

/* Tiny loops of a lone statement go around the block too. */
static void add_tiny_loops(loom_ctx *ctx, struct chain *chain, struct shape shape)
{
    struct cluster point = chain->cluster;
    for (size_t k = 0; k < shape.n; k++)
        point = cluster_enter(ctx, &point, shape.strips[k].row, 1);
    while (point.members.n == 1 && vertex_free(&point.vertices[point.members.at[0]])) {
        const band_rows rows = rows_find(ctx, &point, false);
        if (rows.n == 0)
            return;
        point = cluster_enter(ctx, &point, rows.at[0], 1);
        chain_add(ctx, chain, (struct strip){rows.at[0], 1}, STYLE_WHOLE);
    }
}

static const struct step *tune_full(loom_ctx *ctx, const struct blocking *blocking,
                                    const struct cluster *cluster, num rows, num width)
{
    const struct shape shape = shape_of(blocking, rows, width);
    bool is_regular = shape.n > 0 && cluster_has(cluster, blocking->outlook->leader);
    for (size_t k = 0; is_regular && k < shape.n; k++)
        is_regular = row_is_parallel(ctx, cluster, shape.strips[k].row);
    struct chain chain = chain_start(blocking->model, cluster, blocking->situation);
    if (!is_regular)
        return chain_finish(ctx, &chain);
    chain.situation.is_in_full_block = chain.situation.is_interior = true;
    for (size_t i = 0; i < blocking->block->reductions.n; i++)
        chain_add(ctx, &chain,
                  (struct strip){axis_row(blocking, blocking->block->reductions.at[i]), 1},
                  STYLE_WHOLE);
    add_tiny_loops(ctx, &chain, shape);
    if (width > 1)
        chain_add_points(ctx, &chain, shape.strips[shape.n - 1], STYLE_VECTOR);
    if (rows > 1)
        chain_add_points(ctx, &chain, shape.strips[0], STYLE_UNROLLED);
    return keep_sums_local(ctx, blocking->model, chain_finish(ctx, &chain), shape.strips, shape.n);
}

/* Statements that only finish a sum part from the leader here, if they can. */
static const struct step *tune_components(loom_ctx *ctx, const struct blocking *blocking,
                                          const struct cluster *cluster, num rows, num width)
{
    const cluster_list parts = cluster_components(ctx, cluster);
    const struct step **steps = SCRATCH(ctx, const struct step *, parts.n);
    for (size_t i = 0; i < parts.n; i++)
        steps[i] = tune_full(ctx, blocking, &parts.at[i], rows, width);
    return step_sequence(ctx, cluster, steps, parts.n);
}

static struct split split_for(loom_ctx *ctx, const struct blocking *blocking,
                              const struct cluster *cluster, struct shape shape, size_t axis)
{
    const struct outlook *outlook = blocking->outlook;
    return split_interior(ctx, blocking->model, cluster, outlook->leader,
                          axis_row(blocking, blocking->block->reductions.at[0]), shape.strips,
                          shape.n, coordinate_bit((size_t)axis_lead(outlook, axis)));
}

/* The width is full. */
static const struct step *tune_rows(loom_ctx *ctx, const struct blocking *blocking,
                                    const struct cluster *cluster, num width)
{
    const struct block *block = blocking->block;
    if (block->rows == 1 || !cluster_has(cluster, blocking->outlook->leader))
        return tune_components(ctx, blocking, cluster, 1, width);
    const struct split split =
        split_for(ctx, blocking, cluster, shape_of(blocking, block->rows, width), block->row_axis);
    const struct step *parts[N_PARTS] = {0};
    for (size_t part = 0; part < N_PARTS; part++) {
        if (split.parts[part].members.n == 0)
            continue;
        struct chain chain = chain_start(blocking->model, &split.parts[part], blocking->situation);
        if (part != INSIDE)
            chain_add(ctx, &chain, (struct strip){axis_row(blocking, block->row_axis), 1},
                      STYLE_WHOLE);
        if (part != INSIDE &&
            (width < block->width || blocking->model->kernel->n_statements > MANY_STATEMENTS))
            parts[part] = chain_finish(ctx, &chain);
        else
            parts[part] = chain_close(ctx, &chain,
                                      tune_components(ctx, blocking, &chain.cluster,
                                                      part == INSIDE ? block->rows : 1, width));
    }
    return step_sequence(ctx, cluster, parts, N_PARTS);
}

static const struct step *tune_width(loom_ctx *ctx, const struct blocking *blocking,
                                     const struct cluster *cluster, num width)
{
    const struct block *block = blocking->block;
    if (width == 1 || !cluster_has(cluster, blocking->outlook->leader))
        return tune_rows(ctx, blocking, cluster, width);
    const struct split split = split_for(
        ctx, blocking, cluster, shape_of(blocking, block->rows, width), block->vector_axis);
    const struct step *parts[N_PARTS] = {0};
    for (size_t part = 0; part < N_PARTS; part++) {
        if (split.parts[part].members.n == 0)
            continue;
        struct chain chain = chain_start(blocking->model, &split.parts[part], blocking->situation);
        const num narrower = width > block->lanes ? block->lanes : 1;
        if (part == INSIDE) {
            parts[part] = tune_rows(ctx, blocking, &chain.cluster, width);
        } else if (blocking->is_thrifty) {
            parts[part] = chain_finish(ctx, &chain);
        } else {
            chain_add(ctx, &chain, (struct strip){axis_row(blocking, block->vector_axis), narrower},
                      STYLE_WHOLE);
            chain.last->period = width / narrower;
            parts[part] =
                chain_close(ctx, &chain, tune_width(ctx, blocking, &chain.cluster, narrower));
        }
    }
    return step_sequence(ctx, cluster, parts, N_PARTS);
}

static const struct step *pack_operands(loom_ctx *ctx, const struct blocking *blocking,
                                        const struct step *body)
{
    const struct outlook *outlook = blocking->outlook;
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const size_t v = outlook->heavy.at[i];
        const struct profile *profile = &blocking->model->profiles[v];
        const int lead = axis_row(blocking, blocking->block->vector_axis).leads[v];
        for (size_t r = 0; r < profile->references.n; r++)
            if (block_packs(ctx, outlook, blocking->block, v, &profile->references.at[r]))
                body = buffer_around(ctx, blocking->model, body,
                                     (struct buffer){v, &profile->references.at[r], lead, true});
    }
    return body;
}

/* Whether a bound of the vector axis depends on another axis, as in a triangle. */
static bool is_ragged(loom_ctx *ctx, const struct model *model, const struct design *design)
{
    const struct outlook *outlook = &design->outlook;
    const struct conj *hull = model->profiles[outlook->leader].hull;
    const struct vertex *vertex = &outlook->cluster.vertices[outlook->leader];
    for (size_t i = 0; i < hull->n; i++) {
        const uint64_t involved =
            form_coordinates(ctx, hull->cons[i].aff.form, vertex->tuple->n) & vertex_free(vertex);
        if (has_coordinate(involved, axis_lead(outlook, design->block.vector_axis)) &&
            count_bits(involved) > 1)
            return true;
    }
    return false;
}

const struct step *tune_block(loom_ctx *ctx, struct model *model, const struct design *design,
                              struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    const struct block *block = &design->block;
    situation.is_remainder = true;
    const bool is_thrifty = outlook->cluster.members.n > 1 || situation.is_in_time_tile ||
                            model->kernel->n_statements > MANY_STATEMENTS ||
                            is_ragged(ctx, model, design);
    const struct blocking blocking = {model, outlook, block, situation, is_thrifty};
    const struct strip tile = {axis_row(&blocking, block->reductions.at[0]), block->depth};
    const struct strip across = {axis_row(&blocking, block->vector_axis), block->width};
    model_note(ctx, model, outlook->leader,
               "blocks of %d x %d sums stay in registers for %d steps of %s; %s is the vector loop",
               (int)block->rows, (int)block->width, (int)block->depth,
               model_loop_name(model, outlook->leader, tile.row),
               model_loop_name(model, outlook->leader, across.row));

    struct chain outer = chain_start(model, &outlook->cluster, situation);
    if (!is_within_strip(&outer.cluster, outlook->leader, tile.row, tile.size))
        chain_add(ctx, &outer, tile, STYLE_PLAIN);
    chain_add(ctx, &outer, across, STYLE_PLAIN);
    struct chain inner = chain_start(model, &outer.cluster, situation);
    for (size_t i = 0; i < block->riders.n; i++)
        chain_add(ctx, &inner, (struct strip){axis_row(&blocking, block->riders.at[i]), 1},
                  STYLE_WHOLE);
    if (block->rows > 1)
        chain_add(ctx, &inner, (struct strip){axis_row(&blocking, block->row_axis), block->rows},
                  STYLE_PLAIN);
    const struct step *body =
        chain_close(ctx, &inner, tune_width(ctx, &blocking, &inner.cluster, block->width));
    return chain_close(ctx, &outer, pack_operands(ctx, &blocking, body));
}
