/* The axes of the local arrays that the tuner makes. */
#ifndef LOOM_OPTIMIZE_CPU_LAYOUT_H
#define LOOM_OPTIMIZE_CPU_LAYOUT_H

#include "optimize/cpu/model.h"

/* The values of a coordinate that are alive at one time differ in index, from 0 to size - 1. */
struct extent {
    struct aff index, size; /* the forms are NULL if there is only one such value */
};

/* In scratch memory. */
struct layout {
    LIST(const struct typed *) sizes, subscripts;
};

/* Among level and those around it, the one that leaves the coordinate of v the fewest values. */
const struct level *narrowest_level(const struct level *level, size_t v, size_t coordinate);
/* For what lives within one iteration of level. */
struct extent extent_in_level(loom_ctx *ctx, const struct level *level, size_t v);
/* For all values that the coordinate takes in these statements. Fails if it has no bounds. */
struct extent extent_of_coordinate(loom_ctx *ctx, const struct model *model, index_list statements,
                                   size_t coordinate);
/* Appends the n extents, that of the coordinate last at the end. */
void layout_extend(loom_ctx *ctx, const struct model *model, struct layout *layout,
                   const struct extent *extents, size_t n, int last);

#endif
