/* Getting rid of floors. */
#ifndef LOOM_SET_FLOORS_H
#define LOOM_SET_FLOORS_H

#include "set/conj.h"

/*
 * Equal to aff wherever facts hold; floors that are affine there are replaced. Unless a floor holds
 * locals, its value has no variable further in, so conditions on outer loops stay so.
 */
struct aff aff_simplify_floors(loom_ctx *ctx, struct aff aff, const struct conj *facts);
/* The same for a conjunction, by its own constraints too. Exact wherever the context holds. */
const struct conj *conj_simplify_floors(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context);

/* Exact: the two inequalities that say that floor equals value. */
const struct conj *floor_definition(loom_ctx *ctx, const struct var *floor, struct aff value);

/* Nested ones included. */
size_t form_count_floors(const struct form *form);
/* A floor in form, at level or inside it, with no other such floor in it. NULL if none. */
const struct var *form_find_floor(const struct form *form, uint32_t level);

/*
 * Exact. An equality whose innermost variable is a floor at level or inside it becomes a
 * congruence and two inequalities.
 */
const struct conj *conj_unfloor_equalities(loom_ctx *ctx, const struct conj *conj, uint32_t level);

#endif
