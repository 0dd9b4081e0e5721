/* The last resort of the scheduler: a row with any coefficients, by Farkas' lemma. */
#ifndef LOOM_OPTIMIZE_FARKAS_H
#define LOOM_OPTIMIZE_FARKAS_H

#include "optimize/cluster.h"

/* A row on which no edge goes backward, and as many as possible go forward. Fails if none can. */
struct row farkas_carrying_row(loom_ctx *ctx, const struct cluster *cluster, struct params params);

#endif
