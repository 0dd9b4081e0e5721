/*
 * Conditions a != b. Each doubles the parts of a set, so a set with many parts is planned without
 * them: the differences a - b are its holes, and are tested one by one.
 */
#ifndef LOOM_GEN_HOLES_H
#define LOOM_GEN_HOLES_H

#include "gen/site.h"

/* The same executions. If the set has many parts, the conditions that can become holes do. */
struct instances holes_take_out(loom_ctx *ctx, struct instances instances);
/* The same executions without holes, for uses of the set that must be exact. */
struct instances holes_put_back(loom_ctx *ctx, struct instances instances);

/*
 * Stands at the start of plan_dimension, and returns whether it has done that function's work:
 * under the test of a hole that all members have, and that the outer loops decide.
 */
bool holes_test_early(loom_ctx *ctx, const struct site *site, instance_list list, plan_list *out);
/* Appends the call, which was made for domain, under the tests of its other holes. */
void holes_append_call(loom_ctx *ctx, plan_list *out, struct plan *call, struct facts domain);

#endif
