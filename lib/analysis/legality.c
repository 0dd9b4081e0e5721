#include "analysis/legality.h"

#include "analysis/conflict.h"
#include "kernel/timetable.h"
#include "schedule/algebra.h"
#include "set/query.h"

static const struct set *without_empty_parts(loom_ctx *ctx, const struct set *set)
{
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++)
        if (!conj_is_empty(ctx, set->parts[i]))
            LIST_PUSH(ctx, parts, set->parts[i]);
    return set_make(ctx, parts.at, parts.n);
}

/* The first of the pair has to run before the second wherever set holds. */
struct dependence {
    struct instance pair[2];
    const struct set *set;
    size_t n_locals;
};

static void check_kept(loom_ctx *ctx, const loom_kernel *kernel, struct dependence dependence,
                       const struct run *first, const struct run *second)
{
    struct run ends[2] = {*first, *second};
    const struct set *set = dependence.set;
    for (size_t k = 0; k < 2; k++) {
        ends[k] = run_move(ctx, ends[k], &dependence.n_locals);
        set = where_equal(ctx, set_intersect(ctx, set, ends[k].set), ends[k].instance.coordinates,
                          dependence.pair[k].coordinates, dependence.pair[k].statement->n);
    }
    set = set_intersect(ctx, set, runs_compare(ctx, &ends[0], &ends[1]).not_before);
    if (!set_is_empty(ctx, set))
        place_fail(ctx, kernel_statement(kernel, dependence.pair[0].statement)->place,
                   "the new schedule would reverse a dependence: %s",
                   conflict_example(ctx, kernel, set, dependence.pair));
}

static void check_pair(loom_ctx *ctx, const loom_kernel *kernel, struct run a, struct run b,
                       timetable changed)
{
    size_t n_locals = a.n_locals;
    b = run_move(ctx, b, &n_locals);
    struct dependence dependence = {{a.instance, b.instance}, NULL, n_locals};
    const struct set *conflicts =
        conflicts_within(ctx, kernel, set_intersect(ctx, a.set, b.set), dependence.pair);
    dependence.set =
        without_empty_parts(ctx, set_intersect(ctx, conflicts, runs_compare(ctx, &a, &b).before));
    for (size_t i = 0; dependence.set->n > 0 && i < changed.n; i++)
        for (size_t j = 0;
             changed.at[i].instance.statement == a.instance.statement && j < changed.n; j++)
            if (changed.at[j].instance.statement == b.instance.statement)
                check_kept(ctx, kernel, dependence, &changed.at[i], &changed.at[j]);
}

void kernel_check_equivalent(loom_ctx *ctx, const loom_kernel *kernel, const loom_kernel *changed)
{
    if (!relation_is_equal(ctx, kernel->instances, changed->instances))
        place_fail(ctx, changed->schedule->place,
                   "the new schedule does not have the same instances as the kernel");
    const timetable before = timetable_make(ctx, kernel->schedule);
    const timetable after = timetable_make(ctx, changed->schedule);
    for (size_t i = 0; i < before.n * before.n; i++) {
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        check_pair(ctx, kernel, before.at[i / before.n], before.at[i % before.n], after);
        arena_release(&ctx->scratch, mark);
    }
}
