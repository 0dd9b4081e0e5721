#include "analysis/carried.h"

struct survey survey_make(loom_ctx *ctx, usage_list usages)
{
    const struct survey survey = {usages, SCRATCH(ctx, dependence_list, usages.n),
                                  SCRATCH(ctx, struct dataflow *, usages.n)};
    for (size_t i = 0; i < usages.n; i++) {
        survey.dependences[i] = (dependence_list){0};
        survey.dataflows[i] = NULL;
        dependences_add(ctx, &usages.at[i], &survey.dependences[i]);
    }
    return survey;
}

static bool is_inside(const struct run *run, struct tree_loop loop)
{
    for (size_t k = 0, depth = 0; k < run->n_moments; k++) {
        const struct moment own = run->moments[k];
        if (own.kind == MOMENT_MEMBER ? depth++ == loop.depth
                                      : own.value.constant != loop.run->moments[k].value.constant)
            return own.kind == MOMENT_MEMBER;
    }
    return false;
}

const struct dependence *survey_carried(loom_ctx *ctx, const struct survey *survey, size_t position,
                                        struct tree_loop loop)
{
    const dependence_list list = survey->dependences[position];
    for (size_t i = 0; i < list.n; i++) {
        const struct dependence *dependence = &list.at[i];
        if (dependence->is_carried && dependence->depth == loop.depth &&
            is_inside(&dependence->meeting->ends[0].run, loop) &&
            !(dependence->is_reduction && reduction_fits_thread(ctx, dependence->array)))
            return dependence;
    }
    return NULL;
}

static bool is_private(loom_ctx *ctx, const struct survey *survey, size_t position,
                       struct tree_loop loop)
{
    const struct usage *usage = &survey->usages.at[position];
    if (!survey->dataflows[position]) {
        survey->dataflows[position] = SCRATCH(ctx, struct dataflow, 1);
        *survey->dataflows[position] = dataflow_of(ctx, usage, FLOW_BY_DEPTH);
    }
    const struct dataflow *dataflow = survey->dataflows[position];
    for (size_t i = 0; i < dataflow->flows.n; i++) {
        const struct flow *flow = &dataflow->flows.at[i];
        if (flow->depth <= loop.depth && (is_inside(&flow->meeting.ends[0].run, loop) ||
                                          is_inside(&flow->meeting.ends[1].run, loop)))
            return false;
    }
    return usage->variable->origin == ORIGIN_LOCAL || dataflow->live_in.n == 0;
}

const struct dependence *survey_obstacle(loom_ctx *ctx, const struct survey *survey,
                                         struct tree_loop loop)
{
    for (size_t i = 0; i < survey->usages.n; i++) {
        const struct dependence *dependence = survey_carried(ctx, survey, i, loop);
        if (dependence && !is_private(ctx, survey, i, loop))
            return dependence;
    }
    return NULL;
}
