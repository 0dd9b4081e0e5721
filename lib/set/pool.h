/* The interned variables, forms and conjunctions of a store, and remembered results. */
#ifndef LOOM_SET_POOL_H
#define LOOM_SET_POOL_H

#include "base/table.h"
#include "set/set.h"

struct var_list {
    const struct var **at;
    size_t n, capacity;
};

struct pool {
    struct var_list plain[3]; /* parameters, dimensions, locals */
    uint32_t n_vars, n_plain, n_forms;
    struct table floors, forms, conjs, memo;
    struct answers *answers; /* see set/answers.h */
    struct recent *recent;   /* NULL until the pool has grown enough to pay for them */
    const struct form *zero;
    const struct conj *universe, *contradiction;
    /* For each variable, its column in the system being loaded, valid if the stamp is current. */
    struct column *columns;
    size_t column_capacity;
    uint64_t stamp;
};

struct column {
    const struct var *var;
    uint64_t stamp;
    size_t position;
    const struct form *alone; /* the variable as a form, or NULL */
};

/*
 * What has been found out about a conjunction. All the stores that continue its own write here, so
 * each forgets what another has left.
 */
struct conj_notes {
    const struct conj *simplified, *lattice;
    const struct set *as_set;
    uint64_t serial; /* of the store that the rest belongs to */
    uint32_t number; /* in order of creation; never forgotten */
    uint8_t verdict; /* an enum verdict */
    bool is_listed;  /* a mark for set_make */
};

struct pool *pool_create(loom_ctx *ctx);

static inline struct pool *pool_of(loom_ctx *ctx)
{
    return LIKELY(ctx->pool) ? ctx->pool : pool_create(ctx);
}

_Noreturn void pool_fail_foreign(loom_ctx *ctx);

/* Fails if var is of a store that the current one does not continue. */
static inline void pool_check(loom_ctx *ctx, const struct pool *pool, const struct var *var)
{
    if (!LIKELY(var->index < pool->n_vars && pool->columns[var->index].var == var))
        pool_fail_foreign(ctx);
}

void conj_notes_reset(loom_ctx *ctx, const struct conj *conj);

static inline struct conj_notes *conj_notes(loom_ctx *ctx, const struct conj *conj)
{
    if (!LIKELY(conj->shared_notes->serial == ctx->serial))
        conj_notes_reset(ctx, conj);
    return conj->shared_notes;
}

enum memo_op { MEMO_PROJECT, MEMO_SHADOW, MEMO_GIST, MEMO_RENAME, MEMO_FLOORS, MEMO_NEEDED };

struct memo_key {
    enum memo_op op;
    const void *first, *second;
};

/* NULL if the result is not known. Keys are compared by address, so they must be interned. */
const void *memo_find(loom_ctx *ctx, struct memo_key key);
/* Returns result, which must live in the store. */
const void *memo_keep(loom_ctx *ctx, struct memo_key key, const void *result);

/* Results that are cheaper to work out than those, and asked for again soon or never. */
enum recent_op { RECENT_INTERSECT, RECENT_EXCLUDES, RECENT_SIMPLIFY, RECENT_NEEDED, RECENT_PIN };
enum { RECENT_BITS = 8 };

struct recent {
    uintptr_t first; /* an address, plus the operation */
    const struct conj *second, *result;
};

typedef const struct conj *conj_binary(loom_ctx *ctx, const struct conj *a, const struct conj *b);

const struct conj *recent_compute(loom_ctx *ctx, enum recent_op op, conj_binary *compute,
                                  const struct conj *a, const struct conj *b);

/* Not by the addresses, or the steps of a call would differ from run to run. */
static inline struct recent *recent_slot(struct recent *all, enum recent_op op,
                                         const struct conj *a, const struct conj *b)
{
    const uint64_t key = (uint64_t)a->shared_notes->number << 32 | b->shared_notes->number;
    return &all[hash_mix((uint64_t)op << 24, key) >> (64 - RECENT_BITS)];
}

/* compute(ctx, a, b), which must be the same function for each op. */
static inline const struct conj *recently(loom_ctx *ctx, enum recent_op op, conj_binary *compute,
                                          const struct conj *a, const struct conj *b)
{
    struct recent *all = pool_of(ctx)->recent;
    const struct recent *slot = all ? recent_slot(all, op, a, b) : NULL;
    if (slot && slot->first == (uintptr_t)a + op && slot->second == b)
        return slot->result;
    return recent_compute(ctx, op, compute, a, b);
}

#endif
