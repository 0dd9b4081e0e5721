/* One dimension: its independent groups of statements, its isolated part and its loop types. */
#include "base/limits.h"
#include "gen/choice.h"
#include "gen/holes.h"
#include "gen/map_options.h"
#include "gen/order.h"
#include "gen/planner.h"
#include "gen/sparse.h"
#include "gen/stride.h"
#include "gen/uniform.h"
#include "gen/unswitch.h"
#include "set/coalesce.h"
#include "set/project.h"
#include "set/simplify.h"

/* Each condition on the outer loops that an isolated part has adds a case to the rest. */
enum { MAX_ISOLATING_CONDITIONS = 12 };

static void plan_portions(loom_ctx *ctx, const struct site *site, portion_list portions,
                          bool is_sorted, plan_list *out)
{
    if (!is_sorted)
        portions = pieces_sort(ctx, site, portions);
    struct site shared = *site;
    shared.has_rivals |= !is_sorted;
    for (size_t i = 0; i < portions.n; i++)
        plan_loop(ctx, &shared, portions.at[i], out);
}

static void plan_pieces(loom_ctx *ctx, const struct site *site, instance_list list,
                        enum loop_type type, plan_list *out)
{
    const num size =
        type == LOOP_DEFAULT && site->end < LIMIT_LOOP_DEPTH ? sparse_period(ctx, site, list) : 1;
    if (size != 1 && site_chooses(site, CHOICE_UNFLATTEN)) {
        const struct site split = site_strip_mine(ctx, site, size);
        plan_dimension(ctx, &split, sparse_split(ctx, site, list, size), out);
        return;
    }
    if (type != LOOP_UNROLL)
        list = stride_line_up(ctx, site, list);
    portion_list portions = {0};
    const bool is_sorted = pieces_split(ctx, site, list, type, &portions);
    plan_portions(ctx, site, portions, is_sorted, out);
}

static void plan_typed(loom_ctx *ctx, const struct site *site, instance_list list,
                       enum loop_type type, plan_list *out);

/* Plans the list once for where the condition holds, and once for where it does not. */
static __attribute__((noinline)) void plan_versions(loom_ctx *ctx, const struct site *site,
                                                    instance_list list, enum loop_type type,
                                                    const struct set *condition, plan_list *out)
{
    const struct set *opposite = facts_gist(
        ctx, site->domain, set_subtract_in(ctx, set_universe(ctx), condition, site->domain.hull));
    const bool is_shorter = opposite->n < condition->n;
    const struct set *guards[2] = {is_shorter ? opposite : condition,
                                   is_shorter ? condition : opposite};
    plan_list bodies[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        if (guards[i]->n == 0)
            continue;
        struct site inner = *site;
        inner.n_switches++;
        inner.domain = facts_add_set(ctx, site->domain, guards[i]);
        plan_typed(ctx, &inner, instances_restrict(ctx, list, set_universe(ctx), inner.domain),
                   type, &bodies[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        if (bodies[i].n == 0 || bodies[!i].n == 0) {
            plan_append_guarded(ctx, out, bodies[i], guards[i], site->domain);
            continue;
        }
        struct plan *version = plan_new(ctx, PLAN_BLOCK, bodies[i]);
        version->guard = guards[i];
        LIST_PUSH(ctx, *out, version);
    }
}

static void plan_typed(loom_ctx *ctx, const struct site *site, instance_list list,
                       enum loop_type type, plan_list *out)
{
    if (list.n == 0)
        return;
    const size_t first = out->n;
    const size_t n_copies = *site->job->n_copies;
    plan_pieces(ctx, site, list, type, out);
    if (out->n == first || site->is_rim || (type != LOOP_DEFAULT && type != LOOP_SEPARATE))
        return;
    const plan_list plans = {out->at + first, out->n - first, 0};
    const enum choice choice = CHOICE_UNSWITCH + site->n_switches;
    const struct set *condition =
        choice <= CHOICE_UNSWITCH_AGAIN ? unswitch_condition(ctx, site, plans) : NULL;
    if (!condition || !site_chooses(site, choice))
        return;
    out->n = first;
    *site->job->n_copies = n_copies;
    plan_versions(ctx, site, list, type, condition, out);
}

static void plan_regions(loom_ctx *ctx, const struct site *site, instance_list list,
                         typed_region_list regions, plan_list *out)
{
    if (regions.n == 1) {
        plan_typed(ctx, site, list, regions.at[0].type, out);
        return;
    }
    portion_list portions = {0};
    for (size_t i = 0; i < regions.n; i++) {
        const instance_list own = instances_restrict(ctx, list, regions.at[i].set, site->domain);
        if (own.n > 0)
            pieces_split(ctx, site, own, regions.at[i].type, &portions);
    }
    plan_portions(ctx, site, portions, portions.n <= 1, out);
}

/* The hull of the isolated points at the current dimension; false if there are none. */
static const struct conj *isolated_hull(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const struct band *band = site->band->band;
    const struct set *isolate =
        site_pull(ctx, site, band->isolate, band->n_isolate_outer + band->n);
    conj_list shadows = {0};
    for (size_t i = 0; i < list.n; i++) {
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *points =
                conj_project(ctx, list.at[i].set->parts[p], LEVEL_DIM + (uint32_t)site->end);
            for (size_t k = 0; k < isolate->n; k++) {
                const struct conj *both = conj_intersect(ctx, points, isolate->parts[k]);
                if (!facts_exclude(ctx, site->domain, both))
                    LIST_PUSH(ctx, shadows,
                              conj_gist(ctx, conj_shadow(ctx, both, site_level(site)),
                                        site->domain.hull));
            }
        }
    }
    const struct set *all =
        set_coalesce(ctx, set_make(ctx, shadows.at, shadows.n), site->domain.hull);
    return set_hull(ctx, all, site->domain.hull);
}

/* A part beside the isolated one. Its condition on the outer loops is tested at once. */
static void plan_beside(loom_ctx *ctx, const struct site *site, instance_list list,
                        enum loop_type type, plan_list *out)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, shadows->n);
    for (size_t i = 0; i < shadows->n; i++)
        parts[i] = conj_project(ctx, shadows->parts[i], site_level(site));
    const struct set *condition = facts_gist(ctx, site->domain, set_make(ctx, parts, shadows->n));
    if (condition->n <= 1 || type == LOOP_DEFAULT || type == LOOP_SEPARATE) {
        plan_typed(ctx, site, list, type, out);
        return;
    }
    struct site inner = *site;
    plan_list children = {0};
    inner.domain = facts_add_set(ctx, site->domain, condition);
    plan_typed(ctx, &inner, list, type, &children);
    plan_append_guarded(ctx, out, children, condition, site->domain);
}

static void plan_isolated(loom_ctx *ctx, const struct site *site, instance_list list,
                          const struct member *member, plan_list *out)
{
    const struct conj *hull = isolated_hull(ctx, site, list);
    if (hull->is_false) {
        plan_typed(ctx, site, list, member->type, out);
        return;
    }
    const struct conj *context = site->domain.hull;
    const struct conj *outer = conj_project(ctx, hull, site_level(site));
    if (outer->n > MAX_ISOLATING_CONDITIONS) {
        outer = conj_universe(ctx);
        /* The inner members still state them. */
        hull = site->depth + 1 < site->end ? conj_inside(ctx, hull, site_level(site)) : hull;
    }
    const struct set *isolated = set_from_conj(ctx, hull);
    const struct set *near = set_from_conj(ctx, outer);
    const struct set *started = set_from_conj(ctx, bounds_on(ctx, hull, site->depth, 1));
    const struct set *rest = set_subtract_in(ctx, set_universe(ctx), isolated, context);
    instance_list before =
        instances_restrict(ctx, list, set_subtract_in(ctx, near, started, context), site->domain);
    instance_list after = {0};
    instance_list other = {0};
    if (before.n == 0) {
        after = instances_restrict(ctx, list, rest, site->domain);
    } else {
        const struct set *past =
            set_subtract_in(ctx, set_intersect(ctx, near, started), isolated, context);
        after = instances_restrict(ctx, list, past, site->domain);
        if (after.n == 0)
            before = instances_restrict(ctx, list, rest, site->domain);
        else
            other = instances_restrict(
                ctx, list, set_subtract_in(ctx, set_universe(ctx), near, context), site->domain);
    }
    struct site rim = *site;
    struct site core = *site;
    rim.is_rim = core.is_isolated = true;
    rim.is_isolated = false;
    plan_beside(ctx, &rim, before, member->type, out);
    plan_typed(ctx, &core, instances_restrict(ctx, list, isolated, site->domain),
               member->isolated_type, out);
    plan_beside(ctx, &rim, after, member->type, out);
    plan_beside(ctx, &rim, other, member->type, out);
}

/* If every member has a constant here, plans them by value, without any set algebra. */
static bool plan_constants(loom_ctx *ctx, const struct site *site, instance_list list,
                           plan_list *out)
{
    num *values = SCRATCH(ctx, num, list.n);
    size_t *order = SCRATCH(ctx, size_t, list.n);
    for (size_t i = 0; i < list.n; i++) {
        if (!instances_fixed_at(&list.at[i], site->depth, &values[i]))
            return false;
        size_t at = i;
        for (; at > 0 && num_less(values[i], values[order[at - 1]]); at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    const struct var *dim = var_dim(ctx, site->depth);
    for (size_t i = 0; i < list.n;) {
        const struct aff value = aff_constant(ctx, values[order[i]]);
        instance_list group = {0};
        for (; i < list.n && values[order[i]] == value.constant; i++)
            LIST_PUSH(ctx, group,
                      instances_substitute(ctx, list.at[order[i]], subst_var(dim, &value)));
        const struct site inner = site_enter(ctx, site, value, site->domain);
        plan_dimension(ctx, &inner, group, out);
    }
    return true;
}

static bool isolates(const struct site *site)
{
    return site->band && site->band->band->isolate && !site->strip;
}

static bool has_map_options(const struct site *site)
{
    return site->range && site->job->options && !site->strip;
}

static void plan_group(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    const struct member *member = site->band ? &site->band->band->members[site_member(site)] : NULL;
    if (isolates(site))
        plan_isolated(ctx, site, list, member, out);
    else if (has_map_options(site))
        plan_regions(ctx, site, list, map_options_regions(ctx, site), out);
    else
        plan_typed(ctx, site, list, member && !site->strip ? member->type : LOOP_DEFAULT, out);
}

void plan_dimension(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    if (list.n == 0 || uniform_screen(ctx, site, list, out) ||
        holes_test_early(ctx, site, list, out))
        return;
    if (site->depth == site->end) {
        plan_below(ctx, site, list, out);
        return;
    }
    const bool is_cut =
        isolates(site) || (has_map_options(site) && map_options_regions(ctx, site).n != 1);
    if (!is_cut && plan_constants(ctx, site, list, out))
        return;

    const struct components groups = order_instances(ctx, site, list);
    struct site shared = *site;
    shared.has_rivals |= isolates(site) || groups.n > 1;
    for (size_t k = 0; k < groups.n; k++) {
        instance_list group = {0};
        for (size_t i = groups.starts[k]; i < groups.starts[k + 1]; i++)
            LIST_PUSH(ctx, group, list.at[groups.nodes[i]]);
        if (site->choices)
            plan_group(ctx, &shared, group, out);
        else
            choose_plan(ctx, &shared, group, plan_group, out);
    }
}
