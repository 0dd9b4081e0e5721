/* What the command prints around the code. */
#ifndef LOOM_CLOOG_OUTPUT_H
#define LOOM_CLOOG_OUTPUT_H

#include "tree.h"

/* Returns false after tree_fail. */
bool print_output(FILE *out, struct clast_stmt *tree, const CloogOptions *options);

#endif
