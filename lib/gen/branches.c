#include "gen/branches.h"

#include "gen/twins.h"
#include "gen/uniform.h"
#include "set/coalesce.h"
#include "set/lattice.h"
#include "set/query.h"

enum { MAX_PASSED = 6 };

/* Tests that would nest deeper than this are written one after the other. */
enum { MAX_NESTED_IFS = 100 };

static struct plan *with_guard(loom_ctx *ctx, struct plan *plan, const struct set *guard)
{
    if (guard == plan->guard)
        return plan;
    struct plan *copy = plan_copy(ctx, plan);
    copy->guard = guard;
    return copy;
}

static bool are_disjoint(loom_ctx *ctx, const struct set *a, const struct set *b,
                         struct facts facts)
{
    for (size_t i = 0; i < a->n; i++)
        for (size_t j = 0; j < b->n; j++)
            if (a->parts[i]->n == 0 || b->parts[j]->n == 0 ||
                !facts_exclude(ctx, facts, conj_intersect(ctx, a->parts[i], b->parts[j])))
                return false;
    return true;
}

/* Lets an earlier twin run for the plan too, if nothing between them runs together with it. */
static bool join_twin(loom_ctx *ctx, const struct plan *plan, const struct set *guard,
                      struct facts facts, plan_list *out)
{
    const size_t first = out->n > MAX_PASSED ? out->n - MAX_PASSED : 0;
    size_t twin = out->n;
    while (twin > first && !plans_are_twins(out->at[twin - 1], plan))
        twin--;
    if (twin-- == first)
        return false;
    for (size_t i = twin; i < out->n; i++)
        if (!are_disjoint(ctx, out->at[i]->guard, guard, facts))
            return false;
    out->at[twin] = plans_unite(ctx, out->at[twin], plan);
    out->at[twin]->guard = facts_gist(ctx, facts, set_union(ctx, out->at[twin]->guard, guard));
    return true;
}

static void prepare(loom_ctx *ctx, plan_list plans, struct facts facts, plan_list *out)
{
    for (size_t i = 0; i < plans.n; i++) {
        struct plan *plan = plans.at[i];
        const struct set *guard = facts_gist(ctx, facts, plan->guard);
        if (plan->kind == PLAN_BLOCK && set_is_plain_universe(guard)) {
            prepare(ctx, plan->children, facts, out);
        } else if (guard->n > 1 && !ctx->options.allow_or) {
            guard = set_disjoint(ctx, guard, facts.hull);
            for (size_t p = 0; p < guard->n; p++)
                LIST_PUSH(ctx, *out, with_guard(ctx, plan, set_from_conj(ctx, guard->parts[p])));
        } else if (guard->n > 0 &&
                   !(ctx->options.allow_or && join_twin(ctx, plan, guard, facts, out))) {
            LIST_PUSH(ctx, *out, with_guard(ctx, plan, guard));
        }
    }
}

plan_list branches_prepare(loom_ctx *ctx, plan_list plans, struct facts facts)
{
    plan_list prepared = {0};
    prepare(ctx, plans, facts, &prepared);
    return prepared;
}

static bool needs(loom_ctx *ctx, const struct plan *plan, struct facts facts, struct con con)
{
    if (!uniform_allows(plan, con.aff.form))
        return false;
    for (size_t i = 0; i < plan->guard->n; i++) {
        const struct conj *part = plan->guard->parts[i];
        if (part->n == 0 ||
            (!conj_states(part, con) &&
             !facts_imply(ctx, (struct facts){conj_intersect(ctx, facts.hull, part), facts.cases},
                          con)))
            return false;
    }
    return true;
}

static bool needs_all(loom_ctx *ctx, const struct plan *plan, struct facts facts,
                      const struct set *condition)
{
    if (set_is_plain_universe(plan->guard))
        return false;
    if (set_is_plain_equal(plan->guard, condition))
        return true;
    if (condition->n > 1)
        return condition->n <= 4 &&
               set_subtract_in(ctx, plan->guard, condition, facts.hull)->n == 0;
    for (size_t i = 0; i < condition->parts[0]->n; i++)
        if (!needs(ctx, plan, facts, condition->parts[0]->cons[i]))
            return false;
    return true;
}

static const struct conj *needed_part(loom_ctx *ctx, const struct plan *plan, struct facts facts,
                                      const struct conj *conj)
{
    con_list kept = {0};
    for (size_t i = 0; i < conj->n; i++)
        if (needs(ctx, plan, facts, conj->cons[i]))
            LIST_PUSH(ctx, kept, conj->cons[i]);
    return conj_select(ctx, conj, kept.at, kept.n);
}

/* The part of the conjunction that the longest run of plans needs. NULL if only the first does. */
static const struct conj *common_part(loom_ctx *ctx, plan_list plans, struct facts facts,
                                      const struct conj *conj)
{
    size_t run = 1;
    for (; run < plans.n; run++) {
        const struct conj *kept = needed_part(ctx, plans.at[run], facts, conj);
        if (kept->n == 0)
            break;
        conj = kept;
    }
    return run > 1 ? conj : NULL;
}

/* Whether a later plan needs the lattice too, and those before it are for other residues. */
static bool recurs(loom_ctx *ctx, plan_list plans, struct facts facts, const struct conj *lattice)
{
    const struct set *set = set_from_conj(ctx, lattice);
    for (size_t i = 1; i < plans.n && i <= MAX_PASSED; i++)
        if (!are_disjoint(ctx, plans.at[i]->guard, set, facts))
            return needs_all(ctx, plans.at[i], facts, set);
    return false;
}

/* A part of the first guard that later plans have too, or else all of it. */
static const struct set *choose_condition(loom_ctx *ctx, plan_list plans, struct facts facts)
{
    const struct set *first = plans.at[0]->guard;
    if (plans.n == 1 || (first->n == 1 && first->parts[0]->n == 1))
        return first;
    const struct conj *shared = set_hull(ctx, first, facts.hull);
    if (shared->has_lattice && recurs(ctx, plans, facts, lattice_of(ctx, shared)))
        shared = lattice_of(ctx, shared);
    else
        shared = common_part(ctx, plans, facts, shared);
    if (!shared)
        return first;
    shared = facts_gist_conj(ctx, facts, shared);
    return shared->n > 0 && !shared->is_false ? set_from_conj(ctx, shared) : first;
}

/* The plan as it stands in the true branch. Facts may fail to show that its guard is met. */
static struct plan *inside(loom_ctx *ctx, struct plan *plan, const struct set *condition)
{
    if (set_is_plain_equal(plan->guard, condition))
        return with_guard(ctx, plan, set_universe(ctx));
    return plan;
}

/* Whether an unguarded plan runs nothing without the condition, and the next would test it again.
 */
static bool is_bridge(loom_ctx *ctx, const struct plan *plan, const struct plan *next,
                      struct facts facts, const struct set *condition)
{
    if (condition->n != 1 || !uniform_allows_set(plan, condition) ||
        !needs_all(ctx, next, facts, condition))
        return false;
    for (size_t i = 0; i < condition->parts[0]->n; i++)
        if (!plan_enforces(ctx, plan, facts.hull, condition->parts[0]->cons[i]))
            return false;
    return true;
}

struct branches branches_take(loom_ctx *ctx, plan_list *plans, size_t open_ifs, struct facts facts)
{
    const size_t window = open_ifs < MAX_NESTED_IFS ? plans->n : 1;
    struct branches branches = {
        .condition = choose_condition(ctx, (plan_list){plans->at, window, window}, facts)};
    LIST_PUSH(ctx, branches.when_true, inside(ctx, plans->at[0], branches.condition));
    /* A plan may move ahead of those that never run together with it. */
    struct plan *passed[MAX_PASSED];
    size_t n_passed = 0;
    size_t next = 1;
    for (; next < window && n_passed < MAX_PASSED; next++) {
        struct plan *plan = plans->at[next];
        if (set_is_plain_universe(plan->guard)) {
            if (n_passed > 0 || next + 1 == window ||
                !is_bridge(ctx, plan, plans->at[next + 1], facts, branches.condition))
                break;
            LIST_PUSH(ctx, branches.when_true, plan);
            continue;
        }
        const bool is_true = needs_all(ctx, plan, facts, branches.condition);
        bool is_taken = is_true || (ctx->options.allow_else &&
                                    are_disjoint(ctx, plan->guard, branches.condition, facts));
        is_taken = is_taken && uniform_allows_set(plan, branches.condition);
        for (size_t i = 0; i < n_passed && is_taken; i++)
            is_taken = are_disjoint(ctx, plan->guard, passed[i]->guard, facts);
        if (is_taken && is_true)
            LIST_PUSH(ctx, branches.when_true, inside(ctx, plan, branches.condition));
        else if (is_taken)
            LIST_PUSH(ctx, branches.when_false, plan);
        else
            passed[n_passed++] = plan;
    }
    while (n_passed > 0)
        plans->at[--next] = passed[--n_passed];
    plans->at += next;
    plans->n -= next;
    return branches;
}
