/* The cost model: what to do next with one strongly connected cluster. */
#ifndef LOOM_OPTIMIZE_CPU_DESIGN_H
#define LOOM_OPTIMIZE_CPU_DESIGN_H

#include "optimize/cpu/outlook.h"
#include "optimize/cpu/split.h"

/* What the steps around a cluster have done. */
struct situation {
    bool is_threaded;
    bool is_in_time_tile;
    bool is_in_full_block;
    bool is_interior;  /* tiny loops are not clipped, and are unrolled */
    bool is_remainder; /* of a block, and too small to be worth more code */
};

enum method {
    METHOD_LOOPS,     /* open the strips, and look again */
    METHOD_WAVEFRONT, /* the same, with the second strip parallel along diagonals of the first two
                       */
    METHOD_SPLIT,     /* treat the parts of split one by one */
    METHOD_INNERMOST, /* only the first strip is left, and tiny loops */
    METHOD_JAM,       /* the first strip is unrolled inside the loop over inner */
    METHOD_BLOCK
};

/* Running sums of rows x width elements stay in registers while the other axes run. */
struct block {
    size_t row_axis, vector_axis; /* row_axis may be NO_AXIS */
    num rows, width, lanes;
    index_list reductions;
    num depth;         /* of a tile of the first reduction */
    index_list riders; /* other axes, which reuse what is packed */
};

/* In scratch memory. */
struct design {
    enum method method;
    struct outlook outlook;
    LIST(struct strip) strips;
    bool is_time_tile;
    bool is_vector; /* whether the innermost loop is one */
    struct row inner;
    struct split split;
    struct block block;
};

struct design design_make(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                          struct situation situation);

/* Each of these fills the design, or returns false if its method does not suit. */

bool design_block(loom_ctx *ctx, const struct model *model, struct design *design,
                  struct situation situation);
bool design_time_tiles(loom_ctx *ctx, const struct model *model, struct design *design,
                       struct situation situation);

/* Whether a block gains by packing what the reference of v reads. */
bool block_packs(loom_ctx *ctx, const struct outlook *outlook, const struct block *block, size_t v,
                 const struct reference *reference);

/* Appends a strip, unless the loops around have it. Returns whether it did. */
bool design_add_strip(loom_ctx *ctx, struct design *design, struct row row, num size);

static inline bool wants_threads(const struct model *model, struct situation situation)
{
    return model->machine.has_threads && !situation.is_threaded;
}

/* The greatest power of two up to value, but at least least. */
static inline num power_of_two(size_t value, num least)
{
    num power = least;
    while ((size_t)power * 2 <= value)
        power *= 2;
    return power;
}

#endif
