#include "analysis/section.h"

#include "schedule/algebra.h"
#include "set/extremum.h"
#include "set/lattice.h"
#include "set/project.h"

/* How many distances from a bound to the first point behind it are told apart. */
enum { MAX_DISTANCES = 16 };

static const struct set *where_not_negative(loom_ctx *ctx, const struct set *set, struct aff aff)
{
    return set_intersect(ctx, set, set_from_con(ctx, con_ge(aff)));
}

static void add_piece(loom_ctx *ctx, piece_list *pieces, const struct set *domain, struct aff value)
{
    if (set_is_empty(ctx, domain))
        return;
    for (size_t i = 0; i < pieces->n; i++)
        if (aff_equal(pieces->at[i].value, value)) {
            pieces->at[i].domain = set_simplify(ctx, set_union(ctx, pieces->at[i].domain, domain));
            return;
        }
    LIST_PUSH(ctx, *pieces, (struct piece){set_simplify(ctx, domain), value});
}

/*
 * From here to find_axis, the first local is x, and the others are existentials. They stay until x
 * has a value, since the holes between the subscripts can be hard to describe.
 */

static const struct set *with_x(loom_ctx *ctx, const struct set *set, struct aff value)
{
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, 1, &value));
}

/* The first value from bound on that the congruence of conj, if any, allows for x. */
static struct aff align(loom_ctx *ctx, const struct conj *conj, struct aff bound)
{
    const struct var *x = var_local(ctx, 0);
    const struct con *con = conj_lattice_at(conj_project(ctx, conj, LEVEL_LOCAL + 1), LEVEL_LOCAL);
    if (!con || con->modulus <= 0 || form_has_in_floor(con->aff.form, x))
        return bound;
    num inverse = 0;
    num unused = 0;
    const num common =
        num_bezout(ctx, form_coef(con->aff.form, x), con->modulus, &inverse, &unused);
    const struct aff rest = aff_floor(ctx, aff_without(ctx, con->aff, x), common);
    const struct aff gap = aff_combine(ctx, -inverse, rest, -1, bound);
    return aff_add(ctx, bound, aff_mod(ctx, gap, num_floor_div(ctx, con->modulus, common)));
}

/* Appends points of conj, among which is its least wherever it has any. False if it gives up. */
static bool add_candidates(loom_ctx *ctx, const struct conj *conj, piece_list *candidates)
{
    const struct var *x = var_local(ctx, 0);
    const struct conj *shadow = conj_shadow(ctx, conj, LEVEL_LOCAL);
    LIST(struct aff) bounds = {0};
    for (size_t i = 0; i < shadow->n; i++) {
        const struct con con = shadow->cons[i];
        const bool is_reversed = con.modulus == CON_EQ && form_coef(con.aff.form, x) < 0;
        const struct aff aff = is_reversed ? aff_neg(con.aff) : con.aff;
        const num coef = form_coef(aff.form, x);
        if (coef > 0 && con.modulus <= 0)
            LIST_PUSH(ctx, bounds,
                      align(ctx, conj, aff_ceil(ctx, aff_neg(aff_without(ctx, aff, x)), coef)));
    }
    const struct set *all = set_from_conj(ctx, conj);
    const struct set *open = all; /* the points for which no candidate is known yet */
    for (int round = 0; round < MAX_DISTANCES && bounds.n > 0; round++)
        for (size_t i = 0; i < bounds.n; i++) {
            const struct set *led = open;
            for (size_t j = 0; j < bounds.n; j++)
                led = where_not_negative(ctx, led, aff_sub(ctx, bounds.at[i], bounds.at[j]));
            const struct aff gap = aff_sub(ctx, aff_var(ctx, x), bounds.at[i]);
            num distance = 0;
            if (set_minimum(ctx, led, gap, &distance) != EXTENT_FINITE)
                continue;
            const struct aff value = aff_shift(ctx, bounds.at[i], distance);
            const struct set *domain = set_project(ctx, with_x(ctx, all, value), LEVEL_LOCAL);
            add_piece(ctx, candidates, domain, value);
            open = set_simplify(ctx, set_subtract(ctx, open, domain));
            if (open->n == 0)
                return true;
        }
    return set_is_empty(ctx, open);
}

/* Where no other candidate is less than the one at position, and none before n_ahead is equal. */
static const struct set *where_best(loom_ctx *ctx, piece_list candidates, size_t position,
                                    size_t n_ahead)
{
    const struct piece own = candidates.at[position];
    const struct set *domain = own.domain;
    for (size_t i = 0; i < candidates.n; i++) {
        const struct piece rival = candidates.at[i];
        const struct aff lead =
            aff_shift(ctx, aff_sub(ctx, own.value, rival.value), i < n_ahead ? 0 : -1);
        if (i != position)
            domain = set_subtract(ctx, domain, where_not_negative(ctx, rival.domain, lead));
    }
    return domain;
}

/* The least x of the set, times sign. */
static bool find_least(loom_ctx *ctx, const struct set *set, num sign, piece_list *least)
{
    piece_list candidates = {0};
    for (size_t i = 0; i < set->n; i++)
        if (!add_candidates(ctx, set->parts[i], &candidates))
            return false;
    /* One that is at best in a tie would only add a case. */
    for (size_t i = 0; i < candidates.n; i++)
        if (set_is_empty(ctx, where_best(ctx, candidates, i, candidates.n)))
            candidates.at[i].domain = set_empty(ctx);
    *least = (piece_list){0};
    for (size_t i = 0; i < candidates.n; i++)
        add_piece(ctx, least, where_best(ctx, candidates, i, i),
                  aff_scale(ctx, candidates.at[i].value, sign));
    return true;
}

typedef const struct conj *projection(loom_ctx *ctx, const struct conj *conj, uint32_t level);

static const struct set *project_parts(loom_ctx *ctx, const struct set *set, projection *project,
                                       uint32_t level)
{
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++)
        LIST_PUSH(ctx, parts, project(ctx, set->parts[i], level));
    return set_make(ctx, parts.at, parts.n);
}

/* It divides the distance between any two points. */
static num find_stride(loom_ctx *ctx, const struct set *set)
{
    const struct set *pairs = set_intersect(ctx, set, locals_raise(ctx, set, 1));
    const struct aff *ends = aff_variables(ctx, LEVEL_LOCAL, 2);
    const struct aff distance = aff_sub(ctx, ends[1], ends[0]);
    num stride = 0;
    for (size_t i = 0; i < pairs->n && stride != 1; i++) {
        if (conj_is_empty(ctx,
                          conj_add(ctx, pairs->parts[i], con_ge(aff_shift(ctx, distance, -1)))))
            continue;
        const struct residue residue = lattice_residue(ctx, pairs->parts[i], distance);
        stride = num_gcd(ctx, stride, num_gcd(ctx, residue.modulus, residue.value));
    }
    return stride ? stride : 1;
}

static bool find_axis(loom_ctx *ctx, const struct set *set, struct axis *axis)
{
    axis->stride = find_stride(ctx, project_parts(ctx, set, conj_project, LEVEL_LOCAL + 1));
    const struct set *mirrored = with_x(ctx, set, aff_neg(aff_var(ctx, var_local(ctx, 0))));
    return find_least(ctx, set, 1, &axis->low) && find_least(ctx, mirrored, -1, &axis->high);
}

bool section_around(loom_ctx *ctx, const struct set *elements, size_t rank, const struct set *shape,
                    struct section *section)
{
    struct axis *axes = SCRATCH(ctx, struct axis, rank);
    const struct set *where = set_simplify(ctx, set_project(ctx, elements, LEVEL_LOCAL));
    *section = (struct section){rank, where, axes};
    for (size_t k = 0; k < rank; k++) {
        const struct set *subscripts = locals_swap(ctx, elements, k, 1);
        if (find_axis(ctx, subscripts, &axes[k]))
            continue;
        const struct set *allowed =
            set_project(ctx, locals_swap(ctx, shape, k, 1), LEVEL_LOCAL + 1);
        const struct set *filled =
            set_intersect(ctx, project_parts(ctx, subscripts, conj_shadow, LEVEL_LOCAL),
                          set_intersect(ctx, where, allowed));
        if (!find_axis(ctx, filled, &axes[k]))
            return false;
    }
    return true;
}

const struct set *section_points(loom_ctx *ctx, const struct section *section)
{
    const struct set *points = section->where;
    for (size_t k = 0; k < section->rank; k++) {
        const struct axis *axis = &section->axes[k];
        const struct aff x = aff_var(ctx, var_local(ctx, k));
        piece_list aligned = {0};
        for (size_t i = 0; i < axis->low.n; i++) {
            const struct piece low = axis->low.at[i];
            const struct con step = con_multiple(aff_sub(ctx, x, low.value), axis->stride);
            add_piece(ctx, &aligned, set_intersect(ctx, low.domain, set_from_con(ctx, step)),
                      low.value);
        }
        points = set_intersect(ctx, points, where_at_most(ctx, x, aligned, -1));
        points =
            set_simplify(ctx, set_intersect(ctx, points, where_at_most(ctx, x, axis->high, 1)));
    }
    return points;
}

piece_list axis_count(loom_ctx *ctx, const struct axis *axis, num step)
{
    piece_list count = {0};
    for (size_t i = 0; i < axis->high.n * axis->low.n; i++) {
        const struct piece high = axis->high.at[i / axis->low.n];
        const struct piece low = axis->low.at[i % axis->low.n];
        const struct aff steps = aff_floor(ctx, aff_sub(ctx, high.value, low.value), step);
        add_piece(ctx, &count, set_intersect(ctx, high.domain, low.domain),
                  aff_shift(ctx, steps, 1));
    }
    return count;
}

piece_list axis_end(loom_ctx *ctx, const struct axis *axis)
{
    piece_list end = {0};
    for (size_t i = 0; i < axis->high.n; i++) {
        const struct piece high = axis->high.at[i];
        LIST_PUSH(ctx, end, (struct piece){high.domain, aff_shift(ctx, high.value, 1)});
    }
    return end;
}

bool pieces_agree(loom_ctx *ctx, piece_list a, piece_list b)
{
    for (size_t i = 0; i < a.n * b.n; i++) {
        const struct piece x = a.at[i / b.n];
        const struct piece y = b.at[i % b.n];
        const struct set *equal = set_from_con(ctx, con_eq(aff_sub(ctx, x.value, y.value)));
        if (!set_is_subset(ctx, set_intersect(ctx, x.domain, y.domain), equal))
            return false;
    }
    return true;
}

piece_list pieces_constant(loom_ctx *ctx, num value)
{
    piece_list pieces = {0};
    LIST_PUSH(ctx, pieces, (struct piece){set_universe(ctx), aff_constant(ctx, value)});
    return pieces;
}
