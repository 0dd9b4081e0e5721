/* Runs work on a stack of the size that the library promises to be enough. */
#ifndef LOOM_TEST_STACK_H
#define LOOM_TEST_STACK_H

#include <check.h>
#include <pthread.h>

#include "base/arena.h"

/* The promise is for optimized builds without a sanitizer, which makes frames much larger. */
#if defined(__OPTIMIZE__) && !defined(ARENA_IS_WATCHED)
enum { STACK_BYTES = 1 << 20 };
#else
enum { STACK_BYTES = 8 << 20 };
#endif

static inline void *run_on_small_stack(void *(*work)(void *data), void *data)
{
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, STACK_BYTES), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, work, data), 0);
    ck_assert_int_eq(pthread_join(thread, &result), 0);
    pthread_attr_destroy(&attributes);
    return result;
}

#endif
