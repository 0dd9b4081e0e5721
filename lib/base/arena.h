/* Bump allocation. Memory goes back all at once, or down to a mark. */
#ifndef LOOM_BASE_ARENA_H
#define LOOM_BASE_ARENA_H

#include <polyloom/ctx.h>

#include <stdbool.h>

/* Under AddressSanitizer, only the bytes that are handed out and not yet released may be used. */
#if defined(__SANITIZE_ADDRESS__)
#define ARENA_IS_WATCHED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_IS_WATCHED
#endif
#endif
#if defined(ARENA_IS_WATCHED)
#include <sanitizer/asan_interface.h>
#define ARENA_OPEN(start, size) ASAN_UNPOISON_MEMORY_REGION(start, size)
#define ARENA_CLOSE(start, size) ASAN_POISON_MEMORY_REGION(start, size)
#else
#define ARENA_OPEN(start, size) ((void)(start), (void)(size))
#define ARENA_CLOSE(start, size) ((void)(start), (void)(size))
#endif

struct arena {
    char *next, *end;
    struct chunk *used, *spare;
    bool is_brief; /* it goes when the call returns */
};

struct arena_mark {
    struct chunk *chunk;
    char *next, *end;
};

/* Makes room for size bytes. Returns false, with the error recorded, instead of jumping. */
bool arena_reserve(loom_ctx *ctx, struct arena *arena, size_t size);
void *arena_alloc_slow(loom_ctx *ctx, struct arena *arena, size_t size);

/* Aligned to 8 bytes and never NULL; jumps on failure. */
__attribute__((returns_nonnull)) static inline void *arena_alloc(loom_ctx *ctx, struct arena *arena,
                                                                 size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (__builtin_expect(size >= (uintptr_t)arena->end - (uintptr_t)arena->next, 0))
        return arena_alloc_slow(ctx, arena, size);
    ARENA_OPEN(arena->next, size);
    arena->next += size;
    return arena->next - size;
}

/* A copy of the array, with as much room again. */
__attribute__((returns_nonnull)) void *arena_double(loom_ctx *ctx, struct arena *arena,
                                                    const void *array, size_t size);

/* Copies a full array into a larger one and updates its capacity. */
__attribute__((returns_nonnull)) static inline void *arena_grow(loom_ctx *ctx, struct arena *arena,
                                                                const void *array, size_t *capacity,
                                                                size_t element_size)
{
    const size_t size = *capacity * element_size;
    void *larger =
        size ? arena_double(ctx, arena, array, size) : arena_alloc(ctx, arena, 8 * element_size);
    *capacity = size ? 2 * *capacity : 8;
    return larger;
}

static inline struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->used, arena->next, arena->end};
}

void arena_release_chunks(struct arena *arena, const struct chunk *keep);

static inline void arena_release(struct arena *arena, struct arena_mark mark)
{
    const char *used_end = arena->used == mark.chunk ? arena->next : mark.end;
    ARENA_CLOSE(mark.next, (uintptr_t)used_end - (uintptr_t)mark.next);
    if (arena->used != mark.chunk)
        arena_release_chunks(arena, mark.chunk);
    arena->next = mark.next;
    arena->end = mark.end;
}

/* Releases everything, but keeps a single chunk of the usual size for later. */
void arena_trim(loom_ctx *ctx, struct arena *arena);
/* Returns all memory to the system. The arena stays usable. */
void arena_free(loom_ctx *ctx, struct arena *arena);

#endif
