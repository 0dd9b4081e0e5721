#include "optimize/cpu/split.h"

#include "set/query.h"

/*
 * All members are cut by the same constraints on the rows, which keeps their order. In these
 * constraints, local c stands for the row that scans the leader's coordinate c.
 */
struct frame {
    size_t leader, n;
    struct row *rows;
    uint64_t known;          /* the coordinates that have a row */
    struct aff *coordinates; /* of the leader, in terms of the rows */
};

static void frame_add(struct frame *frame, struct row row)
{
    const int lead = row.leads[frame->leader];
    if (lead == NO_LEAD || has_coordinate(frame->known, lead))
        return;
    frame->rows[lead] = row;
    frame->known |= coordinate_bit((size_t)lead);
}

/* A skewed row can be solved once the rows that skew it are. Those that never can are forgotten. */
static void frame_solve(loom_ctx *ctx, struct frame *frame)
{
    uint64_t solved = 0;
    frame->coordinates = aff_variables(ctx, LEVEL_LOCAL, frame->n);
    for (size_t i = 0; i < frame->n * frame->n; i++) {
        const size_t c = i % frame->n;
        if (!(frame->known & ~solved & coordinate_bit(c)))
            continue;
        const struct var *var = var_local(ctx, c);
        const struct aff value = frame->rows[c].values[frame->leader];
        const struct aff rest = aff_without(ctx, value, var);
        if (form_coordinates(ctx, rest.form, frame->n) & ~solved)
            continue;
        const struct subst subst = subst_levels(LEVEL_LOCAL, frame->n, frame->coordinates);
        frame->coordinates[c] =
            aff_scale(ctx, aff_sub(ctx, aff_var(ctx, var), aff_substitute(ctx, rest, subst)),
                      form_coef(value.form, var));
        solved |= coordinate_bit(c);
    }
    frame->known = solved;
}

/* A bound on coordinate c from below, or with sign -1 from above. Its form is NULL if none suits.
 */
static struct aff find_bound(loom_ctx *ctx, const struct profile *profile, size_t n, size_t c,
                             num sign, uint64_t avoided)
{
    const struct window window = profile->windows[c];
    if (window.size)
        return sign > 0 ? window.lower : aff_shift(ctx, window.lower, window.size - 1);
    const struct var *var = var_local(ctx, c);
    for (size_t i = 0; i < profile->hull->n; i++) {
        const struct con con = profile->hull->cons[i];
        const struct aff rest = aff_without(ctx, con.aff, var);
        if (con.modulus == CON_GE && form_coef(con.aff.form, var) == sign &&
            !(form_coordinates(ctx, rest.form, n) & avoided))
            return aff_scale(ctx, rest, -sign);
    }
    return (struct aff){0};
}

/* The least value of aff as the coordinates in inner run. Its form is NULL if that is not found. */
static struct aff least_over(loom_ctx *ctx, const struct profile *profile, size_t n, struct aff aff,
                             uint64_t inner, uint64_t wanted)
{
    for (size_t c = n; c-- > 0;) {
        const struct var *var = var_local(ctx, c);
        if (!(inner & coordinate_bit(c)) || !form_involves(aff.form, var))
            continue;
        const num sign = form_coef(aff.form, var) > 0 ? 1 : -1;
        const struct aff bound = find_bound(ctx, profile, n, c, sign, inner | wanted);
        if (!bound.form || form_has_in_floor(aff.form, var))
            return (struct aff){0};
        aff = aff_substitute(ctx, aff, subst_var(var, &bound));
    }
    return aff;
}

/* The same for aff, in terms of the rows, over the strips that they are in. */
static struct aff least_in_strips(loom_ctx *ctx, const struct frame *frame, struct aff aff,
                                  const struct strip *strips, size_t n_strips)
{
    struct aff least = aff;
    for (size_t k = 0; k < n_strips; k++) {
        const struct var *var = var_local(ctx, (size_t)strips[k].row.leads[frame->leader]);
        const num coef = form_coef(aff.form, var);
        if (form_has_in_floor(aff.form, var))
            return (struct aff){0};
        const struct aff offset = aff_mod(ctx, aff_var(ctx, var), strips[k].size);
        least = aff_combine(ctx, 1, least, -coef,
                            aff_shift(ctx, offset, coef < 0 ? 1 - strips[k].size : 0));
    }
    return least;
}

static struct subst frame_subst(loom_ctx *ctx, const struct frame *frame, size_t v)
{
    struct aff *values = aff_variables(ctx, LEVEL_LOCAL, frame->n);
    for (size_t c = 0; c < frame->n; c++)
        if (frame->known & coordinate_bit(c))
            values[c] = frame->rows[c].values[v];
    return subst_levels(LEVEL_LOCAL, frame->n, values);
}

/* The constraints of the inside: those on outer loops, its lower bounds, and its upper ones. */
enum { OUTER, LOWER, UPPER, N_KINDS };

static struct split split_by(loom_ctx *ctx, const struct cluster *cluster,
                             const struct frame *frame,
                             const struct conj *const constraints[N_KINDS])
{
    struct split split = {0};
    if (constraints[OUTER]->n + constraints[LOWER]->n + constraints[UPPER]->n == 0) {
        split.parts[INSIDE] = *cluster;
        return split;
    }
    const struct set *here = set_from_conj(ctx, constraints[OUTER]);
    const struct set *begun = set_restrict(ctx, here, constraints[LOWER]);
    const struct set *within = set_restrict(ctx, begun, constraints[UPPER]);
    const struct set *const ranges[N_PARTS] = {set_subtract(ctx, here, begun), within,
                                               set_subtract(ctx, begun, within),
                                               set_complement(ctx, here)};
    const struct set **sets = SCRATCH(ctx, const struct set *, cluster->n_vertices);
    for (size_t part = 0; part < N_PARTS; part++) {
        for (size_t i = 0; i < cluster->members.n; i++) {
            const size_t v = cluster->members.at[i];
            sets[v] = set_substitute(ctx, ranges[part], frame_subst(ctx, frame, v));
        }
        split.parts[part] = cluster_restrict(ctx, cluster, sets);
    }
    return split;
}

struct split split_interior(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                            size_t leader, struct row row, const struct strip *strips,
                            size_t n_strips, uint64_t wanted)
{
    const struct profile *profile = &model->profiles[leader];
    const size_t n = cluster->vertices[leader].tuple->n;
    struct frame frame = {leader, n, .rows = SCRATCH(ctx, struct row, n)};
    frame_add(&frame, row);
    for (size_t k = 0; k < n_strips; k++)
        frame_add(&frame, strips[k].row);
    for (const struct level *level = cluster->outer; level; level = level->outer)
        if (level->size == 1)
            frame_add(&frame, level->row);
    frame_solve(ctx, &frame);

    const struct conj *constraints[N_KINDS] = {conj_universe(ctx), conj_universe(ctx),
                                               conj_universe(ctx)};
    const uint64_t inner = first_coordinates(n) & ~frame.known;
    const struct conj *hull = profile->hull;
    const size_t n_cons = hull->n + (n_strips ? 0 : profile->usual->n);
    for (size_t i = 0; has_coordinate(frame.known, row.leads[leader]) && i < n_cons; i++) {
        struct con con = i < hull->n ? hull->cons[i] : profile->usual->cons[i - hull->n];
        if (con.modulus != CON_GE)
            continue;
        const struct subst to_rows = subst_levels(LEVEL_LOCAL, n, frame.coordinates);
        if (i < hull->n &&
            !(form_coordinates(ctx, aff_substitute(ctx, con.aff, to_rows).form, n) & wanted))
            continue;
        con.aff = least_over(ctx, profile, n, con.aff, inner, wanted);
        if (con.aff.form)
            con.aff = least_in_strips(ctx, &frame, aff_substitute(ctx, con.aff, to_rows), strips,
                                      n_strips);
        const struct var *var = var_local(ctx, (size_t)row.leads[leader]);
        if (!con.aff.form || aff_is_constant(con.aff) || form_has_in_floor(con.aff.form, var))
            continue;
        const struct con own =
            con_ge(aff_substitute(ctx, con.aff, frame_subst(ctx, &frame, leader)));
        if (conj_implies(ctx, profile->hull, con_normalize(ctx, own)))
            continue;
        const num coef = form_coef(con.aff.form, var);
        const size_t kind = coef == 0 ? OUTER : coef > 0 ? LOWER : UPPER;
        constraints[kind] = conj_add(ctx, constraints[kind], con);
    }
    return split_by(ctx, cluster, &frame, constraints);
}

/* offset rises with row, and is 0 at the pivot. */
static bool try_pivot(loom_ctx *ctx, const struct cluster *cluster, struct row row,
                      struct aff offset, struct split *split)
{
    const struct con sides[] = {con_ge(aff_shift(ctx, aff_neg(offset), -1)), con_eq(offset),
                                con_ge(aff_shift(ctx, offset, -1))};
    const struct set **sets = SCRATCH(ctx, const struct set *, cluster->n_vertices);
    split->parts[ELSEWHERE] = (struct cluster){0};
    for (size_t part = BEFORE; part <= AFTER; part++) {
        sets[cluster->members.at[0]] = set_from_con(ctx, sides[part]);
        split->parts[part] = cluster_restrict(ctx, cluster, sets);
        if (!row_is_parallel(ctx, &split->parts[part], row))
            return false;
    }
    return true;
}

bool split_at_pivot(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                    struct row row, struct split *split)
{
    const size_t v = cluster->members.at[0];
    if (cluster->members.n > 1 || row.leads[v] == NO_LEAD || row_is_parallel(ctx, cluster, row))
        return false;
    const struct vertex *vertex = &cluster->vertices[v];
    const struct profile *profile = &model->profiles[v];
    const struct var *var = var_local(ctx, (size_t)row.leads[v]);
    const size_t n = profile->references.n;
    for (size_t i = 0; i < n * n; i++) {
        const struct reference *write = &profile->references.at[i / n];
        const struct reference *read = &profile->references.at[i % n];
        const struct aff *written = write->subscripts;
        const struct aff *source = read->subscripts;
        if (!write->is_written || write->array != read->array || !written || !source)
            continue;
        for (size_t k = 0; k < write->array->rank; k++) {
            const struct aff offset = aff_sub(ctx, written[k], source[k]);
            const num coef = form_coef(offset.form, var);
            const struct aff rest = aff_without(ctx, offset, var);
            if (num_abs(coef) == 1 &&
                !(form_coordinates(ctx, rest.form, vertex->tuple->n) & vertex_free(vertex)) &&
                try_pivot(ctx, cluster, row,
                          aff_scale(ctx, offset, coef * form_coef(row.values[v].form, var)), split))
                return true;
        }
    }
    return false;
}
