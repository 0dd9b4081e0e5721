/* A schedule tree laid flat, so that the order of two instances is a condition on them. */
#ifndef LOOM_KERNEL_TIMETABLE_H
#define LOOM_KERNEL_TIMETABLE_H

#include "kernel/kernel.h"

/* An instance of a statement, in terms of the variables of some set. */
struct instance {
    const struct tuple *statement;
    const struct aff *coordinates;
};

enum moment_kind { MOMENT_MEMBER, MOMENT_SEQUENCE, MOMENT_SET };

/* The value of a band member, or the position of a child. */
struct moment {
    enum moment_kind kind;
    struct aff value;
};

/* Executions that reach one leaf, with one expression for each moment on the way. */
struct run {
    struct instance instance;
    const struct set *set; /* over the parameters and n_locals locals */
    size_t n_locals, n_moments;
    const struct moment *moments;
    struct place place; /* of the node that brings the statement in */
};

/* In scratch memory. */
typedef LIST(struct run) timetable;

/* By an extension or an expansion. If not, the locals of each run are just its coordinates. */
bool tree_adds_instances(const struct tree *node);
/* The tree must have passed tree_check_shape. */
timetable timetable_make(loom_ctx *ctx, const struct tree *root);
/* From the instances to their first moments, with zeros for those that they lack. */
const struct relation *timetable_times(loom_ctx *ctx, timetable runs, struct params params,
                                       size_t length);
const struct relation *timetable_instances(loom_ctx *ctx, timetable runs, struct params params);

struct run run_substitute(loom_ctx *ctx, struct run run, struct subst subst);
/* The run with its locals moved to *first on. Advances *first past them. */
struct run run_move(loom_ctx *ctx, struct run run, size_t *first);

#endif
