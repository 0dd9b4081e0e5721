#include "set/answers.h"

#include <string.h>

#include "set/pool.h"

enum { MAX_BYTES = 1024 * 1024 };

struct entry {
    struct answer answer;
    const struct form *objective;
    size_t n;
    struct con cons[];
};

struct answers {
    loom_ctx *ctx;
    struct table table;
    struct arena arena;
    size_t bytes;
};

static void release(void *object)
{
    struct answers *answers = object;
    arena_free(answers->ctx, &answers->arena);
}

static struct answers *answers_of(loom_ctx *ctx)
{
    struct pool *pool = pool_of(ctx);
    if (!pool->answers) {
        struct answers *answers = STORE(ctx, struct answers, 1);
        *answers = (struct answers){.ctx = ctx};
        table_init_cache(ctx, &answers->table, 64);
        ctx_store_defer(ctx, answers, release);
        pool->answers = answers;
    }
    return pool->answers;
}

struct answer *answer_for(loom_ctx *ctx, const struct con *cons, size_t n,
                          const struct form *objective)
{
    struct answers *answers = answers_of(ctx);
    const uint64_t hash = hash_mix(cons_hash(cons, n), objective ? objective->order : 0);
    uint64_t cursor = hash;
    struct entry *entry = NULL;
    while ((ctx->shortcuts & SHORTCUT_MEMO) && (entry = table_next(&answers->table, hash, &cursor)))
        if (entry->n == n && entry->objective == objective &&
            memcmp(entry->cons, cons, n * sizeof *cons) == 0)
            return &entry->answer;

    if (answers->bytes > MAX_BYTES) {
        table_clear(&answers->table);
        arena_release(&answers->arena, (struct arena_mark){0});
        answers->bytes = 0;
    }
    const size_t size = sizeof *entry + n * sizeof *cons;
    entry = arena_alloc(ctx, &answers->arena, size);
    *entry = (struct entry){.objective = objective, .n = n};
    memcpy(entry->cons, cons, n * sizeof *cons);
    answers->bytes += size;
    table_add(ctx, &answers->table, hash, entry);
    return &entry->answer;
}
