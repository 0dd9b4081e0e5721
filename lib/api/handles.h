/*
 * The public handles of sets, relations, functions and trees.
 *
 * A handle lives in the store, like its value, and each reference to it keeps the store alive.
 * So copying and freeing only count, through ctx_handle_opened and ctx_handle_closed.
 */
#ifndef LOOM_API_HANDLES_H
#define LOOM_API_HANDLES_H

#include <polyloom/schedule.h>

#include "schedule/tree.h"

struct loom_set {
    loom_ctx *ctx;
    const struct relation *relation; /* no part has an input tuple */
};

struct loom_union_map {
    loom_ctx *ctx;
    const struct relation *relation; /* every part has both tuples */
};

struct loom_pw_aff {
    loom_ctx *ctx;
    const struct mapping *mapping;
};

struct loom_schedule {
    loom_ctx *ctx;
    const struct tree *root;
};

/* Inside a boundary. Each gives one reference, which a later jump would leak. */
loom_set *wrap_set(loom_ctx *ctx, const struct relation *relation);
loom_union_map *wrap_union_map(loom_ctx *ctx, const struct relation *relation);
loom_pw_aff *wrap_pw_aff(loom_ctx *ctx, const struct mapping *mapping);
loom_schedule *wrap_schedule(loom_ctx *ctx, const struct tree *root);

/* Defines the public calls that copy and free such a handle, and give its context. */
#define DEFINE_REFERENCES(name)                                                                    \
    loom_##name *loom_##name##_copy(loom_##name *handle)                                           \
    {                                                                                              \
        if (handle)                                                                                \
            ctx_handle_opened(handle->ctx);                                                        \
        return handle;                                                                             \
    }                                                                                              \
    loom_##name *loom_##name##_free(loom_##name *handle)                                           \
    {                                                                                              \
        if (handle)                                                                                \
            ctx_handle_closed(handle->ctx);                                                        \
        return NULL;                                                                               \
    }                                                                                              \
    loom_ctx *loom_##name##_get_ctx(loom_##name *handle)                                           \
    {                                                                                              \
        return handle ? handle->ctx : NULL;                                                        \
    }

/* Runs work inside a boundary. Returns its result, or NULL if it fails or ctx is NULL. */
void *handle_call(loom_ctx *ctx, void *(*work)(loom_ctx *ctx, const void *args), const void *args);
/* The context of both, or NULL if one is NULL or, with an error on both, if they differ. */
loom_ctx *handle_shared_ctx(loom_ctx *a, loom_ctx *b);

#endif
