/* Finding the mistakes that generation would let pass. Both fail with loom_error_invalid. */
#ifndef LOOM_SCHEDULE_VALIDATE_H
#define LOOM_SCHEDULE_VALIDATE_H

#include "schedule/tree.h"

void validate_tree(loom_ctx *ctx, const struct tree *root);
void validate_map(loom_ctx *ctx, const struct relation *map, const struct relation *context,
                  const struct relation *options);

#endif
