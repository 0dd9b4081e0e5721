#include "gen/unswitch.h"

#include "gen/uniform.h"

enum {
    /* Bounds on effort: for the complement of a condition, and for comparing the guards. */
    MAX_TESTS = 8,
    MAX_GUARDS = 64,
    /* A guard counts this many times as much for each loop around it. */
    LOOP_WEIGHT = 4
};

static bool has_invariant_factor(const struct set *guard, uint32_t level)
{
    for (size_t i = 0; i < guard->n; i++)
        if (guard->parts[i]->n == 0 || guard->parts[i]->cons[0].aff.form->level >= level)
            return false;
    return true;
}

/* A condition that the guard needs, and that has no variable from level on. */
static const struct set *invariant_factor(loom_ctx *ctx, const struct set *guard, uint32_t level)
{
    const struct conj **outer = SCRATCH(ctx, const struct conj *, guard->n);
    for (size_t i = 0; i < guard->n; i++)
        outer[i] = conj_outside(ctx, guard->parts[i], level);
    return set_make(ctx, outer, guard->n);
}

struct invariant {
    const struct set *set;
    double weight;
};

typedef LIST(struct invariant) invariant_list;

static void gather(loom_ctx *ctx, plan_list plans, uint32_t level, double weight,
                   invariant_list *found)
{
    for (size_t i = 0; i < plans.n && found->n < MAX_GUARDS; i++) {
        const struct plan *plan = plans.at[i];
        if (weight > 1 && has_invariant_factor(plan->guard, level))
            LIST_PUSH(ctx, *found, {invariant_factor(ctx, plan->guard, level), weight});
        /* Tests below a context may use parameters that the site does not have. */
        if (plan->kind != PLAN_ASSUME && plan->children.n > 0)
            gather(ctx, plan->children, level, plan_repeats(plan) ? LOOP_WEIGHT * weight : weight,
                   found);
    }
}

static size_t count_tests(const struct set *set)
{
    size_t n = 0;
    for (size_t i = 0; i < set->n; i++)
        n += set->parts[i]->n;
    return n;
}

static bool has_parallel(const struct set *set, struct con con)
{
    for (size_t p = 0; p < set->n; p++) {
        for (size_t i = 0; i < set->parts[p]->n; i++) {
            const struct form *form = set->parts[p]->cons[i].aff.form;
            if (form == con.aff.form || form == con.aff.form->negated)
                return true;
        }
    }
    return false;
}

/* A guess: a test that the condition only shares in is decided in one of the two versions. */
static double tests_decided(const struct set *condition, const struct set *guard)
{
    if (set_is_plain_equal(condition, guard))
        return (double)count_tests(guard);
    double decided = 0;
    for (size_t p = 0; p < guard->n; p++)
        for (size_t i = 0; i < guard->parts[p]->n; i++)
            decided += has_parallel(condition, guard->parts[p]->cons[i]);
    return count_tests(condition) == 1 ? 0.75 * decided : 0.5 * decided;
}

struct contest {
    plan_list plans;
    invariant_list guards;
    const struct set *best;
    double most;
};

static void enter(struct contest *contest, const struct set *condition)
{
    if (count_tests(condition) > MAX_TESTS)
        return;
    for (size_t i = 0; i < contest->plans.n; i++)
        if (!uniform_allows_set(contest->plans.at[i], condition))
            return;
    double saved = 0;
    for (size_t i = 0; i < contest->guards.n; i++)
        saved += contest->guards.at[i].weight * tests_decided(condition, contest->guards.at[i].set);
    if (saved > contest->most) {
        contest->best = condition;
        contest->most = saved;
    }
}

const struct set *unswitch_condition(loom_ctx *ctx, const struct site *site, plan_list plans)
{
    struct contest contest = {.plans = plans};
    gather(ctx, plans, site_level(site), 1, &contest.guards);
    for (size_t i = 0; i < contest.guards.n; i++) {
        const struct set *guard = contest.guards.at[i].set;
        enter(&contest, guard);
        for (size_t k = 0; guard->n == 1 && guard->parts[0]->n > 1 && k < guard->parts[0]->n; k++)
            enter(&contest, set_from_con(ctx, guard->parts[0]->cons[k]));
    }
    return contest.best;
}
