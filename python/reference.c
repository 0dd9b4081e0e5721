#include "reference.h"

#include <stdatomic.h>
#include <stdlib.h>

struct home {
    loom_ctx *ctx;
    atomic_size_t n_references;
    struct entry *_Atomic dropped;
};

struct entry {
    struct home *home;
    void *object; /* NULL for the context itself */
    void *(*release)(void *object);
    struct entry *next;
};

void reference_to_new_context(struct reference *reference)
{
    loom_ctx *ctx = loom_ctx_alloc();
    struct home *home = malloc(sizeof *home);
    struct entry *entry = malloc(sizeof *entry);
    if (!ctx || !home || !entry) {
        loom_ctx_free(ctx);
        free(home);
        free(entry);
        return;
    }
    *home = (struct home){ctx, 1, NULL};
    *entry = (struct entry){.home = home};
    *reference = (struct reference){ctx, entry};
}

void reference_to_object(struct reference *reference, const struct reference *context, void *object,
                         void *(*release)(void *object))
{
    struct entry *entry = context->entry ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        release(object);
        return;
    }
    *entry = (struct entry){context->entry->home, object, release, NULL};
    entry->home->n_references++;
    *reference = (struct reference){object, entry};
}

static void sweep(struct home *home)
{
    for (struct entry *entry = atomic_exchange(&home->dropped, NULL), *next; entry; entry = next) {
        next = entry->next;
        if (entry->object)
            entry->release(entry->object);
        free(entry);
    }
}

void reference_drop(struct reference *reference)
{
    struct entry *entry = reference->entry;
    if (!entry)
        return;
    *reference = (struct reference){0};
    struct home *home = entry->home;
    while (!atomic_compare_exchange_weak(&home->dropped, &entry->next, entry))
        continue;
    if (--home->n_references > 0)
        return;
    sweep(home);
    loom_ctx_free(home->ctx);
    free(home);
}

void reference_sweep(const struct reference *context)
{
    if (context->entry)
        sweep(context->entry->home);
}
