/* The code that plans will become, as far as the cost model needs it: its ifs, and its length. */
#ifndef LOOM_GEN_SKETCH_H
#define LOOM_GEN_SKETCH_H

#include "gen/plan.h"

struct step;
typedef LIST(struct step) step_list;

/* An if, or a plan whose guard has been seen to. */
struct step {
    const struct plan *plan;     /* NULL for an if */
    const struct set *condition; /* of an if */
    size_t n_tests;              /* the most that the condition can take */
    step_list inside, otherwise;
    uint64_t support; /* the bits of the variables that the tests and bounds inside use */
};

struct sketch {
    step_list steps; /* in scratch memory */
    double size;     /* in tokens */
};

/* Shares tests among the plans just as writing them would, where the facts hold. */
struct sketch sketch_plans(loom_ctx *ctx, plan_list plans, struct facts facts);

#endif
