/* Splitting a set of pairs by which of two runs comes first. The runs have separate locals. */
#ifndef LOOM_ANALYSIS_PRECEDENCE_H
#define LOOM_ANALYSIS_PRECEDENCE_H

#include "kernel/timetable.h"

/* Pairs that agree on the moments before level, and first differ there. No part is empty. */
struct lead {
    const struct set *set;
    size_t level;
};

typedef LIST(struct lead) lead_list;

/* Where a runs strictly before b, outermost level first. In scratch memory. */
lead_list leads_of(loom_ctx *ctx, const struct set *set, const struct run *a, const struct run *b);
const struct set *where_before(loom_ctx *ctx, const struct set *set, const struct run *a,
                               const struct run *b);
/* Where neither is before the other, which includes each execution with itself. */
const struct set *where_unordered(loom_ctx *ctx, const struct set *set, const struct run *a,
                                  const struct run *b);
/* Whether a sequence puts the two in order wherever they agree on the band members above it. */
bool runs_are_sequenced(const struct run *a, const struct run *b);
/* The band members among the moments before level. */
size_t run_depth_at(const struct run *run, size_t level);

/* The part of set on which the two are not the same instance. */
const struct set *where_distinct(loom_ctx *ctx, const struct set *set, struct instance a,
                                 struct instance b);
const struct set *set_without_empty_parts(loom_ctx *ctx, const struct set *set);

#endif
