/*
 * Whether another schedule computes the same. It does if, for each variable, the instances that
 * conflict keep their order, but for the updates of one reduction. Failing that, it does if each
 * read still gets the value of the same write, and the same write is the last.
 */
#ifndef LOOM_ANALYSIS_LEGALITY_H
#define LOOM_ANALYSIS_LEGALITY_H

#include "kernel/kernel.h"

struct violation {
    const char *cause; /* in the store, with two instances as an example; NULL if there is none */
    struct place place;
};

/* changed differs from kernel only in its schedule. */
struct violation legality_violation(loom_ctx *ctx, const loom_kernel *kernel,
                                    const loom_kernel *changed);
/* Fails if there is one. */
void kernel_check_equivalent(loom_ctx *ctx, const loom_kernel *kernel, const loom_kernel *changed);

#endif
