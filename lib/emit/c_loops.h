/* The loops of the targets c and openmp. Nothing here jumps. */
#ifndef LOOM_EMIT_C_LOOPS_H
#define LOOM_EMIT_C_LOOPS_H

#include "map/threads.h"
#include "text/printer.h"

struct c_loops {
    struct threading threading;
    bool has_threads, explains;
};

/* What the loops need at the top of the file. Takes p. */
loom_printer *print_c_loops_preamble(loom_printer *p, const struct c_loops *loops,
                                     loom_ast_node *root);
/* The statements of the function. Takes p. */
loom_printer *print_c_loops(loom_printer *p, struct c_loops *loops, loom_ast_node *root);
/* A comment that says whether the loop is parallel, and if not, why. */
void put_explanation(loom_printer *p, const loom_ast_node *loop);
/* The kernel's notes, as comments. */
void put_notes(loom_printer *p, const loom_kernel *kernel);

#endif
