/* Where the planner stands: in the schedule, and in the code around. Passed down by value. */
#ifndef LOOM_GEN_SITE_H
#define LOOM_GEN_SITE_H

#include "gen/plan.h"

/* What stays the same throughout one generation. */
struct job {
    size_t first_depth; /* the dimensions before it belong to an enclosing generation */
    bool has_custom_leaves;
    size_t *n_copies;   /* the iterations unrolled so far */
    struct place place; /* of the schedule */
    /* The map form: the options, and the enclosing iterators that they may refer to. */
    const struct relation *options;
    const struct aff *outer;
    size_t n_outer;
};

/* The value that the user's dimension has, in terms of the loops. Innermost first. */
struct input_value {
    struct aff value;
    const struct input_value *outer;
};

/* The user's coordinate is base + factor * dimension, plus what the next dimensions add. */
struct strip {
    struct aff base;
    num factor;
    num size;                 /* the number of values that it has, or 0 if that is not known */
    const struct strip *rest; /* the next dimension, with its own base; NULL after the last */
};

struct site {
    const struct job *job;
    struct facts domain; /* enforced by the code around, or pending: sure to be enforced later */
    size_t depth;        /* the dimension to scan next */
    const struct input_value *values;
    size_t n_values;
    const struct strip *strip; /* NULL unless the user's dimension is spread over several loops */
    struct params params;      /* those declared here */
    /* A loop around is one of several for its dimension, and may stray into the others' points. */
    bool has_rivals;
    bool is_rim;         /* beside an isolated part or the core of a loop: not worth longer code */
    bool is_isolated;    /* inside an isolated part: not worth more guards */
    unsigned n_switches; /* the tests around that unswitching this dimension has made */
    struct choices *choices; /* of the plan being tried; NULL outside all loops */
    struct params threads;   /* introduced by context nodes, and used by no loop or test around */
    size_t n_screened;       /* the dimensions that have been through uniform_screen */

    /* The dimensions being scanned: a band, the range of a map, or else a leaf's own. */
    size_t first, end;
    const struct tree *band;
    const struct tuple *range;
};

static inline uint32_t site_level(const struct site *site)
{
    return LEVEL_DIM + (uint32_t)site->depth;
}

/* The site inside the current dimension, where the user's coordinate has the given value. */
struct site site_enter(loom_ctx *ctx, const struct site *site, struct aff value,
                       struct facts domain);
/* Makes the current dimension two: its quotient by size, then the remainder. */
struct site site_strip_mine(loom_ctx *ctx, const struct site *site, num size);
/* The position of the current dimension in its band or range. */
size_t site_member(const struct site *site);
/* The site at the first of n further dimensions, which belong to no band or range yet. */
struct site site_extend(loom_ctx *ctx, const struct site *site, size_t n);

/* In scratch memory: the first n of the user's dimensions, and room for extra more. */
struct aff *site_inputs(loom_ctx *ctx, const struct site *site, size_t n, size_t extra);
/* From a set with the first n of the user's dimensions as locals, to one over the loops. */
const struct set *site_pull(loom_ctx *ctx, const struct site *site, const struct set *set,
                            size_t n);

/* Fails with a message about the current dimension of the statement. */
_Noreturn void site_fail(loom_ctx *ctx, const struct site *site, enum loom_error error,
                         const struct tuple *statement, const char *problem);

#endif
