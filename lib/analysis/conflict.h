/* Pairs of instances that touch one element, where at least one of the two writes it. */
#ifndef LOOM_ANALYSIS_CONFLICT_H
#define LOOM_ANALYSIS_CONFLICT_H

#include "kernel/timetable.h"

/* Symmetric, and not restricted to the instances. */
const struct relation *conflicts_derive(loom_ctx *ctx, const loom_kernel *kernel);
/* The part of set on which the two conflict. */
const struct set *conflicts_within(loom_ctx *ctx, const loom_kernel *kernel, const struct set *set,
                                   const struct instance pair[2]);
/*
 * In the store: one such point, as in "S[0] writes A[0] and T[1] reads it, with n = 2".
 * NULL if there is none.
 */
const char *conflict_example(loom_ctx *ctx, const loom_kernel *kernel, const struct set *set,
                             const struct instance pair[2]);

#endif
