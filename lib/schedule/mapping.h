/* Building tuples of piecewise functions. */
#ifndef LOOM_SCHEDULE_MAPPING_H
#define LOOM_SCHEDULE_MAPPING_H

#include "schedule/relation.h"

/* A piece as it is given: numerator / denominator on domain, for one output coordinate. */
struct fraction_piece {
    const struct tuple *in;
    size_t member; /* 0 if there are no members; the value is then ignored */
    const struct set *domain;
    struct aff numerator;
    num denominator; /* positive */
};

typedef LIST(struct fraction_piece) fraction_list;

/* Fails, naming place, if two pieces of one function overlap. */
const struct mapping *mapping_make(loom_ctx *ctx, const struct tuple *out, fraction_list pieces,
                                   struct params params, struct place place);

#endif
