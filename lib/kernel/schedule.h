/* Giving a kernel its schedule. */
#ifndef LOOM_KERNEL_SCHEDULE_H
#define LOOM_KERNEL_SCHEDULE_H

#include "kernel/kernel.h"

/* Sets the schedule and the instances. Fails unless the tree suits the signature and the bodies. */
void kernel_adopt(loom_ctx *ctx, loom_kernel *kernel, const struct tree *root);

#endif
