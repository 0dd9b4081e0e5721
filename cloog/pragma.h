/* OpenMP directives, and the variables that marked loops use. */
#ifndef LOOM_CLOOG_PRAGMA_H
#define LOOM_CLOOG_PRAGMA_H

#include "tree.h"

enum pragma { PRAGMA_NONE, PRAGMA_PARALLEL, PRAGMA_VECTOR };

enum pragma pragma_of(const struct node *node);
/* Whether the C code of a node in the list, or below, sets the variable with this name. */
bool code_assigns(const struct node *list, const char *name);
/* Whether the private variables of a loop in the list, or below, have the name. */
bool code_lists(const struct node *list, const char *name);
/* What follows "#pragma " or "!$" above a parallel loop. */
void print_directive(FILE *out, const struct clast_stmt *tree, const struct node *loop,
                     bool is_fortran);

#endif
