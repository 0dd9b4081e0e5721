/* Plans that are the same code under different guards. */
#ifndef LOOM_GEN_TWINS_H
#define LOOM_GEN_TWINS_H

#include "gen/plan.h"

/* Whether the two differ in nothing that is written but their own guards. */
bool plans_are_twins(const struct plan *a, const struct plan *b);
/* One plan that runs the instances of both twins, with the guard of a. */
struct plan *plans_unite(loom_ctx *ctx, const struct plan *a, const struct plan *b);

#endif
