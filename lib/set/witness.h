/* A quick try at a point that meets some constraints. Most questions end with one. */
#ifndef LOOM_SET_WITNESS_H
#define LOOM_SET_WITNESS_H

#include "set/conj.h"

/* cons must be as cons_arrange leaves them. True if there is a point; false says nothing. */
bool witness_exists(loom_ctx *ctx, const struct con *cons, size_t n);

#endif
