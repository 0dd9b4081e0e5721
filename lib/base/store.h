/*
 * Stores: the memory of sets, schedules, builds and kernels.
 *
 * Each outermost call works in a store of its own, and nothing changes that store afterwards. It
 * lives as long as a handle that was made in it. A call on a handle, its subject, continues the
 * subject's store: what is interned there is interned here, so pointers into it may be used as they
 * are. The values of other handles are copied in; see schedule/import.h.
 *
 * So a call sees nothing but its arguments, and a store holds nothing but what led to its handles.
 */
#ifndef LOOM_BASE_STORE_H
#define LOOM_BASE_STORE_H

#include "base/arena.h"

struct deferred {
    struct deferred *next;
    void (*release)(void *object);
    void *object;
};

/* Tables in a store. Each is NULL until first used, and then starts from the nearest parent's. */
enum store_part {
    PART_BIGS,     /* see num/num.c */
    PART_POOL,     /* see set/pool.h */
    PART_REGISTRY, /* see schedule/relation.c */
    PART_IMPORTS,  /* see schedule/import.c; starts empty */
    N_STORE_PARTS
};

struct store {
    size_t refs;          /* handles, stores that continue it, and its call while that runs */
    struct store *parent; /* the store that it continues, or NULL */
    size_t n_ancestors;
    uint64_t serial;    /* no other store of the context has it */
    bool is_open;       /* its call has not returned */
    struct arena arena; /* stale while it is the current store: the context has the arena then */
    void *parts[N_STORE_PARTS];
    struct deferred *owned;   /* released with the store */
    struct deferred *closing; /* released when its call returns */
    struct store *newer, *older;
};

/*
 * A field of each public handle. A handle that was just made, whether with zeros here or as a copy
 * of another struct, belongs to the current store, which its first reference records.
 */
struct hold {
    struct store *store;
    const struct hold *self; /* differs from the field's address until then */
};

#define HOLD(handle) ((handle) ? &(handle)->hold : NULL)

/* Count a reference to a handle. Closing may free the handle's own memory. */
void ctx_handle_opened(loom_ctx *ctx, struct hold *hold);
void ctx_handle_closed(loom_ctx *ctx, struct hold *hold);
/* As ctx_handle_opened, for a new handle whose pointers are those of model. Needs no boundary. */
void ctx_handle_cloned(loom_ctx *ctx, struct hold *hold, const struct hold *model);

/* Whether the current store is that of the handle, or continues it. */
bool store_continues(const loom_ctx *ctx, const struct hold *hold);
/* The part of this store or of its nearest ancestor that has one; or NULL. */
void *store_find_part(const struct store *store, enum store_part part);

/* These need a boundary, and jump on failure. */

/* Calls release(object) when the current store is freed. */
void ctx_store_own(loom_ctx *ctx, void *object, void (*release)(void *object));
/* Calls release(object) when the call of the current store returns. */
void ctx_store_defer(loom_ctx *ctx, void *object, void (*release)(void *object));
/* Lets the current store point to the handle's memory. Its sets can still not be computed with. */
void ctx_store_keep(loom_ctx *ctx, const struct hold *hold);
/* The same, until the call of the current store returns. */
void ctx_store_borrow(loom_ctx *ctx, const struct hold *hold);

/* For base/ctx.c. */

struct store_visit {
    struct store *former; /* the current store before, or NULL */
    bool is_new;
};

/* Makes a store current that continues that of subject, if any. False if there is no memory. */
bool store_enter(loom_ctx *ctx, const struct hold *subject, struct store_visit *visit);
void store_leave(loom_ctx *ctx, struct store_visit visit);
void store_free_all(loom_ctx *ctx);
/* Puts a record in front of list. If there is no memory, releases object and jumps. */
void deferred_add(loom_ctx *ctx, struct arena *arena, struct deferred **list, void *object,
                  void (*release)(void *object));
void deferred_release(const struct deferred *list);

#endif
