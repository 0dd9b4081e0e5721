/* Reading a C function as a kernel. */
#ifndef LOOM_FRONT_FUNCTION_H
#define LOOM_FRONT_FUNCTION_H

#include "kernel/kernel.h"
#include "text/source.h"

loom_kernel *read_function(loom_ctx *ctx, struct source source);

#endif
