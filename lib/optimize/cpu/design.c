/* The choice of the innermost loop, and of a second one to unroll inside it. */
#include "optimize/cpu/design.h"

#include "optimize/rows.h"

enum {
    CHAINS = 8,         /* recurrences that run side by side, to hide the latency of each */
    JAMMED_UPDATES = 4, /* updates of an element between its load and its store */
    MAX_JAMMED_REFERENCES = 64,
    TRANSPOSE_TILE = 32,
    THREAD_STRIP_BYTES = 2048,
    WAVE_ROWS = 64,
    WAVE_COLUMNS = 256
};

/* In quarters of a cycle for each element. */
enum { COST_VECTOR = 1, COST_SCALAR = 2, COST_FAR = 12, COST_LATENCY = 16 };

bool design_add_strip(loom_ctx *ctx, struct design *design, struct row row, num size)
{
    if (is_within_strip(&design->outlook.cluster, design->outlook.leader, row, size))
        return false;
    LIST_PUSH(ctx, design->strips, (struct strip){row, size});
    return true;
}

/* One way to order the last two loops. */
struct choice {
    size_t inner, jammed; /* axes; the second may be NO_AXIS */
    bool is_vector;
    size_t cost;
};

/* Whether all that the heavy members write stays in place along the axis. */
static bool is_reduction_axis(const struct model *model, const struct outlook *outlook, size_t k)
{
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const struct profile *profile = &model->profiles[outlook->heavy.at[i]];
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct reference *reference = &profile->references.at[r];
            if (reference->is_written && !(reference->temporary && reference->temporary->is_tied) &&
                moves_with(outlook, outlook->heavy.at[i], reference, k))
                return false;
        }
    }
    return true;
}

static size_t count_references(const struct model *model, const struct outlook *outlook)
{
    size_t n = 0;
    for (size_t i = 0; i < outlook->heavy.n; i++)
        n += model->profiles[outlook->heavy.at[i]].references.n;
    return n;
}

/*
 * Whether a window of tiny loops slides along the axis, so that neighbours share most of it. One
 * that is clipped does not count: its borders would be as wide as the jammed strips.
 */
static bool slides_window(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                          size_t k)
{
    const struct profile *profile = &model->profiles[outlook->leader];
    const size_t n = outlook->cluster.vertices[outlook->leader].tuple->n;
    const struct var *var = var_local(ctx, (size_t)axis_lead(outlook, k));
    for (size_t i = 0; i < profile->hull->n; i++) {
        const uint64_t involved = form_coordinates(ctx, profile->hull->cons[i].aff.form, n);
        if ((involved & profile->tiny) && (involved & ~profile->tiny))
            return false;
    }
    for (size_t r = 0; profile->usual->n == 0 && r < profile->references.n; r++) {
        const struct reference *reference = &profile->references.at[r];
        for (size_t j = 0; reference->subscripts && j < reference->array->rank; j++)
            if (num_abs(form_coef(reference->subscripts[j].form, var)) == 1 &&
                (form_coordinates(ctx, reference->subscripts[j].form, n) & profile->tiny))
                return true;
    }
    return false;
}

/* A vector loop gains by jamming a reduction; a recurrence by jamming others of its kind. */
static size_t find_jammed(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                          struct choice choice)
{
    const bool has_window = model->profiles[outlook->leader].tiny;
    /* In a parallel region GCC forgets restrict, and tests only a few rows for overlap. */
    if (outlook_call(model, outlook) ||
        (has_window && (!choice.is_vector || model->machine.has_threads)) ||
        count_references(model, outlook) * 2 > MAX_JAMMED_REFERENCES)
        return NO_AXIS;
    const bool is_elementwise =
        choice.is_vector && !is_reduction_axis(model, outlook, choice.inner);
    size_t best = NO_AXIS;
    for (size_t k = 0; k < outlook->axes.n; k++) {
        if (k == choice.inner || !axis_can_sink(outlook, k) ||
            !axis_fills(model, outlook, k, JAMMED_UPDATES) ||
            (has_window ? !outlook->axes.at[k].is_parallel || !slides_window(ctx, model, outlook, k)
                        : is_reduction_axis(model, outlook, k) != is_elementwise))
            continue;
        if (best == NO_AXIS || outlook->axes.at[k].is_parallel ||
            !outlook->axes.at[best].is_parallel)
            best = k;
    }
    return best;
}

static size_t memory_cost(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                          struct choice choice)
{
    size_t cost = 0;
    for (size_t i = 0; i < outlook->heavy.n; i++) {
        const size_t v = outlook->heavy.at[i];
        const struct profile *profile = &model->profiles[v];
        for (size_t r = 0; r < profile->references.n; r++) {
            const struct reference *reference = &profile->references.at[r];
            const enum stride stride =
                reference_stride(ctx, reference, outlook->axes.at[choice.inner].row.leads[v]);
            const bool is_shared =
                choice.jammed != NO_AXIS && !moves_with(outlook, v, reference, choice.jammed);
            const size_t accesses = (size_t)reference->is_read + reference->is_written;
            if (stride == STRIDE_FAR)
                cost += is_shared ? COST_SCALAR : COST_FAR + accesses + reference->is_written;
            else if (stride != STRIDE_NONE)
                cost += stride == STRIDE_UNIT && choice.is_vector ? COST_VECTOR : COST_SCALAR;
        }
    }
    return cost;
}

static struct choice weigh(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                           size_t k, struct situation situation)
{
    const bool is_free =
        !axis_recurrence(ctx, outlook, k) ||
        split_at_pivot(ctx, model, &outlook->cluster, outlook->axes.at[k].row, &(struct split){0});
    struct choice choice = {k, NO_AXIS, is_free, 0};
    /* The strips would not line up with skewed tiles. */
    if (!situation.is_remainder && !situation.is_in_time_tile)
        choice.jammed = find_jammed(ctx, model, outlook, choice);
    choice.is_vector = is_free && !outlook_call(model, outlook);
    choice.cost = memory_cost(ctx, model, outlook, choice);
    /* A call takes so long that the next one can start in its shadow. */
    if (!is_free && !outlook_call(model, outlook))
        choice.cost += choice.jammed == NO_AXIS ? COST_LATENCY : COST_SCALAR;
    if (!axis_fills(model, outlook, k, CHAINS) &&
        !has_coordinate(model->profiles[outlook->leader].gapped, axis_lead(outlook, k)))
        choice.cost += COST_FAR;
    return choice;
}

/* Among equals the last, so that what is good stays as it is. */
static struct choice choose(loom_ctx *ctx, const struct model *model, const struct outlook *outlook,
                            struct situation situation)
{
    struct choice best = {NO_AXIS, NO_AXIS, false, SIZE_MAX};
    for (size_t k = outlook->axes.n; k-- > 0;) {
        const struct choice bare = {k, NO_AXIS, true, 0};
        /* Jamming may take the sting out of one far reference, but hardly of two. */
        if (!axis_can_sink(outlook, k) ||
            (best.inner != NO_AXIS &&
             memory_cost(ctx, model, outlook, bare) > best.cost + COST_FAR))
            continue;
        const struct choice choice = weigh(ctx, model, outlook, k, situation);
        best = choice.cost < best.cost ? choice : best;
    }
    return best;
}

/* An axis along which a reference is contiguous that the inner loop moves far; or NO_AXIS. */
static size_t find_transposed(loom_ctx *ctx, const struct model *model,
                              const struct outlook *outlook, size_t inner)
{
    const struct profile *profile = &model->profiles[outlook->leader];
    for (size_t i = 0; i < profile->references.n * outlook->axes.n; i++) {
        const struct reference *reference = &profile->references.at[i / outlook->axes.n];
        const size_t k = i % outlook->axes.n;
        if (axis_can_sink(outlook, k) && !reference->scatters &&
            reference_stride(ctx, reference, axis_lead(outlook, inner)) == STRIDE_FAR &&
            reference_stride(ctx, reference, axis_lead(outlook, k)) == STRIDE_UNIT)
            return k;
    }
    return NO_AXIS;
}

static void design_jam(loom_ctx *ctx, const struct model *model, struct design *design,
                       struct choice choice, struct situation situation)
{
    const struct outlook *outlook = &design->outlook;
    const struct row jammed = outlook->axes.at[choice.jammed].row;
    design->inner = outlook->axes.at[choice.inner].row;
    const bool is_staggered = !choice.is_vector && axis_recurrence(ctx, outlook, choice.jammed);
    /* Each row then runs one step behind the one before, and so does not wait for it. */
    if (is_staggered)
        design->inner = row_skew(ctx, &outlook->cluster, design->inner, 1, jammed);
    if (is_staggered && wants_threads(model, situation) &&
        design_add_strip(ctx, design, jammed, WAVE_ROWS)) {
        LIST_PUSH(ctx, design->strips, (struct strip){design->inner, WAVE_COLUMNS});
        design->method = METHOD_WAVEFRONT;
        return;
    }
    num size =
        choice.is_vector && (choice.cost <= COST_SCALAR || model->profiles[outlook->leader].tiny)
            ? JAMMED_UPDATES
            : CHAINS;
    while (size > 2 && ((size_t)size * count_references(model, outlook) > MAX_JAMMED_REFERENCES ||
                        !axis_fills(model, outlook, choice.jammed, size)))
        size /= 2;
    LIST_PUSH(ctx, design->strips, (struct strip){jammed, size});
    design->method = METHOD_JAM;
}

/* Takes a parallel loop outside, if the first one in the design is none. */
static bool design_threads(loom_ctx *ctx, const struct model *model, struct design *design,
                           struct choice choice, size_t first)
{
    const struct outlook *outlook = &design->outlook;
    const struct axis *axes = outlook->axes.at;
    if (axes[first].is_parallel)
        return false;
    for (size_t k = 0; k < outlook->axes.n; k++) {
        if (axes[k].band > 0 || !axes[k].is_parallel)
            continue;
        const size_t strip = THREAD_STRIP_BYTES / model->profiles[outlook->leader].widest;
        if (design_add_strip(ctx, design, axes[k].row,
                             k == choice.inner    ? (num)strip
                             : k == choice.jammed ? CHAINS
                                                  : 1))
            return true;
    }
    if (!split_at_pivot(ctx, model, &outlook->cluster, axes[0].row, &design->split))
        return false;
    design->method = METHOD_SPLIT;
    return true;
}

/* Two sequential loops whose dependences point backward can still be jammed after a skew. */
static void try_skewing(loom_ctx *ctx, struct outlook *outlook)
{
    struct axis *axes = outlook->axes.at;
    if (outlook->axes.n != 2 || axes[1].band == 0 || axes[0].is_parallel || axes[1].is_parallel)
        return;
    const band_rows rows = rows_find(ctx, &outlook->cluster, true);
    if (rows.n < 2 || rows.at[0].leads[outlook->leader] != axis_lead(outlook, 0) ||
        rows.at[1].leads[outlook->leader] != axis_lead(outlook, 1))
        return;
    axes[0] = (struct axis){rows.at[0], 0, false};
    axes[1] = (struct axis){rows.at[1], 0, false};
}

static void design_streams(loom_ctx *ctx, const struct model *model, struct design *design,
                           struct situation situation)
{
    struct outlook *outlook = &design->outlook;
    const struct axis *axes = outlook->axes.at;
    try_skewing(ctx, outlook);
    const struct choice choice = choose(ctx, model, outlook, situation);
    const size_t partner = choice.jammed != NO_AXIS || situation.is_remainder
                               ? choice.jammed
                               : find_transposed(ctx, model, outlook, choice.inner);
    size_t first = 0;
    while (first < outlook->axes.n && (first == choice.inner || first == partner))
        first++;
    design->is_vector = choice.is_vector;
    if (wants_threads(model, situation) &&
        design_threads(ctx, model, design, choice, first < outlook->axes.n ? first : partner))
        return;
    if (first < outlook->axes.n)
        LIST_PUSH(ctx, design->strips, (struct strip){axes[first].row, 1});
    else if (choice.jammed != NO_AXIS)
        design_jam(ctx, model, design, choice, situation);
    else if (design_add_strip(ctx, design, axes[partner].row, TRANSPOSE_TILE))
        design_add_strip(ctx, design, axes[choice.inner].row, TRANSPOSE_TILE);
    else if (!design_add_strip(ctx, design, axes[choice.inner].row, TRANSPOSE_TILE))
        LIST_PUSH(ctx, design->strips, (struct strip){axes[partner].row, 1});
}

struct design design_make(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                          struct situation situation)
{
    struct design design = {METHOD_LOOPS, .outlook = outlook_make(ctx, model, cluster)};
    const struct outlook *outlook = &design.outlook;
    if (outlook->axes.n == 0)
        return design;
    const struct row first = outlook->axes.at[0].row;
    if (outlook->is_complete && outlook->depth == 1) {
        design.is_vector = !axis_recurrence(ctx, outlook, 0) && !outlook_call(model, outlook);
        const bool splits = split_at_pivot(ctx, model, cluster, first, &design.split);
        design.method = splits ? METHOD_SPLIT : METHOD_INNERMOST;
        if (!splits)
            LIST_PUSH(ctx, design.strips, (struct strip){first, 1});
        return design;
    }
    if (outlook->depth > 1 && !situation.is_remainder &&
        (design_block(ctx, model, &design, situation) ||
         design_time_tiles(ctx, model, &design, situation)))
        return design;
    if (outlook->is_complete)
        design_streams(ctx, model, &design, situation);
    else
        LIST_PUSH(ctx, design.strips, (struct strip){first, 1});
    return design;
}
