/* The values that the iterator of a for loop takes. */
#ifndef LOOM_FRONT_PROGRESSION_H
#define LOOM_FRONT_PROGRESSION_H

#include "kernel/affine.h"

/* The iterator is the local at depth; those before it belong to the loops around. */
struct progression {
    const struct set *outer; /* where the loop starts */
    size_t depth;
    const struct set *first; /* has one value for each point of outer */
    num step;
    struct outcomes condition;
};

struct loop_values {
    const struct set *inside;  /* for which the body runs, in a loop that ends */
    const struct set *exit;    /* the first for which the condition fails */
    const struct set *endless; /* the points of outer that have none */
};

struct loop_values progression_values(loom_ctx *ctx, const struct progression *loop);

#endif
