/* Unrolling. */
#ifndef LOOM_GEN_UNROLL_H
#define LOOM_GEN_UNROLL_H

#include "gen/pieces.h"

/*
 * Appends one portion for each iteration, and returns whether they are in the order to run. Fails
 * if their number has no constant bound, or passes the limit.
 */
bool unroll_slices(loom_ctx *ctx, const struct site *site, instance_list list,
                   portion_list *portions);

/* Whether one run of slices, within the limit, covers all the instances. */
bool unroll_fits(loom_ctx *ctx, const struct site *site, instance_list list);

#endif
