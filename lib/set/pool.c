#include "set/pool.h"

#include <string.h>

struct memo {
    struct memo_key key;
    const void *result;
};

static struct conj *plain_conj(loom_ctx *ctx, uint32_t n)
{
    struct conj *conj = arena_alloc(ctx, &ctx->store, sizeof *conj + n * sizeof(struct con));
    *conj = (struct conj){.n = n, .notes = STORE(ctx, struct conj_notes, 1)};
    *conj->notes = (struct conj_notes){.simplified = conj};
    return conj;
}

struct pool *pool_create(loom_ctx *ctx)
{
    struct pool *pool = memset(STORE(ctx, struct pool, 1), 0, sizeof *pool);
    table_init(ctx, &pool->floors, 16);
    table_init(ctx, &pool->forms, 128);
    table_init(ctx, &pool->conjs, 128);
    table_init(ctx, &pool->memo, 128);

    struct form *zero = STORE(ctx, struct form, 1);
    *zero = (struct form){.negated = zero};
    pool->zero = zero;
    pool->universe = plain_conj(ctx, 0);
    struct conj *contradiction = plain_conj(ctx, 1);
    contradiction->is_false = true;
    contradiction->cons[0] = con_ge((struct aff){zero, -1});
    pool->contradiction = contradiction;
    return ctx->pool = pool;
}

static uint64_t hash_key(struct memo_key key)
{
    return hash_mix(hash_mix(key.op, (uintptr_t)key.first), (uintptr_t)key.second);
}

const void *memo_find(loom_ctx *ctx, struct memo_key key)
{
    const uint64_t hash = hash_key(key);
    uint64_t cursor = hash;
    for (const struct memo *memo; (memo = table_next(&pool_of(ctx)->memo, hash, &cursor));)
        if (memo->key.op == key.op && memo->key.first == key.first &&
            memo->key.second == key.second)
            return memo->result;
    return NULL;
}

const void *memo_keep(loom_ctx *ctx, struct memo_key key, const void *result)
{
    /* A result of thrifty work must not be handed to a later call with a fresh budget. */
    if (!(ctx->shortcuts & SHORTCUT_MEMO) || ctx_is_thrifty(ctx))
        return result;
    struct memo *memo = STORE(ctx, struct memo, 1);
    *memo = (struct memo){key, result};
    table_add(ctx, &pool_of(ctx)->memo, hash_key(key), memo);
    return result;
}
