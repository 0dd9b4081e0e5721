/* Updates of an element that may run in any order among themselves. */
#ifndef LOOM_ANALYSIS_REDUCTION_H
#define LOOM_ANALYSIS_REDUCTION_H

#include "kernel/kernel.h"

enum reduction {
    REDUCTION_NONE,
    REDUCTION_SUM,
    REDUCTION_PRODUCT,
    REDUCTION_MINIMUM,
    REDUCTION_MAXIMUM,
    REDUCTION_AND,
    REDUCTION_XOR,
    REDUCTION_OR
};

/*
 * In scratch memory: for each operand, the reduction whose running value it reads or writes.
 * Those of floating-point numbers count only if the kernel reassociates.
 */
const enum reduction *reductions_of(loom_ctx *ctx, const loom_kernel *kernel,
                                    const struct statement *statement);
/* Whether the variable is small enough for each thread to reduce into a copy on its stack. */
bool reduction_fits_thread(loom_ctx *ctx, const struct argument *variable);

#endif
