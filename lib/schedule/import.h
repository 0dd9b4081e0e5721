/*
 * Copies of values into the current store, from a store that it does not continue. A copy has the
 * same meaning, but its parameters may have other levels, and so its constraints another order.
 */
#ifndef LOOM_SCHEDULE_IMPORT_H
#define LOOM_SCHEDULE_IMPORT_H

#include "schedule/tree.h"

/*
 * Stops the build once type has grown. If the new field points into a store, or is a num, copy it
 * in the function that has this line. Then raise the count.
 */
#define IMPORTS_ALL_OF(type, n_words)                                                              \
    _Static_assert(sizeof(type) == (n_words) * sizeof(uint64_t),                                   \
                   #type " has changed: see that this function still copies all of it")

struct source_store {
    loom_ctx *ctx;
    const struct store *store;
};

/* For a handle that store_continues denies. Its store stays until that of the call is closed. */
struct source_store import_from(loom_ctx *ctx, const struct hold *hold);

struct aff import_aff(struct source_store from, struct aff aff);
/* In the store. */
const struct aff *import_affs(struct source_store from, const struct aff *affs, size_t n);
const struct conj *import_conj(struct source_store from, const struct conj *conj);
struct params import_params(struct source_store from, struct params params);

/* These give NULL for NULL. */
const struct set *import_set(struct source_store from, const struct set *set);
const struct tuple *import_tuple(struct source_store from, const struct tuple *tuple);
/* A call copies each of these once, however often it asks. */
const struct relation *import_relation(struct source_store from, const struct relation *relation);
const struct mapping *import_mapping(struct source_store from, const struct mapping *mapping);
const struct tree *import_tree(struct source_store from, const struct tree *tree);

#endif
