/* Typed expressions as functions of the integer arguments and of the coordinates, as locals. */
#ifndef LOOM_KERNEL_AFFINE_H
#define LOOM_KERNEL_AFFINE_H

#include "kernel/kernel.h"

/* Exact over the integers, with C's division. In scratch memory. */
struct affine {
    LIST(struct piece) pieces; /* disjoint, and defined everywhere */
    /* If it is not piecewise quasi-affine: the part that is to blame, and what that does. */
    const struct typed *culprit;
    const char *cause;
};

/* Where a condition may hold and may fail. Both are everywhere if it depends on data. */
struct outcomes {
    const struct set *holds, *fails;
    struct affine blame; /* has a culprit unless the two are each other's complement */
};

struct affine affine_value(loom_ctx *ctx, const struct typed *expr);
struct outcomes affine_outcomes(loom_ctx *ctx, const struct typed *condition);

/* The part of set where the condition may hold, or may fail. */
const struct set *affine_narrow(loom_ctx *ctx, const struct set *set, const struct typed *condition,
                                bool on_failure);

#endif
