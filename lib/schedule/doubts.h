/* Warnings about schedules that have a meaning, but probably not the one intended. */
#ifndef LOOM_SCHEDULE_DOUBTS_H
#define LOOM_SCHEDULE_DOUBTS_H

#include "schedule/tree.h"

/* Warns if nothing runs, and of loop types that apply to no loop. */
void doubt_map(loom_ctx *ctx, const struct relation *map, const struct relation *context,
               const struct relation *options);
/* Warns if nothing runs. */
void doubt_tree(loom_ctx *ctx, const struct tree *root);
/* Warns of loop types for an isolated part that is not there. Until generation, one may be added.
 */
void doubt_isolated_types(loom_ctx *ctx, const struct tree *node);

#endif
