/* Identifiers: a name and a pointer, interned in the context, so equal ids are one object. */
#ifndef LOOM_BASE_ID_H
#define LOOM_BASE_ID_H

#include <polyloom/id.h>

#include "base/ctx.h"

struct loom_id {
    loom_ctx *ctx;
    size_t refs;
    const char *name; /* NULL, or text */
    size_t length;
    void *user;
    void (*free_user)(void *user);
    struct loom_id *next; /* in its bucket */
    uint64_t hash;        /* depends on user, so it must not decide any order */
    uint64_t kept_by;     /* the serial of a store that holds a reference, or 0 */
    char text[];
};

/* The id with this name and no pointer, kept alive by the store. Jumps on failure. */
loom_id *id_in_store(loom_ctx *ctx, const char *name, size_t length);
/* Makes the store hold a reference to id, which may be NULL, and returns it. Jumps on failure. */
loom_id *id_keep_in_store(loom_ctx *ctx, loom_id *id);

void id_table_free(loom_ctx *ctx);

#endif
