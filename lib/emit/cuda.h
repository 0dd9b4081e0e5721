/* A kernel as one CUDA file. */
#ifndef LOOM_EMIT_CUDA_H
#define LOOM_EMIT_CUDA_H

#include "kernel/kernel.h"

/* For free(). NULL, with the error recorded, on failure. */
char *cuda_write(const loom_kernel *kernel, unsigned flags);

extern const char cuda_support[];

#endif
