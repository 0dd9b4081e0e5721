/* The public scheduler: the bands that it finds, and that they respect the dependences. */
#include <polyloom/polyloom.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/rng.h"

#define SQUARE "[n] -> { A[i, j] : 0 <= i, j < n }"
#define SWEEPS "[n] -> { A[t, i] : 0 <= t, i < n; B[t, i] : 0 <= t, i < n }"
#define JACOBI                                                                                     \
    "{ A[t, i] -> B[t, j] : -1 <= i - j <= 1; B[t, i] -> A[t + 1, j] : -1 <= i - j <= 1 }"
#define PRODUCT "[n] -> { A[i, j] : 0 <= i, j < n; B[k, i, j] : 0 <= i, j, k < n }"
#define SUMS "{ A[i, j] -> B[0, i, j]; B[k, i, j] -> B[k + 1, i, j] }"

enum { TEXT_BYTES = 1024, SIDE = 4 };

/* Appends p for each parallel member and s for each other, a dot after a band, and branches. */
static void describe(loom_schedule *node, char *text)
{
    const enum loom_schedule_type type = loom_schedule_get_type(node);
    text += strlen(text);
    if (type == loom_schedule_node_band) {
        for (int k = 0; k < loom_schedule_band_n_member(node); k++)
            *text++ = loom_schedule_band_get_coincident(node, k) == loom_bool_true ? 'p' : 's';
        stpcpy(text, ".");
    }
    for (int i = 0; i < loom_schedule_n_children(node); i++) {
        if (type == loom_schedule_node_sequence)
            stpcpy(text + strlen(text), "|");
        loom_schedule *child = loom_schedule_get_child(node, i);
        describe(child, text);
        loom_schedule_free(child);
    }
}

static loom_schedule *compute(loom_ctx *ctx, const char *domain, const char *pairs, unsigned flags)
{
    return loom_schedule_compute(loom_set_read_from_str(ctx, domain),
                                 loom_union_map_read_from_str(ctx, pairs), flags);
}

/* Takes schedule. No difference between the times of a pair may be zero or below. */
static void check_order(loom_ctx *ctx, loom_schedule *schedule, const char *pairs)
{
    ck_assert_msg(schedule, "%s: %s", pairs, loom_ctx_last_error_msg(ctx));
    ck_assert_int_eq(loom_schedule_validate(schedule), loom_stat_ok);
    loom_union_map *times = loom_schedule_to_map(schedule);
    loom_union_map *timed =
        loom_union_map_apply_range(loom_union_map_reverse(loom_union_map_copy(times)),
                                   loom_union_map_read_from_str(ctx, pairs));
    loom_set *distances = loom_union_map_deltas(loom_union_map_apply_range(timed, times));
    loom_set *backward = loom_set_read_from_str(ctx, "{ }");
    for (int n = 1; n <= 2 * SIDE; n++)
        for (int zeros = 0; zeros <= n; zeros++) {
            char text[TEXT_BYTES];
            char *end = stpcpy(text, "{ [");
            for (int k = 0; k < n; k++)
                end += sprintf(end, k < zeros ? "%s0" : "%sx%d", k ? ", " : "", k);
            (void)sprintf(end, zeros < n ? "] : x%d < 0 }" : "] }", zeros);
            backward = loom_set_union(backward, loom_set_read_from_str(ctx, text));
        }
    backward = loom_set_intersect(backward, distances);
    ck_assert_msg(loom_set_is_empty(backward) == loom_bool_true, "%s goes backward", pairs);
    loom_set_free(backward);
    loom_schedule_free(schedule);
}

static const struct {
    const char *domain, *pairs;
    unsigned flags;
    const char *shape;
} cases[] = {
    {SQUARE, "{ }", 0, "pp."},
    {SQUARE, "{ A[i, j] -> A[i + 1, j] }", 0, "ps."},
    {SQUARE, "{ A[i, j] -> A[i, j - 1]; A[i, j] -> A[i - 1, j] }", 0, "ss."},
    {SQUARE, "{ A[i, j] -> A[i, j + 1]; A[i, j] -> A[i + 1, j] }", loom_scheduler_wavefronts,
     "s.p."},
    /* Neither coordinate can come first. */
    {SQUARE, "{ A[i, j] -> A[i + 2, j - 1]; A[i, j] -> A[i - 1, j + 2] }", 0, "s.pp."},
    {SWEEPS, JACOBI, 0, "ss.||"},
    {SWEEPS, JACOBI, loom_scheduler_no_skewing, "s.|p.|p."},
    {PRODUCT, SUMS, 0, "pps.||"},
    {PRODUCT, SUMS, loom_scheduler_distribute, "|pp.|pps."},
};

TEST_RANGE(finds_bands, 0, (int)(sizeof cases / sizeof *cases))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *schedule = compute(ctx, cases[_i].domain, cases[_i].pairs, cases[_i].flags);
    char shape[TEXT_BYTES] = "";
    describe(schedule, shape);
    ck_assert_str_eq(shape, cases[_i].shape);
    check_order(ctx, schedule, cases[_i].pairs);
    loom_ctx_free(ctx);
}

TEST(refuses_cycles_and_unknown_flags)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(compute(ctx, SQUARE, "{ A[i, j] -> A[j, i] }", 0));
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_invalid);
    ck_assert_ptr_nonnull(strstr(loom_ctx_last_error_msg(ctx), "from 'A' to 'A'"));
    ck_assert_ptr_null(compute(ctx, SQUARE, "{ }", 8));
    ck_assert_str_eq(loom_ctx_last_error_msg(ctx), "8 is not a sum of known flags");
    loom_ctx_free(ctx);
}

/* The pairs go forward in a hidden order, so a schedule exists. */
TEST_RANGE(respects_random_dependences, 0, 40)
{
    static const char *const orders[][2] = {
        {"i", "j"}, {"j", "-i"}, {"i + j", "j"}, {"-i", "i - j"}};
    static const char *const later[][2] = {
        {"k", "l"}, {"l", "-k"}, {"k + l", "l"}, {"-k", "k - l"}};
    struct rng rng = {(uint64_t)_i};
    const int order = rng_between(&rng, 0, 3);
    char pairs[TEXT_BYTES];
    char *end = stpcpy(pairs, "{ ");
    for (int e = 0; e < SIDE; e++) {
        const int source = rng_between(&rng, 0, 1);
        const int sink = rng_between(&rng, 0, 1);
        const bool is_swapped = rng_between(&rng, 0, 4) == 0;
        const int first = rng_between(&rng, -2, 2);
        end += sprintf(end, "%c[i, j] -> %c[k, l] : k = %s + %d and l = %s + %d and ", 'A' + source,
                       'A' + sink, is_swapped ? "j" : "i", first, is_swapped ? "i" : "j",
                       rng_between(&rng, -2, 2));
        end += sprintf(end, "(%s < %s or (%s = %s and %s + %d <= %s)); ", orders[order][0],
                       later[order][0], orders[order][0], later[order][0], orders[order][1],
                       source >= sink, later[order][1]);
    }
    stpcpy(end - 2, " }");
    loom_ctx *ctx = loom_ctx_alloc();
    check_order(ctx, compute(ctx, SWEEPS, pairs, (unsigned)_i % 8), pairs);
    loom_ctx_free(ctx);
}
