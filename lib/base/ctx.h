/*
 * The state that every layer shares: errors, budgets and memory.
 *
 * Internal code reports failure with ctx_fail, which jumps to the innermost boundary. So it
 * allocates from arenas, and hands any counted object that it holds to ctx_defer.
 */
#ifndef LOOM_BASE_CTX_H
#define LOOM_BASE_CTX_H

#include <polyloom/ctx.h>

#include <setjmp.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/options.h"
#include "base/store.h"

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

struct boundary {
    jmp_buf jump;
    struct boundary *outer;
    struct arena_mark scratch;
    struct arena records; /* holds deferred, which must survive any release of scratch */
    struct deferred *deferred;
    uint64_t errors_before; /* n_errors on entry */
};

/* Tests switch the shortcuts off, and compare the answers with those of the general path. */
enum shortcut {
    SHORTCUT_PRUNE = 1,     /* dropping constraints that cannot matter to a query */
    SHORTCUT_ELIMINATE = 2, /* exact elimination ahead of the simplex method */
    SHORTCUT_BRANCH = 4,    /* a guessed point and plain branching, ahead of the search */
    SHORTCUT_MEMO = 8,      /* remembered results */
    SHORTCUT_ALL = 15
};

struct loom_ctx {
    /* The current store, NULL between calls, and the fields of it that are used most. */
    struct store *current;
    struct arena store;
    struct pool *pool;
    uint64_t serial;

    struct store *newest; /* the list of all that are alive */
    uint64_t n_stores;    /* ever made */
    /* Released, at the latest, when the innermost boundary is left. */
    struct arena scratch;
    struct slab *slab;    /* the one in use, or NULL; see base/slab.h */
    struct id_table *ids; /* see base/id.h */
    struct boundary *boundary;

    uint64_t steps, max_steps;
    uint64_t next_check; /* the step count at which to look at the budget and at cancelled */
    size_t bytes, max_bytes;
    atomic_bool cancelled;

    enum loom_error error;
    char *message;
    uint64_t n_errors; /* ever recorded */
    /* May be NULL; see place_warn in schedule/place.h. */
    void (*warning_handler)(const char *place, const char *cause, void *user);
    void *warning_user;
    struct options options;
    unsigned shortcuts;
    /* Tests set this to n to make the n-th next allocation fail. */
    uint64_t failing_allocation;
    /* Tests set this to n to keep the n-th rival plan of each loop nest, good or bad. */
    size_t forced_rival;
    /* The least that an arena takes at a time. With 0, which tests set before any other call,
     * there are no slabs either, and nearly any use of memory can fail. */
    size_t chunk_bytes;
};

/* Records an error and returns. For code that runs outside any boundary. */
void ctx_error(loom_ctx *ctx, enum loom_error error, const char *format, ...) PRINTF_LIKE(3, 4);
/* Records an error and jumps to the innermost boundary. */
_Noreturn void ctx_fail(loom_ctx *ctx, enum loom_error error, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Records loom_error_callback, unless the callback met an error: n_errors has grown since. */
void ctx_callback_failed(loom_ctx *ctx, uint64_t errors_before);
/* Jumps to the innermost boundary with the error that is already recorded. */
_Noreturn void ctx_unwind(loom_ctx *ctx);

/*
 * Runs work inside a boundary, in a store that continues that of subject. Returns false if it
 * failed. Boundaries nest. Without a subject, an inner one stays in the current store, and the
 * outermost starts from an empty one.
 */
bool ctx_try_on(loom_ctx *ctx, const struct hold *subject, void (*work)(loom_ctx *ctx, void *data),
                void *data);

static inline bool ctx_try(loom_ctx *ctx, void (*work)(loom_ctx *ctx, void *data), void *data)
{
    return ctx_try_on(ctx, NULL, work, data);
}

/* Calls release(object) when the innermost boundary is left. A NULL object unwinds. */
void *ctx_defer(loom_ctx *ctx, void *object, void (*release)(void *object));

/* Counted heap memory. On failure it records the error and returns NULL; it does not jump. */
void *ctx_malloc(loom_ctx *ctx, size_t size);
void ctx_mfree(loom_ctx *ctx, void *memory, size_t size);

void ctx_check_budget(loom_ctx *ctx);

static inline void ctx_spend(loom_ctx *ctx, uint64_t steps)
{
    ctx->steps += steps;
    if (!LIKELY(ctx->steps < ctx->next_check))
        ctx_check_budget(ctx);
}

/* Whether half of a budget is gone, so that optional simplification should be skipped. */
static inline bool ctx_is_thrifty(const loom_ctx *ctx)
{
    return (ctx->max_steps && ctx->steps > ctx->max_steps / 2) ||
           (ctx->max_bytes && ctx->bytes > ctx->max_bytes / 2);
}

/* Uninitialised arrays. Both jump on failure. */
#define STORE(ctx, type, count) ((type *)arena_alloc(ctx, &(ctx)->store, sizeof(type) * (count)))
#define SCRATCH(ctx, type, count)                                                                  \
    ((type *)arena_alloc(ctx, &(ctx)->scratch, sizeof(type) * (count)))

/* A growing array in scratch memory: LIST(int) list = {0}; LIST_PUSH(ctx, list, 1); */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t n, capacity;                                                                        \
    }
#define LIST_PUSH(ctx, list, ...)                                                                  \
    do {                                                                                           \
        const __typeof__(*(list).at) list_pushed = __VA_ARGS__;                                    \
        if ((list).n == (list).capacity)                                                           \
            (list).at =                                                                            \
                arena_grow(ctx, &(ctx)->scratch, (list).at, &(list).capacity, sizeof list_pushed); \
        (list).at[(list).n++] = list_pushed;                                                       \
    } while (0)

#endif
