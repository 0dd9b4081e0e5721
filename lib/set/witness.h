/* A quick try at a point that meets some constraints, or at a proof that there is none. */
#ifndef LOOM_SET_WITNESS_H
#define LOOM_SET_WITNESS_H

#include "set/conj.h"
#include "solve/integer.h"

/* cons must be as cons_arrange leaves them. Most questions end here. */
enum verdict witness_search(loom_ctx *ctx, const struct con *cons, size_t n);
/* The same, for the value of aff at the point. False if none is found. */
bool witness_value(loom_ctx *ctx, const struct con *cons, size_t n, struct aff aff, num *value);

#endif
