/* Reading kernel files. */
#ifndef LOOM_FRONT_READ_H
#define LOOM_FRONT_READ_H

#include "kernel/kernel.h"
#include "kernel/step.h"
#include "text/source.h"

/* Appends the file's script to steps. The scratch memory that this takes must stay until the
 * boundary is left. */
loom_kernel *read_kernel(loom_ctx *ctx, struct source source, script *steps);

#endif
