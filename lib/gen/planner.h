/*
 * The planner's three steps, which call each other: a node of the tree, a dimension, a loop.
 * Each appends plans that run the given instances, as far as they lie in the site's domain.
 */
#ifndef LOOM_GEN_PLANNER_H
#define LOOM_GEN_PLANNER_H

#include "gen/pieces.h"

/* The whole of a schedule. */
plan_list plan_tree(loom_ctx *ctx, const struct site *site, const struct tree *root);
plan_list plan_map(loom_ctx *ctx, const struct site *site, const struct relation *schedule);

/* What lies below the dimensions of the site, once they have all been scanned. */
void plan_below(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out);
/* The dimensions from the site's depth on. */
void plan_dimension(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out);
/* One loop over the current dimension, or none if it has a single value. */
void plan_loop(loom_ctx *ctx, const struct site *site, struct portion portion, plan_list *out);

#endif
