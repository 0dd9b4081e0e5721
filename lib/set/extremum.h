/* Least values and sample points. */
#ifndef LOOM_SET_EXTREMUM_H
#define LOOM_SET_EXTREMUM_H

#include "set/query.h"
#include "set/set.h"

/* Exact: the least value of aff. */
enum extent conj_minimum(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *minimum);
enum extent set_minimum(loom_ctx *ctx, const struct set *set, struct aff aff, num *minimum);

/* Exact: values of the n expressions at one point of set, near 0. False if set is empty. */
bool set_sample(loom_ctx *ctx, const struct set *set, const struct aff *affs, size_t n,
                num *values);

#endif
