#include "base/slab.h"

#include <stdalign.h>

enum { SLAB_BYTES = 4096, LARGEST_OBJECT = 256, ALIGNMENT = alignof(max_align_t) };

/* Each object is aligned, and has the address of its slab right in front. */
struct slab {
    size_t n_objects, used;
    alignas(ALIGNMENT) char bytes[];
};

#define CAPACITY (SLAB_BYTES - sizeof(struct slab))

static bool is_small(const loom_ctx *ctx, size_t size)
{
    return size <= LARGEST_OBJECT && ctx->chunk_bytes > 0;
}

void *slab_alloc(loom_ctx *ctx, size_t size)
{
    if (!is_small(ctx, size))
        return ctx_malloc(ctx, size);
    struct slab *slab = ctx->slab;
    const size_t room = (size + sizeof(void *) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    /* A test that makes an allocation fail must be able to pick any object. */
    if (!slab || slab->used + room > CAPACITY || ctx->failing_allocation) {
        slab = ctx_malloc(ctx, SLAB_BYTES);
        if (!slab)
            return NULL;
        *slab = (struct slab){.used = ALIGNMENT};
        ARENA_CLOSE(slab->bytes, CAPACITY);
        ctx->slab = slab;
    }
    void **object = (void **)(slab->bytes + slab->used);
    ARENA_OPEN((void *)(object - 1), sizeof(void *) + size);
    object[-1] = slab;
    slab->used += room;
    slab->n_objects++;
    return (void *)object;
}

void slab_free(loom_ctx *ctx, void *memory, size_t size)
{
    if (!is_small(ctx, size)) {
        ctx_mfree(ctx, memory, size);
        return;
    }
    struct slab *slab = ((void **)memory)[-1];
    ARENA_CLOSE((char *)memory - sizeof(void *), sizeof(void *) + size);
    if (--slab->n_objects > 0)
        return;
    ctx->slab = ctx->slab == slab ? NULL : ctx->slab;
    ctx_mfree(ctx, slab, SLAB_BYTES);
}
