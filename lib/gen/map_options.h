/* The options of the map form, which give loop types and classes to regions of the schedule. */
#ifndef LOOM_GEN_MAP_OPTIONS_H
#define LOOM_GEN_MAP_OPTIONS_H

#include "gen/site.h"

struct typed_region {
    const struct set *set; /* with plain bounds on the dimension */
    enum loop_type type;
};

typedef LIST(struct typed_region) typed_region_list;

/* Disjoint regions that cover the domain at the current dimension. */
typed_region_list map_options_regions(loom_ctx *ctx, const struct site *site);

#endif
