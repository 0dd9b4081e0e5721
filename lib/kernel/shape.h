/* The declared sizes of arrays. Subscripts are the first locals. In scratch memory. */
#ifndef LOOM_KERNEL_SHAPE_H
#define LOOM_KERNEL_SHAPE_H

#include "kernel/kernel.h"

typedef LIST(struct piece) piece_list;

/* The points at which the value is at most that of the function, or with sign -1 at least. */
const struct set *where_at_most(loom_ctx *ctx, struct aff value, piece_list function, num sign);

/* The declared size at a position, which must be given. */
piece_list array_extent(loom_ctx *ctx, const struct argument *array, size_t position);
/* How many elements it has, 1 for a scalar. -1 unless that is a constant of at most 62 bits. */
int64_t array_constant_count(loom_ctx *ctx, const struct argument *array);
/* The elements that the declaration has. */
const struct set *array_shape(loom_ctx *ctx, const struct argument *array);

#endif
