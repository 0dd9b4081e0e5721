#include "base/arena.h"

#include <string.h>

#include "base/ctx.h"

enum { FIRST_CHUNK_BYTES = 1000, LARGE_CHUNK_BYTES = 1024 * 1024 };

struct chunk {
    struct chunk *next;
    size_t size;
    char bytes[];
};

static struct chunk *take_spare(struct arena *arena, size_t size)
{
    for (struct chunk **link = &arena->spare; *link; link = &(*link)->next) {
        struct chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    return NULL;
}

/* Stores are many and mostly small, so their chunks grow from a small one. */
static size_t usual_capacity(const loom_ctx *ctx, const struct arena *arena)
{
    const size_t last = arena->used ? arena->used->size : 0;
    /*
     * Where room to spare harms nobody, few large blocks are better. malloc keeps one for the next
     * call, whereas it gives many small ones back to the system and has their pages faulted in
     * again.
     */
    const bool may_be_large = arena->is_brief && !ctx->max_bytes && ctx->chunk_bytes > 0;
    const size_t next = !last ? FIRST_CHUNK_BYTES : last > FIRST_CHUNK_BYTES ? 4 * last : 2 * last;
    if (may_be_large && 2 * next > ctx->chunk_bytes)
        return LARGE_CHUNK_BYTES;
    return arena != &ctx->scratch && next < ctx->chunk_bytes ? next : ctx->chunk_bytes;
}

bool arena_reserve(loom_ctx *ctx, struct arena *arena, size_t size)
{
    if (size < (uintptr_t)arena->end - (uintptr_t)arena->next)
        return true;
    struct chunk *chunk = take_spare(arena, size + 1);
    if (!chunk) {
        const size_t roomy = (size + size / 4 + 8) & ~(size_t)7;
        const size_t usual = usual_capacity(ctx, arena);
        const size_t capacity = size >= usual ? roomy : usual;
        chunk = ctx_malloc(ctx, sizeof *chunk + capacity);
        if (!chunk)
            return false;
        chunk->size = capacity;
        ARENA_CLOSE(chunk->bytes, capacity);
    }
    chunk->next = arena->used;
    arena->used = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
    return true;
}

void *arena_alloc_slow(loom_ctx *ctx, struct arena *arena, size_t size)
{
    if (!arena_reserve(ctx, arena, size))
        ctx_unwind(ctx);
    ARENA_OPEN(arena->next, size);
    arena->next += size;
    return arena->next - size;
}

void *arena_double(loom_ctx *ctx, struct arena *arena, const void *array, size_t size)
{
    return memcpy(arena_alloc(ctx, arena, 2 * size), array, size);
}

void arena_release_chunks(struct arena *arena, const struct chunk *keep)
{
    while (arena->used != keep) {
        struct chunk *chunk = arena->used;
        ARENA_CLOSE(chunk->bytes, chunk->size);
        arena->used = chunk->next;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
}

void arena_trim(loom_ctx *ctx, struct arena *arena)
{
    arena_release_chunks(arena, NULL);
    const struct chunk *spare = arena->spare;
    if (spare && !spare->next && spare->size <= ctx->chunk_bytes)
        *arena = (struct arena){.spare = arena->spare};
    else
        arena_free(ctx, arena);
}

void arena_free(loom_ctx *ctx, struct arena *arena)
{
    arena_release_chunks(arena, NULL);
    while (arena->spare) {
        struct chunk *chunk = arena->spare;
        arena->spare = chunk->next;
        ctx_mfree(ctx, chunk, sizeof *chunk + chunk->size);
    }
    *arena = (struct arena){0};
}
