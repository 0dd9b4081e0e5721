/* A local that serves several unrelated purposes ties them together for no reason. */
#ifndef LOOM_OPTIMIZE_CPU_RENAME_H
#define LOOM_OPTIMIZE_CPU_RENAME_H

#include "kernel/kernel.h"

/* Statements between which no value of a local flows get separate locals. */
const loom_kernel *rename_locals(loom_ctx *ctx, const loom_kernel *kernel);

#endif
