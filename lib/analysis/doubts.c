#include "analysis/doubts.h"

#include "analysis/example.h"
#include "analysis/precedence.h"
#include "kernel/shape.h"
#include "set/project.h"

/* A[2 * i] for i < n is wrong for A[n], though not if n is 1. */
enum { TINY_EXTENT = 8 };

static void check_axis(loom_ctx *ctx, struct access access, size_t axis)
{
    const struct argument *array = access.operand->array;
    const struct aff x = access.subscripts[axis];
    const struct set *calls = access.run.set;
    const struct set *inside = set_from_con(ctx, con_ge(x));
    if (array->sizes[axis]) {
        const piece_list extent = array_extent(ctx, array, axis);
        inside = set_intersect(ctx, inside, where_at_most(ctx, aff_shift(ctx, x, 1), extent, 1));
        if (extent.n > 1 || !aff_is_constant(extent.at[0].value))
            calls = set_intersect(
                ctx, calls,
                where_at_most(ctx, aff_constant(ctx, num_from_int(ctx, TINY_EXTENT)), extent, 1));
    } else if (axis == 0) {
        return; /* a pointer may point into the middle of an array */
    }
    const struct set *outside = set_without_empty_parts(ctx, set_subtract(ctx, calls, inside));
    if (outside->n == 0 || !set_is_subset(ctx, calls, set_project(ctx, outside, LEVEL_LOCAL)))
        return;
    access.run.set = outside;
    place_warn(ctx, access.statement->place, "an access is outside the array '%s': %s",
               array->id->name, access_example(ctx, &access));
}

void warn_of_bounds(loom_ctx *ctx, const loom_kernel *kernel)
{
    const struct tuple_index index = relation_index(ctx, kernel->instances);
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        const size_t n = statement->tuple->n;
        const size_t position = tuple_index_find(index, NULL, statement->tuple);
        for (size_t i = 0; position != SIZE_MAX && i < statement->n_operands; i++) {
            const struct operand *operand = &statement->operands[i];
            const struct arena_mark mark = arena_mark(&ctx->scratch);
            for (size_t j = 0; !operand->is_conditional && j < operand->n_pieces; j++) {
                const struct run run = {{statement->tuple, aff_variables(ctx, LEVEL_LOCAL, n)},
                                        set_intersect(ctx, kernel->instances->parts[position].set,
                                                      operand->pieces[j].domain),
                                        .n_locals = n};
                const struct access access = {statement, operand, .is_written = operand->is_written,
                                              .run = run, .subscripts = operand->pieces[j].values};
                for (size_t axis = 0; axis < operand->array->rank; axis++)
                    if (!operand_is_opaque(operand, axis))
                        check_axis(ctx, access, axis);
            }
            arena_release(&ctx->scratch, mark);
        }
    }
}

static bool warn_of_race(loom_ctx *ctx, const struct access *a, const struct access *b)
{
    struct meeting meeting = accesses_meet(ctx, a, b);
    const struct run *runs[] = {&meeting.ends[0].run, &meeting.ends[1].run};
    meeting.set = where_distinct(ctx, where_unordered(ctx, meeting.set, runs[0], runs[1]),
                                 runs[0]->instance, runs[1]->instance);
    if (meeting.set->n > 0)
        place_warn(ctx, a->statement->place,
                   "the schedule leaves two conflicting instances in no order: %s",
                   meeting_example(ctx, &meeting, 0));
    return meeting.set->n > 0;
}

void warn_of_races(loom_ctx *ctx, const loom_kernel *kernel)
{
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    for (size_t u = 0; u < usages.n; u++) {
        const access_list accesses = usages.at[u].accesses;
        bool found = false;
        for (size_t i = 0; i < accesses.n && !found; i++)
            for (size_t j = i; j < accesses.n && !found; j++) {
                const struct access *a = &accesses.at[i];
                const struct access *b = &accesses.at[j];
                if (!accesses_may_conflict(a, b) || accesses_commute(a, b) ||
                    runs_are_sequenced(&a->run, &b->run))
                    continue;
                const struct arena_mark mark = arena_mark(&ctx->scratch);
                found = warn_of_race(ctx, a, b);
                arena_release(&ctx->scratch, mark);
            }
    }
}
