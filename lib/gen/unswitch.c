#include "gen/unswitch.h"

#include "gen/uniform.h"

enum {
    /* A copy has to save this many comparisons per iteration, in a loop that has this many. */
    MIN_SAVED = 2,
    MIN_TESTED = 4,
    /* The calls in all versions of one loop. */
    MAX_CALLS = 64
};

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

/* The invariant condition that is worth a copy of the loop, or NULL. */
static const struct set *choose_switch(loom_ctx *ctx, const struct plan *loop, uint32_t level)
{
    const struct set *best = set_universe(ctx);
    size_t tested = 0;
    for (size_t i = 0; i < loop->children.n; i++) {
        const struct plan *child = loop->children.at[i];
        if (child->kind != PLAN_CALL)
            return NULL;
        const struct factors factors = factor(ctx, child->guard, level);
        tested += count_tests(factors.invariant) + count_tests(factors.varying);
        if (count_tests(factors.invariant) > count_tests(best) &&
            count_tests(factors.invariant) <= 8 && uniform_allows_set(loop, factors.invariant))
            best = factors.invariant;
    }
    return count_tests(best) >= MIN_SAVED && tested >= MIN_TESTED ? best : NULL;
}

static void append_versions(loom_ctx *ctx, plan_list *out, struct plan *loop, struct facts domain,
                            size_t calls);

static void append_version(loom_ctx *ctx, plan_list *out, const struct plan *loop,
                           const struct set *condition, bool holds, struct facts domain,
                           size_t calls)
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
    append_versions(ctx, &versions, version, known, calls);
    plan_append_guarded(ctx, out, versions, guard, domain);
}

static void append_versions(loom_ctx *ctx, plan_list *out, struct plan *loop, struct facts domain,
                            size_t calls)
{
    const bool may_copy = loop->children.n > 1 && 2 * loop->children.n <= calls &&
                          !loop->loop.is_degenerate && !ctx_is_thrifty(ctx);
    const struct set *condition =
        may_copy ? choose_switch(ctx, loop, LEVEL_DIM + (uint32_t)loop->loop.depth) : NULL;
    if (!condition) {
        LIST_PUSH(ctx, *out, loop);
        return;
    }
    const struct facts inside = facts_add_set(ctx, domain, loop->guard);
    plan_list versions = {0};
    append_version(ctx, &versions, loop, condition, true, inside, calls / 2);
    append_version(ctx, &versions, loop, condition, false, inside, calls / 2);
    plan_append_guarded(ctx, out, versions, loop->guard, domain);
}

void unswitch_append(loom_ctx *ctx, plan_list *out, struct plan *loop, struct facts domain)
{
    append_versions(ctx, out, loop, domain, MAX_CALLS);
}
