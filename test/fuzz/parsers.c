/* Every reader takes the bytes. What one accepts must print, and read back as the same. */
#include <string.h>

#include "fuzz.h"

enum { STEPS = 200000 };

#define DEFINE_ROUND_TRIP(type, is_equal)                                                          \
    static void round_trip_##type(loom_ctx *ctx, loom_##type *value)                               \
    {                                                                                              \
        fuzz_judge(ctx, value);                                                                    \
        if (!value)                                                                                \
            return;                                                                                \
        char *text = loom_##type##_to_str(value);                                                  \
        loom_##type *again = text ? loom_##type##_read_from_str(ctx, text) : NULL;                 \
        require(ctx, is_equal(value, again) == loom_bool_true || is_out_of_means(ctx),             \
                "the printed " #type " reads back as the same");                                   \
        loom_ctx_reset_error(ctx);                                                                 \
        loom_ctx_reset_steps(ctx);                                                                 \
        free(text);                                                                                \
        loom_##type##_free(again);                                                                 \
        loom_##type##_free(value);                                                                 \
    }

/* Trees have no test of equality. */
static loom_bool have_equal_roots(loom_schedule *a, loom_schedule *b)
{
    return loom_schedule_get_type(a) == loom_schedule_get_type(b) ? loom_bool_true
                                                                  : loom_bool_false;
}

DEFINE_ROUND_TRIP(set, loom_set_is_equal)
DEFINE_ROUND_TRIP(union_map, loom_union_map_is_equal)
DEFINE_ROUND_TRIP(pw_aff, loom_pw_aff_is_equal)
DEFINE_ROUND_TRIP(schedule, have_equal_roots)

static void read_whole_input(loom_ctx *ctx, const char *text, size_t size)
{
    loom_schedule *tree = NULL;
    loom_union_map *map = NULL, *options = NULL;
    loom_set *context = NULL;

    if (loom_read_input(ctx, text, size, "file", &tree, &map, &context, &options) < 0) {
        fuzz_judge(ctx, false);
    } else if (tree) {
        round_trip_schedule(ctx, tree);
    } else {
        round_trip_union_map(ctx, map);
        round_trip_set(ctx, context);
        round_trip_union_map(ctx, options);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    loom_ctx *ctx = fuzz_begin(STEPS);
    char *text = strndup((const char *)data, size);

    read_whole_input(ctx, (const char *)data, size);
    round_trip_set(ctx, loom_set_read_from_str(ctx, text));
    round_trip_pw_aff(ctx, loom_pw_aff_read_from_str(ctx, text));
    free(text);
    return fuzz_end(ctx);
}
