/* Running a script, with a check after each step. */
#ifndef LOOM_OPTIMIZE_SCRIPT_H
#define LOOM_OPTIMIZE_SCRIPT_H

#include "kernel/kernel.h"
#include "kernel/step.h"

/* In the store, with no reference. Fails at the first step that would change a result. */
loom_kernel *script_apply(loom_ctx *ctx, const loom_kernel *kernel, script steps);

#endif
