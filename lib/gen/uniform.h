/*
 * The barrier guarantee. A parameter that a context node introduces may be the number of a thread.
 * A statement that does not depend on it is uniform in it, and may be a barrier: all threads must
 * reach the same copy, so no loop or test around the statement may use the parameter.
 *
 * Two things see to that. Loops are chosen without the parameter in sight (uniform_screen), and
 * whoever moves a test around a finished plan asks first (uniform_allows).
 */
#ifndef LOOM_GEN_UNIFORM_H
#define LOOM_GEN_UNIFORM_H

#include "gen/site.h"

/* Those of the threads' numbers in which some member of the list is uniform. */
struct params uniform_in(loom_ctx *ctx, struct params threads, instance_list list);
/* Those of the threads' numbers that the set does not use. */
struct params uniform_in_set(loom_ctx *ctx, struct params threads, const struct set *set);

/* Whether the plan may be put under a test of the form, or into its else. */
bool uniform_allows(const struct plan *plan, const struct form *form);
bool uniform_allows_set(const struct plan *plan, const struct set *set);

/*
 * Stands at the start of plan_dimension, and returns whether it has done that function's work. It
 * calls it back with instances that use no thread's number in which one of them is uniform.
 */
bool uniform_screen(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out);
/* The instances of one thread again, where the screen gave those of all. */
instance_list uniform_reveal(loom_ctx *ctx, instance_list list, struct facts domain);

#endif
