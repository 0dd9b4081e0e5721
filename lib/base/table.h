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
};

static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 29);
}

/* The table itself must live in the store; its slots go when the store does. */
void table_init(loom_ctx *ctx, struct table *table, size_t power_of_two);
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
