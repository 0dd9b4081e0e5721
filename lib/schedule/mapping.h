/* Tuples of piecewise functions. */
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
/* Appends the pieces of function, as those of this member. */
void fractions_add(loom_ctx *ctx, fraction_list *pieces, const struct function *function,
                   size_t member);

/* A region on which every output coordinate has one expression. */
struct joint_piece {
    const struct set *domain;
    const struct aff *values;
};

typedef LIST(struct joint_piece) joint_list;

/* In scratch memory. Disjoint; they cover the points where all n functions are defined. */
joint_list mapping_part_pieces(loom_ctx *ctx, const struct mapping_part *part, size_t n);
/*
 * The same for a relation that is a function. Fails if it finds no expressions: they must come
 * from single constraints, or from a bound and a congruence.
 */
joint_list relation_part_pieces(loom_ctx *ctx, const struct relation_part *part);

const struct mapping *mapping_member(loom_ctx *ctx, const struct mapping *mapping, size_t member);
/* A part without an input tuple becomes a set. */
const struct relation *mapping_graph(loom_ctx *ctx, const struct mapping *mapping);
const struct relation *mapping_domain(loom_ctx *ctx, const struct mapping *mapping);
/* First inner, then mapping. */
const struct mapping *mapping_pullback(loom_ctx *ctx, const struct mapping *mapping,
                                       const struct mapping *inner);
/* The points that inner sends into set. */
const struct relation *mapping_preimage(loom_ctx *ctx, const struct relation *set,
                                        const struct mapping *inner);

#endif
