/* Contexts: errors, budgets and the memory behind every other object. */
#ifndef POLYLOOM_CTX_H
#define POLYLOOM_CTX_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define LOOM_API __attribute__((visibility("default")))
#else
#define LOOM_API
#endif

/* Ownership marks. Every pointer to a counted object in this API carries one. */
#define LOOM_GIVE /* the caller receives a reference and must free or pass it on */
#define LOOM_TAKE /* the callee consumes the caller's reference, even when it fails */
#define LOOM_KEEP /* the callee only borrows it */
#define LOOM_NULL /* always returns NULL */

#ifdef __cplusplus
extern "C" {
#endif

/* One thread at a time may use a context and the objects made in it. */
typedef struct loom_ctx loom_ctx;

typedef enum { loom_stat_error = -1, loom_stat_ok = 0 } loom_stat;
typedef enum { loom_bool_error = -1, loom_bool_false = 0, loom_bool_true = 1 } loom_bool;
/* A count, or -1 after an error. */
typedef int loom_size;

enum loom_error {
    loom_error_none = 0,
    loom_error_alloc,     /* the system refused memory */
    loom_error_syntax,    /* text that cannot be read */
    loom_error_invalid,   /* a wrong argument, or a schedule that has no meaning */
    loom_error_limit,     /* the input exceeds a stated limit */
    loom_error_steps,     /* the step budget is spent */
    loom_error_memory,    /* the memory cap is reached */
    loom_error_cancelled, /* loom_ctx_cancel was called */
    loom_error_callback,  /* a callback reported failure */
    loom_error_overflow,  /* a value does not fit the type that has to hold it */
    loom_error_internal   /* a fault in the library */
};

/* Returns NULL when out of memory. */
LOOM_API loom_ctx *loom_ctx_alloc(void);
/* Free the objects made in the context first. */
LOOM_API void loom_ctx_free(loom_ctx *ctx);

/* The latest error stays until it is reset or replaced. The context owns the message. */
LOOM_API enum loom_error loom_ctx_last_error(const loom_ctx *ctx);
LOOM_API const char *loom_ctx_last_error_msg(const loom_ctx *ctx);
LOOM_API void loom_ctx_reset_error(loom_ctx *ctx);

/*
 * The handler learns of input that is accepted but is probably a mistake, perhaps more than once.
 * place is FILE:LINE:COLUMN, or NULL if there is none. The texts last until it returns, and it
 * must not use the context. With NULL, the default, nothing is looked for.
 */
LOOM_API void loom_ctx_set_warning_handler(
    loom_ctx *ctx, void (*handler)(const char *place, const char *cause, void *user), void *user);

/*
 * Steps count work, and are the same for the same calls on every machine. Calls fail with
 * loom_error_steps once the count passes the maximum. 0, the default, means no maximum.
 */
LOOM_API void loom_ctx_set_max_steps(loom_ctx *ctx, uint64_t steps);
LOOM_API uint64_t loom_ctx_get_steps(const loom_ctx *ctx);
LOOM_API void loom_ctx_reset_steps(loom_ctx *ctx);
/* Caps the bytes that the context and its objects hold. 0, the default, means no cap. */
LOOM_API void loom_ctx_set_max_memory(loom_ctx *ctx, size_t bytes);

/* Makes running and later work fail until loom_ctx_resume. Safe from any thread. */
LOOM_API void loom_ctx_cancel(loom_ctx *ctx);
LOOM_API void loom_ctx_resume(loom_ctx *ctx);

#ifdef __cplusplus
}
#endif

#endif
