/*
 * Fails each call of malloc in turn, those of libyaml and the C library too, and looks for
 * crashes, leaks and wrong results. It replaces glibc's allocator, which rules out sanitizers.
 */
#include <gmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/workload.h"

#if defined(ARENA_IS_WATCHED) || defined(__SANITIZE_THREAD__)
#define HAS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HAS_SANITIZER
#endif
#endif

#if defined(__GLIBC__) && !defined(HAS_SANITIZER)

void *real_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void *real_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void real_free(void *ptr) __asm__("__libc_free");

/* volatile, since the compiler takes it that allocation touches no variable. */
static volatile long live_blocks, calls, first_failure, last_failure;

static bool is_refused(void)
{
    return ++calls >= first_failure && calls <= last_failure;
}

void *realloc(void *ptr, size_t size)
{
    if (is_refused())
        return NULL;
    live_blocks += !ptr;
    return real_realloc(ptr, size);
}

void *calloc(size_t nmemb, size_t size)
{
    if (is_refused())
        return NULL;
    live_blocks++;
    return real_calloc(nmemb, size);
}

void *malloc(size_t size)
{
    if (is_refused())
        return NULL;
    live_blocks++;
    return real_realloc(NULL, size);
}

void free(void *ptr)
{
    live_blocks -= ptr != NULL;
    real_free(ptr);
}

/* GMP cannot survive a refusal. */
static void *gmp_allocate(size_t size)
{
    live_blocks++;
    return real_realloc(NULL, size);
}

static void *gmp_reallocate(void *block, size_t old_size, size_t size)
{
    (void)old_size;
    return real_realloc(block, size);
}

/* The fault, if any, with calls first to last failing. */
static const char *try_failing(int work, long first, long last, const char *expected)
{
    const long blocks_before = live_blocks;
    calls = 0;
    first_failure = first;
    last_failure = last;
    loom_ctx *ctx = loom_ctx_alloc();
    if (ctx)
        ctx->chunk_bytes = 0;
    char *text = workload_run(ctx, work);
    last_failure = 0;

    const char *fault = NULL;
    if (text && strcmp(text, expected) != 0)
        fault = "the result is wrong";
    else if (ctx && loom_ctx_last_error(ctx) != (text ? loom_error_none : loom_error_alloc))
        fault = "the error is wrong";
    free(text);
    loom_ctx_free(ctx);
    return fault || live_blocks == blocks_before ? fault : "memory leaks";
}

int main(void)
{
    int n_faults = 0;
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    for (int work = 0; work < N_WORKLOADS; work++) {
        loom_ctx *ctx = loom_ctx_alloc();
        char *expected = workload_run(ctx, work);
        loom_ctx_free(ctx);
        if (!expected || try_failing(work, 0, 0, expected) || calls == 0)
            return EXIT_FAILURE;
        const long n_calls = calls;
        for (long call = 1; call <= n_calls; call++) {
            /* Either memory comes back at once, or it stays away, even for the message. */
            const char *fault = try_failing(work, call, call, expected);
            fault = fault ? fault : try_failing(work, call, INT32_MAX, expected);
            if (fault && n_faults++ < 50)
                printf("workload %d, allocation %ld: %s\n", work, call, fault);
        }
        printf("workload %d: %ld allocations\n", work, n_calls);
        free(expected);
    }
    return n_faults == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

int main(void)
{
    enum { SKIPPED = 77 };
    return SKIPPED;
}

#endif
