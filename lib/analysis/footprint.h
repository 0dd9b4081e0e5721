/* The elements of one array that a kernel touches, as sets with the subscripts as locals. */
#ifndef LOOM_ANALYSIS_FOOTPRINT_H
#define LOOM_ANALYSIS_FOOTPRINT_H

#include "analysis/section.h"
#include "kernel/operands.h"
#include "kernel/timetable.h"

/*
 * The locals after the subscripts are existentials. instances is a set, and may involve loop
 * dimensions. A read under a condition on data counts wherever it may happen within the shape,
 * since the condition may be what keeps it there.
 */
const struct set *footprint(loom_ctx *ctx, const loom_kernel *kernel,
                            const struct relation *instances, const struct argument *array,
                            enum use use);
/* Whether an element may be read before it is written. runs are those of the kernel. */
bool footprint_is_live(loom_ctx *ctx, const loom_kernel *kernel, timetable runs,
                       const struct argument *array);

#endif
