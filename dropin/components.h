/* The strongly connected components of a graph that is given by a predicate. */
#ifndef LOOM_DROPIN_COMPONENTS_H
#define LOOM_DROPIN_COMPONENTS_H

#include <isl/ctx.h>

/* Visits the components of the vertices below n, each after those that it follows. */
isl_stat foreach_component(isl_ctx *ctx, size_t n,
                           isl_bool (*follows)(size_t a, size_t b, void *user),
                           isl_stat (*visit)(const size_t *members, size_t n, void *user),
                           void *user);

#endif
