/* How far the accesses to an array reach, as expressions in the parameters. In scratch memory. */
#ifndef LOOM_KERNEL_EXTENT_H
#define LOOM_KERNEL_EXTENT_H

#include "kernel/kernel.h"

struct stretch {
    const struct typed *first, *last;
    const struct conj *where; /* on the parameters */
};

struct stretches {
    LIST(struct stretch) list; /* they may cover more than is used */
    bool is_open;              /* there are subscripts without known bounds too */
    bool is_written;
};

struct stretches array_stretches(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct argument *array, size_t axis);
/* Of a set of values of the parameters. */
const struct typed *typed_from_set(loom_ctx *ctx, const struct signature *signature,
                                   const struct set *set);
/* The first subscript of all for OP_LT, and the last for OP_GT. */
const struct typed *stretches_end(loom_ctx *ctx, struct stretches stretches, enum typed_op op);

#endif
