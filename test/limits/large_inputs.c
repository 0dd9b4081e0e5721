/* Inputs with many statements or parameters: the code is right, and the work grows with them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/pipeline.h"
#include "support/verify.h"

/* In each text, # stands for the number of the statement, and @ for the next number. */
static const struct family {
    const char *statement;
    const char *parameter, *condition; /* one for each statement, or NULL */
    bool has_own_loops;                /* each statement gets one, and no test */
} families[] = {
    {.statement = "S#[i] -> [i + #, #] : 0 <= i < N"},
    {.statement = "S#[i] -> [floor((i + #) / 4), i + #, #] : 0 <= i < N"},
    {.statement = "S#[i] -> [i + # * N] : 0 <= i < N", .has_own_loops = true},
    {.statement = "S#[i] -> [i - # * N] : 0 <= i < N", .has_own_loops = true},
    {.statement = "S#[i] -> [i] : 3 * # <= i < 3 * @", .has_own_loops = true},
    /* Neighbours share one point. */
    {.statement = "S#[i] -> [i, -#] : 3 * # <= i <= 3 * @"},
    /* The bounds ascend only if N is positive. */
    {.statement = "S#[i] -> [i + # * N, #] : 0 <= i < 2"},
    /* A few reach over the next ones. */
    {.statement = "S#[i] -> [i, #] : 2 * # <= i and (i < 2 * @ or (20 <= # <= 21 and i < 60))"},
    {.statement = "S#[i] -> [i, #] : 0 <= i < p#", .parameter = "p#", .condition = "p# <= 3"},
    {.statement = "S#[i] -> [i] : p# <= i < p@",
     .parameter = "p@",
     .condition = "p# <= p@",
     .has_own_loops = true},
};

static void put_all(FILE *out, const char *pattern, const char *separator, int n, int stride)
{
    for (int k = 0; pattern && k < n; k++) {
        fputs(separator, out);
        for (const char *at = pattern; *at; at++) {
            if (*at == '#' || *at == '@')
                fprintf(out, "%d", k * stride % n + (*at == '@'));
            else
                fputc(*at, out);
        }
    }
}

static void put_parameters(FILE *out, const struct family *family, int n)
{
    fputs(!family->parameter ? "[N" : family->has_own_loops ? "[p0" : "[unused", out);
    put_all(out, family->parameter, ", ", n, 1);
    fputs("] -> { ", out);
}

/* The statements come in a scrambled order. n is a power of two. The caller frees the text. */
static char *input_of(const struct family *family, int n)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    put_parameters(out, family, n);
    fputs("T[] -> [0] : false", out);
    put_all(out, family->statement, "; ", n, 5);
    fputs(" }\n", out);
    put_parameters(out, family, n);
    fputs(": true", out);
    put_all(out, family->condition, " and ", n, 1);
    fputs(" }\n{ }\n", out);
    fclose(out);
    return text;
}

static int occurrences(const char *text, const char *word)
{
    int n = 0;
    for (; (text = strstr(text, word)); text++)
        n++;
    return n;
}

TEST_RANGE(long_lists_get_right_code, 0, COUNT(families))
{
    enum { N = 128 };
    char *text = input_of(&families[_i], N);
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, text);
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    char *code = loom_ast_node_to_C_str(ast);
    if (families[_i].has_own_loops) {
        ck_assert_int_eq(occurrences(code, "for ("), N);
        ck_assert_int_eq(occurrences(code, "if ("), 0);
    }
    if (!families[_i].parameter) {
        struct verification v = {0};
        const char *fault = verify_ast(&v, ast, text);
        ck_assert_msg(!fault, "%s", fault);
        ck_assert_uint_ge(v.instances, N);
        texts_free(&v.texts);
    }
    free(code);
    free(text);
    loom_ast_node_free(ast);
    finish_ctx(ctx);
}

static uint64_t steps_for(const struct family *family, int n)
{
    char *text = input_of(family, n);
    loom_ctx *ctx = loom_ctx_alloc();
    char *code = pipeline_code(ctx, text);
    ck_assert_msg(code, "%s", loom_ctx_last_error_msg(ctx));
    const uint64_t steps = loom_ctx_get_steps(ctx);
    free(code);
    free(text);
    finish_ctx(ctx);
    return steps;
}

/* A context that grows too makes each query longer, so there the work may be quadratic. */
TEST_RANGE(work_grows_with_the_input, 0, COUNT(families))
{
    const struct family *family = &families[_i];
    const int n = family->parameter ? 128 : 512;
    ck_assert_uint_le(steps_for(family, 2 * n), (family->parameter ? 5 : 3) * steps_for(family, n));
}
