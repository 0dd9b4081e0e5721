/* Unrolling. */
#ifndef LOOM_GEN_UNROLL_H
#define LOOM_GEN_UNROLL_H

#include "gen/pieces.h"

/* Appends one portion for each iteration, in order. Fails if their number has no fit bound. */
void unroll_slices(loom_ctx *ctx, const struct site *site, instance_list list,
                   portion_list *portions);

#endif
