/* Unions of conjunctions, which may overlap. Immutable, in the store. All exact. */
#ifndef LOOM_SET_SET_H
#define LOOM_SET_SET_H

#include "set/conj.h"

/* No part is plainly false, but any may be empty. */
struct set {
    size_t n;
    /*
     * Mostly NULL. Else a much simpler set, of which this one is the projection: its locals from
     * hidden_level on are existentials. They may be easier to eliminate once more is known.
     */
    const struct set *origin;
    uint32_t hidden_level;
    const struct conj *parts[];
};

typedef LIST(const struct conj *) conj_list;

/* Fails if a set may not have this many parts. */
void set_check_size(loom_ctx *ctx, size_t n);

const struct set *set_make(loom_ctx *ctx, const struct conj *const *parts, size_t n);
const struct set *set_with_origin(loom_ctx *ctx, const struct set *set, const struct set *origin,
                                  uint32_t hidden_level);
const struct set *set_empty(loom_ctx *ctx);
const struct set *set_universe(loom_ctx *ctx);
const struct set *set_from_conj(loom_ctx *ctx, const struct conj *conj);
const struct set *set_from_con(loom_ctx *ctx, struct con con);

const struct set *set_union(loom_ctx *ctx, const struct set *a, const struct set *b);
const struct set *set_intersect(loom_ctx *ctx, const struct set *a, const struct set *b);
const struct set *set_restrict(loom_ctx *ctx, const struct set *set, const struct conj *conj);
const struct set *set_subtract(loom_ctx *ctx, const struct set *a, const struct set *b);
/* The same wherever the context holds. Disjoint parts of a stay disjoint. */
const struct set *set_subtract_in(loom_ctx *ctx, const struct set *a, const struct set *b,
                                  const struct conj *context);
/* Likewise for conjunctions; appends the parts of the difference. */
void conj_subtract(loom_ctx *ctx, const struct conj *a, const struct conj *b,
                   const struct conj *context, conj_list *parts);
/* The same points wherever the context holds, in disjoint parts. Earlier parts stay whole. */
const struct set *set_disjoint(loom_ctx *ctx, const struct set *set, const struct conj *context);
const struct set *set_complement(loom_ctx *ctx, const struct set *set);
const struct set *set_substitute(loom_ctx *ctx, const struct set *set, struct subst subst);

bool set_is_empty(loom_ctx *ctx, const struct set *set);
bool set_is_subset(loom_ctx *ctx, const struct set *a, const struct set *b);
bool set_involves(const struct set *set, const struct var *var);
bool set_has_floors(const struct set *set);
/* The level of the innermost variable. */
uint32_t set_level(const struct set *set);

static inline bool set_is_plain_universe(const struct set *set)
{
    return set->n == 1 && set->parts[0]->n == 0;
}

/* Whether both have the same parts, in any order. */
bool set_is_plain_equal(const struct set *a, const struct set *b);

/* The same set, with no empty part, no redundant constraint, and parts merged where possible. */
const struct set *set_simplify(loom_ctx *ctx, const struct set *set);

#endif
