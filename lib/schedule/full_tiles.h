/* Finding the tiles that a domain covers completely. */
#ifndef LOOM_SCHEDULE_FULL_TILES_H
#define LOOM_SCHEDULE_FULL_TILES_H

#include "schedule/tree.h"

/* root is a domain node. */
const struct tree *tree_isolate_full_tiles(loom_ctx *ctx, const struct tree *root);

#endif
