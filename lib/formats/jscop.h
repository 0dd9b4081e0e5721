/* Polly's .jscop files. */
#ifndef LOOM_FORMATS_JSCOP_H
#define LOOM_FORMATS_JSCOP_H

#include "text/read_tree.h"

bool is_jscop(const struct source *source);
/* Sets the map and the context. The scratch memory that it takes must stay, as for a tree. */
struct input read_jscop(loom_ctx *ctx, struct source source);

#endif
