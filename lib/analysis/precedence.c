#include "analysis/precedence.h"

#include "set/query.h"

const struct set *set_without_empty_parts(loom_ctx *ctx, const struct set *set)
{
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++)
        if (!conj_is_empty(ctx, set->parts[i]))
            LIST_PUSH(ctx, parts, set->parts[i]);
    return parts.n == set->n ? set : set_make(ctx, parts.at, parts.n);
}

static const struct set *where(loom_ctx *ctx, const struct set *set, struct con con)
{
    return set_restrict(ctx, set, conj_make(ctx, &con, 1));
}

/* The moments of two runs belong to the same nodes for as long as they take the same children. */
static bool part_ways(const struct run *a, const struct run *b, size_t level)
{
    return a->moments[level].kind != MOMENT_MEMBER &&
           a->moments[level].value.constant != b->moments[level].value.constant;
}

lead_list leads_of(loom_ctx *ctx, const struct set *set, const struct run *a, const struct run *b)
{
    lead_list leads = {0};
    for (size_t k = 0; k < a->n_moments && k < b->n_moments && set->n > 0; k++) {
        if (a->moments[k].kind == MOMENT_SET && part_ways(a, b, k))
            break;
        const struct aff lead = aff_sub(ctx, b->moments[k].value, a->moments[k].value);
        if (aff_is_constant(lead) && lead.constant == 0)
            continue;
        const struct set *ahead =
            set_without_empty_parts(ctx, where(ctx, set, con_ge(aff_shift(ctx, lead, -1))));
        if (ahead->n > 0)
            LIST_PUSH(ctx, leads, (struct lead){ahead, k});
        set = where(ctx, set, con_eq(lead));
        if (ahead->n > 0)
            set = set_without_empty_parts(ctx, set);
    }
    return leads;
}

const struct set *where_before(loom_ctx *ctx, const struct set *set, const struct run *a,
                               const struct run *b)
{
    const lead_list leads = leads_of(ctx, set, a, b);
    const struct set *before = set_empty(ctx);
    for (size_t i = 0; i < leads.n; i++)
        before = set_union(ctx, before, leads.at[i].set);
    return before;
}

bool runs_are_sequenced(const struct run *a, const struct run *b)
{
    for (size_t k = 0; k < a->n_moments && k < b->n_moments; k++)
        if (part_ways(a, b, k))
            return a->moments[k].kind == MOMENT_SEQUENCE;
    return false;
}

const struct set *where_unordered(loom_ctx *ctx, const struct set *set, const struct run *a,
                                  const struct run *b)
{
    if (runs_are_sequenced(a, b))
        return set_empty(ctx);
    con_list ties = {0};
    for (size_t k = 0; k < a->n_moments && k < b->n_moments && !part_ways(a, b, k); k++)
        LIST_PUSH(ctx, ties, con_eq(aff_sub(ctx, a->moments[k].value, b->moments[k].value)));
    return set_without_empty_parts(ctx, set_restrict(ctx, set, conj_make(ctx, ties.at, ties.n)));
}

size_t run_depth_at(const struct run *run, size_t level)
{
    size_t depth = 0;
    for (size_t k = 0; k < level; k++)
        depth += run->moments[k].kind == MOMENT_MEMBER;
    return depth;
}

const struct set *where_distinct(loom_ctx *ctx, const struct set *set, struct instance a,
                                 struct instance b)
{
    if (a.statement != b.statement || set->n == 0)
        return set;
    return set_without_empty_parts(ctx,
                                   set_subtract(ctx, set,
                                                where_equal(ctx, set_universe(ctx), a.coordinates,
                                                            b.coordinates, a.statement->n)));
}
