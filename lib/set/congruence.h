/* Congruences that are really equalities, that inequalities hide, or that a union has. */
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

/* Where the congruences of the context hold, i <= 32 floor(n / 32) may be just i <= n. */
const struct conj *conj_drop_rounding(loom_ctx *ctx, const struct conj *conj,
                                      const struct conj *context);

/*
 * From a congruence of own, derives one that holds on other too. So i = 0 and j even, beside i = 1
 * and j odd, give that j - i is even. False if none is found.
 */
bool congruence_extend(loom_ctx *ctx, struct con con, const struct conj *own,
                       const struct conj *other, struct con *extended);

/*
 * If con and one of the others each give a range of the same remainder, and those ranges meet,
 * gives their union.
 */
bool remainders_join(loom_ctx *ctx, struct con con, con_list others, struct con *joined);

#endif
