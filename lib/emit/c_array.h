/* Declarations of arrays. Nothing here jumps. */
#ifndef LOOM_EMIT_C_ARRAY_H
#define LOOM_EMIT_C_ARRAY_H

#include "kernel/kernel.h"
#include "text/printer.h"

/* With an empty name, it is the type. */
void put_array_declaration(loom_printer *p, const struct argument *array, const char *name);
/* Whole lines, with the directives that keep arrays on the target's device. */
void put_file_scope_arrays(loom_printer *p, const struct signature *signature,
                           enum loom_target target);

#endif
