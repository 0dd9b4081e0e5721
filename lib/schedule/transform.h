/* Transformations of a band node. Arrays have a valid entry for each member. */
#ifndef LOOM_SCHEDULE_TRANSFORM_H
#define LOOM_SCHEDULE_TRANSFORM_H

#include "schedule/tree.h"

/* A copy in the store. Both it and *members may still be changed. */
struct band *band_copy(loom_ctx *ctx, const struct band *band, struct member **members);
const struct mapping *band_to_mapping(loom_ctx *ctx, const struct band *band);
const struct tree *tree_with_band(loom_ctx *ctx, const struct tree *node, const struct band *band);

const struct tree *tree_tile(loom_ctx *ctx, const struct tree *node, const num *sizes);
const struct tree *tree_interchange(loom_ctx *ctx, const struct tree *node, const int *order);
const struct tree *tree_shift(loom_ctx *ctx, const struct tree *node, const struct mapping *shift);
const struct tree *tree_scale(loom_ctx *ctx, const struct tree *node, const num *factors);
const struct tree *tree_split(loom_ctx *ctx, const struct tree *node, size_t position);

#endif
