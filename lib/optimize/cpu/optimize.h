/* The fast schedule of a kernel on a CPU. */
#ifndef LOOM_OPTIMIZE_CPU_OPTIMIZE_H
#define LOOM_OPTIMIZE_CPU_OPTIMIZE_H

#include "optimize/cpu/model.h"

/*
 * In the store, with notes. It has the order of kernel if no other is found, the check refuses the
 * one that is, or a budget is spent.
 */
loom_kernel *kernel_optimize(loom_ctx *ctx, const loom_kernel *kernel, struct machine machine);

#endif
