#include "base/table.h"

#include <string.h>

struct owner {
    loom_ctx *ctx;
    struct table *table;
};

static void release(void *object)
{
    const struct owner *owner = object;
    ctx_mfree(owner->ctx, owner->table->slots, (owner->table->mask + 1) * sizeof(struct slot));
}

static struct slot *blank_slots(loom_ctx *ctx, size_t count)
{
    struct slot *slots = ctx_malloc(ctx, count * sizeof *slots);
    if (!slots)
        ctx_unwind(ctx);
    return memset(slots, 0, count * sizeof *slots);
}

void table_init(loom_ctx *ctx, struct table *table, size_t power_of_two)
{
    struct owner *owner = STORE(ctx, struct owner, 1);
    *owner = (struct owner){ctx, table};
    *table = (struct table){blank_slots(ctx, power_of_two), power_of_two - 1, 0};
    ctx_store_own(ctx, owner, release);
}

static void place(struct slot *slots, size_t mask, struct slot slot)
{
    uint64_t i = slot.hash;
    while (slots[i & mask].entry)
        i++;
    slots[i & mask] = slot;
}

void table_add(loom_ctx *ctx, struct table *table, uint64_t hash, void *entry)
{
    const size_t size = table->mask + 1;
    if (6 * table->n >= 5 * size) {
        const size_t larger = size < 1024 ? 4 * size : 2 * size;
        struct slot *slots = blank_slots(ctx, larger);
        for (size_t i = 0; i < size; i++)
            if (table->slots[i].entry)
                place(slots, larger - 1, table->slots[i]);
        ctx_mfree(ctx, table->slots, size * sizeof *slots);
        table->slots = slots;
        table->mask = larger - 1;
    }
    place(table->slots, table->mask, (struct slot){hash, entry});
    table->n++;
}

void table_clear(struct table *table)
{
    memset(table->slots, 0, (table->mask + 1) * sizeof *table->slots);
    table->n = 0;
}
