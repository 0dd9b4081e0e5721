/* Carrying out designs, from the outside in. */
#ifndef LOOM_OPTIMIZE_CPU_TUNE_H
#define LOOM_OPTIMIZE_CPU_TUNE_H

#include "optimize/cpu/design.h"
#include "optimize/cpu/step.h"

/* NULL if the cluster has no members. Fails if it finds no order. */
const struct step *tune(loom_ctx *ctx, struct model *model, const struct cluster *cluster,
                        struct situation situation);
/* The same for a design with METHOD_BLOCK. */
const struct step *tune_block(loom_ctx *ctx, struct model *model, const struct design *design,
                              struct situation situation);

/* Loops, each inside the one before. */
struct chain {
    struct model *model;
    struct cluster cluster; /* inside them */
    struct situation situation;
    struct step *first, *last;
};

static inline struct chain chain_start(struct model *model, const struct cluster *cluster,
                                       struct situation situation)
{
    return (struct chain){model, *cluster, situation, NULL, NULL};
}

/* A plain loop gets the threads if it is the first that can use them. */
void chain_add(loom_ctx *ctx, struct chain *chain, struct strip strip, enum loop_style style);
/* The loop over the points of a strip of this size, which counts from 0. */
void chain_add_points(loom_ctx *ctx, struct chain *chain, struct strip strip,
                      enum loop_style style);
/* Returns the first loop, with body inside the last. */
const struct step *chain_close(loom_ctx *ctx, struct chain *chain, const struct step *body);
/* The same with the body that tune gives. */
const struct step *chain_finish(loom_ctx *ctx, struct chain *chain);

/* The steps that are not NULL, in turn. */
const struct step *step_sequence(loom_ctx *ctx, const struct cluster *cluster,
                                 const struct step *const *steps, size_t n);
/* body with local arrays for the sums that vary with nothing but these strips, where that is safe.
 */
const struct step *keep_sums_local(loom_ctx *ctx, struct model *model, const struct step *body,
                                   const struct strip *strips, size_t n);

#endif
