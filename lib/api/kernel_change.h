/* Public calls that take a kernel and give a changed one. */
#ifndef LOOM_API_KERNEL_CHANGE_H
#define LOOM_API_KERNEL_CHANGE_H

#include "kernel/kernel.h"

/* changed is a copy of kernel in the current store. */
typedef void kernel_edit(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *changed,
                         const void *args);

/*
 * Takes kernel, which may be NULL. A run of edits that touch only the schedule and the settings, as
 * a tuner makes them, keeps a few stores however long it is.
 */
loom_kernel *kernel_change(loom_kernel *kernel, kernel_edit *edit, const void *args);

#endif
