/*
 * Boxes around sets of array elements. The subscripts are the first locals, and any further locals
 * are existentials. The box is a function of all variables outside them. In scratch memory.
 */
#ifndef LOOM_ANALYSIS_SECTION_H
#define LOOM_ANALYSIS_SECTION_H

#include "kernel/shape.h"

/* Both ends are defined just where the section is not empty. */
struct axis {
    piece_list low, high;
    num stride;
};

struct section {
    size_t rank;
    const struct set *where; /* it is not empty */
    const struct axis *axes;
};

/*
 * Each end is the subscript of an element, unless that would take very many pieces; then it may
 * lie further out, though within shape. Returns false if elements is unbounded.
 */
bool section_around(loom_ctx *ctx, const struct set *elements, size_t rank, const struct set *shape,
                    struct section *section);
const struct set *section_points(loom_ctx *ctx, const struct section *section);
/* How many subscripts lie step apart from the low end on. */
piece_list axis_count(loom_ctx *ctx, const struct axis *axis, num step);
/* One past the high end. */
piece_list axis_end(loom_ctx *ctx, const struct axis *axis);

/* Whether a = b wherever both are defined. */
bool pieces_agree(loom_ctx *ctx, piece_list a, piece_list b);
piece_list pieces_constant(loom_ctx *ctx, num value);

#endif
