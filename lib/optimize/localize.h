/* Moving scratch data out of arguments, so that iterations can have their own copies of it. */
#ifndef LOOM_OPTIMIZE_LOCALIZE_H
#define LOOM_OPTIMIZE_LOCALIZE_H

#include "kernel/kernel.h"

/*
 * A kernel that works on a new local in place of array, and copies the final values there. NULL if
 * that cannot be done: a read may see what was there before, or the size is unknown.
 */
const loom_kernel *kernel_localize_array(loom_ctx *ctx, const loom_kernel *kernel,
                                         const struct argument *array);
/* Does so for the arrays that are all that keeps an outermost candidate loop from being parallel.
 */
const loom_kernel *kernel_localize(loom_ctx *ctx, const loom_kernel *kernel);

#endif
