#include "map/iterations.h"

#include "analysis/precedence.h"

/* One run for each statement, with every point of its space. */
static timetable unscheduled(loom_ctx *ctx, const loom_kernel *kernel)
{
    timetable runs = {0};
    for (size_t i = 0; i < kernel->n_statements; i++) {
        const struct tuple *tuple = kernel->statements[i].tuple;
        LIST_PUSH(ctx, runs,
                  (struct run){{tuple, aff_variables(ctx, LEVEL_LOCAL, tuple->n)},
                               set_universe(ctx),
                               .n_locals = tuple->n});
    }
    return runs;
}

static void add_conflicts(loom_ctx *ctx, struct sharing *sharing, access_list accesses)
{
    for (size_t i = 0; i < accesses.n; i++)
        for (size_t j = i; j < accesses.n; j++)
            if (accesses_may_conflict(&accesses.at[i], &accesses.at[j]))
                LIST_PUSH(ctx, sharing->conflicts,
                          accesses_meet(ctx, &accesses.at[i], &accesses.at[j]));
}

struct sharing sharing_of(loom_ctx *ctx, const loom_kernel *kernel, bool with_conflicts)
{
    struct sharing sharing = {0};
    usage_list usages =
        with_conflicts ? usages_of(ctx, kernel, unscheduled(ctx, kernel)) : (usage_list){0};
    for (size_t i = 0; i < usages.n; i++)
        add_conflicts(ctx, &sharing, usages.at[i].accesses);
    usages = kernel->n_locals ? usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule))
                              : (usage_list){0};
    for (size_t i = 0; i < usages.n; i++) {
        if (usages.at[i].variable->origin != ORIGIN_LOCAL)
            continue;
        const struct dataflow dataflow = dataflow_of(ctx, &usages.at[i], FLOW_BY_DEPTH);
        for (size_t k = 0; k < dataflow.flows.n; k++)
            LIST_PUSH(ctx, sharing.flows, dataflow.flows.at[k]);
    }
    return sharing;
}

struct iterations iterations_of(loom_ctx *ctx, const loom_ast_build *build)
{
    const struct relation *schedule = build_schedule(ctx, build);
    return (struct iterations){schedule, relation_index(ctx, schedule),
                               tuple_flat(ctx, NULL, scope_n_loops(&build->scope))};
}

static size_t position_of(const struct iterations *loop, const struct access *access)
{
    return tuple_index_find(loop->index, access->statement->tuple, loop->iterators);
}

/* Where the instance runs at the iterators that follow the meeting's locals, the last one moved on.
 */
static const struct set *where_run(loom_ctx *ctx, const struct iterations *loop,
                                   const struct meeting *meeting, size_t end, size_t moved)
{
    const size_t position = position_of(loop, &meeting->ends[end]);
    if (position == SIZE_MAX)
        return set_empty(ctx);
    const struct instance instance = meeting->ends[end].run.instance;
    const size_t n = instance.statement->n;
    const size_t depth = loop->iterators->n;
    struct aff *values = SCRATCH(ctx, struct aff, n + depth);
    for (size_t k = 0; k < n + depth; k++)
        values[k] = k < n ? instance.coordinates[k]
                          : aff_var(ctx, var_local(ctx, meeting->ends[1].run.n_locals + k - n +
                                                            (k + 1 == n + depth ? moved : 0)));
    return set_substitute(ctx, loop->schedule->parts[position].set,
                          subst_levels(LEVEL_LOCAL, n + depth, values));
}

const struct set *iterations_carry(loom_ctx *ctx, const struct iterations *loop,
                                   const struct meeting *meeting, size_t first_end)
{
    if (position_of(loop, &meeting->ends[0]) == SIZE_MAX ||
        position_of(loop, &meeting->ends[1]) == SIZE_MAX)
        return NULL;
    const struct set *set = set_intersect(ctx, meeting->set, where_run(ctx, loop, meeting, 0, 0));
    set = set_intersect(ctx, set, where_run(ctx, loop, meeting, 1, 1));
    const struct aff *own = aff_variables(
        ctx, LEVEL_LOCAL + (uint32_t)(meeting->ends[1].run.n_locals + loop->iterators->n - 1), 2);
    const struct aff lead = aff_shift(ctx, aff_sub(ctx, own[1 - first_end], own[first_end]), -1);
    set = set_without_empty_parts(ctx, set_intersect(ctx, set, set_from_con(ctx, con_ge(lead))));
    return set->n > 0 ? set : NULL;
}

bool iterations_enclose(loom_ctx *ctx, const struct iterations *loop, const struct sharing *sharing,
                        const struct argument *local)
{
    for (size_t i = 0; i < sharing->flows.n; i++) {
        const struct meeting *flow = &sharing->flows.at[i].meeting;
        if (flow->ends[0].operand->array != local)
            continue;
        const struct set *sides[] = {where_run(ctx, loop, flow, 0, 0),
                                     where_run(ctx, loop, flow, 1, 0)};
        for (size_t end = 0; end < 2; end++)
            if (!set_is_subset(ctx, set_intersect(ctx, flow->set, sides[end]), sides[1 - end]))
                return false;
    }
    return true;
}
