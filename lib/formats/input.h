/* Whole inputs, in whichever format their contents show. */
#ifndef LOOM_FORMATS_INPUT_H
#define LOOM_FORMATS_INPUT_H

#include "formats/scop.h"
#include "text/read_tree.h"

/* The scratch memory that these take must stay until the boundary is left. */
struct input read_any_input(loom_ctx *ctx, struct source source);
/* Fills in a scop that has only ctx and arena, and returns its schedule. */
const struct relation *read_scop(struct scop *scop, const struct source *source, int last_depth);

#endif
