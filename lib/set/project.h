/* Elimination of variables. */
#ifndef LOOM_SET_PROJECT_H
#define LOOM_SET_PROJECT_H

#include "set/set.h"

/* Exact: there exist values of the variables at level and inside it such that set holds. */
const struct set *set_project(loom_ctx *ctx, const struct set *set, uint32_t level);

/* Over-approximates the same, in one conjunction. Keeps congruences. */
const struct conj *conj_project(loom_ctx *ctx, const struct conj *conj, uint32_t level);

/*
 * Over-approximates conj by plain bounds on the variable at level and conditions on those
 * outside it: no congruence or floor involves that variable.
 */
const struct conj *conj_shadow(loom_ctx *ctx, const struct conj *conj, uint32_t level);

/* A step towards solving an equality for the plain variables at level and inside it. */
struct elimination {
    const struct var *var;
    struct aff value;
    /* If not, var is only renamed, and a smaller coefficient is left for the next step. */
    bool is_solved;
};

/* The equality must involve such a variable, and have none of them inside a floor. */
struct elimination equality_next_step(loom_ctx *ctx, struct aff equality, uint32_t level);
/* Exact, but for the variable that the step renames or removes. */
const struct conj *conj_eliminate(loom_ctx *ctx, const struct conj *conj, struct aff equality,
                                  struct elimination step);

#endif
