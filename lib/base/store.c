#include "base/store.h"

#include "base/ctx.h"

void deferred_add(loom_ctx *ctx, struct arena *arena, struct deferred **list, void *object,
                  void (*release)(void *object))
{
    if (!arena_reserve(ctx, arena, sizeof **list)) {
        release(object);
        ctx_unwind(ctx);
    }
    struct deferred *item = arena_alloc(ctx, arena, sizeof *item);
    *item = (struct deferred){*list, release, object};
    *list = item;
}

void deferred_release(const struct deferred *list)
{
    for (; list; list = list->next)
        list->release(list->object);
}

void ctx_store_own(loom_ctx *ctx, void *object, void (*release)(void *object))
{
    deferred_add(ctx, &ctx->store, &ctx->current->owned, object, release);
}

void ctx_store_defer(loom_ctx *ctx, void *object, void (*release)(void *object))
{
    deferred_add(ctx, &ctx->store, &ctx->current->closing, object, release);
}

static void destroy(loom_ctx *ctx, struct store *store)
{
    /* The destructor of an id may use the context, so it must find the store already unlisted. */
    *(store->newer ? &store->newer->older : &ctx->newest) = store->older;
    if (store->older)
        store->older->newer = store->newer;
    deferred_release(store->owned);
    arena_free(ctx, &store->arena);
    ctx_mfree(ctx, store, sizeof *store);
    if (!ctx->newest)
        arena_free(ctx, &ctx->scratch);
}

static void drop(loom_ctx *ctx, struct store *store)
{
    while (store && --store->refs == 0) {
        struct store *parent = store->parent;
        destroy(ctx, store);
        store = parent;
    }
}

void store_free_all(loom_ctx *ctx)
{
    while (ctx->newest)
        destroy(ctx, ctx->newest);
}

static struct store *store_of(const loom_ctx *ctx, const struct hold *hold)
{
    return hold->self == hold ? hold->store : ctx->current;
}

void ctx_handle_cloned(loom_ctx *ctx, struct hold *hold, const struct hold *model)
{
    *hold = (struct hold){store_of(ctx, model), hold};
    hold->store->refs++;
}

void ctx_handle_opened(loom_ctx *ctx, struct hold *hold)
{
    ctx_handle_cloned(ctx, hold, hold);
}

void ctx_handle_closed(loom_ctx *ctx, struct hold *hold)
{
    drop(ctx, hold->store);
}

bool store_continues(const loom_ctx *ctx, const struct hold *hold)
{
    const struct store *wanted = store_of(ctx, hold);
    const struct store *store = ctx->current;
    while (store && store->n_ancestors > wanted->n_ancestors)
        store = store->parent;
    return store == wanted;
}

void *store_find_part(const struct store *store, enum store_part part)
{
    while (store && !store->parts[part])
        store = store->parent;
    return store ? store->parts[part] : NULL;
}

struct reference {
    loom_ctx *ctx;
    struct hold hold;
};

static void release_reference(void *object)
{
    struct reference *reference = object;
    ctx_handle_closed(reference->ctx, &reference->hold);
}

static void refer(loom_ctx *ctx, const struct hold *hold, struct deferred **list)
{
    if (store_continues(ctx, hold))
        return;
    struct reference *reference = STORE(ctx, struct reference, 1);
    reference->ctx = ctx;
    ctx_handle_cloned(ctx, &reference->hold, hold);
    deferred_add(ctx, &ctx->store, list, reference, release_reference);
}

void ctx_store_keep(loom_ctx *ctx, const struct hold *hold)
{
    refer(ctx, hold, &ctx->current->owned);
}

void ctx_store_borrow(loom_ctx *ctx, const struct hold *hold)
{
    refer(ctx, hold, &ctx->current->closing);
}

static void make_current(loom_ctx *ctx, struct store *store)
{
    if (ctx->current)
        ctx->current->arena = ctx->store;
    ctx->current = store;
    ctx->store = store ? store->arena : (struct arena){0};
    ctx->pool = store ? store->parts[PART_POOL] : NULL;
    ctx->serial = store ? store->serial : 0;
}

static struct store *open_store(loom_ctx *ctx, struct store *parent)
{
    struct store *store = ctx_malloc(ctx, sizeof *store);
    if (!store)
        return NULL;
    *store = (struct store){.refs = 1,
                            .parent = parent,
                            .n_ancestors = parent ? parent->n_ancestors + 1 : 0,
                            .serial = ++ctx->n_stores,
                            .is_open = true,
                            .older = ctx->newest};
    if (parent)
        parent->refs++;
    if (ctx->newest)
        ctx->newest->newer = store;
    return ctx->newest = store;
}

bool store_enter(loom_ctx *ctx, const struct hold *subject, struct store_visit *visit)
{
    *visit = (struct store_visit){.former = ctx->current};
    if (ctx->current && (!subject || store_continues(ctx, subject)))
        return true;
    /* A store that a call further out still works in may yet grow, so none can continue it. */
    struct store *store = subject ? subject->store : NULL;
    visit->is_new = !store || !store->is_open;
    if (visit->is_new)
        store = open_store(ctx, store);
    if (store)
        make_current(ctx, store);
    return store != NULL;
}

void store_leave(loom_ctx *ctx, struct store_visit visit)
{
    struct store *store = ctx->current;
    if (store == visit.former)
        return;
    make_current(ctx, visit.former);
    if (!visit.is_new)
        return;
    store->is_open = false;
    deferred_release(store->closing);
    drop(ctx, store);
}
