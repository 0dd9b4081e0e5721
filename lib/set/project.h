/* Elimination of variables. */
#ifndef LOOM_SET_PROJECT_H
#define LOOM_SET_PROJECT_H

#include "set/set.h"

/* Exact: there exist values of the variables at level and inside it such that set holds. */
const struct set *set_project(loom_ctx *ctx, const struct set *set, uint32_t level);

/* Over-approximates the same, in one conjunction. Keeps congruences, and adds no floors. */
const struct conj *conj_project(loom_ctx *ctx, const struct conj *conj, uint32_t level);

/*
 * Over-approximates conj by plain bounds on the variable at level and conditions on those
 * outside it: no congruence or floor involves that variable.
 */
const struct conj *conj_shadow(loom_ctx *ctx, const struct conj *conj, uint32_t level);

#endif
