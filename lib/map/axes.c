/* The axes of a launch, and how its accesses move along them. */
#include "map/assembly.h"
#include "set/coalesce.h"
#include "set/extremum.h"

/* Up to this stride, neighbouring threads still share most of what they fetch. */
enum { ROW_STRIDE = 2 };

/* How much each subscript changes from one value to the next, while the fixed ones stay. */
static const num *subscript_steps(loom_ctx *ctx, const struct strand *strand,
                                  const struct operand *operand, struct affs fixed,
                                  struct aff value)
{
    const size_t n = strand_rank(strand);
    const size_t rank = operand->array->rank;
    struct strand anywhere = *strand;
    anywhere.domain = set_universe(ctx);
    const struct aff next = aff_shift(ctx, value, 1);
    const struct aff later = aff_raise(ctx, value, n, n);
    const struct set *pairs =
        where_equal(ctx, strand_pairs(ctx, &anywhere, fixed), &next, &later, 1);
    /* The coordinates come first, so that the sample changes as few of them as it can. */
    struct aff *changes = SCRATCH(ctx, struct aff, n + rank);
    num *steps = memset(SCRATCH(ctx, num, n + rank), 0, (n + rank) * sizeof(num));
    for (size_t k = 0; k < n + rank; k++) {
        const struct aff own =
            k < n ? aff_var(ctx, var_local(ctx, k)) : operand->pieces[0].values[k - n];
        changes[k] = aff_sub(ctx, aff_raise(ctx, own, n, n), own);
    }
    set_sample(ctx, pairs, changes, n + rank, steps);
    return steps + n;
}

/* 0 if the element stays, 1 if it moves along a row, and more the further it moves. */
static size_t reach(loom_ctx *ctx, const struct strand *strand, const struct operand *operand,
                    struct affs fixed, struct aff value)
{
    if (!operand->array || operand->n_pieces == 0)
        return 0;
    const size_t rank = operand->array->rank;
    const num *steps = subscript_steps(ctx, strand, operand, fixed, value);
    for (size_t k = 0; k < rank; k++)
        if (steps[k] != 0)
            return rank - k + (k + 1 == rank && num_less(ROW_STRIDE, num_abs(steps[k])));
    return 0;
}

static size_t reach_along_axis(loom_ctx *ctx, const struct strand *strand,
                               const struct operand *operand, size_t axis)
{
    const struct affs others =
        affs_join(ctx, (struct affs){axis, strand->axes.at}, affs_from(strand->axes, axis + 1));
    return reach(ctx, strand, operand, others, strand->axes.at[axis]);
}

static enum movement movement_of(size_t reach)
{
    return reach < MOVES_ACROSS_ROWS ? (enum movement)reach : MOVES_ACROSS_ROWS;
}

enum movement movement_along_axis(loom_ctx *ctx, const struct strand *strand,
                                  const struct operand *operand, size_t axis)
{
    return movement_of(reach_along_axis(ctx, strand, operand, axis));
}

enum movement movement_along_loop(loom_ctx *ctx, const struct strand *strand,
                                  const struct operand *operand, size_t position)
{
    return movement_of(
        reach(ctx, strand, operand, strand->axes, strand_order_at(ctx, strand, position)));
}

bool moves_within_thread(loom_ctx *ctx, const struct strand *strand, const struct operand *operand)
{
    bool moves = operand->n_pieces != 1 || operand->is_opaque;
    for (size_t k = 0; !moves && k < operand->array->rank; k++)
        moves = strand_extent(ctx, strand, strand->axes, operand->pieces[0].values[k]) > 1;
    return moves;
}

/* A write counts double, since shared memory can mend only the reads. */
static uint64_t contiguity(const struct assembly *a, size_t axis)
{
    enum { BEST = 1 << 16, FARTHEST = 8 };
    uint64_t score = 0;
    for (size_t i = 0; i < a->whole.n; i++) {
        const struct strand *strand = &a->whole.at[i];
        for (size_t k = 0; k < strand->statement->n_operands; k++) {
            const struct operand *operand = &strand->statement->operands[k];
            const size_t far = assembly_is_buffer(a, operand->array)
                                   ? reach_along_axis(a->ctx, strand, operand, axis)
                                   : 0;
            score += far && far < FARTHEST ? (uint64_t)BEST << operand->is_written >> 2 * far : 0;
        }
    }
    return score;
}

static bool has_other_local(struct aff aff, const struct var *own)
{
    for (size_t i = 0; i < aff.form->n; i++)
        if (aff.form->terms[i].var != own && aff.form->terms[i].var->level >= LEVEL_LOCAL)
            return true;
    return false;
}

/* A function of the axes, as locals, that numbers the values of the last without gaps or drift. */
static struct aff compact(loom_ctx *ctx, const struct conj *hull, const struct var *last)
{
    struct aff value = aff_var(ctx, last);
    num stride = 1;
    for (size_t i = 0; i < hull->n; i++) {
        const struct con con = hull->cons[i];
        if (num_abs(form_coef(con.aff.form, last)) != 1 || form_has_in_floor(con.aff.form, last))
            continue;
        stride = con.modulus > 0 ? con.modulus : stride;
        if (con.modulus != CON_GE || form_coef(con.aff.form, last) != 1 ||
            !has_other_local(con.aff, last))
            continue;
        /* A band: its width does not depend on the other axes. */
        for (size_t k = 0; k < hull->n; k++)
            if (hull->cons[k].modulus == CON_GE &&
                aff_add(ctx, con.aff, hull->cons[k].aff).form->level < LEVEL_LOCAL)
                value = con.aff;
    }
    return aff_floor(ctx, value, stride);
}

/* The grid is the box around the axes, so it should have few points that are not instances. */
static void close_gaps(struct assembly *a, size_t axis)
{
    loom_ctx *ctx = a->ctx;
    const size_t n = a->n_axes - axis;
    struct affs *outer = SCRATCH(ctx, struct affs, a->whole.n);
    const struct set *values = set_empty(ctx);
    for (size_t i = 0; i < a->whole.n; i++) {
        const struct affs axes = a->whole.at[i].axes;
        outer[i] = affs_add(ctx, affs_from(axes, axis + 1), axes.at[axis]);
        values = set_union(ctx, values, strand_values(ctx, &a->whole.at[i], outer[i]));
    }
    const struct aff value =
        compact(ctx, set_hull(ctx, values, conj_universe(ctx)), var_local(ctx, n - 1));
    for (size_t i = 0; i < a->whole.n; i++) {
        const struct affs axes = a->whole.at[i].axes;
        const struct aff own =
            aff_substitute(ctx, value, subst_levels(LEVEL_LOCAL, n, outer[i].at));
        a->whole.at[i].axes = affs_join(ctx, affs_add(ctx, (struct affs){axis, axes.at}, own),
                                        affs_from(axes, axis + 1));
    }
}

void axes_arrange(struct assembly *a, size_t most)
{
    loom_ctx *ctx = a->ctx;
    const size_t n = a->whole.at[0].axes.n;
    size_t *order = SCRATCH(ctx, size_t, n);
    uint64_t *scores = SCRATCH(ctx, uint64_t, n);
    for (size_t k = 0; k < n; k++) {
        scores[k] = contiguity(a, k);
        size_t at = k;
        for (; at > 0 && scores[order[at - 1]] < scores[k]; at--)
            order[at] = order[at - 1];
        order[at] = k;
    }
    a->n_axes = n < most ? n : most;
    for (size_t i = 0; i < a->whole.n; i++) {
        struct affs axes = {0};
        for (size_t k = 0; k < a->n_axes; k++)
            axes = affs_add(ctx, axes, a->whole.at[i].axes.at[order[k]]);
        a->whole.at[i].axes = axes;
    }
    const struct strand *lead = strands_deepest(a->whole);
    a->tilings = SCRATCH(ctx, struct tiling, a->n_axes);
    for (size_t k = a->n_axes; k-- > 0;) {
        a->tilings[k] =
            (struct tiling){1, 1, .name = strand_name_of(lead, lead->axes.at[k], "axis")};
        close_gaps(a, k);
    }
}
