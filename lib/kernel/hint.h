/* The marks "parallel" and "simd", which ask something of the outermost loops below them. */
#ifndef LOOM_KERNEL_HINT_H
#define LOOM_KERNEL_HINT_H

#include "schedule/tree.h"

enum { HINT_PARALLEL = 1, HINT_SIMD = 2 };

/* 0 for any other mark, and for NULL. */
unsigned hint_of(const loom_id *mark);
/* The hints of all the marks in a tree. */
unsigned tree_hints(const struct tree *node);
/* node below the mark of one hint. place is where a user has asked for it, or {0}. */
const struct tree *tree_hinted(loom_ctx *ctx, const struct tree *node, unsigned hint,
                               struct place place);

#endif
