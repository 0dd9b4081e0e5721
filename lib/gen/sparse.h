/*
 * Dimensions that are flattened loop nests, such as 1000000 i + 1000 j + k. A single loop would
 * be idle nearly all the time. Two, over the quotient and the remainder by the right period, keep
 * the order and get tight bounds.
 */
#ifndef LOOM_GEN_SPARSE_H
#define LOOM_GEN_SPARSE_H

#include "gen/site.h"

/* The length of the rows that the current dimension may consist of, or 1. */
num sparse_period(loom_ctx *ctx, const struct site *site, instance_list list);
/*
 * The instances with the quotient by period at the current dimension, and the remainder at the
 * next. The range of the remainder is moved so that no row is cut in two, if that can be.
 */
instance_list sparse_split(loom_ctx *ctx, const struct site *site, instance_list list, num period);

#endif
