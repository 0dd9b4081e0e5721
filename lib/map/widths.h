/* Giving up some of the range of the arguments, if that is what it takes to rule out overflow. */
#ifndef LOOM_MAP_WIDTHS_H
#define LOOM_MAP_WIDTHS_H

#include "base/call.h"
#include "kernel/kernel.h"

/* The bits that the widest integer argument needs as a signed number: 32 or 64. */
int signature_width(const struct signature *signature);
/*
 * Calls work with ever smaller parameter widths in its options, from widest down to narrowest,
 * for as long as it fails with loom_error_overflow. Does not jump.
 */
void *call_at_widest(loom_ctx *ctx, const struct hold *subject, struct options options, int widest,
                     int narrowest, ctx_work *work, const void *args);

#endif
