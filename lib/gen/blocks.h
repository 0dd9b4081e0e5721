/*
 * Cuts a long list of instances into blocks that follow one another in the current dimension, with
 * a few queries for each member instead of one for each pair.
 */
#ifndef LOOM_GEN_BLOCKS_H
#define LOOM_GEN_BLOCKS_H

#include "gen/graph.h"
#include "gen/site.h"

/* Each point of a block lies before all those of later blocks. One block if nothing is found. */
struct components blocks_find(loom_ctx *ctx, const struct site *site, instance_list list);

#endif
