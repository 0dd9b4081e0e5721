/*
 * Dimensions that are flattened loop nests, such as 1000000 i + 1000 j + k. A single loop would
 * be idle nearly all the time. Two, over the quotient and the remainder by the right period, keep
 * the order and get tight bounds.
 */
#ifndef LOOM_GEN_SPARSE_H
#define LOOM_GEN_SPARSE_H

#include "gen/site.h"

/* The period, or 1 if the current dimension is best left alone. */
num sparse_period(loom_ctx *ctx, const struct site *site, instance_list list);
/* The instances with the quotient at the current dimension and the remainder at the next. */
instance_list sparse_split(loom_ctx *ctx, const struct site *site, instance_list list, num period);

#endif
