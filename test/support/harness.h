/*
 * Tests register themselves. Each file is one Check suite, named after the file:
 *
 *   TEST(adds) { ck_assert_int_eq(1 + 1, 2); }
 *   TEST_RANGE(survives_seed, 0, 100) { ... _i ... }    one process for each _i
 */
#ifndef LOOM_TEST_HARNESS_H
#define LOOM_TEST_HARNESS_H

#include <check.h>

void harness_add(const char *file, const TTest *test, int first, int end);

#define TEST_RANGE(name, first, end)                                                               \
    static void name##_body(int _i);                                                               \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__};                        \
        harness_add(__FILE__, &test, first, end);                                                  \
    }                                                                                              \
    static void name##_body(__attribute__((unused)) int _i)

#define TEST(name) TEST_RANGE(name, 0, 1)

#endif
