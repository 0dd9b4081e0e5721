#include "gen/uniform.h"

#include "gen/planner.h"
#include "gen/unroll.h"
#include "set/coalesce.h"
#include "set/project.h"

static size_t count_uniform(instance_list list, const struct var *thread)
{
    size_t n = 0;
    for (size_t i = 0; i < list.n; i++)
        n += !instances_involve(&list.at[i], thread);
    return n;
}

static struct params without(loom_ctx *ctx, struct params params, size_t position)
{
    const struct var **vars = STORE(ctx, const struct var *, params.n - 1);
    for (size_t i = 0; i + 1 < params.n; i++)
        vars[i] = params.vars[i + (i >= position)];
    return (struct params){params.n - 1, vars};
}

struct params uniform_in(loom_ctx *ctx, struct params threads, instance_list list)
{
    for (size_t k = threads.n; k-- > 0;)
        if (count_uniform(list, threads.vars[k]) == 0)
            threads = without(ctx, threads, k);
    return threads;
}

struct params uniform_in_set(loom_ctx *ctx, struct params threads, const struct set *set)
{
    for (size_t k = threads.n; k-- > 0;)
        if (set_involves(set, threads.vars[k]))
            threads = without(ctx, threads, k);
    return threads;
}

static bool uses_any(const struct form *form, struct params threads)
{
    for (size_t k = 0; k < threads.n; k++)
        if (form_involves(form, threads.vars[k]))
            return true;
    return false;
}

bool uniform_allows(const struct plan *plan, const struct form *form)
{
    return !uses_any(form, plan->uniform);
}

bool uniform_allows_set(const struct plan *plan, const struct set *set)
{
    for (size_t k = 0; k < plan->uniform.n; k++)
        if (set_involves(set, plan->uniform.vars[k]))
            return false;
    return true;
}

/* The instances of all threads together: each number becomes a local, and a further argument. */
static struct instances hide(loom_ctx *ctx, const struct site *site, struct instances instances)
{
    const struct params threads = site->threads;
    const struct params unused = uniform_in(ctx, threads, instances_single(&instances));
    if (unused.n == threads.n)
        return instances;
    const struct params all = params_merge(ctx, unused, threads);
    const struct params used = {all.n - unused.n, all.vars + unused.n};

    con_list stated = {0};
    for (size_t i = 0; i < site->domain.hull->n; i++)
        if (uses_any(site->domain.hull->cons[i].aff.form, threads))
            LIST_PUSH(ctx, stated, site->domain.hull->cons[i]);
    const struct conj *range = conj_from_normal(ctx, stated.at, stated.n);
    const uint32_t first = LEVEL_LOCAL + (uint32_t)instances.n_locals;
    const struct aff *locals = aff_variables(ctx, first, all.n);
    for (size_t k = 0; k < all.n; k++) {
        const struct var *thread = k < used.n ? used.vars[k] : unused.vars[k - used.n];
        range = conj_substitute(ctx, range, subst_var(thread, &locals[k]));
        instances = instances_substitute(ctx, instances, subst_var(thread, &locals[k]));
    }

    const size_t n = instances_count_args(&instances);
    struct aff *args = STORE(ctx, struct aff, n + used.n);
    for (size_t i = 0; i < n + used.n; i++)
        args[i] = i < n ? instances.args[i] : locals[i - n];
    instances.args = args;
    instances.hidden = used;
    instances.n_locals += used.n;
    instances.set =
        set_restrict(ctx, instances.set, conj_project(ctx, range, first + (uint32_t)used.n));
    return instances_settle(ctx, instances, site->domain);
}

instance_list uniform_reveal(loom_ctx *ctx, instance_list list, struct facts domain)
{
    instance_list revealed = {0};
    for (size_t i = 0; i < list.n; i++) {
        struct instances instances = list.at[i];
        const struct conj *own = conj_universe(ctx);
        for (size_t k = 0; k < instances.hidden.n; k++)
            own = conj_add(
                ctx, own,
                con_eq(aff_sub(ctx, instances.args[instances.statement->n + instances.n_holes + k],
                               aff_var(ctx, instances.hidden.vars[k]))));
        instances.hidden = (struct params){0};
        instance_list kept = instances_single(&instances);
        if (own->n > 0)
            kept = instances_restrict(ctx, kept, set_from_conj(ctx, own), domain);
        if (kept.n > 0)
            LIST_PUSH(ctx, revealed, kept.at[0]);
    }
    return revealed;
}

/* Where the dimension is not before (sign 1) or not past (sign -1) all the instances. */
static const struct set *reached(loom_ctx *ctx, const struct site *site, instance_list list,
                                 num sign)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    const struct conj **bounds = SCRATCH(ctx, const struct conj *, shadows->n);
    for (size_t i = 0; i < shadows->n; i++) {
        bounds[i] = bounds_on(ctx, shadows->parts[i], site->depth, sign);
        if (bounds[i]->n == 0)
            return set_universe(ctx);
    }
    return set_make(ctx, bounds, shadows->n);
}

static bool loses_bound(loom_ctx *ctx, const struct site *site, instance_list before,
                        instance_list after, num sign)
{
    return set_is_plain_universe(reached(ctx, site, after, sign)) &&
           !set_is_plain_universe(reached(ctx, site, before, sign));
}

static bool has_type(const struct site *site, enum loop_type type)
{
    const struct member *member = &site->band->band->members[site_member(site)];
    return member->type == type || (site->band->band->isolate && member->isolated_type == type);
}

/* The input asks for loops that use a thread's number if those for all threads cannot be made. */
static void plan_together(loom_ctx *ctx, const struct site *site, instance_list list,
                          plan_list *out)
{
    instance_list hidden = {0};
    for (size_t i = 0; i < list.n; i++) {
        const struct instances instances = hide(ctx, site, list.at[i]);
        if (instances.set->n > 0)
            LIST_PUSH(ctx, hidden, instances);
    }
    const bool is_feasible = !loses_bound(ctx, site, list, hidden, 1) &&
                             !loses_bound(ctx, site, list, hidden, -1) &&
                             (!has_type(site, LOOP_UNROLL) || unroll_fits(ctx, site, hidden));
    struct site screened = *site;
    screened.n_screened = site->depth + 1;
    plan_dimension(ctx, &screened, is_feasible ? hidden : list, out);
}

/*
 * Only the stretch of the dimension that has statements uniform in the thread is run by all threads
 * together. Before and after it, each keeps to its own iterations.
 */
static void plan_stretches(loom_ctx *ctx, const struct site *site, instance_list list,
                           const struct var *thread, plan_list *out)
{
    const struct conj *context = site->domain.hull;
    instance_list uniform = {0};
    instance_list varying = {0};
    for (size_t i = 0; i < list.n; i++) {
        if (instances_involve(&list.at[i], thread))
            LIST_PUSH(ctx, varying, list.at[i]);
        else
            LIST_PUSH(ctx, uniform, hide(ctx, site, list.at[i]));
    }
    const struct set *started = set_coalesce(ctx, reached(ctx, site, uniform, 1), context);
    const struct set *unfinished = set_coalesce(ctx, reached(ctx, site, uniform, -1), context);
    const instance_list before = instances_restrict(
        ctx, varying, set_subtract_in(ctx, set_universe(ctx), started, context), site->domain);
    const instance_list after = instances_restrict(
        ctx, varying, set_subtract_in(ctx, started, unfinished, context), site->domain);

    const struct set *stretch = set_intersect(ctx, started, unfinished);
    instance_list within = {0};
    for (size_t i = 0; i < list.n; i++) {
        instance_list own = instances_single(&list.at[i]);
        if (instances_involve(own.at, thread))
            own = instances_restrict(ctx, own, stretch, site->domain);
        if (own.n > 0)
            LIST_PUSH(ctx, within, own.at[0]);
    }
    struct site shared = *site;
    shared.has_rivals |= before.n + after.n > 0;
    plan_dimension(ctx, &shared, before, out);
    plan_together(ctx, &shared, within, out);
    plan_dimension(ctx, &shared, after, out);
}

bool uniform_screen(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    if (site->threads.n == 0 || site->n_screened > site->depth)
        return false;
    struct site inner = *site;
    list = uniform_reveal(ctx, list, site->domain);
    if (site->depth < site->end)
        inner.threads = uniform_in(ctx, site->threads, list);
    const struct var *rarest = NULL;
    size_t fewest = list.n;
    for (size_t k = 0; k < inner.threads.n; k++) {
        const size_t n = count_uniform(list, inner.threads.vars[k]);
        rarest = n < fewest ? inner.threads.vars[k] : rarest;
        fewest = n < fewest ? n : fewest;
    }
    if (site->depth == site->end) {
        plan_below(ctx, &inner, list, out);
    } else if (!rarest) {
        inner.n_screened = site->depth + 1;
        plan_dimension(ctx, &inner, list, out);
    } else if (has_type(site, LOOP_ATOMIC)) {
        plan_together(ctx, &inner, list, out);
    } else {
        plan_stretches(ctx, &inner, list, rarest, out);
    }
    return true;
}
