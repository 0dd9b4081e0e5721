/* Time tiles: several sweeps over a part of the data while it is in a cache. */
#include "optimize/cpu/design.h"

#include "optimize/rows.h"

enum {
    LINE_STEPS = 64, /* in a tile of one dimension */
    PLANE_STEPS = 16,
    SPACE_STEPS = 8,
    ROW_BYTES = 2048,
    MIN_SIDE = 4,
    LINE_TILES_PER_THREAD = 32
};

/* A subscript such as t % 2 does not count. */
static bool advances_with(loom_ctx *ctx, const struct reference *reference, int coordinate)
{
    const struct aff *subscripts = reference->subscripts;
    if (!has_coordinate(reference->uses, coordinate) ||
        (reference->temporary && reference->temporary->is_tied))
        return false;
    bool advances = !subscripts || reference->scatters || reference->temporary;
    const struct var *var = var_local(ctx, (size_t)coordinate);
    for (size_t k = 0; !advances && k < reference->array->rank; k++)
        advances =
            (form_coef(subscripts[k].form, var) != 0) != form_has_in_floor(subscripts[k].form, var);
    return advances;
}

/* Whether each step of the row sweeps over the same data again. */
static bool is_time(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                    struct row row)
{
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const size_t v = outlook->heavy.at[i];
        const struct profile *profile = &model->profiles[v];
        const uint64_t open = open_coordinates(model, &outlook->cluster, v);
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct reference *reference = &profile->references.at[r];
            if (advances_with(ctx, reference, row.leads[v]) &&
                (reference->is_written || count_bits(reference->uses & open) > 1))
                return false;
        }
    }
    return true;
}

/* Of one element of each array that the members sweep. */
static size_t point_bytes(loom_ctx *ctx, const struct model *model, const struct outlook *outlook)
{
    LIST(const struct argument *) arrays = {0};
    size_t bytes = 0;
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const struct profile *profile = &model->profiles[outlook->heavy.at[i]];
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct argument *array = profile->references.at[r].array;
            size_t k = 0;
            while (k < arrays.n && arrays.at[k] != array)
                k++;
            if (k < arrays.n || array->rank == 0)
                continue;
            LIST_PUSH(ctx, arrays, array);
            bytes += type_bytes(array->type);
        }
    }
    return bytes ? bytes : 1;
}

static void add_tiles(loom_ctx *ctx, const struct model *model, struct design *design,
                      struct row time, band_rows space, bool forks)
{
    const size_t bytes = point_bytes(ctx, model, &design->outlook);
    const num steps = space.n == 1 ? LINE_STEPS : space.n == 2 ? PLANE_STEPS : SPACE_STEPS;
    LIST_PUSH(ctx, design->strips, (struct strip){time, steps});
    num width = ROW_BYTES / (num)model->profiles[design->outlook.leader].widest;
    if (space.n == 1)
        width = power_of_two(model->machine.l1_bytes / 2 / bytes, 4 * steps);
    if (space.n == 1 && forks)
        LIST_PUSH(ctx, design->strips, (struct strip){space.at[0], width * LINE_TILES_PER_THREAD});
    /* The other sides grow in turn, until one sweep of a tile fills a quarter of the cache. */
    size_t room = model->machine.l2_bytes / 4 / bytes / (size_t)width;
    const size_t first = design->strips.n;
    for (size_t k = 0; k + 1 < space.n; k++, room /= MIN_SIDE)
        LIST_PUSH(ctx, design->strips, (struct strip){space.at[k], MIN_SIDE});
    for (size_t k = 0; space.n > 1 && room >= 2; k++, room /= 2)
        design->strips.at[design->strips.n - 1 - k % (design->strips.n - first)].size *= 2;
    LIST_PUSH(ctx, design->strips, (struct strip){space.at[space.n - 1], width});
    LIST_PUSH(ctx, design->strips, (struct strip){time, 1});
}

bool design_time_tiles(loom_ctx *ctx, const struct model *model, struct design *design,
                       struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    if (situation.is_in_time_tile || outlook->axes.at[0].is_parallel ||
        !is_time(ctx, model, outlook, outlook->axes.at[0].row))
        return false;
    const band_rows rows = rows_find(ctx, &outlook->cluster, true);
    uint64_t open = open_coordinates(model, &outlook->cluster, outlook->leader);
    struct cluster sweep = outlook->cluster;
    band_rows space = {0};
    for (size_t k = 0; k < rows.n; k++) {
        const int lead = rows.at[k].leads[outlook->leader];
        if (!has_coordinate(open, lead))
            continue;
        open &= ~coordinate_bit((size_t)lead);
        if (!is_time(ctx, model, outlook, rows.at[k]))
            LIST_PUSH(ctx, space, rows.at[k]);
        else if (space.n == 0)
            sweep = cluster_enter(ctx, &sweep, rows.at[k], 1);
        else
            return false;
    }
    if (open || space.n == 0 || sweep.outer == outlook->cluster.outer)
        return false;
    /* A recurrence waits for arithmetic, not for memory. */
    for (size_t k = 0; k + 1 < space.n; k++)
        sweep = cluster_enter(ctx, &sweep, space.at[k], 1);
    if (find_recurrence(ctx, &sweep, outlook->heavy, space.at[space.n - 1]))
        return false;
    const bool forks = wants_threads(model, situation);
    add_tiles(ctx, model, design, rows.at[0], space, forks);
    design->method = forks ? METHOD_WAVEFRONT : METHOD_LOOPS;
    design->is_time_tile = design->is_vector = true;
    return true;
}
