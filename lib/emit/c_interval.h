/* C that bounds a subscript which is not affine, such as i * stride + k, by interval arithmetic. */
#ifndef LOOM_EMIT_C_INTERVAL_H
#define LOOM_EMIT_C_INTERVAL_H

#include "emit/c_body.h"
#include "kernel/extent.h"

struct estimate;

/* In scratch memory. NULL if the subscript depends on data that may have any value. */
const struct estimate *estimate_of(loom_ctx *ctx, const loom_kernel *kernel,
                                   struct formula subscript);
/*
 * An expression of type struct loom_interval, with the members first and last. It sets the int
 * loom_lost if a value may leave its type, and then means nothing.
 */
void put_estimate(loom_printer *p, const struct estimate *estimate);
void put_interval_helpers(loom_printer *p);

#endif
