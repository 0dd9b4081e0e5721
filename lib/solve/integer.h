/* Integer feasibility and bounds. Both calls overwrite the system. */
#ifndef LOOM_SOLVE_INTEGER_H
#define LOOM_SOLVE_INTEGER_H

#include "solve/system.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_INFEASIBLE, VERDICT_FEASIBLE };

enum effort {
    EFFORT_BOUNDED, /* may give up */
    EFFORT_COMPLETE
};

enum verdict system_decide(loom_ctx *ctx, struct system *system, enum effort effort);

/*
 * Feasible: the objective is at least *bound at every solution, though there may be none.
 * Unknown: the objective is unbounded below if there is a solution.
 */
enum verdict system_lower_bound(loom_ctx *ctx, struct system *system, num *bound);

#endif
