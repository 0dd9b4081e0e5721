/* From the text of a file to a tree. */
#ifndef LOOM_CLOOG_GENERATE_H
#define LOOM_CLOOG_GENERATE_H

#include "tree.h"

CloogOptions default_options(void);

/* These return false after tree_fail. Sets tree->scop. */
bool tree_read(struct clast_stmt *tree, const char *text, size_t length,
               const CloogOptions *options);
/*
 * With knows_iterators, whoever compiles the code has declared the statements' iterators too, and
 * not only the scattering's dimensions.
 */
bool tree_generate(struct clast_stmt *tree, const CloogOptions *options, bool knows_iterators);

#endif
