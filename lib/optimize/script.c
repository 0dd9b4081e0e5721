#include "optimize/script.h"

#include "analysis/carried.h"
#include "analysis/example.h"
#include "analysis/legality.h"
#include "kernel/schedule.h"
#include "optimize/steps.h"

static const struct run *run_of(loom_ctx *ctx, timetable runs, const struct strand *strand)
{
    for (size_t i = 0; i < runs.n; i++)
        if (runs.at[i].instance.statement == strand->statement->tuple &&
            !set_is_empty(ctx, set_intersect(ctx, runs.at[i].set, strand->instances)))
            return &runs.at[i];
    return NULL;
}

/* Why a loop that a step has shared out cannot be; NULL if all can. */
static const char *race_in(loom_ctx *ctx, const loom_kernel *kernel, strand_list strands)
{
    timetable runs = {0};
    struct survey survey = {0};
    for (size_t i = 0; i < strands.n; i++)
        for (size_t k = 0; k < strands.at[i].rungs.n; k++) {
            const struct rung *rung = &strands.at[i].rungs.at[k];
            if (!rung->loop->asked.line || !(rung->loop->is_parallel || rung->loop->is_simd) ||
                strands_group_end(strands, i, k) > i + 1)
                continue;
            if (!runs.at) {
                runs = timetable_make(ctx, kernel->schedule);
                survey = survey_make(ctx, usages_of(ctx, kernel, runs));
            }
            const struct run *run = run_of(ctx, runs, &strands.at[i]);
            const struct dependence *carried =
                run ? survey_obstacle(ctx, &survey, (struct tree_loop){run, k}) : NULL;
            if (carried)
                return text_format(ctx, "would let iterations of '%s' overtake each other: %s",
                                   rung->name.iterator ? rung->name.iterator->name : "?",
                                   meeting_example(ctx, carried->meeting, carried->source_end));
        }
    return NULL;
}

static const char *fault_of(loom_ctx *ctx, loom_kernel original, loom_kernel changed,
                            strand_list strands, bool reassociates)
{
    original.reassociates = changed.reassociates = reassociates;
    const char *cause = legality_violation(ctx, &original, &changed).cause;
    return cause ? cause : race_in(ctx, &changed, strands);
}

static void check_step(loom_ctx *ctx, const loom_kernel *kernel, const loom_kernel *changed,
                       strand_list strands, const struct step *step)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const char *fault = fault_of(ctx, *kernel, *changed, strands, changed->reassociates);
    if (fault)
        place_fail(ctx, step->place, "%s %s%s", step->verb, fault,
                   changed->reassociates || fault_of(ctx, *kernel, *changed, strands, true)
                       ? ""
                       : "; the step 'reassociate' allows that, and may change the rounding");
    arena_release(&ctx->scratch, mark);
}

loom_kernel *script_apply(loom_ctx *ctx, const loom_kernel *kernel, script steps)
{
    loom_kernel *changed = store_copy(ctx, kernel, sizeof *changed);
    strand_list strands = steps.n ? strands_of(ctx, kernel, steps.at[0].place) : (strand_list){0};
    for (size_t i = 0; i < steps.n; i++) {
        const struct step *step = &steps.at[i];
        if (step->kind == STEP_REASSOCIATE) {
            changed->reassociates = true;
            continue;
        }
        const char *idle = step_apply(ctx, kernel, step, &strands);
        if (idle) {
            place_warn(ctx, step->place, "%s does nothing here: %s", step->verb, idle);
            continue;
        }
        kernel_adopt(ctx, changed, strands_to_tree(ctx, kernel, strands));
        check_step(ctx, kernel, changed, strands, step);
    }
    return changed;
}
