#include "analysis/dependence.h"

#include "analysis/precedence.h"

static struct dependence between(loom_ctx *ctx, const struct meeting *meeting, size_t source_end)
{
    const struct access *a = &meeting->ends[source_end];
    const struct access *b = &meeting->ends[1 - source_end];
    struct meeting *copy = SCRATCH(ctx, struct meeting, 1);
    *copy = *meeting;
    return (struct dependence){a->statement,
                               b->statement,
                               a->operand,
                               b->operand,
                               a->operand->array,
                               .kinds = (a->is_written && b->is_read ? DEPENDENCE_FLOW : 0U) |
                                        (a->is_read && b->is_written ? DEPENDENCE_ANTI : 0U) |
                                        (a->is_written && b->is_written ? DEPENDENCE_OUTPUT : 0U),
                               .is_reduction = accesses_commute(a, b),
                               .pairs = meeting_pairs(ctx, meeting, source_end),
                               .meeting = copy,
                               .source_end = source_end};
}

static void add_ordered(loom_ctx *ctx, struct meeting meeting, size_t source_end,
                        dependence_list *list)
{
    const struct run *source = &meeting.ends[source_end].run;
    const lead_list leads = leads_of(ctx, meeting.set, source, &meeting.ends[1 - source_end].run);
    for (size_t i = 0; i < leads.n; i++) {
        meeting.set = leads.at[i].set;
        struct dependence dependence = between(ctx, &meeting, source_end);
        dependence.depth = run_depth_at(source, leads.at[i].level);
        dependence.is_carried = source->moments[leads.at[i].level].kind == MOMENT_MEMBER;
        LIST_PUSH(ctx, *list, dependence);
    }
}

void dependences_add(loom_ctx *ctx, const struct usage *usage, dependence_list *list)
{
    const access_list accesses = usage->accesses;
    for (size_t i = 0; i < accesses.n; i++)
        for (size_t j = i; j < accesses.n; j++) {
            if (!accesses_may_conflict(&accesses.at[i], &accesses.at[j]))
                continue;
            const struct meeting meeting = accesses_meet(ctx, &accesses.at[i], &accesses.at[j]);
            add_ordered(ctx, meeting, 0, list);
            if (j > i)
                add_ordered(ctx, meeting, 1, list);
        }
}

dependence_list dependences_of(loom_ctx *ctx, const loom_kernel *kernel)
{
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    dependence_list list = {0};
    for (size_t i = 0; i < usages.n; i++)
        dependences_add(ctx, &usages.at[i], &list);
    return list;
}

dependence_list flow_of(loom_ctx *ctx, const loom_kernel *kernel)
{
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    dependence_list list = {0};
    for (size_t i = 0; i < usages.n; i++) {
        const struct dataflow dataflow = dataflow_of(ctx, &usages.at[i], FLOW_EXACT);
        for (size_t k = 0; k < dataflow.flows.n; k++) {
            const struct flow *flow = &dataflow.flows.at[k];
            struct dependence dependence = between(ctx, &flow->meeting, 1);
            dependence.kinds = DEPENDENCE_FLOW;
            dependence.depth = flow->depth;
            dependence.is_carried = flow->is_carried;
            LIST_PUSH(ctx, list, dependence);
        }
    }
    return list;
}

const struct relation *dependences_relation(loom_ctx *ctx, const loom_kernel *kernel,
                                            dependence_list list, unsigned kinds)
{
    part_list parts = {0};
    for (size_t i = 0; i < list.n; i++)
        if (list.at[i].kinds & kinds)
            LIST_PUSH(ctx, parts,
                      (struct relation_part){list.at[i].source->tuple, list.at[i].sink->tuple,
                                             list.at[i].pairs});
    return relation_make(ctx, parts.at, parts.n, kernel->signature.params);
}
