/* Kernel files: from their text to a C file. */
#ifndef LOOM_TOOLS_KERNEL_H
#define LOOM_TOOLS_KERNEL_H

#include "input.h"

/* Takes kernel. The file that defines the function, for free(). NULL on failure. */
char *translate_kernel(struct input *input, loom_kernel *kernel);

#endif
