/* The targets vulkan and opencl. */
#ifndef LOOM_TOOLS_SPIRV_H
#define LOOM_TOOLS_SPIRV_H

#include "input.h"

/* The C file, or the JSON once the module is written; for free(). NULL on failure. */
char *translate_to_spirv(struct input *input, loom_kernel *kernel);

#endif
