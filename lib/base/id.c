#include "base/id.h"

#include <string.h>

#include "base/list.h"
#include "base/table.h"

enum { FIRST_BUCKETS = 64 };

struct id_table {
    size_t n, n_buckets;
    loom_id *buckets[];
};

static size_t table_bytes(size_t n_buckets)
{
    return sizeof(struct id_table) + n_buckets * sizeof(loom_id *);
}

static loom_id **bucket(struct id_table *table, uint64_t hash)
{
    return &table->buckets[hash & (table->n_buckets - 1)];
}

static void link_id(struct id_table *table, loom_id *id)
{
    loom_id **head = bucket(table, id->hash);
    id->next = *head;
    *head = id;
    table->n++;
}

static bool make_room(loom_ctx *ctx)
{
    struct id_table *old = ctx->ids;
    if (old && old->n < old->n_buckets)
        return true;
    const size_t n_buckets = old ? 4 * old->n_buckets : FIRST_BUCKETS;
    struct id_table *table = ctx_malloc(ctx, table_bytes(n_buckets));
    if (!table)
        return false;
    memset(table, 0, table_bytes(n_buckets));
    table->n_buckets = n_buckets;
    for (size_t i = 0; old && i < old->n_buckets; i++)
        while (old->buckets[i]) {
            loom_id *id = old->buckets[i];
            old->buckets[i] = id->next;
            link_id(table, id);
        }
    id_table_free(ctx);
    ctx->ids = table;
    return true;
}

void id_table_free(loom_ctx *ctx)
{
    if (ctx->ids)
        ctx_mfree(ctx, ctx->ids, table_bytes(ctx->ids->n_buckets));
    ctx->ids = NULL;
}

static bool has_name(const loom_id *id, const char *name, size_t length)
{
    if (!name || !id->name)
        return name == id->name;
    return id->length == length && memcmp(id->name, name, length) == 0;
}

static loom_id *intern(loom_ctx *ctx, const char *name, size_t length, void *user)
{
    uint64_t hash = hash_mix(length, (uintptr_t)user);
    for (size_t i = 0; i < length; i++)
        hash = hash_mix(hash, (unsigned char)name[i]);
    for (loom_id *id = ctx->ids ? *bucket(ctx->ids, hash) : NULL; id; id = id->next)
        if (id->hash == hash && id->user == user && has_name(id, name, length))
            return loom_id_copy(id);

    loom_id *id = make_room(ctx) ? ctx_malloc(ctx, sizeof *id + length + 1) : NULL;
    if (!id)
        return NULL;
    *id = (loom_id){.ctx = ctx, .refs = 1, .length = length, .user = user, .hash = hash};
    if (name)
        id->name = memcpy(id->text, name, length);
    id->text[length] = '\0';
    link_id(ctx->ids, id);
    return id;
}

loom_id *loom_id_alloc(loom_ctx *ctx, const char *name, void *user)
{
    return ctx ? intern(ctx, name, name ? strlen(name) : 0, user) : NULL;
}

loom_id *loom_id_copy(loom_id *id)
{
    if (id)
        id->refs++;
    return id;
}

loom_id *loom_id_free(loom_id *id)
{
    if (!id || --id->refs > 0)
        return NULL;
    loom_id **link = bucket(id->ctx->ids, id->hash);
    while (*link != id)
        link = &(*link)->next;
    *link = id->next;
    id->ctx->ids->n--;
    if (id->free_user)
        id->free_user(id->user);
    ctx_mfree(id->ctx, id, sizeof *id + id->length + 1);
    return NULL;
}

loom_ctx *loom_id_get_ctx(loom_id *id)
{
    return id ? id->ctx : NULL;
}

const char *loom_id_get_name(loom_id *id)
{
    return id ? id->name : NULL;
}

void *loom_id_get_user(loom_id *id)
{
    return id ? id->user : NULL;
}

loom_id *loom_id_set_free_user(loom_id *id, void (*free_user)(void *user))
{
    if (id)
        id->free_user = free_user;
    return id;
}

static void leave_store(void *object)
{
    loom_id_free(object);
}

/* Takes a reference. */
static loom_id *hand_to_store(loom_ctx *ctx, loom_id *id)
{
    if (id->kept_by == ctx->serial) {
        id->refs--;
        return id;
    }
    ctx_store_own(ctx, id, leave_store);
    id->kept_by = ctx->serial;
    return id;
}

loom_id *id_in_store(loom_ctx *ctx, const char *name, size_t length)
{
    loom_id *id = intern(ctx, name, length, NULL);
    if (!id)
        ctx_unwind(ctx);
    return hand_to_store(ctx, id);
}

loom_id *id_keep_in_store(loom_ctx *ctx, loom_id *id)
{
    return id ? hand_to_store(ctx, loom_id_copy(id)) : NULL;
}

DEFINE_LIST(id)
