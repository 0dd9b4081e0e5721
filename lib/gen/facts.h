/* What is known at a place in the code. Forgetting a fact is always safe. */
#ifndef LOOM_GEN_FACTS_H
#define LOOM_GEN_FACTS_H

#include "set/set.h"

struct facts {
    const struct conj *hull;
    const struct set *cases; /* one of a few cases holds as well; or NULL */
};

struct facts facts_add(loom_ctx *ctx, struct facts facts, const struct conj *conj);
struct facts facts_add_set(loom_ctx *ctx, struct facts facts, const struct set *set);
/* Adds that set does not hold. */
struct facts facts_deny(loom_ctx *ctx, struct facts facts, const struct set *set);

/* The points of set where the facts hold. */
const struct set *facts_restrict(loom_ctx *ctx, struct facts facts, const struct set *set);

/* These two may give up, as the queries of conjunctions do. */
bool facts_exclude(loom_ctx *ctx, struct facts facts, const struct conj *conj);
bool facts_imply(loom_ctx *ctx, struct facts facts, struct con con);

/* Equal to their argument wherever the facts hold. */
const struct conj *facts_gist_conj(loom_ctx *ctx, struct facts facts, const struct conj *conj);
const struct set *facts_gist(loom_ctx *ctx, struct facts facts, const struct set *set);

#endif
