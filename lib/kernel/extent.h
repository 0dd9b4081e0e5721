/* How far the accesses to an array reach, as expressions in the parameters. In scratch memory. */
#ifndef LOOM_KERNEL_EXTENT_H
#define LOOM_KERNEL_EXTENT_H

#include "kernel/kernel.h"

struct stretch {
    const struct typed *first, *last;
    const struct conj *where; /* on the parameters */
};

struct stretches {
    LIST(struct stretch) list; /* they cover the affine subscripts, and perhaps more */
    bool is_open;              /* there are others too */
    bool is_written;
};

struct stretches array_stretches(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct argument *array, size_t axis);
/* Of a set of values of the parameters. */
const struct typed *typed_from_set(loom_ctx *ctx, const struct signature *signature,
                                   const struct set *set);
/* The smaller of the two for OP_LT, and the larger for OP_GT. a may be NULL. */
const struct typed *typed_extremum(loom_ctx *ctx, enum typed_op op, const struct typed *a,
                                   const struct typed *b);

#endif
