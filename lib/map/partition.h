/*
 * Splitting a kernel between host and device, by its dependences. In scratch memory.
 *
 * Statements go into separate launches wherever the dependences allow. The axes of a launch are
 * functions of its instances on which every dependence inside it has distance 0, whatever the order
 * of the user's loops. A loop stays on the host if that gives the launches inside it their axes.
 */
#ifndef LOOM_MAP_PARTITION_H
#define LOOM_MAP_PARTITION_H

#include "map/strand.h"

/* A loop or an axis with at most this many values is not worth threads of its own. */
enum { SHORT_EXTENT = 8 };

/* What one launch runs. The values of the host's loops are parameters in it. */
struct stage {
    strand_list strands; /* all with the same number of axes */
    struct affs place;   /* its order on the host: positions in sequences, and those parameters */
};

typedef LIST(struct stage) stage_list;

struct partition {
    loom_kernel kernel; /* has the statements of the strands, and no schedule of its own */
    stage_list stages;
    /* For each local: whether it is one buffer for all threads. Else each has its own. */
    bool *is_buffer;
};

/* A serial one has one stage without axes, and takes no analysis. */
struct partition partition_make(loom_ctx *ctx, const loom_kernel *kernel, bool is_serial);

/* The one with the most coordinates. */
const struct strand *strands_deepest(strand_list strands);

#endif
