/*
 * The members are sorted by a guess at their lower bounds. If the bounds really ascend, a block
 * ends wherever all the upper bounds so far lie below the next lower one.
 */
#include "gen/blocks.h"

#include <stdlib.h>

#include "gen/plan.h"
#include "set/coalesce.h"
#include "set/project.h"
#include "set/query.h"

struct reach {
    size_t member;
    const struct conj *shadow;
    struct aff low, high; /* over the outer variables */
};

static bool find_bound(loom_ctx *ctx, const struct site *site, const struct conj *shadow, num sign,
                       struct aff *bound)
{
    const struct conj *bounds = bounds_on(ctx, shadow, site->depth, sign);
    if (bounds->n == 0 || bounds->is_false)
        return false;
    *bound =
        bound_value(ctx, bounds->cons[bounds->n - 1], (struct stride){1, aff_constant(ctx, 0)});
    return true;
}

/* Takes each variable to be positive, and far larger than those outside it. */
static int compare_lows(const void *first, const void *second)
{
    const struct aff a = ((const struct reach *)first)->low;
    const struct aff b = ((const struct reach *)second)->low;
    for (size_t k = 1; a.form != b.form; k++) {
        const struct term *x = k <= a.form->n ? &a.form->terms[a.form->n - k] : NULL;
        const struct term *y = k <= b.form->n ? &b.form->terms[b.form->n - k] : NULL;
        const num left = x && (!y || x->var->order >= y->var->order) ? x->coef : 0;
        const num right = y && (!x || y->var->order >= x->var->order) ? y->coef : 0;
        if (left != right)
            return num_less(left, right) ? -1 : 1;
    }
    if (a.constant != b.constant)
        return num_less(a.constant, b.constant) ? -1 : 1;
    return ((const struct reach *)first)->member < ((const struct reach *)second)->member ? -1 : 1;
}

/* What holds of the outer variables whenever some member has a point, such as n > 0. */
static struct facts when_busy(loom_ctx *ctx, const struct site *site, const struct reach *all,
                              size_t n)
{
    const struct conj *shared = conj_project(ctx, all[0].shadow, site_level(site));
    for (size_t i = 1; i < n; i++)
        for (size_t c = shared->n; c-- > 0;)
            if (!conj_implies(ctx, all[i].shadow, shared->cons[c]))
                shared = conj_without(ctx, shared, c);
    return facts_add(ctx, site->domain, shared);
}

/* Whether a + gap <= b. */
static bool is_below(loom_ctx *ctx, struct facts facts, struct aff a, num gap, struct aff b)
{
    const struct aff room = aff_shift(ctx, aff_sub(ctx, b, a), -gap);
    if (aff_is_constant(room))
        return room.constant >= 0;
    return facts_imply(ctx, facts, con_normalize(ctx, con_ge(room)));
}

/* Sorted by their lower bounds. NULL if a member lacks a bound. */
static struct reach *sorted_reaches(loom_ctx *ctx, const struct site *site, instance_list list)
{
    struct reach *all = SCRATCH(ctx, struct reach, list.n);
    for (size_t i = 0; i < list.n; i++) {
        const struct set *shadows =
            instances_shadow(ctx, instances_single(&list.at[i]), site->depth, site->domain);
        all[i] = (struct reach){.member = i, .shadow = set_hull(ctx, shadows, site->domain.hull)};
        if (!find_bound(ctx, site, all[i].shadow, 1, &all[i].low) ||
            !find_bound(ctx, site, all[i].shadow, -1, &all[i].high))
            return NULL;
    }
    qsort(all, list.n, sizeof *all, compare_lows);
    return all;
}

/* Writes the number of each member's block, and returns how many there are. */
static size_t number_blocks(loom_ctx *ctx, const struct site *site, instance_list list,
                            size_t *block_of)
{
    const struct reach *all = sorted_reaches(ctx, site, list);
    if (!all)
        return 1;
    const struct facts facts = when_busy(ctx, site, all, list.n);
    struct aff highest = all[0].high;
    bool has_highest = true;
    size_t last = block_of[all[0].member] = 0;
    for (size_t i = 1; i < list.n; i++) {
        if (!is_below(ctx, facts, all[i - 1].low, 0, all[i].low))
            return 1;
        last += has_highest && is_below(ctx, facts, highest, 1, all[i].low);
        block_of[all[i].member] = last;
        if (has_highest && is_below(ctx, facts, highest, 0, all[i].high))
            highest = all[i].high;
        else
            has_highest = has_highest && is_below(ctx, facts, all[i].high, 0, highest);
    }
    return last + 1;
}

struct components blocks_find(loom_ctx *ctx, const struct site *site, instance_list list)
{
    size_t *block_of = SCRATCH(ctx, size_t, list.n);
    const size_t n = number_blocks(ctx, site, list, block_of);
    const struct components blocks = {n, SCRATCH(ctx, size_t, n + 1), SCRATCH(ctx, size_t, list.n)};
    /* A counting sort, which fills each block from its end. */
    for (size_t b = 0; b <= n; b++)
        blocks.starts[b] = 0;
    for (size_t i = 0; i < list.n; i++)
        blocks.starts[n > 1 ? block_of[i] : 0]++;
    for (size_t b = 1; b <= n; b++)
        blocks.starts[b] += blocks.starts[b - 1];
    for (size_t i = list.n; i-- > 0;)
        blocks.nodes[--blocks.starts[n > 1 ? block_of[i] : 0]] = i;
    return blocks;
}
