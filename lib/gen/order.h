/* Which instances have to run after which. When in doubt, they do. */
#ifndef LOOM_GEN_ORDER_H
#define LOOM_GEN_ORDER_H

#include "gen/graph.h"
#include "gen/site.h"

/* Two points with equal outer coordinates, of which the one in b has its dimension as a local. */
const struct conj *order_pairs(loom_ctx *ctx, const struct conj *a, const struct conj *b,
                               size_t depth);

/* Whether a point of a can lie past one of b at depth, with equal outer coordinates. */
bool order_follows(loom_ctx *ctx, const struct conj *a, const struct conj *b, size_t depth,
                   struct facts domain);

/* Groups that can be generated one after the other, in that order. */
struct components order_instances(loom_ctx *ctx, const struct site *site, instance_list list);

#endif
