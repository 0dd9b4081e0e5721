/* A place in the generated code: the loops around it, and what they and the guards enforce. */
#ifndef LOOM_GEN_SCOPE_H
#define LOOM_GEN_SCOPE_H

#include "gen/plan.h"

/* In the store, as is a reference to the iterator. */
struct open_loop {
    const struct var *dim;
    loom_id *iterator;
    struct stride stride;
    size_t position; /* the number of loops outside it */
    const struct open_loop *outer;
};

struct scope {
    struct facts generated;
    const struct open_loop *loops; /* innermost first; eliminated dimensions have none */
    struct params params;
    const struct known *known; /* see gen/known.h */
};

static inline size_t scope_n_loops(const struct scope *scope)
{
    return scope->loops ? scope->loops->position + 1 : 0;
}

/* The first dimension past the loops. */
static inline size_t scope_depth(const struct scope *scope)
{
    return scope->loops ? scope->loops->dim->level - LEVEL_DIM + 1 : 0;
}

/* Goes inside a loop, without adding any fact. The store must hold the iterator. */
void scope_open_loop(loom_ctx *ctx, struct scope *scope, size_t depth, loom_id *iterator,
                     struct stride stride);
/* The id of a parameter or of the iterator of a loop around. */
loom_id *scope_name(loom_ctx *ctx, const struct scope *scope, const struct var *var);
/* In scratch memory: the dimensions of the loops, outermost first. */
struct aff *scope_iterators(loom_ctx *ctx, const struct scope *scope);

#endif
