#include "analysis/legality.h"

#include "analysis/dataflow.h"
#include "analysis/example.h"
#include "analysis/precedence.h"
#include "schedule/algebra.h"

/* The new schedule, with the runs of each statement side by side. */
struct timing {
    const loom_kernel *kernel;
    timetable *runs; /* by the position of the statement */
};

/* Up to three accesses, and the points at which they are looked at. */
struct trial {
    const struct set *set;
    size_t n_locals;
    struct run runs[3]; /* in the new schedule */
};

static timetable runs_of(const struct timing *timing, const struct access *access)
{
    return timing->runs[access->statement - timing->kernel->statements];
}

/* The trial where the instance of access is one that run executes. */
static struct trial timed(loom_ctx *ctx, struct trial trial, size_t slot,
                          const struct access *access, struct run run)
{
    const struct instance instance = access->run.instance;
    if (run.n_locals == instance.statement->n) {
        run =
            run_substitute(ctx, run, subst_levels(LEVEL_LOCAL, run.n_locals, instance.coordinates));
    } else {
        run = run_move(ctx, run, &trial.n_locals);
        run.set = where_equal(ctx, run.set, run.instance.coordinates, instance.coordinates,
                              instance.statement->n);
    }
    trial.set = set_intersect(ctx, trial.set, run.set);
    trial.runs[slot] = run;
    return trial;
}

static const struct set *where_not_before(loom_ctx *ctx, const struct set *set, const struct run *a,
                                          const struct run *b)
{
    return set_union(ctx, where_before(ctx, set, b, a), where_unordered(ctx, set, a, b));
}

/* A part of the meeting on which the given end no longer runs first; NULL if there is none. */
static const struct set *find_reversal(loom_ctx *ctx, const struct timing *timing,
                                       const struct meeting *meeting, size_t first_end)
{
    const struct access *a = &meeting->ends[first_end];
    const struct access *b = &meeting->ends[1 - first_end];
    const timetable firsts = runs_of(timing, a);
    const timetable seconds = runs_of(timing, b);
    for (size_t i = 0; meeting->set->n > 0 && i < firsts.n * seconds.n; i++) {
        struct trial trial = {.set = meeting->set, .n_locals = meeting->ends[1].run.n_locals};
        trial = timed(ctx, timed(ctx, trial, 0, a, firsts.at[i / seconds.n]), 1, b,
                      seconds.at[i % seconds.n]);
        const struct set *reversed =
            where_not_before(ctx, trial.set, &trial.runs[0], &trial.runs[1]);
        if (reversed->n > 0)
            return reversed;
    }
    return NULL;
}

static struct violation check_pair(loom_ctx *ctx, const struct timing *timing,
                                   const struct access *a, const struct access *b)
{
    const struct meeting all = accesses_meet(ctx, a, b);
    for (size_t first = 0; first < (a == b ? 1U : 2U); first++) {
        struct meeting ordered = all;
        ordered.set = where_before(ctx, all.set, &all.ends[first].run, &all.ends[1 - first].run);
        ordered.set = find_reversal(ctx, timing, &ordered, first);
        if (ordered.set)
            return (struct violation){text_format(ctx, "would reverse a dependence: %s",
                                                  meeting_example(ctx, &ordered, first)),
                                      all.ends[first].statement->place};
    }
    return (struct violation){0};
}

static struct violation check_conflicts(loom_ctx *ctx, const struct timing *timing,
                                        access_list accesses)
{
    struct violation violation = {0};
    for (size_t i = 0; i < accesses.n; i++)
        for (size_t j = i; j < accesses.n && !violation.cause; j++) {
            const struct access *a = &accesses.at[i];
            const struct access *b = &accesses.at[j];
            if (!accesses_may_conflict(a, b) || accesses_commute(a, b))
                continue;
            const struct arena_mark mark = arena_mark(&ctx->scratch);
            violation = check_pair(ctx, timing, a, b);
            arena_release(&ctx->scratch, mark);
        }
    return violation;
}

/* Whether write, by a third instance, may come between the ends of flow in the new schedule. */
static bool intervenes(loom_ctx *ctx, const struct timing *timing, const struct meeting *flow,
                       struct access write)
{
    const struct access *sink = &flow->ends[0];
    const struct access *source = &flow->ends[1];
    size_t n_locals = source->run.n_locals;
    write = access_move(ctx, write, &n_locals);
    const struct set *set =
        where_equal(ctx, set_intersect(ctx, flow->set, write.run.set), sink->subscripts,
                    write.subscripts, write.operand->array->rank);
    set = where_distinct(ctx, where_distinct(ctx, set, write.run.instance, sink->run.instance),
                         write.run.instance, source->run.instance);
    const timetable runs[] = {runs_of(timing, source), runs_of(timing, &write),
                              runs_of(timing, sink)};
    for (size_t i = 0; set->n > 0 && i < runs[0].n * runs[1].n * runs[2].n; i++) {
        struct trial trial = {.set = set, .n_locals = n_locals};
        trial = timed(ctx, trial, 0, source, runs[0].at[i % runs[0].n]);
        trial = timed(ctx, trial, 1, &write, runs[1].at[i / runs[0].n % runs[1].n]);
        trial = timed(ctx, trial, 2, sink, runs[2].at[i / runs[0].n / runs[1].n]);
        const struct set *late = where_not_before(ctx, trial.set, &trial.runs[1], &trial.runs[0]);
        if (where_not_before(ctx, late, &trial.runs[2], &trial.runs[1])->n > 0)
            return true;
    }
    return false;
}

/* Whether each access of list runs before all writes by other instances, or with side 1 after. */
static bool stay_outside(loom_ctx *ctx, const struct timing *timing, access_list list,
                         access_list all, size_t side)
{
    for (size_t i = 0; i < list.n * all.n; i++) {
        if (!all.at[i % all.n].is_written)
            continue;
        struct meeting meeting = accesses_meet(ctx, &list.at[i / all.n], &all.at[i % all.n]);
        meeting.set = where_distinct(ctx, meeting.set, meeting.ends[0].run.instance,
                                     meeting.ends[1].run.instance);
        if (find_reversal(ctx, timing, &meeting, side))
            return false;
    }
    return true;
}

static bool keeps_values(loom_ctx *ctx, const struct timing *timing, const struct usage *usage)
{
    const access_list all = usage->accesses;
    const struct dataflow dataflow = dataflow_of(ctx, usage, FLOW_EXACT);
    for (size_t i = 0; i < dataflow.flows.n; i++)
        if (find_reversal(ctx, timing, &dataflow.flows.at[i].meeting, 1))
            return false;
    for (size_t i = 0; i < dataflow.flows.n * all.n; i++)
        if (all.at[i % all.n].is_written &&
            intervenes(ctx, timing, &dataflow.flows.at[i / all.n].meeting, all.at[i % all.n]))
            return false;
    return usage->variable->origin == ORIGIN_LOCAL ||
           (stay_outside(ctx, timing, dataflow.live_in, all, 0) &&
            stay_outside(ctx, timing, final_writes_of(ctx, usage), all, 1));
}

/* Whether two executions, of different runs or of one that has more locals, are one instance. */
static bool repeats_instance(loom_ctx *ctx, timetable runs)
{
    for (size_t i = 0; i < runs.n; i++)
        for (size_t j = i; j < runs.n; j++) {
            const struct run *a = &runs.at[i];
            const size_t n = a->instance.statement->n;
            if (i == j && a->n_locals == n)
                continue;
            size_t n_locals = a->n_locals;
            const struct run b = run_move(ctx, runs.at[j], &n_locals);
            const struct set *same =
                where_equal(ctx, set_intersect(ctx, a->set, b.set), a->instance.coordinates,
                            b.instance.coordinates, n);
            if (!set_is_empty(ctx, i == j ? where_before(ctx, same, a, &b) : same))
                return true;
        }
    return false;
}

struct violation legality_violation(loom_ctx *ctx, const loom_kernel *kernel,
                                    const loom_kernel *changed)
{
    if (!relation_is_equal(ctx, kernel->instances, changed->instances))
        return (struct violation){"does not have the same instances as the kernel",
                                  changed->schedule->place};
    const struct timing timing = {kernel, SCRATCH(ctx, timetable, kernel->n_statements)};
    for (size_t i = 0; i < kernel->n_statements; i++)
        timing.runs[i] = (timetable){0};
    const timetable after = timetable_make(ctx, changed->schedule);
    for (size_t i = 0; i < after.n; i++) {
        const struct statement *statement =
            kernel_statement(kernel, after.at[i].instance.statement);
        LIST_PUSH(ctx, timing.runs[statement - kernel->statements], after.at[i]);
    }
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    for (size_t i = 0; i < usages.n; i++) {
        const struct violation violation = check_conflicts(ctx, &timing, usages.at[i].accesses);
        if (violation.cause && !keeps_values(ctx, &timing, &usages.at[i]))
            return violation;
    }
    for (size_t i = 0; i < kernel->n_statements; i++)
        if (repeats_instance(ctx, timing.runs[i]))
            return (struct violation){text_format(ctx, "would run an instance of '%s' twice",
                                                  tuple_name(kernel->statements[i].tuple)),
                                      kernel->statements[i].place};
    return (struct violation){0};
}

void kernel_check_equivalent(loom_ctx *ctx, const loom_kernel *kernel, const loom_kernel *changed)
{
    const struct violation violation = legality_violation(ctx, kernel, changed);
    if (violation.cause)
        place_fail(ctx, violation.place, "the new schedule %s", violation.cause);
}
