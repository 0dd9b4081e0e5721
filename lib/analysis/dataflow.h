/* Which write gives each read of a variable its value. In scratch memory. */
#ifndef LOOM_ANALYSIS_DATAFLOW_H
#define LOOM_ANALYSIS_DATAFLOW_H

#include "analysis/access.h"

/* The first end reads what the second has written. */
struct flow {
    struct meeting meeting;
    size_t depth;    /* the outer band members on which the two agree */
    bool is_carried; /* by the next member, and not by a sequence */
};

struct dataflow {
    LIST(struct flow) flows; /* between instances; those within one are left out */
    access_list live_in;     /* the parts of reads that no write precedes */
};

enum precision {
    FLOW_EXACT,
    /* Cheaper. It also has writes that are overwritten in time, by one that is just as deep. */
    FLOW_BY_DEPTH
};

struct dataflow dataflow_of(loom_ctx *ctx, const struct usage *usage, enum precision precision);
/* The parts of writes that no write by another instance follows. */
access_list final_writes_of(loom_ctx *ctx, const struct usage *usage);
/*
 * Each iteration of this many outer band members may have its own copy of the variable: all that
 * it reads there, it has written. The final values of an argument still have to be copied out.
 */
size_t private_depth(loom_ctx *ctx, const struct usage *usage);

#endif
