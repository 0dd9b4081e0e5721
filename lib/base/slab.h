/*
 * Small counted objects that come and go in crowds, such as the nodes of an AST. They are cut from
 * slabs of a few kilobytes, and a slab goes back to the system with the last of its objects.
 */
#ifndef LOOM_BASE_SLAB_H
#define LOOM_BASE_SLAB_H

#include "base/ctx.h"

/* As ctx_malloc and ctx_mfree, but the two kinds of memory must not be mixed. */
void *slab_alloc(loom_ctx *ctx, size_t size);
void slab_free(loom_ctx *ctx, void *memory, size_t size);

#endif
