/* Which of the components of a cluster share their next loop. */
#ifndef LOOM_OPTIMIZE_CPU_FUSION_H
#define LOOM_OPTIMIZE_CPU_FUSION_H

#include "optimize/cpu/design.h"

typedef LIST(struct design) design_list;

/*
 * The designs of the components, in order. Neighbours that touch the same data at about the same
 * time become one design, which only opens the loop that they share.
 */
design_list fusion_designs(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                           struct situation situation);

#endif
