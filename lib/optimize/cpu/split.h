/* Cutting a loop into the range in which nothing is clipped, and what comes before and after. */
#ifndef LOOM_OPTIMIZE_CPU_SPLIT_H
#define LOOM_OPTIMIZE_CPU_SPLIT_H

#include "optimize/cpu/model.h"

struct strip {
    struct row row;
    num size;
};

enum {
    BEFORE,
    INSIDE,
    AFTER,
    ELSEWHERE, /* whole executions of the loop that have no inside */
    N_PARTS
};

/* To run them in turn is to run the loop. Any of them may have no members. */
struct split {
    struct cluster parts[N_PARTS];
};

/*
 * Cuts the loop over row. Inside it, the strips of the leader are full, as far as that depends on
 * its coordinates in wanted, and its other free coordinates reach their bounds. Without strips, its
 * subscripts also take their usual case there.
 */
struct split split_interior(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                            size_t leader, struct row row, const struct strip *strips,
                            size_t n_strips, uint64_t wanted);
/*
 * For a lone statement in which row only carries dependences from and to one of its iterations, as
 * when it reads an element of the row that it writes: cuts at that one. False if there is none.
 */
bool split_at_pivot(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                    struct row row, struct split *split);

#endif
