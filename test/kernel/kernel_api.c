/* Reading kernels, their accesses, and changing their schedules. kernel_run.py runs the code. */
#include <polyloom/polyloom.h>

#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/texts.h"

#define FUNCTION "void f(int n, long m, double x, double A[n][m], const int B[n], float V[2 * n])"
#define SQUARE "{domain: \"[n] -> { S[i, j] : 0 <= i, j < n }\"}"

/* The prototype starts at 1:11, the statement at 3:3 and the tree at 4:11. */
static loom_kernel *kernel_of(loom_ctx *ctx, const char *function, const char *statement,
                              const char *tree)
{
    struct texts texts = {0};
    const char *text = text_of(
        &texts, "function: %s\nstatements:\n  %s\nschedule: %s\n", function ? function : FUNCTION,
        statement ? statement : "S[i, j]: A[i][j] = 0;", tree ? tree : SQUARE);
    loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), "k");
    texts_free(&texts);
    return kernel;
}

static const struct {
    const char *statement, *message;
} bad_statements[] = {
    {"S[i, j]: A[i][j] = y;", "k:3:22: unknown name 'y'"},
    {"S[i, j]: A[i][j] = sine(x);", "k:3:22: unknown function 'sine'"},
    {"S[i, j]: A[i][j] = pow(x);", "k:3:22: 'pow' takes 2 arguments, not 1"},
    {"S[i, j]: A[i][j] = x(1);", "k:3:22: 'x' is a variable, not a function"},
    {"S[i, j]: A[i] = 0;", "k:3:12: the array 'A' has rank 2, but is given 1 subscript"},
    {"S[i, j]: V[i] = B;", "k:3:19: the array 'B' has rank 1, but is given 0 subscripts"},
    {"S[i, j]: V[i] = x[0];", "k:3:19: 'x' is not an array"},
    {"S[i, j]: V[i] = 0; B[i] += 1;", "k:3:22: the array 'B' is const"},
    {"S[i, j]: x = 1;", "k:3:12: only an array element or a local variable can be assigned to"},
    {"S[i, j]: V[x] = 0;", "k:3:14: the subscript has a floating-point value"},
    {"S[i, j]: V[i] <<= 2;", "k:3:12: the operands of '<<' must be integers"},
    {"S[i, j]: V[i] + 1;", "k:3:20: expected an assignment"},
    {"S[i, j]: V[i] = 'ab';", "k:3:19: expected one character"},
    {"S[i, j]: V[i] = 1.0L;", "k:3:19: '1.0L' is not an integer, float or double"},
    {"S[i, j]: for (;;) V[i] = 1;", "k:3:12: expected an expression, found 'for'"},
    {"S[i, j]: double t[i]; V[i] = 1;", "k:3:21: the size depends on a coordinate"},
    {"S[i, j]: V[floord(i, n)] = 1;", "k:3:14: floord divides an integer by a positive constant"},
    {"S[i, j]: V[i] = 1;\ndeclare: int n", "k:4:14: 'n' is already declared"},
    {"S[i, j]: V[i] = 1;\ndeclare: int j", "k:3:8: 'j' is already a local variable"},
    {"S[i, j]: V[i] = x % 2;", "k:3:21: the operands of '%' must be integers"},
    {"S[i, j]: V[i] = i--j;", "k:3:19: only an array element or a local"},
    {"S[i, j]: V[i] = 09;", "k:3:19: '09' is not an integer, float or double"},
    {"S[i, j]: V[i] = 1e+;", "k:3:19: '1e+' is not an integer, float or double"},
    {"S[i, j]: V[i] = 9223372036854775808;", "k:3:19: this constant does not fit a long"},
    {"S[i, j]: V[i] = 1 \u2212 x;", "k:3:21: unexpected character '\u2212', minus sign"},
    {"S[i, j]: V[i] = 1; /* and", "k:3:22: this comment is not closed"},
    {"S[i, j]: V[i] = 1; // one\n    V[j] = 2;", "k:3:22: YAML joins lines"},
    {"S[i, j]: V[i] = i ? 1 : 2;", "quote a value with ': '"},
    {"S[i, j]:", "k:3:3: the statement 'S' has no body"},
    {"T[i, j]: V[i] = 1;", "k:4:12: the statement 'S' has no body"},
    {"S[i, j]: V[i] = 1;\n  T[]: V[0] = 1;", "k:4:3: the schedule has no statement 'T'"},
    {"S[i, j]: V[i] = 1;\n  S[a, b]: V[0] = 1;", "k:4:3: the statement 'S' already has a body"},
    {"S[i]: V[i] = 1;", "k:3:3: the statement 'S' has dimension 1 here, but 2 in the schedule"},
    {"S[i, i]: V[i] = 1;", "k:3:8: two coordinates have the name 'i'"},
    {"S[i, n]: V[i] = 1;", "k:3:8: 'n' is already an argument"},
    {"S[i, j]: V[i] = 1;\nbodies: 1", "k:4:1: unknown key 'bodies'"},
    {"S[i, j]: V[i] = 1;\nfunction: g", "k:4:1: the key 'function' appears twice"},
};

static const struct {
    const char *function, *message;
} bad_functions[] = {
    {"int f(int n)", "k:1:11: expected 'void', found 'int'"},
    {"void exp(int n)", "k:1:16: the C library already has a function 'exp'"},
    {"void f(long double n)", "k:1:18: long double is not supported"},
    {"void f(short long n)", "k:1:18: these words do not make a type"},
    {"void f(real n)", "k:1:18: expected an integer type, float or double, found 'real'"},
    {"void f(int linux)", "k:1:22: expected the name of an argument, found 'linux'"},
    {"void f(int n, int n)", "k:1:29: two arguments have the name 'n'"},
    {"void f(double A[n][n], int n)", "k:1:27: unknown name 'n'"},
    {"void f(int n, double A[n][n * n])", "k:1:37: the size is not affine"},
    {"void f(int n, double **A)", "k:1:11: 'A' has row pointers, so its shape must be"},
    {"void f(int n, double A[n][n]) {", "k:1:41: expected nothing more"},
    {"void f(double n, double A[9][9])", "k:4:12: the parameter 'n' is not an integer"},
};

static void assert_refused(const char *function, const char *statement, const char *message)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(kernel_of(ctx, function, statement, NULL));
    ck_assert_msg(strstr(loom_ctx_last_error_msg(ctx), message), "%s\nlacks %s",
                  loom_ctx_last_error_msg(ctx), message);
    finish_ctx(ctx);
}

TEST(bad_kernels_get_a_place_and_a_cause)
{
    for (int i = 0; i < COUNT(bad_statements); i++)
        assert_refused(NULL, bad_statements[i].statement, bad_statements[i].message);
    for (int i = 0; i < COUNT(bad_functions); i++)
        assert_refused(bad_functions[i].function, NULL, bad_functions[i].message);
}

TEST(deep_bodies_meet_a_limit)
{
    static const struct {
        const char *unit, *message;
    } cases[] = {{"(", "limit of 128 levels"},
                 {"!", "limit of 128 levels"},
                 {"i?0:", "limit of 128 levels"},
                 {"i+", "limit of 1024 levels"}};
    for (int i = 0; i < COUNT(cases); i++) {
        struct texts texts = {0};
        const char *run = cases[i].unit;
        for (int k = 0; k < 14; k++)
            run = text_of(&texts, "%s%s", run, run);
        assert_refused(NULL, text_of(&texts, "S[i, j]: V[%s0] = 0;", run), cases[i].message);
        texts_free(&texts);
    }
}

TEST(accesses_follow_c)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_kernel *kernel = kernel_of(
        ctx, NULL,
        "S[i]: \"V[i / 2 + 9] += i > 0 && B[i - 1] ? A[0][m] : x; A[i % -3 + 2][-i / -4 + 9] = 1\"",
        "{domain: \"{ S[i] : -4 <= i <= 2 }\"}");
    assert_map_is(loom_kernel_get_reads(kernel),
                  "[m] -> { S[-4] -> V[7]; S[-3:-2] -> V[8]; S[-1:1] -> V[9]; S[2] -> V[10];"
                  "S[i = 1:2] -> B[i - 1]; S[1:2] -> A[0, m] }");
    assert_map_is(loom_kernel_get_writes(kernel),
                  "{ S[-4] -> V[7]; S[-3:-2] -> V[8]; S[-1:1] -> V[9]; S[2] -> V[10];"
                  "S[-4] -> A[1, 8]; S[-3] -> A[2, 9]; S[i = -2:2] -> A[i + 2, 9] }");
    loom_kernel_free(kernel);
    finish_ctx(ctx);
}

#define LINE "domain: \"[n] -> { S[i] : 0 <= i < n; T[i] : 0 <= i < n }\""
#define BOTH(s, t, kind)                                                                           \
    "{" LINE ", child: {schedule: \"{ S[i] -> [" s "]; T[i] -> [" t "] }\", child: {" kind         \
    ": [{filter: \"{ S[i] }\"}, {filter: \"{ T[i] }\"}]}}}"

static const struct {
    const char *tree, *message; /* no message if it is accepted */
} new_schedules[] = {
    {BOTH("i", "i + 1", "sequence"), NULL},
    {BOTH("-i", "-i", "set"), NULL},
    {BOTH("i", "i + 2", "set"), NULL},
    {BOTH("i", "i", "sequence"), "S[1] writes V[1] and T[0] reads it, with n = 2"},
    {BOTH("i", "i + 1", "set"), "S[1] writes V[1] and T[0] reads it, with n = 2"},
    {"{" LINE "}", "would reverse a dependence"},
    {"{domain: \"[n] -> { S[i] : 0 <= i < n }\"}", "does not have the same instances"},
    {"{domain: \"{ U[] }\"}", "the statement 'U' has no body"},
    /* The same instances come from an expansion and an extension. */
    {"{domain: \"[n] -> { G[g] : 0 <= 2g < n }\", child: {extension: \"[n] -> { [] -> T[0:n - 1] "
     "}\","
     "child: {sequence: [{filter: \"{ G[g] }\", child: {contraction: \"{ S[i] -> G[floor(i/2)] }\","
     "expansion: \"[n] -> { G[g] -> S[i = 2g:2g + 1] : i < n }\"}}, {filter: \"{ T[i] }\"}]}}}",
     NULL},
};

static loom_kernel *producer_and_consumer(loom_ctx *ctx)
{
    return kernel_of(ctx, NULL, "S[i]: V[i] = sqrt(i);\n  T[i]: A[i][0] = V[i + 1];",
                     BOTH("0", "0", "sequence"));
}

TEST_RANGE(new_schedules_must_keep_dependences, 0, COUNT(new_schedules))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_kernel *kernel = loom_kernel_set_schedule(
        producer_and_consumer(ctx), loom_schedule_read_from_str(ctx, new_schedules[_i].tree));
    if (new_schedules[_i].message) {
        ck_assert_ptr_null(kernel);
        assert_error(ctx, loom_error_invalid, new_schedules[_i].message);
    } else {
        ck_assert_msg(kernel, "%s", loom_ctx_last_error_msg(ctx));
        assert_tree_is(loom_kernel_get_schedule(kernel), new_schedules[_i].tree);
    }
    loom_kernel_free(kernel);
    finish_ctx(ctx);
}

TEST(wrong_arguments_are_errors)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_kernel *kernel = kernel_of(ctx, NULL, NULL, NULL);
    ck_assert_ptr_null(loom_kernel_to_source(kernel, (enum loom_target)7, 0));
    assert_error(ctx, loom_error_invalid, "no target 7");
    ck_assert_ptr_null(loom_kernel_to_source(kernel, loom_target_c, 2));
    assert_error(ctx, loom_error_invalid, "flags");
    ck_assert_ptr_null(loom_kernel_set_schedule(kernel, NULL));
    ck_assert_ptr_null(loom_kernel_set_schedule(NULL, loom_schedule_leaf(ctx)));
    ck_assert_ptr_null(loom_kernel_get_reads(NULL));
    ck_assert_ptr_null(loom_kernel_get_schedule(NULL));
    ck_assert_ptr_null(loom_kernel_to_source(NULL, loom_target_c, 0));
    ck_assert_ptr_null(loom_kernel_read(ctx, "function: void f()", 18, "k"));
    assert_error(ctx, loom_error_invalid, "k:1:1: the kernel file has no 'statements'");

    kernel = kernel_of(ctx, NULL, NULL, "{domain: \"{ S[i, 0] : i >= 0 }\"}");
    ck_assert_ptr_null(loom_kernel_to_source(kernel, loom_target_c, 0));
    assert_error(ctx, loom_error_invalid,
                 "k:4:12: a loop has no upper bound, so the function would never return: S has");
    loom_kernel_free(kernel);
    finish_ctx(ctx);
}

static char *explained_source(loom_ctx *ctx)
{
    loom_kernel *kernel = loom_kernel_set_schedule(
        producer_and_consumer(ctx), loom_schedule_read_from_str(ctx, new_schedules[0].tree));
    char *text = loom_kernel_to_source(kernel, loom_target_openmp, loom_source_explain);
    loom_kernel_free(kernel);
    return text;
}

TEST(survives_each_failing_allocation)
{
    loom_ctx *ctx = loom_ctx_alloc();
    char *expected = explained_source(ctx);
    ck_assert_ptr_nonnull(expected);
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_none);
    ck_assert_int_eq(loom_options_get_ast_parameter_width(ctx), 32);
    for (uint64_t k = 1; ctx->failing_allocation == 0; k++) {
        ctx->failing_allocation = k;
        char *text = explained_source(ctx);
        if (text)
            ck_assert_str_eq(text, expected);
        else
            ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_alloc);
        loom_ctx_reset_error(ctx);
        free(text);
    }
    free(expected);
    finish_ctx(ctx);
}
