#include "base/ctx.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/id.h"

enum { STEPS_BETWEEN_CHECKS = 4096, CHUNK_BYTES = 32 * 1024 };

loom_ctx *loom_ctx_alloc(void)
{
    loom_ctx *ctx = calloc(1, sizeof *ctx);
    if (!ctx)
        return NULL;
    atomic_init(&ctx->cancelled, false);
    ctx->options = (struct options)DEFAULT_OPTIONS;
    ctx->shortcuts = SHORTCUT_ALL;
    ctx->chunk_bytes = CHUNK_BYTES;
    return ctx;
}

void loom_ctx_free(loom_ctx *ctx)
{
    if (!ctx)
        return;
    store_free_all(ctx);
    id_table_free(ctx);
    free(ctx->message);
    free(ctx);
}

enum loom_error loom_ctx_last_error(const loom_ctx *ctx)
{
    return ctx ? ctx->error : loom_error_invalid;
}

const char *loom_ctx_last_error_msg(const loom_ctx *ctx)
{
    if (!ctx || ctx->error == loom_error_none)
        return NULL;
    return ctx->message ? ctx->message : "out of memory";
}

void loom_ctx_reset_error(loom_ctx *ctx)
{
    if (!ctx)
        return;
    free(ctx->message);
    ctx->message = NULL;
    ctx->error = loom_error_none;
}

void loom_ctx_set_warning_handler(loom_ctx *ctx,
                                  void (*handler)(const char *place, const char *cause, void *user),
                                  void *user)
{
    if (!ctx)
        return;
    ctx->warning_handler = handler;
    ctx->warning_user = user;
}

void loom_ctx_set_max_steps(loom_ctx *ctx, uint64_t steps)
{
    if (!ctx)
        return;
    ctx->max_steps = steps;
    ctx->next_check = 0;
}

uint64_t loom_ctx_get_steps(const loom_ctx *ctx)
{
    return ctx ? ctx->steps : 0;
}

void loom_ctx_reset_steps(loom_ctx *ctx)
{
    if (ctx)
        ctx->steps = ctx->next_check = 0;
}

void loom_ctx_set_max_memory(loom_ctx *ctx, size_t bytes)
{
    if (ctx)
        ctx->max_bytes = bytes;
}

void loom_ctx_cancel(loom_ctx *ctx)
{
    if (ctx)
        atomic_store(&ctx->cancelled, true);
}

void loom_ctx_resume(loom_ctx *ctx)
{
    if (ctx)
        atomic_store(&ctx->cancelled, false);
}

void ctx_check_budget(loom_ctx *ctx)
{
    if (atomic_load(&ctx->cancelled))
        ctx_fail(ctx, loom_error_cancelled, "cancelled");
    if (ctx->max_steps && ctx->steps > ctx->max_steps)
        ctx_fail(ctx, loom_error_steps, "the budget of %" PRIu64 " steps is spent", ctx->max_steps);
    ctx->next_check = ctx->steps + STEPS_BETWEEN_CHECKS;
    if (ctx->max_steps && ctx->next_check > ctx->max_steps)
        ctx->next_check = ctx->max_steps;
}

PRINTF_LIKE(3, 0)
static void record(loom_ctx *ctx, enum loom_error error, const char *format, va_list args)
{
    /* The arguments may include the previous message. */
    char *message = NULL;
    if (vasprintf(&message, format, args) < 0)
        message = NULL;
    free(ctx->message);
    ctx->message = message;
    ctx->error = error;
    ctx->n_errors++;
}

void ctx_error(loom_ctx *ctx, enum loom_error error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    record(ctx, error, format, args);
    va_end(args);
}

void ctx_fail(loom_ctx *ctx, enum loom_error error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    record(ctx, error, format, args);
    va_end(args);
    ctx_unwind(ctx);
}

void ctx_callback_failed(loom_ctx *ctx, uint64_t errors_before)
{
    if (ctx->n_errors == errors_before || ctx->error == loom_error_none)
        ctx_error(ctx, loom_error_callback, "a callback failed");
}

void ctx_unwind(loom_ctx *ctx)
{
    longjmp(ctx->boundary->jump, 1);
}

static bool run(loom_ctx *ctx, void (*work)(loom_ctx *ctx, void *data), void *data)
{
    if (setjmp(ctx->boundary->jump))
        return false;
    work(ctx, data);
    return true;
}

bool ctx_try_on(loom_ctx *ctx, const struct hold *subject, void (*work)(loom_ctx *ctx, void *data),
                void *data)
{
    struct store_visit visit;
    if (!store_enter(ctx, subject, &visit))
        return false;
    struct boundary boundary = {.outer = ctx->boundary,
                                .scratch = arena_mark(&ctx->scratch),
                                .errors_before = ctx->n_errors};
    ctx->boundary = &boundary;
    ctx->next_check = 0;
    const bool done = run(ctx, work, data);
    /* The destructor of an id may make a call, so this boundary still counts as open. */
    deferred_release(boundary.deferred);
    ctx->boundary = boundary.outer;
    arena_free(ctx, &boundary.records);
    arena_release(&ctx->scratch, boundary.scratch);
    if (!boundary.outer)
        arena_trim(ctx, &ctx->scratch);
    store_leave(ctx, visit);
    return done;
}

void *ctx_defer(loom_ctx *ctx, void *object, void (*release)(void *object))
{
    if (!object)
        ctx_unwind(ctx);
    deferred_add(ctx, &ctx->boundary->records, &ctx->boundary->deferred, object, release);
    return object;
}

void *ctx_malloc(loom_ctx *ctx, size_t size)
{
    if (ctx->max_bytes && (size > ctx->max_bytes || ctx->bytes > ctx->max_bytes - size)) {
        ctx_error(ctx, loom_error_memory, "the memory cap of %zu bytes is reached", ctx->max_bytes);
        return NULL;
    }
    const bool refused = ctx->failing_allocation && --ctx->failing_allocation == 0;
    void *memory = refused ? NULL : malloc(size ? size : 1);
    if (!memory) {
        ctx_error(ctx, loom_error_alloc, "out of memory");
        return NULL;
    }
    ctx->bytes += size;
    return memory;
}

void ctx_mfree(loom_ctx *ctx, void *memory, size_t size)
{
    if (!memory)
        return;
    ctx->bytes -= size;
    free(memory);
}
