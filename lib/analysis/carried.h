/* What keeps the loops of a schedule tree from running in parallel. In scratch memory. */
#ifndef LOOM_ANALYSIS_CARRIED_H
#define LOOM_ANALYSIS_CARRIED_H

#include "analysis/dependence.h"

/* The band member that is the given number of members deep on the way of run. */
struct tree_loop {
    const struct run *run;
    size_t depth;
};

struct survey {
    usage_list usages;
    dependence_list *dependences; /* for each usage */
    struct dataflow **dataflows;  /* likewise; NULL until it is needed */
};

struct survey survey_make(loom_ctx *ctx, usage_list usages);
/* A dependence of the usage at position that the loop carries, reductions aside; or NULL. */
const struct dependence *survey_carried(loom_ctx *ctx, const struct survey *survey, size_t position,
                                        struct tree_loop loop);
/* The first that remains if each iteration has its own copy of every variable that allows it. */
const struct dependence *survey_obstacle(loom_ctx *ctx, const struct survey *survey,
                                         struct tree_loop loop);

#endif
