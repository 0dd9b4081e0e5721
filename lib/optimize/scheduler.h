/* A schedule for a domain and its dependences, for no particular machine. */
#ifndef LOOM_OPTIMIZE_SCHEDULER_H
#define LOOM_OPTIMIZE_SCHEDULER_H

#include "optimize/cluster.h"

struct scheduler_options {
    bool distributes;    /* fuses only what cycles of dependences tie together */
    bool avoids_skewing; /* ends a band instead: a stencil's time loop then stands alone */
    /* A band without a parallel member is skewed so that all but its first one are parallel. */
    bool makes_wavefronts;
};

/*
 * A tree with domain at its root, in which the source of each pair in dependences runs before the
 * sink. Its bands are permutable and as deep as was found; parallel members come first, and are
 * marked coincident. Statements are fused where that loses neither. Fails if it finds no order.
 */
const struct tree *scheduler_run(loom_ctx *ctx, const struct relation *domain,
                                 const struct relation *dependences,
                                 struct scheduler_options options);

#endif
