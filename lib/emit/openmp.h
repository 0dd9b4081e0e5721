/* The directives of the target openmp. Nothing here jumps. */
#ifndef LOOM_EMIT_OPENMP_H
#define LOOM_EMIT_OPENMP_H

#include "map/threads.h"
#include "text/printer.h"

/* Defines the least work for which a loop starts threads, unless the user has. */
void put_openmp_threshold(loom_printer *p);
/* The condition under which the loop starts threads. */
void put_openmp_test(loom_printer *p, const loom_ast_node *loop);
/* The line that starts the threads of a loop that has locals for each of them. */
void put_openmp_team(loom_printer *p, const loom_ast_node *loop);
/* A whole line, if the loop needs one. may_fork is false for its twin. */
void put_openmp_directive(loom_printer *p, const loom_ast_node *loop, bool may_fork);

#endif
