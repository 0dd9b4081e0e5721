/* The nodes of a schedule tree, the ranges of a schedule map, and the leaves of both. */
#include "gen/holes.h"
#include "gen/planner.h"
#include "gen/tabulate.h"
#include "gen/uniform.h"
#include "set/coalesce.h"
#include "set/floors.h"
#include "set/simplify.h"

static void plan_call(loom_ctx *ctx, const struct site *site, const struct instances *instances,
                      plan_list *out)
{
    const struct set *guard = facts_gist(ctx, site->domain, instances->set);
    guard = tabulate_guard(ctx, site->domain, guard);
    if (guard->n == 0)
        return;
    struct plan *call = plan_new(ctx, PLAN_CALL, (plan_list){0});
    call->guard = guard;
    call->uniform = uniform_in(ctx, site->threads, instances_single(instances));
    call->domain = site->domain.hull;
    LIST_PUSH(ctx, call->instances, *instances);
    holes_append_call(ctx, out, call, site->domain);
}

/* The locals that are left tell apart instances with one schedule point: they become loops. */
static void plan_statement(loom_ctx *ctx, const struct site *site, struct instances instances,
                           plan_list *out)
{
    if (instances.has_existentials)
        instances = instances_drop_existentials(ctx, instances, site->domain);
    else if (set_level(instances.set) >= LEVEL_LOCAL)
        instances = instances_settle(ctx, instances, site->domain);
    struct aff *values = SCRATCH(ctx, struct aff, instances.n_locals);
    size_t n = 0;
    for (size_t i = 0; i < instances.n_locals; i++)
        values[i] = instances_involve(&instances, var_local(ctx, i))
                        ? aff_var(ctx, var_dim(ctx, site->depth + n++))
                        : aff_constant(ctx, 0);
    if (n == 0) {
        plan_call(ctx, site, &instances, out);
        return;
    }
    const struct site inner = site_extend(ctx, site, n);
    instances =
        instances_substitute(ctx, instances, subst_levels(LEVEL_LOCAL, instances.n_locals, values));
    instances.n_locals = 0;
    instances = instances_settle(ctx, instances, site->domain);
    if (instances.set->n > 0)
        plan_dimension(ctx, &inner, instances_single(&instances), out);
}

/* Instances that tie may run in any order, so those with equal guards are put together. */
static void plan_leaf(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    if (site->job->has_custom_leaves) {
        struct plan *leaf = plan_new(ctx, PLAN_LEAF, (plan_list){0});
        leaf->leaf_depth = site->depth;
        leaf->instances = list;
        leaf->uniform = uniform_in(ctx, site->threads, list);
        leaf->domain = site->domain.hull;
        LIST_PUSH(ctx, *out, leaf);
        return;
    }
    const size_t first = out->n;
    for (size_t i = 0; i < list.n; i++)
        plan_statement(ctx, site, list.at[i], out);
    for (size_t i = first + 2; i < out->n; i++) {
        struct plan *plan = out->at[i];
        size_t at = i;
        while (at > first && !set_is_plain_equal(out->at[at - 1]->guard, plan->guard))
            at--;
        for (size_t j = i; at > first && j >= at; j--)
            out->at[j] = j == at ? plan : out->at[j - 1];
    }
}

static void plan_node(loom_ctx *ctx, const struct site *site, const struct tree *node,
                      instance_list list, plan_list *out);

/* The set of a context or guard node, over the loops. */
static const struct set *outer_set(loom_ctx *ctx, const struct site *site, const struct tree *node)
{
    if (node->relation->n == 0)
        return set_empty(ctx);
    const struct relation_part *part = &node->relation->parts[0];
    return site_pull(ctx, site, part->set, tuple_size(part->out));
}

static plan_list plan_child_given(loom_ctx *ctx, struct site *inner, const struct tree *node,
                                  const struct set *given, instance_list list)
{
    plan_list children = {0};
    instance_list live = {0};
    inner->domain = facts_add_set(ctx, inner->domain, given);
    for (size_t i = 0; i < list.n && given->n > 0; i++) {
        const struct instances instances = set_has_floors(list.at[i].set)
                                               ? instances_settle(ctx, list.at[i], inner->domain)
                                               : list.at[i];
        if (instances.set->n > 0)
            LIST_PUSH(ctx, live, instances);
    }
    plan_node(ctx, inner, node->children[0], live, &children);
    return children;
}

/* The constraints of conj that use none of the parameters after the first n_old. */
static const struct conj *without_new_params(loom_ctx *ctx, const struct conj *conj,
                                             struct params params, size_t n_old)
{
    for (size_t i = conj->n; i-- > 0;) {
        size_t k = n_old;
        while (k < params.n && !form_involves(conj->cons[i].aff.form, params.vars[k]))
            k++;
        if (k < params.n)
            conj = conj_without(ctx, conj, i);
    }
    return conj;
}

static void plan_assuming(loom_ctx *ctx, const struct site *site, const struct tree *node,
                          instance_list list, plan_list *out)
{
    struct site inner = *site;
    const struct set *assumed = set_gist(ctx, outer_set(ctx, site, node), site->domain.hull);
    inner.params = params_merge(ctx, site->params, relation_params(node->relation));
    if (inner.params.n > site->params.n)
        inner.threads = params_merge(
            ctx, site->threads,
            (struct params){inner.params.n - site->params.n, inner.params.vars + site->params.n});
    struct plan *plan =
        plan_new(ctx, PLAN_ASSUME, plan_child_given(ctx, &inner, node, assumed, list));
    if (plan->children.n == 0)
        return;
    plan->assumed.set = assumed;
    plan->assumed.params = inner.params;
    plan->assumed.n_new = inner.params.n - site->params.n;
    if (site->depth > site->job->first_depth) {
        const struct set *shared = plan_shared_guard(ctx, plan->children, inner.domain, 0);
        plan->guard =
            set_from_conj(ctx, without_new_params(ctx, set_hull(ctx, shared, site->domain.hull),
                                                  inner.params, site->params.n));
    }
    LIST_PUSH(ctx, *out, plan);
}

/* A promise about the outer loops need not hold in their idle iterations, so those stay out. */
static void plan_context(loom_ctx *ctx, const struct site *site, const struct tree *node,
                         instance_list list, plan_list *out)
{
    const struct relation *context = node->relation;
    const bool is_about_loops = context->n > 0 && set_level(context->parts[0].set) >= LEVEL_LOCAL;
    const struct set *busy = set_universe(ctx);
    if (is_about_loops &&
        !set_is_plain_universe(facts_gist(ctx, site->domain, outer_set(ctx, site, node))))
        busy = instances_points(ctx, list, site->domain);
    struct site inner = *site;
    plan_list children = {0};
    inner.domain = facts_add_set(ctx, site->domain, busy);
    if (busy->n > 0)
        plan_assuming(ctx, &inner, node, list, &children);
    plan_append_guarded(ctx, out, children, busy, site->domain);
}

static void plan_guard(loom_ctx *ctx, const struct site *site, const struct tree *node,
                       instance_list list, plan_list *out)
{
    struct site inner = *site;
    const struct set *promised = outer_set(ctx, site, node);
    const struct set *guard = facts_gist(ctx, site->domain, promised);
    inner.threads = uniform_in_set(ctx, site->threads, guard);
    const plan_list children = plan_child_given(ctx, &inner, node, guard, list);
    if (!set_is_plain_equal(guard, promised))
        for (size_t i = 0; i < children.n; i++)
            children.at[i]->is_sheltered = true;
    plan_append_guarded(ctx, out, children, guard, site->domain);
}

static void plan_mark(loom_ctx *ctx, const struct site *site, const struct tree *node,
                      instance_list list, plan_list *out)
{
    plan_list children = {0};
    plan_node(ctx, site, node->children[0], list, &children);
    if (children.n == 0)
        return;
    struct plan *plan = plan_new(ctx, PLAN_MARK, children);
    plan->mark = node->mark;
    plan->subtree = node;
    plan->guard = plan_shared_guard(ctx, children, site->domain, LEVEL_END);
    plan->instances = list;
    plan->domain = site->domain.hull;
    LIST_PUSH(ctx, *out, plan);
}

static instance_list extend(loom_ctx *ctx, const struct site *site,
                            const struct relation *extension, instance_list list)
{
    instance_list extended = {0};
    for (size_t i = 0; i < list.n; i++)
        LIST_PUSH(ctx, extended, list.at[i]);
    /* An idle iteration here may be a busy one of a rival loop, which runs the extension too. */
    const struct set *busy =
        site->has_rivals ? instances_points(ctx, list, site->domain) : set_universe(ctx);
    for (size_t p = 0; p < extension->n; p++) {
        const struct relation_part *part = &extension->parts[p];
        const size_t n_in = tuple_size(part->in);
        struct aff *values = site_inputs(ctx, site, n_in, part->out->n);
        for (size_t i = 0; i < part->out->n; i++)
            values[n_in + i] = aff_var(ctx, var_local(ctx, i));
        instances_add(ctx, &extended, part->out, part->set, values, n_in + part->out->n, busy,
                      site->domain);
    }
    return extended;
}

static void plan_band(loom_ctx *ctx, const struct site *site, const struct tree *node,
                      instance_list list, plan_list *out)
{
    struct site inner = site_extend(ctx, site, node->band->n);
    inner.band = node;
    list = instances_trim(ctx, list, site->domain);
    plan_dimension(ctx, &inner, instances_schedule(ctx, list, node, site->depth, site->domain),
                   out);
}

static void plan_node(loom_ctx *ctx, const struct site *site, const struct tree *node,
                      instance_list list, plan_list *out)
{
    for (; list.n > 0; node = node->children[0]) {
        ctx_spend(ctx, 1);
        switch (node->kind) {
        case TREE_FILTER:
        case TREE_DOMAIN:
            list = instances_filter(ctx, list, node->relation, site->domain);
            continue;
        case TREE_EXTENSION:
            list = extend(ctx, site, node->relation, list);
            continue;
        case TREE_EXPANSION:
            list = instances_expand(ctx, list, node->relation, site->domain);
            continue;
        case TREE_SEQUENCE:
        case TREE_SET:
            for (size_t i = 0; i < node->n_children; i++)
                plan_node(ctx, site, node->children[i], list, out);
            return;
        case TREE_BAND:
            plan_band(ctx, site, node, list, out);
            return;
        case TREE_CONTEXT:
            plan_context(ctx, site, node, list, out);
            return;
        case TREE_GUARD:
            plan_guard(ctx, site, node, list, out);
            return;
        case TREE_MARK:
            plan_mark(ctx, site, node, list, out);
            return;
        case TREE_LEAF:
            plan_leaf(ctx, site, list, out);
            return;
        }
    }
}

void plan_below(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    if (site->band)
        plan_node(ctx, site, site->band->children[0], list, out);
    else
        plan_leaf(ctx, site, list, out);
}

plan_list plan_tree(loom_ctx *ctx, const struct site *site, const struct tree *root)
{
    /* A context right under the root is known before any statement is looked at. */
    const struct tree *child = root->children[0];
    struct facts domain = site->domain;
    if (child->kind == TREE_CONTEXT)
        domain =
            facts_add_set(ctx, domain, set_gist(ctx, outer_set(ctx, site, child), domain.hull));
    instance_list list = {0};
    for (size_t p = 0; p < root->relation->n; p++) {
        const struct relation_part *part = &root->relation->parts[p];
        if (part->out)
            instances_add(ctx, &list, part->out, part->set,
                          aff_variables(ctx, LEVEL_LOCAL, part->out->n), part->out->n,
                          set_universe(ctx), domain);
    }
    plan_list plans = {0};
    plan_node(ctx, site, child, list, &plans);
    return plans;
}

static void add_scheduled(loom_ctx *ctx, const struct site *site, const struct relation_part *part,
                          instance_list *list)
{
    const size_t n_in = part->in->n;
    const size_t n_outer = site->job->n_outer;
    struct aff *values = SCRATCH(ctx, struct aff, n_in + part->out->n);
    for (size_t i = 0; i < n_in; i++)
        values[i] = aff_var(ctx, var_local(ctx, i));
    for (size_t i = 0; i < part->out->n; i++)
        values[n_in + i] = i < n_outer ? site->job->outer[i]
                                       : aff_var(ctx, var_dim(ctx, site->depth + i - n_outer));
    instances_add(ctx, list, part->in, part->set, values, n_in + part->out->n, set_universe(ctx),
                  site->domain);
}

plan_list plan_map(loom_ctx *ctx, const struct site *site, const struct relation *schedule)
{
    plan_list plans = {0};
    const struct tuple_index ranges = tuple_index_make(ctx, schedule->n);
    for (size_t first = 0; first < schedule->n; first++) {
        const struct tuple *range = schedule->parts[first].out;
        if (tuple_index_add(ranges, NULL, range, first) != first)
            continue;
        struct site inner = site_extend(ctx, site, range->n - site->job->n_outer);
        instance_list list = {0};
        inner.range = range;
        for (size_t p = first; p < schedule->n; p++)
            if (schedule->parts[p].out == range)
                add_scheduled(ctx, site, &schedule->parts[p], &list);
        plan_dimension(ctx, &inner, list, &plans);
    }
    return plans;
}
