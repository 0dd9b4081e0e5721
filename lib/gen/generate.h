/* The way into the generator: plan, then emit. The current boundary holds each result. */
#ifndef LOOM_GEN_GENERATE_H
#define LOOM_GEN_GENERATE_H

#include "gen/build.h"

loom_ast_node *generate_tree(loom_ctx *ctx, const loom_ast_build *build, const struct tree *root);
loom_ast_node *generate_map(loom_ctx *ctx, const loom_ast_build *build,
                            const struct relation *schedule);

#endif
