/* The order that the tuner has chosen, before it becomes a schedule tree. In scratch memory. */
#ifndef LOOM_OPTIMIZE_CPU_STEP_H
#define LOOM_OPTIMIZE_CPU_STEP_H

#include "optimize/cpu/model.h"

enum step_kind { STEP_LEAF, STEP_LOOP, STEP_SEQUENCE, STEP_BUFFER };

enum loop_style {
    STYLE_PLAIN,
    STYLE_WHOLE, /* the generator does not cut it into pieces */
    STYLE_UNROLLED,
    STYLE_VECTOR,
    STYLE_THREADS
};

/* What a reference touches below a step is first copied into a local array, and back if written. */
struct buffer {
    size_t vertex;
    const struct reference *reference;
    int last_coordinate; /* the one along which the copy is contiguous */
    bool serves_all;     /* and not only the leaves in full blocks */
};

struct step {
    enum step_kind kind;
    struct cluster cluster; /* as it reaches the step; that of a leaf has one member */
    LIST(const struct step *) children;
    /* A loop scans floor(row / size), and counts modulo period unless that is 0. */
    struct row row;
    num size, period;
    enum loop_style style;
    struct buffer buffer;
    bool is_in_full_block; /* of a leaf */
};

/* child may be NULL. */
static inline struct step *step_make(loom_ctx *ctx, struct step model, const struct step *child)
{
    struct step *step = SCRATCH(ctx, struct step, 1);
    *step = model;
    if (child)
        LIST_PUSH(ctx, step->children, child);
    return step;
}

#endif
