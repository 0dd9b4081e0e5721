#include "base/table.h"

#include <stdlib.h>
#include <string.h>

/* Many tables stay empty, and share this in the place of their slots. */
static const struct slot NO_SLOTS[1];

enum { PACKING_BYTES = 128 * 1024 };

struct owner {
    loom_ctx *ctx;
    const struct store *store;
    struct table *table;
};

static void free_slots(loom_ctx *ctx, const struct table *table)
{
    if (!table->first_size)
        ctx_mfree(ctx, table->slots, (table->mask + 1) * sizeof *table->slots);
}

static void release(void *object)
{
    const struct owner *owner = object;
    free_slots(owner->ctx, owner->table);
}

/* Closes the gaps between the entries, unless the store is about to go or memory is plenty. */
static void pack(void *object)
{
    const struct owner *owner = object;
    struct table *table = owner->table;
    if (owner->store->refs == 1 || table->n == 0 || owner->ctx->bytes < PACKING_BYTES)
        return;
    size_t n = 0;
    for (size_t i = 0; n < table->n; i++) {
        table->slots[n] = table->slots[i];
        n += table->slots[i].entry != NULL;
    }
    struct slot *packed = realloc(table->slots, n * sizeof *packed);
    table->slots = packed ? packed : table->slots;
    owner->ctx->bytes -= (table->mask + 1 - n) * sizeof *packed;
    table->mask = n - 1;
}

static struct owner *start(loom_ctx *ctx, struct table *table, size_t power_of_two)
{
    struct owner *owner = STORE(ctx, struct owner, 1);
    *owner = (struct owner){ctx, ctx->current, table};
    *table = (struct table){.slots = (struct slot *)NO_SLOTS, .first_size = power_of_two};
    return owner;
}

void table_init(loom_ctx *ctx, struct table *table, size_t power_of_two)
{
    ctx_store_own(ctx, start(ctx, table, power_of_two), release);
}

void table_init_cache(loom_ctx *ctx, struct table *table, size_t power_of_two)
{
    ctx_store_defer(ctx, start(ctx, table, power_of_two), release);
}

static void place(struct slot *slots, size_t mask, struct slot slot)
{
    uint64_t i = slot.hash;
    while (slots[i & mask].entry)
        i++;
    slots[i & mask] = slot;
}

/* Gives table this many slots, and the entries of source, which may be table. */
static void rebuild(loom_ctx *ctx, struct table *table, size_t size, const struct table *source)
{
    struct slot *slots = ctx_malloc(ctx, size * sizeof *slots);
    if (!slots)
        ctx_unwind(ctx);
    const bool is_alike = size == source->mask + 1 && source->n < size;
    if (is_alike)
        memcpy(slots, source->slots, size * sizeof *slots);
    else
        memset(slots, 0, size * sizeof *slots);
    for (size_t i = 0; !is_alike && i <= source->mask; i++)
        if (source->slots[i].entry)
            place(slots, size - 1, source->slots[i]);
    free_slots(ctx, table);
    *table = (struct table){.slots = slots, .mask = size - 1, .n = source->n};
}

void table_inherit(loom_ctx *ctx, struct table *table, size_t power_of_two,
                   const struct table *inherited)
{
    struct owner *owner = start(ctx, table, power_of_two);
    ctx_store_own(ctx, owner, release);
    ctx_store_defer(ctx, owner, pack);
    if (!inherited || inherited->n == 0)
        return;
    while (power_of_two < 2 * inherited->n)
        power_of_two *= 2;
    rebuild(ctx, table, power_of_two, inherited);
}

void table_add(loom_ctx *ctx, struct table *table, uint64_t hash, void *entry)
{
    const size_t size = table->mask + 1;
    if (table->first_size)
        rebuild(ctx, table, table->first_size, table);
    else if (8 * table->n >= 5 * size)
        rebuild(ctx, table, size < 1024 ? 4 * size : 2 * size, table);
    place(table->slots, table->mask, (struct slot){hash, entry});
    table->n++;
}

void table_clear(struct table *table)
{
    if (table->n)
        memset(table->slots, 0, (table->mask + 1) * sizeof *table->slots);
    table->n = 0;
}
