/* Sharing the tests of a list of plans: which of them go under one if, or its else. */
#ifndef LOOM_GEN_BRANCHES_H
#define LOOM_GEN_BRANCHES_H

#include "gen/plan.h"

struct branches {
    const struct set *condition;
    plan_list when_true, when_false;
};

/*
 * Copies of the plans with their guards simplified by the facts. Plans that cannot run are left
 * out, and unguarded blocks give way to their children.
 */
plan_list branches_prepare(loom_ctx *ctx, plan_list plans, struct facts facts);

/* Takes the plans for one if, inside open_ifs others, off a prepared list that starts guarded. */
struct branches branches_take(loom_ctx *ctx, plan_list *plans, size_t open_ifs, struct facts facts);

#endif
