#include "set/pool.h"

#include <string.h>

/* The conjunctions of a pool from which on recent results are kept. */
enum { MIN_CONJS_FOR_RECENT = 12 };

struct memo {
    struct memo_key key;
    const void *result;
};

static struct conj *plain_conj(loom_ctx *ctx, uint32_t n)
{
    struct conj *conj = arena_alloc(ctx, &ctx->store, sizeof *conj + n * sizeof(struct con));
    *conj = (struct conj){.n = n, .shared_notes = STORE(ctx, struct conj_notes, 1)};
    *conj->shared_notes = (struct conj_notes){.serial = ctx->serial};
    return conj;
}

static void make_constants(loom_ctx *ctx, struct pool *pool)
{
    struct form *zero = STORE(ctx, struct form, 1);
    *zero = (struct form){.negated = zero};
    pool->zero = zero;
    pool->universe = plain_conj(ctx, 0);
    struct conj *contradiction = plain_conj(ctx, 1);
    contradiction->is_false = true;
    contradiction->cons[0] = con_ge((struct aff){zero, -1});
    pool->contradiction = contradiction;
}

/* Takes over all but the tables and the remembered results, and shares nothing that may change. */
static void inherit(loom_ctx *ctx, struct pool *pool, const struct pool *parent)
{
    *pool = *parent;
    pool->answers = NULL;
    pool->recent = NULL;
    for (size_t kind = 0; kind < sizeof pool->plain / sizeof *pool->plain; kind++)
        pool->plain[kind].capacity = pool->plain[kind].n;
    pool->column_capacity = parent->n_vars ? parent->n_vars + 8 : 0;
    pool->columns = STORE(ctx, struct column, pool->column_capacity);
    if (parent->n_vars)
        memcpy(pool->columns, parent->columns, parent->n_vars * sizeof *pool->columns);
}

struct pool *pool_create(loom_ctx *ctx)
{
    const struct pool *parent = store_find_part(ctx->current, PART_POOL);
    struct pool *pool = memset(STORE(ctx, struct pool, 1), 0, sizeof *pool);
    if (parent)
        inherit(ctx, pool, parent);
    else
        make_constants(ctx, pool);
    table_inherit(ctx, &pool->floors, 16, parent ? &parent->floors : NULL);
    table_inherit(ctx, &pool->forms, 32, parent ? &parent->forms : NULL);
    table_inherit(ctx, &pool->conjs, 32, parent ? &parent->conjs : NULL);
    table_init_cache(ctx, &pool->memo, 128);
    return ctx->current->parts[PART_POOL] = ctx->pool = pool;
}

void pool_fail_foreign(loom_ctx *ctx)
{
    ctx_fail(ctx, loom_error_internal,
             "a call has used a handle that is not its subject without importing it");
}

void conj_notes_reset(loom_ctx *ctx, const struct conj *conj)
{
    if (conj->level > 0)
        pool_check(ctx, pool_of(ctx), form_top(conj->cons[conj->n - 1].aff.form).var);
    *conj->shared_notes =
        (struct conj_notes){.serial = ctx->serial, .number = conj->shared_notes->number};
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

struct recent_block {
    loom_ctx *ctx;
    struct recent all[1 << RECENT_BITS];
};

static void release_recent(void *object)
{
    struct recent_block *block = object;
    ctx_mfree(block->ctx, block, sizeof *block);
}

static struct recent *make_recent(loom_ctx *ctx)
{
    struct recent_block *block = ctx_malloc(ctx, sizeof *block);
    if (!block)
        ctx_unwind(ctx);
    memset(block, 0, sizeof *block);
    block->ctx = ctx;
    ctx_store_defer(ctx, block, release_recent);
    return block->all;
}

const struct conj *recent_compute(loom_ctx *ctx, enum recent_op op, conj_binary *compute,
                                  const struct conj *a, const struct conj *b)
{
    const struct conj *result = compute(ctx, a, b);
    struct pool *pool = ctx->pool;
    if (!pool->recent) {
        if (pool->conjs.n < MIN_CONJS_FOR_RECENT || !(ctx->shortcuts & SHORTCUT_MEMO))
            return result;
        pool->recent = make_recent(ctx);
    }
    *recent_slot(pool->recent, op, a, b) = (struct recent){(uintptr_t)a + op, b, result};
    return result;
}
