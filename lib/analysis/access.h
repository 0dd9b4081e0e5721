/* Every touch of a variable, with its place in time. In scratch memory. */
#ifndef LOOM_ANALYSIS_ACCESS_H
#define LOOM_ANALYSIS_ACCESS_H

#include "analysis/reduction.h"
#include "kernel/timetable.h"

struct access {
    const struct statement *statement;
    const struct operand *operand; /* stands for all of its assignment that touch the same */
    bool is_read, is_written;
    enum reduction reduction;
    size_t run_number; /* in the timetable */
    /* Its set is where the access happens. An opaque subscript is one more of its locals. */
    struct run run;
    const struct aff *subscripts;
};

typedef LIST(struct access) access_list;

struct usage {
    const struct argument *variable;
    access_list accesses; /* in the order of the timetable */
};

typedef LIST(struct usage) usage_list;

/* Of each variable that is written. */
usage_list usages_of(loom_ctx *ctx, const loom_kernel *kernel, timetable runs);

/* NULL if nothing writes the variable. */
const struct usage *usage_find(usage_list usages, const struct argument *variable);

/* Two accesses, the second with its locals after the first's, and points at which they meet. */
struct meeting {
    struct access ends[2];
    const struct set *set;
};

/* All points at which the two touch one element. */
struct meeting accesses_meet(loom_ctx *ctx, const struct access *first,
                             const struct access *second);
/* The access with its locals moved to *first on. Advances *first past them. */
struct access access_move(loom_ctx *ctx, struct access access, size_t *first);
/* The set over the coordinates of one end, and then of the other. */
const struct set *meeting_pairs(loom_ctx *ctx, const struct meeting *meeting, size_t first_end);

/* False if constant subscripts keep the two apart. Quick, since it is asked of all pairs. */
static inline bool accesses_may_meet(const struct access *a, const struct access *b)
{
    for (size_t k = 0; k < a->operand->array->rank; k++)
        if (a->subscripts[k].constant != b->subscripts[k].constant &&
            a->subscripts[k].form == b->subscripts[k].form &&
            a->subscripts[k].form->level < LEVEL_LOCAL)
            return false;
    return true;
}

static inline bool accesses_may_conflict(const struct access *a, const struct access *b)
{
    return (a->is_written || b->is_written) && accesses_may_meet(a, b);
}

static inline bool accesses_commute(const struct access *a, const struct access *b)
{
    return a->reduction != REDUCTION_NONE && a->reduction == b->reduction;
}

#endif
