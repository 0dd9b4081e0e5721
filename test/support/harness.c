/* Runs the registered tests. CK_RUN_SUITE=NAME picks a file, CK_RUN_CASE=NAME a test. */
#include "support/harness.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Only ends a hang: speed is the business of the benchmarks. */
enum { TIMEOUT_SECONDS = 300, MAX_SUITES = 256, MAX_NAME = 64 };

static SRunner *runner;

static Suite *suite_of(const char *file)
{
    static char names[MAX_SUITES][MAX_NAME];
    static const char *latest_file;
    static Suite *latest;
    static size_t n;

    if (latest && strcmp(file, latest_file) == 0)
        return latest;
    const char *slash = strrchr(file, '/');
    const char *name = slash ? slash + 1 : file;
    const size_t length = strcspn(name, ".");
    if (n == MAX_SUITES || length >= MAX_NAME)
        abort();
    memcpy(names[n], name, length);
    latest_file = file;
    latest = suite_create(names[n++]);
    if (runner)
        srunner_add_suite(runner, latest);
    else
        runner = srunner_create(latest);
    return latest;
}

void harness_add(const char *file, const TTest *test, int first, int end)
{
    TCase *tcase = tcase_create(test->name);
    tcase_set_timeout(tcase, TIMEOUT_SECONDS);
    tcase_add_loop_test(tcase, test, first, end);
    suite_add_tcase(suite_of(file), tcase);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
