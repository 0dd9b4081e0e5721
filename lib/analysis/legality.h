/* Whether another schedule computes the same. */
#ifndef LOOM_ANALYSIS_LEGALITY_H
#define LOOM_ANALYSIS_LEGALITY_H

#include "kernel/kernel.h"

/* Fails unless changed, which differs from kernel only in its schedule, computes the same. */
void kernel_check_equivalent(loom_ctx *ctx, const loom_kernel *kernel, const loom_kernel *changed);

#endif
