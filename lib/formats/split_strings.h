/* AKG's dumps of trees, in which a value may go on in a further quoted string. */
#ifndef LOOM_FORMATS_SPLIT_STRINGS_H
#define LOOM_FORMATS_SPLIT_STRINGS_H

#include "text/source.h"

/* The same text with such strings joined, and all else in its place. May take scratch memory. */
struct source join_split_strings(loom_ctx *ctx, struct source source);

#endif
