/* Simpler descriptions of a union. All may give up, and all hold only where the context does. */
#ifndef LOOM_SET_COALESCE_H
#define LOOM_SET_COALESCE_H

#include "set/set.h"

/* Over-approximates: the constraints of the parts that hold throughout the set. */
const struct conj *set_hull(loom_ctx *ctx, const struct set *set, const struct conj *context);

/* Exact: merges pairs of parts whose union is a conjunction. */
const struct set *set_coalesce(loom_ctx *ctx, const struct set *set, const struct conj *context);

/* Exact: conj_gist of each part, coalesced. */
const struct set *set_gist(loom_ctx *ctx, const struct set *set, const struct conj *context);

/* Exact: drops constraints that only keep a part from overlapping another. */
const struct set *set_widen_parts(loom_ctx *ctx, const struct set *set, const struct conj *context);

#endif
