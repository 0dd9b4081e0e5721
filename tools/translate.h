/* From one input file to its output. */
#ifndef LOOM_TOOLS_TRANSLATE_H
#define LOOM_TOOLS_TRANSLATE_H

#include "arguments.h"
#include "files.h"

/* Returns the output, for free(), or NULL after an error. Errors and warnings go to messages. */
char *translate(const struct arguments *arguments, const char *path, FILE *messages,
                struct side_file *side);

#endif
