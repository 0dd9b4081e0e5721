/* Cutting the points of a dimension into pieces, each of which becomes one loop. */
#ifndef LOOM_GEN_PIECES_H
#define LOOM_GEN_PIECES_H

#include "gen/site.h"

/* The instances that lie in region, which has plain bounds on the dimension. */
struct portion {
    instance_list instances;
    const struct conj *region;
    enum loop_type type; /* says whether there may be several versions of the loop */
};

typedef LIST(struct portion) portion_list;

/* Appends disjoint portions that cover list. Returns whether they are in the order to run. */
bool pieces_split(loom_ctx *ctx, const struct site *site, instance_list list, enum loop_type type,
                  portion_list *portions);

/* The shadow that looks as if it had the most points. There must be one. */
const struct conj *pieces_widest(const struct site *site, const struct set *shadows);

/* Puts portions in the order to run, splitting or merging those that no order suits. */
portion_list pieces_sort(loom_ctx *ctx, const struct site *site, portion_list portions);

#endif
