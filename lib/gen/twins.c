#include "gen/twins.h"

#include "gen/holes.h"

static bool are_same_cases(const struct set *a, const struct set *b)
{
    return a == b || (a && b && set_is_plain_equal(a, b));
}

static bool are_same_loops(const struct loop *a, const struct loop *b)
{
    return a->depth == b->depth && a->bounds == b->bounds && a->stride.step == b->stride.step &&
           aff_equal(a->stride.offset, b->stride.offset) && a->is_degenerate == b->is_degenerate &&
           a->band_member == b->band_member && a->is_coincident == b->is_coincident &&
           are_same_cases(a->lower_cases, b->lower_cases) &&
           are_same_cases(a->upper_cases, b->upper_cases);
}

static bool are_same_calls(const struct instances *a, const struct instances *b)
{
    for (size_t i = 0; a->statement == b->statement && i < a->statement->n; i++)
        if (!aff_equal(a->args[i], b->args[i]))
            return false;
    return a->statement == b->statement;
}

bool plans_are_twins(const struct plan *a, const struct plan *b)
{
    if (a->kind != b->kind || a->subtree != b->subtree || a->children.n != b->children.n ||
        a->kind == PLAN_LEAF || a->kind == PLAN_ASSUME ||
        (a->kind == PLAN_MARK && a->mark != b->mark) ||
        (a->kind == PLAN_LOOP && !are_same_loops(&a->loop, &b->loop)) ||
        (a->kind == PLAN_CALL && !are_same_calls(a->instances.at, b->instances.at)))
        return false;
    for (size_t i = 0; i < a->children.n; i++)
        if (!set_is_plain_equal(a->children.at[i]->guard, b->children.at[i]->guard) ||
            !plans_are_twins(a->children.at[i], b->children.at[i]))
            return false;
    return true;
}

static void add_instances(loom_ctx *ctx, struct plan *united, const struct plan *twin)
{
    for (size_t i = 0; i < twin->instances.n; i++) {
        struct instances instances = holes_put_back(ctx, twin->instances.at[i]);
        instances.set = set_restrict(ctx, instances.set, twin->domain);
        if (united->kind == PLAN_CALL && united->instances.n > 0)
            united->instances.at[0].set =
                set_union(ctx, united->instances.at[0].set, instances.set);
        else if (instances.set->n > 0 || united->kind == PLAN_CALL)
            LIST_PUSH(ctx, united->instances, instances);
    }
}

struct plan *plans_unite(loom_ctx *ctx, const struct plan *a, const struct plan *b)
{
    struct plan *united = plan_copy(ctx, a);
    united->children = (plan_list){0};
    united->instances = (instance_list){0};
    united->domain = conj_universe(ctx);
    add_instances(ctx, united, a);
    add_instances(ctx, united, b);
    for (size_t i = 0; i < a->children.n; i++)
        LIST_PUSH(ctx, united->children, plans_unite(ctx, a->children.at[i], b->children.at[i]));
    return united;
}
