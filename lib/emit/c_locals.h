/* Declarations of locals, as whole lines. Nothing here jumps. */
#ifndef LOOM_EMIT_C_LOCALS_H
#define LOOM_EMIT_C_LOCALS_H

#include "map/nest.h"
#include "text/printer.h"

/* The functions that take memory from the heap and give it back, for the top of a file. */
void put_heap_functions(loom_printer *p);
/* body is where they are used. */
void put_locals(loom_printer *p, variable_list locals, variable_list on_heap,
                const loom_ast_node *body);
/* Frees those that are on the heap. */
void put_locals_end(loom_printer *p, variable_list locals, variable_list on_heap);

#endif
