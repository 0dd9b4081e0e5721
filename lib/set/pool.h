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

enum memo_op { MEMO_PROJECT, MEMO_SHADOW, MEMO_GIST, MEMO_RENAME, MEMO_FLOORS };

struct memo_key {
    enum memo_op op;
    const void *first, *second;
};

/* NULL if the result is not known. Keys are compared by address, so they must be interned. */
const void *memo_find(loom_ctx *ctx, struct memo_key key);
/* Returns result, which must live in the store. */
const void *memo_keep(loom_ctx *ctx, struct memo_key key, const void *result);

#endif
