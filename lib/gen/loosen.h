/*
 * Leaving out bounds of a short loop. Projection gives a loop the bounds within which its inner
 * loops have work. Inside a tile these are tested in every iteration, but only at the edge of the
 * domain do they save any, and an idle iteration costs no more than the header of the next loop.
 */
#ifndef LOOM_GEN_LOOSEN_H
#define LOOM_GEN_LOOSEN_H

#include "gen/plan.h"

/*
 * If two bounds keep the loop short, drops each other one that the loops right inside it enforce.
 * Those must be among planned, the bounds that the body was made for. outer holds around the loop.
 */
void loosen_bounds(loom_ctx *ctx, struct plan *loop, const struct conj *planned,
                   const struct conj *outer);

#endif
