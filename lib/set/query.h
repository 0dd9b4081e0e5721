/*
 * Questions about conjunctions, over the integers.
 *
 * Only conj_is_empty is complete. The others return true for what they have proved and false
 * when in doubt; they take the context to be non-empty, and look only at the part of it that
 * is nearest to the question.
 */
#ifndef LOOM_SET_QUERY_H
#define LOOM_SET_QUERY_H

#include "set/conj.h"

bool conj_is_empty(loom_ctx *ctx, const struct conj *conj);

/* Whether context and conj have no point in common. */
bool conj_excludes(loom_ctx *ctx, const struct conj *context, const struct conj *conj);
/* con must be normal, here and below. */
bool conj_excludes_con(loom_ctx *ctx, const struct conj *context, struct con con);
bool conj_implies(loom_ctx *ctx, const struct conj *context, struct con con);
/* Whether one constraint of the context is con, or a stronger parallel one. */
bool conj_states(const struct conj *context, struct con con);
bool conj_implies_all(loom_ctx *ctx, const struct conj *context, const struct conj *conj);
/* The same, for a context that is just an array of normal constraints. */
bool cons_imply(loom_ctx *ctx, const struct con *context, size_t n, struct con con);
bool cons_exclude(loom_ctx *ctx, const struct con *context, size_t n, const struct conj *conj);

/* A quick try at some value that aff takes on conj, if that is not empty. False if it fails. */
bool conj_sample(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *value);

enum extent { EXTENT_EMPTY, EXTENT_FINITE, EXTENT_UNBOUNDED };

/* A value that aff never goes below on conj. For an empty conj, any answer is possible. */
enum extent conj_lower_bound(loom_ctx *ctx, const struct conj *conj, struct aff aff, num *bound);
/* The same, but never unbounded for a non-empty conj on which aff has a least value. */
enum extent conj_rational_minimum(loom_ctx *ctx, const struct conj *conj, struct aff aff,
                                  num *bound);

#endif
