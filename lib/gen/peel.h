/* Cutting the ends off a loop, so that the guards on its dimension vanish from its core. */
#ifndef LOOM_GEN_PEEL_H
#define LOOM_GEN_PEEL_H

#include "gen/plan.h"

/* Whether a guard inside the loop is a plain bound, or a single value, of its dimension. */
bool peel_is_possible(const struct plan *loop);

/*
 * Bounds on the dimension within which such guards have one outcome. May be the universe.
 * widest is the shadow that has most of the work, and so tells the core from the ends.
 */
const struct conj *peel_core(loom_ctx *ctx, const struct plan *loop, const struct conj *widest);

/* The core and disjoint regions for the rest, in ascending order of the dimension. */
conj_list peel_regions(loom_ctx *ctx, const struct conj *core, size_t depth);

/* The iterations of a short loop: at most n, from the lower bound start on. */
struct slices {
    struct con start;
    num n;
};

/* None if the loop is long, or has nothing to gain: it has plain bounds and no guard that varies.
 */
struct slices peel_slices(loom_ctx *ctx, const struct plan *loop);

#endif
