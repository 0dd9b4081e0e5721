/*
 * The last write before a read is among those that share most moments with it. So the writes are
 * taken level by level from the innermost, and only for the reads that are still unexplained.
 */
#include "analysis/dataflow.h"

#include "analysis/precedence.h"
#include "set/project.h"

struct candidate {
    struct meeting meeting;
    size_t level;
    num child; /* of a sequence at that level, in which later children hide earlier ones */
};

typedef LIST(struct candidate) candidate_list;

static const struct set *without(loom_ctx *ctx, const struct set *set, const struct set *taken,
                                 size_t n_locals)
{
    if (set->n == 0 || taken->n == 0)
        return set;
    const struct set *shadow = set_project(ctx, taken, LEVEL_LOCAL + (uint32_t)n_locals);
    return set_simplify(ctx, set_subtract(ctx, set, shadow));
}

static bool is_nearer(const struct candidate *a, const struct candidate *b)
{
    return a->level != b->level ? a->level > b->level : a->child > b->child;
}

/* Keeps the nearest first. */
static void add_candidates(loom_ctx *ctx, candidate_list *list, struct meeting meeting)
{
    const struct run *writer = &meeting.ends[1].run;
    const lead_list leads = leads_of(ctx, meeting.set, writer, &meeting.ends[0].run);
    for (size_t i = 0; i < leads.n; i++) {
        const struct moment moment = writer->moments[leads.at[i].level];
        meeting.set = leads.at[i].set;
        const struct candidate candidate = {
            meeting, leads.at[i].level, moment.kind == MOMENT_MEMBER ? 0 : moment.value.constant};
        LIST_PUSH(ctx, *list, candidate);
        for (size_t k = list->n - 1; k > 0 && is_nearer(&candidate, &list->at[k - 1]); k--) {
            list->at[k] = list->at[k - 1];
            list->at[k - 1] = candidate;
        }
    }
}

/* The part of a candidate that none of its n rivals, itself among them, overwrites. */
static const struct set *survivors(loom_ctx *ctx, const struct meeting *own,
                                   const struct candidate *rivals, size_t n)
{
    const size_t n_read = own->ends[0].run.n_locals;
    const size_t n_own = own->ends[1].run.n_locals;
    const struct set *set = own->set;
    for (size_t i = 0; i < n && set->n > 0; i++) {
        /* A moved access counts the locals before its own too, so all of them move on. */
        struct access rival = rivals[i].meeting.ends[1];
        rival.run.set = rivals[i].meeting.set;
        size_t end = n_own;
        rival = access_move(ctx, rival, &end);
        const struct set *both = where_equal(
            ctx, set_intersect(ctx, set, rival.run.set), aff_variables(ctx, LEVEL_LOCAL, n_read),
            aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n_own, n_read), n_read);
        set = without(ctx, set, where_before(ctx, both, &own->ends[1].run, &rival.run), n_own);
    }
    return set;
}

static const struct set *not_written_by_itself(loom_ctx *ctx, const struct usage *usage,
                                               const struct access *read)
{
    const struct set *set = read->run.set;
    for (size_t i = 0; i < usage->accesses.n; i++) {
        const struct access *write = &usage->accesses.at[i];
        if (!write->is_written || write->run_number != read->run_number ||
            write->operand->assignment >= read->operand->assignment)
            continue;
        const struct meeting meeting = accesses_meet(ctx, read, write);
        set = without(ctx, set,
                      where_equal(ctx, meeting.set, read->run.instance.coordinates,
                                  meeting.ends[1].run.instance.coordinates,
                                  read->statement->tuple->n),
                      read->run.n_locals);
    }
    return set;
}

static void explain_read(loom_ctx *ctx, const struct usage *usage, struct access read,
                         enum precision precision, struct dataflow *result)
{
    read.run.set = not_written_by_itself(ctx, usage, &read);
    candidate_list list = {0};
    for (size_t i = 0; i < usage->accesses.n && read.run.set->n > 0; i++)
        if (usage->accesses.at[i].is_written && accesses_may_meet(&read, &usage->accesses.at[i]))
            add_candidates(ctx, &list, accesses_meet(ctx, &read, &usage->accesses.at[i]));
    for (size_t first = 0, end = 0; first < list.n && read.run.set->n > 0; first = end) {
        for (; end < list.n && !is_nearer(&list.at[first], &list.at[end]); end++)
            if (first > 0)
                list.at[end].meeting.set = set_without_empty_parts(
                    ctx, set_intersect(ctx, list.at[end].meeting.set, read.run.set));
        for (size_t i = first; i < end; i++) {
            struct flow flow = {list.at[i].meeting, run_depth_at(&read.run, list.at[i].level),
                                read.run.moments[list.at[i].level].kind == MOMENT_MEMBER};
            read.run.set = without(ctx, read.run.set, flow.meeting.set, read.run.n_locals);
            if (precision == FLOW_EXACT)
                flow.meeting.set = survivors(ctx, &flow.meeting, list.at + first, end - first);
            if (flow.meeting.set->n > 0)
                LIST_PUSH(ctx, result->flows, flow);
        }
    }
    if (!set_is_empty(ctx, read.run.set))
        LIST_PUSH(ctx, result->live_in, read);
}

struct dataflow dataflow_of(loom_ctx *ctx, const struct usage *usage, enum precision precision)
{
    struct dataflow result = {0};
    for (size_t i = 0; i < usage->accesses.n; i++)
        if (usage->accesses.at[i].is_read)
            explain_read(ctx, usage, usage->accesses.at[i], precision, &result);
    return result;
}

access_list final_writes_of(loom_ctx *ctx, const struct usage *usage)
{
    access_list finals = {0};
    for (size_t i = 0; i < usage->accesses.n; i++) {
        struct access write = usage->accesses.at[i];
        for (size_t j = usage->accesses.n; write.is_written && j-- > 0 && write.run.set->n > 0;) {
            if (!usage->accesses.at[j].is_written ||
                !accesses_may_meet(&write, &usage->accesses.at[j]))
                continue;
            const struct meeting meeting = accesses_meet(ctx, &write, &usage->accesses.at[j]);
            write.run.set =
                without(ctx, write.run.set,
                        where_before(ctx, meeting.set, &write.run, &meeting.ends[1].run),
                        write.run.n_locals);
        }
        if (write.is_written && write.run.set->n > 0)
            LIST_PUSH(ctx, finals, write);
    }
    return finals;
}

size_t private_depth(loom_ctx *ctx, const struct usage *usage)
{
    const struct dataflow dataflow = dataflow_of(ctx, usage, FLOW_BY_DEPTH);
    if (dataflow.live_in.n > 0 && usage->variable->origin != ORIGIN_LOCAL)
        return 0;
    size_t depth = SIZE_MAX;
    for (size_t i = 0; i < usage->accesses.n; i++) {
        const struct run *run = &usage->accesses.at[i].run;
        const size_t own = run_depth_at(run, run->n_moments);
        depth = own < depth ? own : depth;
    }
    for (size_t i = 0; i < dataflow.flows.n; i++)
        depth = dataflow.flows.at[i].depth < depth ? dataflow.flows.at[i].depth : depth;
    return depth;
}
