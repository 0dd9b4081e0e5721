/* Whether values enter or leave a region. Both answer true when in doubt. */
#ifndef LOOM_CFRONT_LIVENESS_H
#define LOOM_CFRONT_LIVENESS_H

#include "region.h"

/* Whether the region may run twice in one life of the variable. */
bool region_may_repeat(const struct region *region, const struct declaration *declaration);
/* For a scalar of the function, which no pointer reaches. */
bool is_live_around(const struct region *region, const struct declaration *scalar);

#endif
