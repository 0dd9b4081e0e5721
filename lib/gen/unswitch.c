#include "gen/unswitch.h"

#include "gen/choice.h"
#include "gen/uniform.h"

/* Bounds on effort: for the complement of a condition, and for comparing all guards of a loop. */
enum { MAX_TESTS = 8, MAX_CALLS = 64 };

static size_t count_tests(const struct set *set)
{
    size_t n = 0;
    for (size_t i = 0; i < set->n; i++)
        n += set->parts[i]->n;
    return n;
}

/* The guard is invariant and varying, where only varying has variables from level on. */
struct factors {
    const struct set *invariant, *varying;
};

static struct factors factor(loom_ctx *ctx, const struct set *guard, uint32_t level)
{
    const struct conj *varying = conj_inside(ctx, guard->parts[0], level);
    const struct conj **outer = SCRATCH(ctx, const struct conj *, guard->n);
    for (size_t i = 0; i < guard->n; i++) {
        if (conj_inside(ctx, guard->parts[i], level) != varying)
            return (struct factors){set_universe(ctx), guard};
        outer[i] = conj_outside(ctx, guard->parts[i], level);
    }
    return (struct factors){set_make(ctx, outer, guard->n), set_from_conj(ctx, varying)};
}

/* The invariant condition that the innermost loop spends the most tests on, or NULL. */
static const struct set *choose_switch(loom_ctx *ctx, const struct plan *loop, uint32_t level)
{
    const struct set **conditions = SCRATCH(ctx, const struct set *, loop->children.n);
    for (size_t i = 0; i < loop->children.n; i++) {
        if (loop->children.at[i]->kind != PLAN_CALL)
            return NULL;
        conditions[i] = factor(ctx, loop->children.at[i]->guard, level).invariant;
    }
    const struct set *best = NULL;
    size_t most = 0;
    for (size_t i = 0; i < loop->children.n; i++) {
        const size_t own = count_tests(conditions[i]);
        size_t tests = 0;
        for (size_t k = i; own > 0 && k < loop->children.n; k++)
            tests += set_is_plain_equal(conditions[i], conditions[k]) ? own : 0;
        if (tests > most && own <= MAX_TESTS && uniform_allows_set(loop, conditions[i])) {
            best = conditions[i];
            most = tests;
        }
    }
    return best;
}

static void append_versions(loom_ctx *ctx, const struct site *site, plan_list *out,
                            struct plan *loop, struct facts domain, enum choice choice);

static void append_version(loom_ctx *ctx, const struct site *site, plan_list *out,
                           const struct plan *loop, const struct set *condition, bool holds,
                           struct facts domain, enum choice choice)
{
    const uint32_t level = LEVEL_DIM + (uint32_t)loop->loop.depth;
    const struct set *guard =
        holds ? condition
              : facts_gist(ctx, domain,
                           set_subtract_in(ctx, set_universe(ctx), condition, domain.hull));
    const struct facts known = facts_add_set(ctx, domain, guard);
    struct plan *version = plan_copy(ctx, loop);
    version->children = (plan_list){0};
    version->guard = set_universe(ctx);
    for (size_t i = 0; i < loop->children.n && guard->n > 0; i++) {
        struct plan *child = plan_copy(ctx, loop->children.at[i]);
        const struct factors factors = factor(ctx, child->guard, level);
        if (set_is_plain_equal(factors.invariant, condition))
            child->guard = holds ? factors.varying : set_empty(ctx);
        else
            child->guard =
                set_intersect(ctx, facts_gist(ctx, known, factors.invariant), factors.varying);
        if (child->guard->n > 0)
            LIST_PUSH(ctx, version->children, child);
    }
    if (version->children.n == 0)
        return;
    plan_hoist(ctx, version, facts_add(ctx, known, loop_invariant(ctx, &loop->loop)));
    plan_list versions = {0};
    append_versions(ctx, site, &versions, version, known, choice + 1);
    plan_append_guarded(ctx, out, versions, guard, domain);
}

static void append_versions(loom_ctx *ctx, const struct site *site, plan_list *out,
                            struct plan *loop, struct facts domain, enum choice choice)
{
    const bool may_copy =
        choice < N_CHOICES && loop->children.n > 1 && loop->children.n <= MAX_CALLS;
    const struct set *condition = may_copy ? choose_switch(ctx, loop, site_level(site)) : NULL;
    if (!condition || !site_chooses(site, choice)) {
        LIST_PUSH(ctx, *out, loop);
        return;
    }
    const struct facts inside = facts_add_set(ctx, domain, loop->guard);
    plan_list versions = {0};
    append_version(ctx, site, &versions, loop, condition, true, inside, choice);
    append_version(ctx, site, &versions, loop, condition, false, inside, choice);
    plan_append_guarded(ctx, out, versions, loop->guard, domain);
}

void unswitch_append(loom_ctx *ctx, const struct site *site, struct plan *loop, plan_list *out)
{
    append_versions(ctx, site, out, loop, site->domain, CHOICE_UNSWITCH);
}
