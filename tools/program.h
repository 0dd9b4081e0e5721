/* A whole C program around the generated code, which prints each instance on a line. */
#ifndef LOOM_TOOLS_PROGRAM_H
#define LOOM_TOOLS_PROGRAM_H

#include "input.h"

/* Takes p, and returns it or NULL. */
loom_printer *print_program(loom_printer *p, struct input *input, loom_ast_node *ast);

#endif
