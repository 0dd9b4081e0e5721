#include "gen/map_options.h"

#include <string.h>

#include "set/coalesce.h"
#include "set/extremum.h"
#include "set/project.h"

enum { MAX_CLASSES = 1024 };

/* Where the option holds for the current dimension, with a class as the first local. */
static const struct set *option_points(loom_ctx *ctx, const struct site *site, const char *name,
                                       size_t arity)
{
    const struct job *job = site->job;
    const struct set *points = set_empty(ctx);
    for (size_t p = 0; p < job->options->n; p++) {
        const struct relation_part *part = &job->options->parts[p];
        if (part->in != site->range || part->out->n != arity ||
            strcmp(tuple_name(part->out), name) != 0)
            continue;
        const size_t n = site->end - site->first;
        const struct aff *inputs = site_inputs(ctx, site, n, 0);
        struct aff *values = SCRATCH(ctx, struct aff, job->n_outer + n + 2);
        for (size_t i = 0; i < job->n_outer + n; i++)
            values[i] = i < job->n_outer ? job->outer[i] : inputs[i - job->n_outer];
        values[job->n_outer + n] =
            aff_constant(ctx, num_from_int(ctx, (int64_t)(site_member(site))));
        values[job->n_outer + n + 1] = aff_var(ctx, var_local(ctx, 0));
        const struct subst subst = subst_levels(LEVEL_LOCAL, job->n_outer + n + arity, values);
        points = set_union(ctx, points, set_substitute(ctx, part->set, subst));
    }
    return points;
}

static const struct set *shadow(loom_ctx *ctx, const struct site *site, const struct set *points)
{
    if (points->n == 0 || set_is_plain_universe(points))
        return points;
    const struct conj **parts = SCRATCH(ctx, const struct conj *, points->n);
    for (size_t i = 0; i < points->n; i++)
        parts[i] = conj_shadow(ctx, points->parts[i], site_level(site));
    return set_gist(ctx, set_make(ctx, parts, points->n), site->domain.hull);
}

static void add_class(loom_ctx *ctx, const struct site *site, const struct set *rest,
                      typed_region_list *regions)
{
    static const struct {
        const char *name;
        enum loop_type type;
    } by_precedence[] = {
        {"atomic", LOOP_ATOMIC}, {"unroll", LOOP_UNROLL}, {"separate", LOOP_SEPARATE}};

    for (size_t i = 0; i < sizeof by_precedence / sizeof *by_precedence && rest->n > 0; i++) {
        const struct set *region =
            shadow(ctx, site, option_points(ctx, site, by_precedence[i].name, 1));
        const struct set *own = set_intersect(ctx, rest, region);
        if (own->n == 0)
            continue;
        LIST_PUSH(ctx, *regions, {own, by_precedence[i].type});
        rest = set_subtract_in(ctx, rest, region, site->domain.hull);
    }
    if (rest->n > 0)
        LIST_PUSH(ctx, *regions, {rest, LOOP_DEFAULT});
}

typed_region_list map_options_regions(loom_ctx *ctx, const struct site *site)
{
    typed_region_list regions = {0};
    const struct set *rest = set_universe(ctx);
    const struct set *classes = option_points(ctx, site, "separation_class", 2);
    for (size_t count = 0; classes->n > 0; count++) {
        const struct var *class = var_local(ctx, 0);
        struct aff value = aff_constant(ctx, 0);
        const enum extent extent = set_minimum(ctx, classes, aff_var(ctx, class), &value.constant);
        if (extent == EXTENT_EMPTY)
            break;
        if (extent == EXTENT_UNBOUNDED || count == MAX_CLASSES) {
            ctx_error(ctx, loom_error_limit,
                      "dimension %zu has more than the limit of %d separation classes",
                      site_member(site), MAX_CLASSES);
            place_unwind(ctx, site->job->options->place);
        }
        const struct set *region =
            shadow(ctx, site, set_substitute(ctx, classes, subst_var(class, &value)));
        add_class(ctx, site, set_intersect(ctx, rest, region), &regions);
        rest = set_subtract_in(ctx, rest, region, site->domain.hull);
        const struct aff later = aff_shift(ctx, aff_sub(ctx, aff_var(ctx, class), value), -1);
        classes = set_intersect(ctx, classes, set_from_con(ctx, con_ge(later)));
    }
    add_class(ctx, site, rest, &regions);
    return regions;
}
