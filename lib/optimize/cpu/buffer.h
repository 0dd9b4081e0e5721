/* Copies of array elements in local arrays: sums that stay in registers, and packed operands. */
#ifndef LOOM_OPTIMIZE_CPU_BUFFER_H
#define LOOM_OPTIMIZE_CPU_BUFFER_H

#include "kernel/builder.h"
#include "optimize/cpu/step.h"

/*
 * child below a step with the buffer, if nothing else there touches the elements in a way that a
 * copy would miss. Otherwise child itself. Decides whether it serves all.
 */
const struct step *buffer_around(loom_ctx *ctx, struct model *model, const struct step *child,
                                 struct buffer buffer);

/* A buffer in the kernel that is being built. */
struct staged {
    const struct buffer *buffer;
    const struct typed *element, *copy; /* in the coordinates of the statement */
    const struct staged *outer;
};

/* Adds the local array. */
struct staged buffer_declare(struct builder *builder, const struct model *model,
                             const struct step *step);
/*
 * Adds the statement that fills the buffer, or else empties it. Its coordinates are those of the
 * buffer's statement, then the outer band members; outer has those for that statement. Returns the
 * part of an extension that brings it in.
 */
struct relation_part buffer_add_copy(struct builder *builder, const struct step *step,
                                     const struct staged *staged, const struct aff *outer,
                                     size_t n_outer, bool fills);
/* The free coordinates that the buffer spans, in the order in which to copy them. */
index_list buffer_coordinates(loom_ctx *ctx, const struct step *step);
/* A statement like that of the leaf that uses the buffers; NULL if none of them serves it. */
const struct tuple *buffer_add_user(struct builder *builder, const struct step *leaf,
                                    const struct staged *staged);

#endif
