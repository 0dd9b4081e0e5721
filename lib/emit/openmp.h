/* The directives of the target openmp. */
#ifndef LOOM_EMIT_OPENMP_H
#define LOOM_EMIT_OPENMP_H

#include "map/nest.h"
#include "text/printer.h"

/* What the directives around a loop have done. All zero outside any loop. */
struct openmp_state {
    bool in_loop, in_team;
    size_t collapsed; /* how many loops, from this one on, belong to a directive further out */
};

/* Writes the loop's directive, if it has one. Returns the state for the loops in its body. */
struct openmp_state put_openmp_directive(loom_printer *p, const loom_ast_node *loop,
                                         struct openmp_state state);

#endif
