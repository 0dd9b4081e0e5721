/* Pairs of instances that must keep their order. In scratch memory. */
#ifndef LOOM_ANALYSIS_DEPENDENCE_H
#define LOOM_ANALYSIS_DEPENDENCE_H

#include "analysis/dataflow.h"

enum {
    DEPENDENCE_FLOW = loom_dependence_flow,    /* the source writes what the sink reads */
    DEPENDENCE_ANTI = loom_dependence_anti,    /* the source reads what the sink writes */
    DEPENDENCE_OUTPUT = loom_dependence_output /* both write */
};

struct dependence {
    const struct statement *source, *sink;
    const struct operand *source_operand, *sink_operand;
    const struct argument *array;
    unsigned kinds;
    bool is_reduction; /* the two may change places after all */
    /* The outer band members on which they agree. The next one, or else a sequence, orders them. */
    size_t depth;
    bool is_carried;         /* by that next member */
    const struct set *pairs; /* over the coordinates of the source, then of the sink; not empty */
    const struct meeting *meeting; /* the same pairs, with their places in time */
    size_t source_end;
};

typedef LIST(struct dependence) dependence_list;

/* Appends all pairs that touch one element, if one writes it and the schedule orders them. */
void dependences_add(loom_ctx *ctx, const struct usage *usage, dependence_list *list);
/* The same for all variables. */
dependence_list dependences_of(loom_ctx *ctx, const loom_kernel *kernel);
/* The pairs in which the sink reads the very value that the source wrote. */
dependence_list flow_of(loom_ctx *ctx, const loom_kernel *kernel);
/* Of those that have one of the kinds. */
const struct relation *dependences_relation(loom_ctx *ctx, const loom_kernel *kernel,
                                            dependence_list list, unsigned kinds);

#endif
