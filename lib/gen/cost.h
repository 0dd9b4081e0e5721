/* The cost model: how long the code for a plan will be, and how many tests it will execute. */
#ifndef LOOM_GEN_COST_H
#define LOOM_GEN_COST_H

#include "gen/site.h"

enum { COST_DEPTHS = 16, COST_RUNS = 8 };

/* What trial runs execute. */
struct tally {
    double tests, calls;
};

struct cost {
    double size; /* in tokens */
    struct tally runs[COST_RUNS], total;
    double guards; /* the tests that are not in the headers of loops */
    /* Those by their innermost dimension, from the site's on. The last has all that are deeper. */
    double guards_on[COST_DEPTHS];
};

/*
 * Counts the size, and measures the rest by trial runs of the plans, which were made for the list
 * at the site. Each run gives the parameters values of some dozens, or as near to that as the
 * domain allows. Of a loop it visits a few evenly spread iterations, which stand for the others,
 * so that it reaches no step by more than the given number of paths. The values depend on the site
 * and the list alone, so rival plans meet the same ones.
 */
struct cost cost_estimate(loom_ctx *ctx, const struct site *site, instance_list list,
                          plan_list plans, int paths);

#endif
