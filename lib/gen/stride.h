/* Strides of a dimension. */
#ifndef LOOM_GEN_STRIDE_H
#define LOOM_GEN_STRIDE_H

#include "gen/site.h"

/* A stride that all the instances keep to in the site's domain. The step is at least 1. */
struct stride stride_detect(loom_ctx *ctx, const struct site *site, instance_list list);

/* The largest factor that can be taken out of the dimension without scaling anything else up. */
num stride_scale_factor(loom_ctx *ctx, const struct site *site, instance_list list,
                        struct stride stride);

/*
 * If the statements share a step but not an offset, moves each back onto one stride, by a shift
 * that is less than the step. The order is then that of the dimension first, the shift second.
 */
instance_list stride_line_up(loom_ctx *ctx, const struct site *site, instance_list list);

#endif
