/* An open-addressed hash table of objects in the store. Entries only go all at once. */
#ifndef LOOM_BASE_TABLE_H
#define LOOM_BASE_TABLE_H

#include "base/ctx.h"

struct slot {
    uint64_t hash;
    void *entry;
};

struct table {
    struct slot *slots;
    size_t mask, n;
    size_t first_size; /* slots that the first entry brings; 0 once it has */
};

/* For a long run of values, which hash_finish must end. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    return (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
}

static inline uint64_t hash_finish(uint64_t hash)
{
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    return hash_finish(hash_add(hash, value));
}

/* The table itself must live in the store. Its slots go when the store does. */
void table_init(loom_ctx *ctx, struct table *table, size_t power_of_two);
/* The same, but the slots go when the call of the store returns. */
void table_init_cache(loom_ctx *ctx, struct table *table, size_t power_of_two);
/*
 * The same for a table of interned objects, which starts with the entries of inherited unless that
 * is NULL. Once the call of the store has returned, it is only fit to be inherited.
 */
void table_inherit(loom_ctx *ctx, struct table *table, size_t power_of_two,
                   const struct table *inherited);
void table_add(loom_ctx *ctx, struct table *table, uint64_t hash, void *entry);
void table_clear(struct table *table);

/* Visits the entries with this hash. Start with *cursor = hash; NULL ends the visit. */
static inline void *table_next(const struct table *table, uint64_t hash, uint64_t *cursor)
{
    for (;;) {
        const struct slot *slot = &table->slots[(*cursor)++ & table->mask];
        if (!slot->entry || slot->hash == hash)
            return slot->entry;
    }
}

#endif
