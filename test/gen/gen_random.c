/* A quick part of what random_schedules checks. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { BATCHES = 10, BATCH = 30 };

TEST_RANGE(code_agrees_with_enumeration, 0, BATCHES)
{
    struct verification v = {0};

    for (int seed = _i * BATCH; seed < (_i + 1) * BATCH; seed++) {
        char *text = random_input((uint64_t)seed);
        const char *fault = verify_text(&v, text);
        ck_assert_msg(!fault, "seed %d: %s", seed, fault);
        free(text);
    }
    ck_assert_uint_gt(v.instances, 10 * BATCH);
    texts_free(&v.texts);
}

TEST(the_seeds_cover_every_feature)
{
    static const char *const features[] = {
        "schedule:",
        "sequence:",
        "set:",
        "filter:",
        "context:",
        "guard:",
        "mark:",
        "extension:",
        "expansion:",
        "coincident:",
        "atomic[",
        "separate[",
        "unroll[",
        "isolate[[",
        "[isolate[] ->",
        "-> unroll[",
        "separation_class",
        "exists",
        " or ",
        " mod ",
        "floor(",
        "!=",
        "-> T[",
        "0 <= v - ",
        "0 <= q",
        "allow_or=0",
        "group_coscheduled=1",
    };
    enum { N_FEATURES = sizeof features / sizeof *features };
    int counts[N_FEATURES] = {0};

    for (int seed = 0; seed < BATCHES * BATCH; seed++) {
        char *text = random_input((uint64_t)seed);
        for (size_t i = 0; i < N_FEATURES; i++)
            counts[i] += strstr(text, features[i]) != NULL;
        free(text);
    }
    for (size_t i = 0; i < N_FEATURES; i++)
        ck_assert_msg(counts[i] >= 3, "only %d inputs have '%s'", counts[i], features[i]);
}
