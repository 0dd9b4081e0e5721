/* CLooG's first depths and -first-unroll, as loop types. */
#ifndef LOOM_CLOOG_LOOP_TYPES_H
#define LOOM_CLOOG_LOOP_TYPES_H

#include "tree.h"

/* Generates the scop's code with build, and sets tree->depths. NULL on failure. */
loom_ast_node *generate_with_depths(struct clast_stmt *tree, loom_ast_build *build,
                                    const CloogOptions *options);

#endif
