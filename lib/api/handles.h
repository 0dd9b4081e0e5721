/*
 * The public handles of sets, relations, functions and trees.
 *
 * A handle lives in a store, like its value, and each reference to it keeps that store alive.
 * So copying and freeing only count, through ctx_handle_opened and ctx_handle_closed.
 *
 * A call may read the fields of its subject (see base/store.h), and of the handles that it has made
 * itself. It reads any other through tree_of and the like.
 */
#ifndef LOOM_API_HANDLES_H
#define LOOM_API_HANDLES_H

#include <polyloom/schedule.h>

#include "schedule/tree.h"

struct loom_set {
    loom_ctx *ctx;
    const struct relation *relation; /* no part has an input tuple */
    struct hold hold;
};

struct loom_union_map {
    loom_ctx *ctx;
    const struct relation *relation; /* every part has both tuples */
    struct hold hold;
};

struct loom_pw_aff {
    loom_ctx *ctx;
    const struct mapping *mapping;
    struct hold hold;
};

struct loom_schedule {
    loom_ctx *ctx;
    const struct tree *root;
    struct hold hold;
};

/* Inside a boundary. Each gives one reference, which a later jump would leak. */
loom_set *wrap_set(loom_ctx *ctx, const struct relation *relation);
loom_union_map *wrap_union_map(loom_ctx *ctx, const struct relation *relation);
loom_pw_aff *wrap_pw_aff(loom_ctx *ctx, const struct mapping *mapping);
loom_schedule *wrap_schedule(loom_ctx *ctx, const struct tree *root);

/* Inside a boundary. The value of a handle, copied into the current store if need be. */
const struct relation *relation_of_set(loom_ctx *ctx, const loom_set *set);
const struct relation *relation_of_map(loom_ctx *ctx, const loom_union_map *map);
const struct mapping *mapping_of(loom_ctx *ctx, const loom_pw_aff *function);
const struct tree *tree_of(loom_ctx *ctx, const loom_schedule *schedule);
/* The same for the relation of a set or a map with this hold. */
const struct relation *relation_of(loom_ctx *ctx, const struct hold *hold,
                                   const struct relation *relation);

/*
 * The subject for a call that makes a new value from this one, which may be NULL. It is NULL now
 * and then, so that a client that does this over and over keeps no long chain of stores. Such a
 * call therefore reads all its handles through the functions above.
 */
const struct hold *hold_to_continue(const loom_ctx *ctx, const struct hold *hold);
#define HOLD_VALUE(handle) ((handle) ? hold_to_continue((handle)->ctx, &(handle)->hold) : NULL)

/* Defines the public calls that copy and free such a handle, and give its context. */
#define DEFINE_REFERENCES(name)                                                                    \
    loom_##name *loom_##name##_copy(loom_##name *handle)                                           \
    {                                                                                              \
        if (handle)                                                                                \
            ctx_handle_opened(handle->ctx, &handle->hold);                                         \
        return handle;                                                                             \
    }                                                                                              \
    loom_##name *loom_##name##_free(loom_##name *handle)                                           \
    {                                                                                              \
        if (handle)                                                                                \
            ctx_handle_closed(handle->ctx, &handle->hold);                                         \
        return NULL;                                                                               \
    }                                                                                              \
    loom_ctx *loom_##name##_get_ctx(loom_##name *handle)                                           \
    {                                                                                              \
        return handle ? handle->ctx : NULL;                                                        \
    }

/* As ctx_try_on. Returns the result of work, or NULL if it fails or ctx is NULL. */
void *handle_call(loom_ctx *ctx, const struct hold *subject,
                  void *(*work)(loom_ctx *ctx, const void *args), const void *args);
/* The context of both, or NULL if one is NULL or, with an error on both, if they differ. */
loom_ctx *handle_shared_ctx(loom_ctx *a, loom_ctx *b);

#endif
