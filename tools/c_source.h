/* C files: each region goes the way of a kernel file, and its code is put back. */
#ifndef LOOM_TOOLS_C_SOURCE_H
#define LOOM_TOOLS_C_SOURCE_H

#include "input.h"

/* By its name; but a kernel file may have any name. */
bool is_c_file(const char *path, const char *text);
/* For free(). NULL on failure. */
char *translate_c(struct input *input, const char *text, size_t length);
/* Whether the text has the words that every kernel file has. */
bool has_kernel_keys(const char *text);

#endif
