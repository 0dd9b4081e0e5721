/* Reading schedule trees, and whole inputs of either form. */
#ifndef LOOM_TEXT_READ_TREE_H
#define LOOM_TEXT_READ_TREE_H

#include "text/outline.h"

/* Either tree is set, or the other three are. */
struct input {
    const struct tree *tree;
    const struct relation *map, *context, *options;
};

/* The scratch memory that these take must stay until the boundary is left. */
const struct tree *read_tree(loom_ctx *ctx, struct source source);
const struct tree *tree_from_outline(loom_ctx *ctx, const struct source *source,
                                     const struct outline *outline);
struct input read_input(loom_ctx *ctx, struct source source);

#endif
