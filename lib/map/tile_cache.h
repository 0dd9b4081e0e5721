/* The sections that are worth a place in a device's fast memory. */
#ifndef LOOM_MAP_TILE_CACHE_H
#define LOOM_MAP_TILE_CACHE_H

#include <polyloom/ast_build.h>

#include "analysis/data_plan.h"

struct cached_section {
    const struct argument *array;
    const struct axis_plan *axes; /* with an offset and a count, in terms of the iterators */
    const struct cached_section *next;
};

/*
 * A note for nest_generate_noting: a list, in the store, of the small sections that one iteration
 * of the build's loop reads more than once and does not write. NULL if there is none.
 */
const void *tile_cache_find(loom_ctx *ctx, const loom_kernel *kernel, const loom_ast_build *build);

#endif
