/* Finding a test that does not depend on the loops around it, and can be taken out of them. */
#ifndef LOOM_GEN_UNSWITCH_H
#define LOOM_GEN_UNSWITCH_H

#include "gen/site.h"

/* The condition on outer variables that decides the most tests inside the loops, or NULL. */
const struct set *unswitch_condition(loom_ctx *ctx, const struct site *site, plan_list plans);

#endif
