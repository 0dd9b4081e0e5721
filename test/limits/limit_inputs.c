/* Generation at the stated limits on a stack of 1 MB, and inputs that it must refuse. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/pipeline.h"
#include "support/stack.h"

/* In a pattern, each part between ` and ` is written count times, with @ as its number. */
static char *expand(const char *pattern, int count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    for (bool repeats = false; *pattern; repeats = !repeats) {
        const size_t n = strcspn(pattern, "`");
        for (int k = 0; k < (repeats ? count : 1); k++)
            for (size_t i = 0; i < n; i++)
                (void)(pattern[i] == '@' ? fprintf(out, "%d", repeats ? k : count)
                                         : fputc(pattern[i], out));
        pattern += n + (pattern[n] == '`');
    }
    ck_assert_int_eq(fclose(out), 0);
    return text;
}

#define LINE "{ domain: '[n] -> { S[i] : 0 <= i < n }'"

static const struct large_input {
    const char *pattern;
    int count;
    const char *sign; /* which the code has, count times or once */
    bool is_repeated;
    const char *refusal; /* part of the message for one more, if count is at a limit */
} large_inputs[] = {
    {"{ S[`i@ = 0:1, `0] -> [] }", LIMIT_LOOP_DEPTH, "for (", true, "128 dimensions"},
    {"{ S[i] -> [`0, `i] : 0 <= i < 9 }", LIMIT_LOOP_DEPTH - 1, "S(c127)", false, "128 dimensions"},
    {"{ S[`@, `0] -> [] }", LIMIT_DIMENSIONS - 1, ", ", true, "1024 dimensions"},
    {LINE "`, child: { mark: m``}`}", LIMIT_TREE_DEPTH - 1, "// m", true, "512"},
    {LINE "`, child: { guard: '[n] -> { : n != 2 * @ + 2 }'``}`}", LIMIT_TREE_DEPTH - 1, "if (",
     true, "512"},
    {LINE "`, child: { context: '[p@] -> { : }', child: { guard: '[p@] -> { : p@ > 0 }'``}}`}",
     LIMIT_TREE_DEPTH / 2 - 1, "if (", true, "512"},
    /* The most loops, of the type with the largest frames, in the deepest tree. */
    {LINE "`, child: { schedule: '[{ S[i] -> [i] }]', options: '{ separate[0] }',"
          " child: { guard: '{ : }', child: { guard: '{ : }', child: { mark: m``}}}}`}",
     LIMIT_LOOP_DEPTH - 1, "// m", true, "512"},
    {LINE "`, child: { sequence: [ { filter: '{ S[@] }' }, { filter: '{ S[i] : i > @ }'``} ] }`}",
     LIMIT_TREE_DEPTH / 2 - 1, "if (", true, "512"},
    {"[n] -> { `S@[i] -> [@, i] : 0 <= i < n; `T[] -> [0, 0] }", 3000, "for (", true, NULL},
    {"[n] -> { `S@[i] -> [i, @] : 0 <= i < n; `T[] -> [0, 0] }", 3000, "(c0);", true, NULL},
    {"[n] -> { `S@[] -> [@] : n = @; `T[] -> [-1] }", 2100, "if (", true, NULL},
    {"[n] -> { `S@[] -> [@] : n >= @; `T[] -> [-1] }", 2100, "if (", true, NULL},
    {"{ domain: '{ `S@[]; `T[] }', child: { sequence: [ `filter: '{ S@[] }', `filter: '{ T[] }' ] "
     "} }",
     3000, "S", true, NULL},
    {"[n] -> { S[`(`n`)`] -> [] }", LIMIT_NESTING - 1, "S(n)", false, "128 levels"},
    {"[n] -> { S[`(n + 2 * `n`) // 5`] -> [] }", LIMIT_NESTING / 2 - 1, "floord(", true, NULL},
    {"{ S[i] -> [i] : 0 <= i < @ } { : } { [i] -> unroll[0] }", LIMIT_UNROLL, "S(", true, "65536"},
    {"[`p@, `n] -> { S[`p@ + `n] -> [] }", 2000, " + ", true, NULL},
    {"[`p@, `n] -> { S[] -> [] : 0 <= `p@, `n }", 2000, " && ", true, NULL},
};

static void *translate(void *text)
{
    loom_ctx *ctx = loom_ctx_alloc();
    char *code = pipeline_code(ctx, text);
    if (!code && loom_ctx_last_error(ctx) == loom_error_limit)
        code = strdup(loom_ctx_last_error_msg(ctx));
    ck_assert_msg(code, "%s", loom_ctx_last_error_msg(ctx));
    finish_ctx(ctx);
    return code;
}

/* The code, or the message about a limit. */
static char *outcome(const char *pattern, int count)
{
    char *text = expand(pattern, count);
    char *result = run_on_small_stack(translate, text);
    free(text);
    return result;
}

static void expect_limit(const char *pattern, int count, const char *part)
{
    char *message = outcome(pattern, count);
    ck_assert_msg(strstr(message, "limit") && strstr(message, part), "%.200s", message);
    free(message);
}

TEST_RANGE(large_inputs_fit_the_stack, 0, COUNT(large_inputs))
{
    const struct large_input *input = &large_inputs[_i];
    char *code = outcome(input->pattern, input->count);
    int found = 0;
    for (const char *at = code; *at; at++)
        found += *at == *input->sign && strncmp(at, input->sign, strlen(input->sign)) == 0;
    ck_assert_msg(found == (input->is_repeated ? input->count : 1), "%d in %.200s", found, code);
    free(code);
    if (input->refusal)
        expect_limit(input->pattern, input->count + 1, input->refusal);
}

/* Each level holds the one inside it twice, so that written out they are astronomically many. */
TEST(divisions_cannot_multiply_the_work)
{
    expect_limit("[n] -> { S[i] -> [`floor((n + 2 * `i`) / 3)`] : 0 <= i < n }", 42,
                 "1024 divisions");
}

TEST(unrolling_cannot_multiply_the_work)
{
    expect_limit("{ S[i, j, k] -> [i, j, k] : 0 <= i, j, k < @ } { [i, j, k] -> unroll[x] }",
                 LIMIT_UNROLL, "262144");
}

TEST(an_endless_sum_is_refused)
{
    expect_limit("[`p@, `n] -> { S[`p@ + `n] -> [] }", LIMIT_PARAMETERS - 1, "2048");
}

TEST(an_oversized_text_is_not_read)
{
    char *blanks = malloc(LIMIT_INPUT_BYTES + 1);
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_nonnull(blanks);
    memset(blanks, ' ', LIMIT_INPUT_BYTES + 1);
    ck_assert_ptr_null(pipeline_run(ctx, (struct pipeline){0}, blanks, LIMIT_INPUT_BYTES + 1));
    assert_error(ctx, loom_error_limit, "67108864");
    finish_ctx(ctx);
    free(blanks);
}
