#include "gen/unroll.h"

#include <stdio.h>

#include "base/limits.h"
#include "gen/stride.h"
#include "set/coalesce.h"
#include "set/extremum.h"
#include "set/floors.h"

/* The slices are dimension = start + k step, for k from first to last. */
struct slicing {
    struct aff start;
    num first, last;
    bool is_found;
};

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

static struct slicing choose_slicing(loom_ctx *ctx, const struct site *site,
                                     const struct set *shadows, const struct set *points,
                                     struct stride stride)
{
    struct slicing best = {0};
    for (num sign = 1; sign >= -1 && !best.is_found; sign -= 2) {
        for (size_t p = 0; p < shadows->n; p++) {
            const struct conj *bounds = bounds_on(ctx, shadows->parts[p], site->depth, sign);
            for (size_t i = 0; i < bounds->n; i++)
                try_start(ctx, site, points, stride.step, bound_value(ctx, bounds->cons[i], stride),
                          &best);
        }
    }
    if (!best.is_found || best.start.form->floored)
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

/* Slices the shadows, which lie in region. False if no bound suits them all. */
static bool slice(loom_ctx *ctx, const struct site *site, instance_list list,
                  const struct set *shadows, const struct conj *region, portion_list *portions)
{
    const struct stride stride = stride_detect(ctx, site, list);
    const struct set *on_stride = set_from_con(ctx, stride_constraint(ctx, stride, site->depth));
    const struct set *points =
        facts_restrict(ctx, site->domain, set_intersect(ctx, shadows, on_stride));
    if (set_is_empty(ctx, points))
        return true;
    const struct slicing slicing = choose_slicing(ctx, site, shadows, points, stride);
    if (!slicing.is_found)
        return false;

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
        LIST_PUSH(ctx, *portions, {list, conj_add(ctx, region, con_eq(here)), false});
    }
    return true;
}

bool unroll_slices(loom_ctx *ctx, const struct site *site, instance_list list,
                   portion_list *portions)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    if (slice(ctx, site, list, shadows, conj_universe(ctx), portions))
        return true;
    /* Each part may still be short, and start somewhere else. */
    const struct set *parts = set_disjoint(ctx, shadows, site->domain.hull);
    for (size_t i = 0; i < parts->n; i++)
        if (!slice(ctx, site, list, set_from_conj(ctx, parts->parts[i]), parts->parts[i], portions))
            site_fail(ctx, site, loom_error_invalid, list.at[0].statement,
                      "cannot be unrolled: its number of iterations has no constant bound");
    return false;
}

bool unroll_fits(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    const struct slicing slicing =
        choose_slicing(ctx, site, shadows, facts_restrict(ctx, site->domain, shadows),
                       stride_detect(ctx, site, list));
    return slicing.is_found &&
           num_less(num_sub(ctx, slicing.last, slicing.first), num_from_int(ctx, LIMIT_UNROLL));
}
