/* How far the accesses to an array reach, as expressions in the parameters. In scratch memory. */
#ifndef LOOM_KERNEL_EXTENT_H
#define LOOM_KERNEL_EXTENT_H

#include "kernel/kernel.h"

struct stretch {
    const struct typed *first, *last;
    const struct conj *where; /* on the parameters */
};

/* Subscripts that are the values of elements of an array that the kernel does not write. */
struct lookup {
    const struct argument *table;
    const struct set *elements; /* exactly those that the kernel reads for this */
};

/* An integer expression, on some instances of a statement. */
struct formula {
    const struct typed *expr;
    const struct set *instances;
    size_t n_coordinates;
};

struct stretches {
    LIST(struct stretch) list; /* they may cover more than is used */
    LIST(struct lookup) lookups;
    LIST(struct formula) formulas; /* subscripts whose bounds are left to the caller */
    bool is_open;                  /* there are yet others without known bounds */
    bool is_written;
};

struct stretches array_stretches(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct argument *array, size_t axis);
/* Bounds on its values, if it is affine or its form gives them. Else first is NULL. */
struct stretch formula_stretch(loom_ctx *ctx, const struct signature *signature,
                               struct formula formula);
/* The locals of the set become coordinates. */
const struct typed *typed_from_set(loom_ctx *ctx, const struct signature *signature,
                                   const struct set *set);
/* The first subscript of all for OP_LT, and the last for OP_GT. */
const struct typed *stretches_end(loom_ctx *ctx, struct stretches stretches, enum typed_op op);

#endif
