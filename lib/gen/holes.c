#include "gen/holes.h"

#include <stdlib.h>

#include "gen/planner.h"
#include "set/query.h"

/* A set with fewer parts is worth keeping whole: its parts may become loops without tests. */
enum { MANY_PARTS = 64 };
/* One for each bit of tested_holes. */
enum { MAX_HOLES = 64 };

static const struct aff *holes_of(const struct instances *instances)
{
    return instances->args + instances->statement->n;
}

/* aff > 0 */
static struct con above(loom_ctx *ctx, struct aff aff)
{
    return con_ge(aff_shift(ctx, aff, -1));
}

static const struct set *around(loom_ctx *ctx, struct aff hole)
{
    const struct set *below = set_from_con(ctx, above(ctx, aff_neg(hole)));
    return set_union(ctx, below, set_from_con(ctx, above(ctx, hole)));
}

static int compare_addresses(const void *a, const void *b)
{
    const uintptr_t left = (uintptr_t) * (const struct conj *const *)a;
    const uintptr_t right = (uintptr_t) * (const struct conj *const *)b;
    return (left > right) - (left < right);
}

/* The part without its condition on the hole's sign, if the set has the other sign or needs none.
 */
static const struct conj *fill(loom_ctx *ctx, const struct conj *part, struct aff hole,
                               conj_list sorted)
{
    const struct con sides[] = {above(ctx, hole), above(ctx, aff_neg(hole))};
    for (size_t i = 0; i < 2 * (size_t)part->n; i++) {
        if (!con_equal(part->cons[i / 2], sides[i % 2]))
            continue;
        const struct conj *filled = conj_without(ctx, part, i / 2);
        const struct conj *opposite = conj_add(ctx, filled, sides[1 - i % 2]);
        const bool is_covered = bsearch((const void *)&opposite, (const void *)sorted.at, sorted.n,
                                        sizeof *sorted.at, compare_addresses) ||
                                conj_excludes(ctx, conj_universe(ctx), opposite);
        return is_covered ? filled : part;
    }
    return conj_excludes_con(ctx, part, con_normalize(ctx, con_eq(hole))) ? part : NULL;
}

/* A set that is the given one wherever hole is not 0. NULL if the given one has a point there. */
static const struct set *fill_all(loom_ctx *ctx, const struct set *set, struct aff hole)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const conj_list sorted = {SCRATCH(ctx, const struct conj *, set->n), set->n, set->n};
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    for (size_t i = 0; i < set->n; i++)
        sorted.at[i] = set->parts[i];
    qsort((void *)sorted.at, sorted.n, sizeof *sorted.at, compare_addresses);
    size_t n = 0;
    while (n < set->n && (parts[n] = fill(ctx, set->parts[n], hole, sorted)))
        n++;
    set = n == set->n ? set_make(ctx, parts, n) : NULL;
    arena_release(&ctx->scratch, mark);
    return set;
}

static bool has_side(const struct set *set, struct con side)
{
    for (size_t p = set->n; p-- > 0;)
        for (size_t i = 0; i < set->parts[p]->n; i++)
            if (con_equal(set->parts[p]->cons[i], side))
                return true;
    return false;
}

static void add_hole(loom_ctx *ctx, struct instances *instances, struct aff hole)
{
    const size_t at = instances->statement->n + instances->n_holes++;
    struct aff *args = STORE(ctx, struct aff, instances_count_args(instances));
    for (size_t i = 0; i < instances_count_args(instances); i++)
        args[i] = i == at ? hole : instances->args[i - (i > at)];
    instances->args = args;
}

struct instances holes_take_out(loom_ctx *ctx, struct instances instances)
{
    if (instances.set->n < MANY_PARTS || instances.has_existentials)
        return instances;
    const struct conj *first = instances.set->parts[0];
    for (size_t i = first->n; i-- > 0 && instances.n_holes < MAX_HOLES;) {
        const struct aff hole = aff_shift(ctx, first->cons[i].aff, 1);
        if (first->cons[i].modulus != CON_GE || !has_side(instances.set, above(ctx, aff_neg(hole))))
            continue;
        const struct set *filled = fill_all(ctx, instances.set, hole);
        if (!filled || filled->n == instances.set->n)
            continue;
        instances.set = filled;
        add_hole(ctx, &instances, hole);
    }
    return instances;
}

struct instances holes_put_back(loom_ctx *ctx, struct instances instances)
{
    if (instances.n_holes == 0)
        return instances;
    const size_t n = instances.statement->n;
    struct aff *args = STORE(ctx, struct aff, n + instances.hidden.n);
    for (size_t i = 0; i < n + instances.hidden.n; i++)
        args[i] = instances.args[i < n ? i : i + instances.n_holes];
    for (size_t k = 0; k < instances.n_holes; k++)
        instances.set = set_intersect(ctx, instances.set, around(ctx, holes_of(&instances)[k]));
    instances.args = args;
    instances.n_holes = 0;
    instances.tested_holes = 0;
    return instances;
}

static bool is_tested(const struct instances *instances, size_t hole)
{
    return instances->tested_holes >> hole & 1;
}

/* Appends the plans, which were made for domain, under the test of the hole. */
static void append_tested(loom_ctx *ctx, plan_list *out, plan_list plans, struct aff hole,
                          struct facts domain)
{
    const struct set *test = facts_gist(ctx, domain, around(ctx, hole));
    if (test->n > 0)
        plan_append_guarded(ctx, out, plans, test, domain);
}

/* Marks the hole as tested in a copy of the list. Empty unless every member has it. */
static instance_list with_tested(loom_ctx *ctx, instance_list list, struct aff hole)
{
    instance_list marked = {0};
    for (size_t i = 0; i < list.n; i++) {
        struct instances instances = list.at[i];
        for (size_t k = 0; k < instances.n_holes; k++)
            instances.tested_holes |= (uint64_t)aff_equal(holes_of(&instances)[k], hole) << k;
        if (instances.tested_holes == list.at[i].tested_holes)
            return (instance_list){0};
        LIST_PUSH(ctx, marked, instances);
    }
    return marked;
}

bool holes_test_early(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out)
{
    for (size_t k = list.at[0].n_holes; k-- > 0;) {
        const struct aff hole = holes_of(&list.at[0])[k];
        const instance_list marked =
            hole.form->level < site_level(site) ? with_tested(ctx, list, hole) : (instance_list){0};
        if (marked.n == 0)
            continue;
        plan_list inside = {0};
        plan_dimension(ctx, site, marked, &inside);
        append_tested(ctx, out, inside, hole, site->domain);
        return true;
    }
    return false;
}

void holes_append_call(loom_ctx *ctx, plan_list *out, struct plan *call, struct facts domain)
{
    const struct instances *instances = &call->instances.at[0];
    plan_list plans = {&call, 1, 1};
    for (size_t k = 0; k < instances->n_holes; k++) {
        if (is_tested(instances, k))
            continue;
        plan_list tested = {0};
        append_tested(ctx, &tested, plans, holes_of(instances)[k], domain);
        plans = tested;
    }
    for (size_t i = 0; i < plans.n; i++)
        LIST_PUSH(ctx, *out, plans.at[i]);
}
