/* Strongly connected components of a graph whose edges are costly to find. */
#ifndef LOOM_GEN_GRAPH_H
#define LOOM_GEN_GRAPH_H

#include "base/ctx.h"

/* Component k is nodes[starts[k]] .. nodes[starts[k + 1] - 1], ascending. In scratch memory. */
struct components {
    size_t n;
    size_t *starts, *nodes;
};

/* A component comes after those that it follows. Asks only for the edges that matter. */
struct components graph_components(loom_ctx *ctx, size_t n,
                                   bool (*follows)(loom_ctx *ctx, size_t a, size_t b,
                                                   const void *data),
                                   const void *data);

#endif
