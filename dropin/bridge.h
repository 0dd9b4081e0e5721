/*
 * A polyloom context that works for an isl context. A call on a build that the client made gets a
 * bridge of its own, so nothing outlasts the call unless the client keeps a callback's build.
 */
#ifndef LOOM_DROPIN_BRIDGE_H
#define LOOM_DROPIN_BRIDGE_H

#include <isl/hash.h>
#include <polyloom/polyloom.h>

#include "ast.h"

struct bridge {
    struct object object;
    loom_ctx *loom;
    struct isl_hash_table *ids; /* the loom_id for each isl_id that has crossed; holds both */
    /* The iterators for the dimensions of the client's context, and the ids that these have. */
    loom_id_list *outer_iterators;
    isl_id_list *outer_ids;
    unsigned open_calls;
};

struct bridge *bridge_alloc(isl_ctx *ctx);
struct bridge *bridge_free(struct bridge *bridge);

/* Between these two, isl's operations are not held against the client's quota. */
unsigned long quota_pause(isl_ctx *ctx);
void quota_resume(isl_ctx *ctx, unsigned long quota);

/* A call starts with the client's options and quota, and ends by passing on any error. */
void bridge_start_call(struct bridge *bridge, unsigned long quota);
void bridge_end_call(struct bridge *bridge);

/* Takes id. The bridge owns the result. */
loom_id *import_id(struct bridge *bridge, isl_id *id);
/* These three keep their argument. */
isl_id *export_id(struct bridge *bridge, loom_id *id);
loom_val *import_val(struct bridge *bridge, isl_val *val);
isl_val *export_val(struct bridge *bridge, loom_val *val);

#endif
