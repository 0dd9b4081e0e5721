/*
 * Simpler descriptions of a conjunction. Each result has the same points as its argument
 * wherever the context holds. How much simpler it gets is not promised.
 */
#ifndef LOOM_SET_SIMPLIFY_H
#define LOOM_SET_SIMPLIFY_H

#include "set/conj.h"

/*
 * By rewriting alone, with no solver: uses each equality to remove its innermost variable from
 * the other constraints, puts congruences in triangular form, removes floors that are exact
 * quotients, and tightens inequalities.
 */
const struct conj *conj_simplify(loom_ctx *ctx, const struct conj *conj,
                                 const struct conj *context);

/* Without the constraints that follow from the context and the others. */
const struct conj *conj_drop_implied(loom_ctx *ctx, const struct conj *conj,
                                     const struct conj *context);

/* Both of the above, and floors simplified. conj_false if conj is seen to miss the context. */
const struct conj *conj_gist(loom_ctx *ctx, const struct conj *conj, const struct conj *context);

/* Inequalities that can only hold with equality become equalities. */
const struct conj *conj_detect_equalities(loom_ctx *ctx, const struct conj *conj,
                                          const struct conj *context);

#endif
