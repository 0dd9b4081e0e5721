/*
 * A schedule in the form in which the device mapping edits it: each statement has one set of
 * instances and one vector that orders them. It becomes a tree again for the generator.
 * In scratch memory.
 */
#ifndef LOOM_MAP_STRAND_H
#define LOOM_MAP_STRAND_H

#include "kernel/timetable.h"
#include "schedule/algebra.h"

struct affs {
    size_t n;
    const struct aff *at;
};

/*
 * A loop from 0 to count just around a statement. The generator sees its iterator as a parameter,
 * so its bounds stay constant, a compiler unrolls it, and the arrays that it indexes are registers.
 */
struct point_loop {
    loom_id *name;
    int64_t count;
    size_t coordinate;
};

/* From this position of the order on, there is one copy for where the condition holds. */
struct fast_path {
    size_t position, n_outer;
    const struct conj *condition; /* its locals are the n_outer loops around */
};

struct strand {
    const struct statement *statement;
    const struct set *domain;
    struct affs order; /* lexicographic; a position at which all are constant is a sequence */
    struct affs axes;  /* its place in the grid, x first */
    size_t n_points;
    const struct point_loop *points;
    const struct fast_path *fast_path; /* may be NULL */
};

typedef LIST(struct strand) strand_list;

struct affs affs_join(loom_ctx *ctx, struct affs a, struct affs b);
struct affs affs_add(loom_ctx *ctx, struct affs a, struct aff last);
struct affs affs_add_int(loom_ctx *ctx, struct affs a, int64_t last);
struct affs affs_of_locals(loom_ctx *ctx, size_t first, size_t n);

static inline struct affs affs_from(struct affs a, size_t first)
{
    return first < a.n ? (struct affs){a.n - first, a.at + first} : (struct affs){0};
}

static inline size_t strand_rank(const struct strand *strand)
{
    return strand->statement->tuple->n;
}

/* The same instances, with one statement for each run and no two instances unordered. */
timetable strands_flatten(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *flat);
/* 0 past the end. */
struct aff strand_order_at(loom_ctx *ctx, const struct strand *strand, size_t position);
bool strands_are_sequenced(strand_list strands, size_t position);
/* Takes those that come first at a position where all are sequenced. */
strand_list strands_take_first(loom_ctx *ctx, strand_list *strands, size_t position);
/* Leaves out of the orders what the axes and the earlier positions determine. */
strand_list strands_tidy(loom_ctx *ctx, strand_list strands);

/* Pairs of instances on which given agrees, over the coordinates of the first and then the second.
 */
const struct set *strand_pairs(loom_ctx *ctx, const struct strand *strand, struct affs given);
/* The most that value spans where given is fixed, both ends counted. INT64_MAX if unbounded. */
int64_t strand_extent(loom_ctx *ctx, const struct strand *strand, struct affs given,
                      struct aff value);
/* The values as the first locals. The coordinates follow them, as existentials. */
const struct set *strand_image(loom_ctx *ctx, const struct strand *strand, struct affs values);
/* The name of a coordinate if value follows just that one, and otherwise the fallback. */
const char *strand_name_of(const struct strand *strand, struct aff value, const char *fallback);
/* Whether the operands, which are of one array, may touch one element. */
bool strands_meet(loom_ctx *ctx, const struct strand *a, const struct operand *of_a,
                  const struct strand *b, const struct operand *of_b);

#endif
