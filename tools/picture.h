/* The picture of an input. */
#ifndef LOOM_TOOLS_PICTURE_H
#define LOOM_TOOLS_PICTURE_H

#include "input.h"

/* Both return text for free(), or NULL on failure. */
char *draw_schedule(struct input *input);
char *draw_kernel(struct input *input, loom_kernel *kernel);

#endif
