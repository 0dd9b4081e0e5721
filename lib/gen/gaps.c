#include "gen/gaps.h"

#include "set/coalesce.h"
#include "set/project.h"
#include "set/query.h"

/* Bounds on effort: a shadow is compared with a few of the latest members of a cluster. */
enum { MAX_NEIGHBOURS = 4, SPARE_COMPARISONS = 512, MAX_BRIDGED = 12 };
/* In iterations. A wider bound on a gap that varies mostly stems from the range of a parameter. */
enum { MAX_VARYING_GAP = 1024 };

/* Whether b never starts more than a constant after the end of a. */
static bool starts_near_end(loom_ctx *ctx, const struct site *site, const struct conj *a,
                            const struct conj *b)
{
    const struct conj *ends = bounds_on(ctx, a, site->depth, -1);
    const struct conj *starts = bounds_on(ctx, b, site->depth, 1);
    const struct conj *facts = NULL;
    for (size_t pair = 0; pair < ends->n * starts->n; pair++) {
        const struct aff end = ends->cons[pair / starts->n].aff;
        const struct aff start = starts->cons[pair % starts->n].aff;
        const struct aff overlap =
            aff_combine(ctx, form_top(start.form).coef, end, -form_top(end.form).coef, start);
        if (aff_is_constant(overlap))
            continue;
        if (!facts) {
            facts = conj_intersect(ctx, site->domain.hull, conj_project(ctx, b, site_level(site)));
            facts = conj_intersect(ctx, facts, conj_project(ctx, a, site_level(site)));
        }
        num least = 0;
        const enum extent extent = conj_lower_bound(ctx, facts, overlap, &least);
        const num iteration = num_mul(ctx, form_top(start.form).coef, -form_top(end.form).coef);
        if (extent == EXTENT_UNBOUNDED ||
            (extent == EXTENT_FINITE &&
             num_less(num_mul(ctx, iteration, num_from_int(ctx, MAX_VARYING_GAP)), -least)))
            return false;
    }
    return true;
}

/* Looks at the members from first on, and counts them down from *budget. */
static bool joins(loom_ctx *ctx, const struct site *site, conj_list cluster, size_t first,
                  const struct conj *shadow, size_t *budget)
{
    for (size_t i = cluster.n; i-- > first && cluster.n - i <= MAX_NEIGHBOURS && *budget > 0;) {
        --*budget;
        if (starts_near_end(ctx, site, cluster.at[i], shadow) &&
            starts_near_end(ctx, site, shadow, cluster.at[i]))
            return true;
    }
    return false;
}

const struct set *gaps_clusters(loom_ctx *ctx, const struct site *site, const struct set *shadows,
                                size_t limit)
{
    bool *is_taken = SCRATCH(ctx, bool, shadows->n);
    for (size_t i = 0; i < shadows->n; i++)
        is_taken[i] = false;
    size_t budget = SPARE_COMPARISONS + 2 * shadows->n * MAX_NEIGHBOURS;
    const struct set *hulls = set_empty(ctx);
    for (size_t seed = 0; seed < shadows->n; seed++) {
        if (is_taken[seed])
            continue;
        if (hulls->n >= limit || budget == 0)
            return shadows;
        conj_list cluster = {0};
        LIST_PUSH(ctx, cluster, shadows->parts[seed]);
        /* Each round compares the rest with the members that are new since the last began. */
        for (size_t first = 0, end = 1; first < end; first = end, end = cluster.n) {
            for (size_t i = seed + 1; i < shadows->n; i++) {
                if (!is_taken[i] && joins(ctx, site, cluster, first, shadows->parts[i], &budget)) {
                    is_taken[i] = true;
                    LIST_PUSH(ctx, cluster, shadows->parts[i]);
                }
            }
        }
        if (cluster.n == shadows->n)
            return NULL;
        const struct set *members = set_make(ctx, cluster.at, cluster.n);
        const struct conj *hull = set_hull(ctx, members, site->domain.hull);
        const bool is_bounded = bounds_on(ctx, hull, site->depth, 1)->n > 0 &&
                                bounds_on(ctx, hull, site->depth, -1)->n > 0;
        hulls = set_union(ctx, hulls, is_bounded ? set_from_conj(ctx, hull) : members);
    }
    return hulls;
}

const struct conj *gaps_bridge(loom_ctx *ctx, const struct site *site, const struct set *shadows)
{
    const struct conj *context = site->domain.hull;
    for (size_t i = 0; i < shadows->n && shadows->n > 2 && shadows->n <= MAX_BRIDGED; i++) {
        const struct conj *exists = facts_gist_conj(
            ctx, site->domain, conj_project(ctx, shadows->parts[i], site_level(site)));
        if (exists->n == 0)
            continue;
        const struct set *rest = set_subtract_in(ctx, shadows, set_from_conj(ctx, exists), context);
        if (rest->n > 1 && gaps_clusters(ctx, site, rest, rest->n))
            return exists;
    }
    return NULL;
}
