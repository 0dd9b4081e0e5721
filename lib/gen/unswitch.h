/* Taking tests that do not depend on an innermost loop out of it, at the price of a copy. */
#ifndef LOOM_GEN_UNSWITCH_H
#define LOOM_GEN_UNSWITCH_H

#include "gen/site.h"

/* Appends the loop, which was made at the site, or guarded versions of it. */
void unswitch_append(loom_ctx *ctx, const struct site *site, struct plan *loop, plan_list *out);

#endif
