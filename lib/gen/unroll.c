#include "gen/unroll.h"

#include <stdio.h>

#include "base/limits.h"
#include "gen/stride.h"
#include "set/coalesce.h"
#include "set/extremum.h"
#include "set/floors.h"
#include "set/project.h"

/* More slices than this may stem from the range of a parameter, so other ways are tried. */
enum { MAX_USUAL_SLICES = 8 };

/* The slices are dimension = start + k step, for k from first to last. */
struct slicing {
    struct aff start;
    num first, last;
    bool is_found;
};

static num count_slices(loom_ctx *ctx, struct slicing slicing)
{
    return num_add(ctx, num_sub(ctx, slicing.last, slicing.first), 1);
}

static bool is_usual(loom_ctx *ctx, struct slicing slicing)
{
    return slicing.is_found && !num_less(MAX_USUAL_SLICES, count_slices(ctx, slicing));
}

/* start lies on the stride. */
static void try_start(loom_ctx *ctx, const struct site *site, const struct set *points, num step,
                      struct aff start, struct slicing *best)
{
    start = aff_simplify_floors(ctx, start, site->domain.hull);
    const struct aff distance = aff_sub(ctx, aff_var(ctx, var_dim(ctx, site->depth)), start);
    struct slicing next = {start, 0, 0, true};
    if (set_minimum(ctx, points, aff_neg(distance), &next.last) != EXTENT_FINITE ||
        set_minimum(ctx, points, distance, &next.first) != EXTENT_FINITE)
        return;
    next.first = num_floor_div(ctx, next.first, step);
    next.last = num_floor_div(ctx, -next.last, step);
    const num saved =
        num_sub(ctx, num_sub(ctx, best->last, best->first), num_sub(ctx, next.last, next.first));
    if (!best->is_found || saved > 0 ||
        (saved == 0 && form_count_floors(start.form) < form_count_floors(best->start.form)))
        *best = next;
}

static const struct set *points_on(loom_ctx *ctx, const struct site *site,
                                   const struct set *shadows, struct stride stride)
{
    const struct set *on_stride = set_from_con(ctx, stride_constraint(ctx, stride, site->depth));
    return facts_restrict(ctx, site->domain, set_intersect(ctx, shadows, on_stride));
}

static void try_bounds(loom_ctx *ctx, const struct site *site, const struct conj *shadow, num sign,
                       const struct set *points, struct stride stride, struct slicing *best)
{
    const struct conj *bounds = bounds_on(ctx, shadow, site->depth, sign);
    for (size_t i = 0; i < bounds->n; i++)
        try_start(ctx, site, points, stride.step, bound_value(ctx, bounds->cons[i], stride), best);
}

/* Of the shadows, which are those of the list or a part of them. No slice if they are empty. */
static struct slicing choose_slicing(loom_ctx *ctx, const struct site *site, instance_list list,
                                     const struct set *shadows, struct stride stride)
{
    const struct set *points = points_on(ctx, site, shadows, stride);
    if (set_is_empty(ctx, points))
        return (struct slicing){stride.offset, 0, -1, true};
    struct slicing best = {0};
    for (num sign = 1; sign >= -1 && !is_usual(ctx, best); sign -= 2)
        for (size_t p = 0; p < shadows->n; p++)
            try_bounds(ctx, site, shadows->parts[p], sign, points, stride, &best);
    /* Simplifying a shadow may have dropped the very bound that all of them stay close to. */
    for (size_t i = 0; i < list.n; i++)
        for (size_t p = 0; p < list.at[i].set->n && !is_usual(ctx, best); p++)
            try_bounds(ctx, site, conj_shadow(ctx, list.at[i].set->parts[p], site_level(site)), 1,
                       points, stride, &best);
    if (!is_usual(ctx, best) || best.start.form->floored)
        try_start(ctx, site, points, stride.step, stride.offset, &best);
    return best;
}

static _Noreturn void fail_limit(loom_ctx *ctx, const struct site *site, instance_list list,
                                 const char *subject, int limit)
{
    char problem[128];
    (void)snprintf(problem, sizeof problem,
                   "cannot be unrolled: %s more than the limit of %d iterations", subject, limit);
    site_fail(ctx, site, loom_error_limit, list.at[0].statement, problem);
}

/* Slices the shadows, which lie in region. */
static void slice(loom_ctx *ctx, const struct site *site, instance_list list,
                  const struct set *shadows, const struct conj *region, struct stride stride,
                  struct slicing slicing, portion_list *portions)
{
    const struct set *points = points_on(ctx, site, shadows, stride);
    const struct aff distance =
        aff_sub(ctx, aff_var(ctx, var_dim(ctx, site->depth)), slicing.start);
    const num limit = num_from_int(ctx, LIMIT_UNROLL);
    const bool is_long = !num_less(num_sub(ctx, slicing.last, slicing.first), limit);
    size_t count = 0;
    for (num k = slicing.first; !num_less(slicing.last, k); k = num_add(ctx, k, 1)) {
        struct aff here = aff_shift(ctx, distance, -num_mul(ctx, k, stride.step));
        num gap = 0;
        /* A long range may be mostly empty. */
        if (is_long && set_minimum(ctx, set_intersect(ctx, points, set_from_con(ctx, con_ge(here))),
                                   here, &gap) == EXTENT_FINITE) {
            k = num_add(ctx, k, num_floor_div(ctx, gap, stride.step));
            here = aff_shift(ctx, here, -gap);
        }
        if (++count > LIMIT_UNROLL || (is_long && points->n == 1))
            fail_limit(ctx, site, list, "it has", LIMIT_UNROLL);
        if (++*site->job->n_copies > LIMIT_COPIES)
            fail_limit(ctx, site, list, "all unrolled loops together have", LIMIT_COPIES);
        LIST_PUSH(ctx, *portions, {list, conj_add(ctx, region, con_eq(here)), LOOP_UNROLL});
    }
}

bool unroll_slices(loom_ctx *ctx, const struct site *site, instance_list list,
                   portion_list *portions)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    const struct stride stride = stride_detect(ctx, site, list);
    const struct slicing whole = choose_slicing(ctx, site, list, shadows, stride);

    /* Each part may be short though the whole is not, and start somewhere else. */
    const struct set *parts = is_usual(ctx, whole) || shadows->n == 1
                                  ? set_empty(ctx)
                                  : set_disjoint(ctx, shadows, site->domain.hull);
    struct slicing *own = SCRATCH(ctx, struct slicing, parts->n);
    bool takes_parts = parts->n > 0;
    num total = 0;
    for (size_t i = 0; i < parts->n && takes_parts; i++) {
        own[i] = choose_slicing(ctx, site, list, set_from_conj(ctx, parts->parts[i]), stride);
        total = num_add(ctx, total, count_slices(ctx, own[i]));
        /* Slices of different parts have to be sorted, and may split each other. */
        takes_parts = own[i].is_found && (!whole.is_found || num_less(num_mul(ctx, total, 2),
                                                                      count_slices(ctx, whole)));
    }
    if (!takes_parts && !whole.is_found)
        site_fail(ctx, site, loom_error_invalid, list.at[0].statement,
                  "cannot be unrolled: its number of iterations has no constant bound");
    if (!takes_parts)
        slice(ctx, site, list, shadows, conj_universe(ctx), stride, whole, portions);
    for (size_t i = 0; i < parts->n && takes_parts; i++)
        slice(ctx, site, list, set_from_conj(ctx, parts->parts[i]), parts->parts[i], stride, own[i],
              portions);
    return !takes_parts;
}

bool unroll_fits(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const struct stride stride = stride_detect(ctx, site, list);
    const struct slicing slicing = choose_slicing(
        ctx, site, list, instances_shadow(ctx, list, site->depth, site->domain), stride);
    return slicing.is_found &&
           !num_less(num_from_int(ctx, LIMIT_UNROLL), count_slices(ctx, slicing));
}
