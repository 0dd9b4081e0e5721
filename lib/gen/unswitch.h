/* Taking tests that do not depend on an innermost loop out of it, at the price of a copy. */
#ifndef LOOM_GEN_UNSWITCH_H
#define LOOM_GEN_UNSWITCH_H

#include "gen/plan.h"

/* Appends the loop, which was made for domain, or guarded versions of it. */
void unswitch_append(loom_ctx *ctx, plan_list *out, struct plan *loop, struct facts domain);

#endif
