/* The public reader of .cloog and OpenScop files. */
#include "api/handles.h"
#include "formats/input.h"

struct owned_scop {
    loom_scop scop; /* first, so that its address is that of the whole */
    loom_ctx *ctx;
    struct arena arena;
};

struct scop_call {
    const char *text, *file;
    size_t length;
    int last_depth;
    struct owned_scop *result;
};

static void scop_from_text(loom_ctx *ctx, void *data)
{
    const struct scop_call *call = data;
    const struct source source = source_open(ctx, call->text, call->length, call->file);
    struct scop scop = {.ctx = ctx, .arena = &call->result->arena};
    const struct relation *schedule = read_scop(&scop, &source, call->last_depth);
    call->result->scop = scop.notes;
    call->result->scop.schedule = wrap_union_map(ctx, schedule);
    call->result->scop.context = wrap_set(ctx, scop.context);
}

const loom_scop *loom_scop_read(loom_ctx *ctx, const char *text, size_t length, const char *file,
                                int last_depth)
{
    struct owned_scop *owned = ctx ? ctx_malloc(ctx, sizeof *owned) : NULL;
    if (!owned)
        return NULL;
    *owned = (struct owned_scop){.ctx = ctx};
    struct scop_call call = {text, file, length, last_depth, owned};
    return ctx_try(ctx, scop_from_text, &call) ? &owned->scop : loom_scop_free(&owned->scop);
}

const loom_scop *loom_scop_free(const loom_scop *scop)
{
    if (!scop)
        return NULL;
    struct owned_scop *owned = (struct owned_scop *)scop;
    loom_union_map_free(scop->schedule);
    loom_set_free(scop->context);
    arena_free(owned->ctx, &owned->arena);
    ctx_mfree(owned->ctx, owned, sizeof *owned);
    return NULL;
}
