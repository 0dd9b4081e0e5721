#include "gen/facts.h"

#include "set/coalesce.h"
#include "set/query.h"
#include "set/simplify.h"

enum { MAX_CASES = 8 };

struct facts facts_add(loom_ctx *ctx, struct facts facts, const struct conj *conj)
{
    if (conj->n == 0)
        return facts;
    facts.hull = conj_intersect(ctx, facts.hull, conj);
    if (!facts.cases)
        return facts;

    const struct conj *live[MAX_CASES];
    size_t n = 0;
    for (size_t i = 0; i < facts.cases->n; i++) {
        if (conj_implies_all(ctx, facts.hull, facts.cases->parts[i]))
            return (struct facts){facts.hull, NULL};
        if (!conj_excludes(ctx, facts.hull, facts.cases->parts[i]))
            live[n++] = facts.cases->parts[i];
    }
    if (n == facts.cases->n)
        return facts;
    return facts_add_set(ctx, (struct facts){facts.hull, NULL}, set_make(ctx, live, n));
}

struct facts facts_add_set(loom_ctx *ctx, struct facts facts, const struct set *set)
{
    facts = facts_add(ctx, facts, set_hull(ctx, set, facts.hull));
    if (set->n <= 1 || set->n > MAX_CASES)
        return facts;
    if (facts.cases && facts.cases->n * set->n <= 2 * (size_t)MAX_CASES) {
        const struct set *both = set_intersect(ctx, facts.cases, set);
        if (both->n <= 1)
            return facts_add_set(ctx, (struct facts){facts.hull, NULL}, both);
        set = both->n <= MAX_CASES ? both : set;
    }
    facts.cases = set;
    return facts;
}

struct facts facts_deny(loom_ctx *ctx, struct facts facts, const struct set *set)
{
    size_t cases = 1;
    for (size_t i = 0; i < set->n && cases <= MAX_CASES; i++)
        cases *= set->parts[i]->n;
    if (cases > MAX_CASES)
        return facts;
    return facts_add_set(ctx, facts, set_subtract_in(ctx, set_universe(ctx), set, facts.hull));
}

const struct set *facts_restrict(loom_ctx *ctx, struct facts facts, const struct set *set)
{
    set = set_restrict(ctx, set, facts.hull);
    return facts.cases ? set_intersect(ctx, set, facts.cases) : set;
}

bool facts_exclude(loom_ctx *ctx, struct facts facts, const struct conj *conj)
{
    if (conj_excludes(ctx, facts.hull, conj))
        return true;
    for (size_t i = 0; facts.cases && i < facts.cases->n; i++)
        if (!conj_excludes(ctx, facts.hull, conj_intersect(ctx, conj, facts.cases->parts[i])))
            return false;
    return facts.cases != NULL;
}

static bool cases_imply(loom_ctx *ctx, con_list given, const struct set *cases, struct con con)
{
    const size_t n_given = given.n;
    for (size_t i = 0; i < cases->n; i++) {
        given.n = n_given;
        for (size_t c = 0; c < cases->parts[i]->n; c++)
            LIST_PUSH(ctx, given, cases->parts[i]->cons[c]);
        if (!cons_imply(ctx, given.at, given.n, con) &&
            !cons_exclude(ctx, given.at, n_given, cases->parts[i]))
            return false;
    }
    return true;
}

bool facts_imply(loom_ctx *ctx, struct facts facts, struct con con)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const bool is_implied =
        conj_implies(ctx, facts.hull, con) ||
        (facts.cases &&
         cases_imply(ctx, cons_join(ctx, facts.hull, conj_universe(ctx)), facts.cases, con));
    arena_release(&ctx->scratch, mark);
    return is_implied;
}

const struct conj *facts_gist_conj(loom_ctx *ctx, struct facts facts, const struct conj *conj)
{
    conj = conj_gist(ctx, conj, facts.hull);
    if (!facts.cases || conj->n == 0)
        return conj;
    if (facts_exclude(ctx, facts, conj))
        return conj_false(ctx);
    for (size_t i = conj->n; i-- > 0;) {
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        con_list others = cons_join(ctx, facts.hull, conj);
        others.at[facts.hull->n + i] = others.at[--others.n];
        const bool is_implied = cases_imply(ctx, others, facts.cases, conj->cons[i]);
        arena_release(&ctx->scratch, mark);
        if (is_implied)
            conj = conj_without(ctx, conj, i);
    }
    return conj;
}

const struct set *facts_gist(loom_ctx *ctx, struct facts facts, const struct set *set)
{
    if (set_is_plain_universe(set))
        return set;
    if (set->n == 1)
        return set_from_conj(ctx, facts_gist_conj(ctx, facts, set->parts[0]));
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    for (size_t i = 0; i < set->n; i++)
        parts[i] = facts_gist_conj(ctx, facts, set->parts[i]);
    set = set_coalesce(ctx, set_make(ctx, parts, set->n), facts.hull);
    arena_release(&ctx->scratch, mark);
    set = set_widen_parts(ctx, set, facts.hull);
    if (!facts.cases || set->n <= 1 || set->n > MAX_CASES)
        return set;
    /* The parts may differ only in which of the cases they are. */
    const struct conj *hull = set_hull(ctx, set, facts.hull);
    if (set_subtract_in(ctx, set_restrict(ctx, facts.cases, hull), set, facts.hull)->n > 0)
        return set;
    return set_from_conj(ctx, facts_gist_conj(ctx, facts, hull));
}
