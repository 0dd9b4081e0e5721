/*
 * Leaving out bounds that do little. Projection gives a loop the exact range in which its inner
 * loops have work. A bound of that range is tested in every iteration, and may only save a few idle
 * ones at the edge of a tile.
 */
#ifndef LOOM_GEN_LOOSEN_H
#define LOOM_GEN_LOOSEN_H

#include "gen/plan.h"

/*
 * Drops each bound that inner loops and guards enforce too, if the others stop the loop soon after
 * it. planned has the bounds that the body was made for, and outer holds around the loop.
 */
void loosen_bounds(loom_ctx *ctx, struct plan *loop, const struct conj *planned,
                   const struct conj *outer);

#endif
