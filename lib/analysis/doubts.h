/* Warnings of what a kernel can hardly mean. */
#ifndef LOOM_ANALYSIS_DOUBTS_H
#define LOOM_ANALYSIS_DOUBTS_H

#include "kernel/kernel.h"

/* Of accesses that leave their array in every call that gets there, unless the array is tiny. */
void warn_of_bounds(loom_ctx *ctx, const loom_kernel *kernel);
/* Of conflicting instances whose order the schedule leaves open. */
void warn_of_races(loom_ctx *ctx, const loom_kernel *kernel);

#endif
