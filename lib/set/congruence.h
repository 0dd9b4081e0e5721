/* Congruences that are really equalities, and inequalities that hide congruences. All exact. */
#ifndef LOOM_SET_CONGRUENCE_H
#define LOOM_SET_CONGRUENCE_H

#include "set/conj.h"

/* Adds the equalities that hold, in the context, where bounds leave a congruence one solution. */
const struct conj *conj_pin_congruences(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context);

/*
 * Adds a congruence on the variable at level if a bound on a remainder implies one, as
 * (4 i + n) mod 12 <= 3 does.
 */
const struct conj *conj_expose_congruence(loom_ctx *ctx, const struct conj *conj, uint32_t level);

#endif
