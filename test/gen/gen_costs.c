/* Schedules that invite loose code, and the balance of size and speed. All the code is run too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/harness.h"
#include "support/input.h"
#include "support/interpreter.h"
#include "support/shapes.h"
#include "support/verify.h"

static char *code_of_file(const char *name, const char *options)
{
    char *path = NULL;
    char *text = NULL;
    ck_assert_int_gt(asprintf(&path, SOURCE_DIR "/test/inputs/loose/%s", name), 0);
    char *input = read_file(path);
    ck_assert_msg(input, "cannot read %s", path);
    ck_assert_int_gt(asprintf(&text, "# options: %s\n%s", options, input), 0);
    char *code = checked_code(text);
    free(text);
    free(input);
    free(path);
    return code;
}

static const struct {
    const char *file;
    int loops, tests;
    const char *part;
} tight[] = {
    {"all_residues.in", 1, 0, "c0 += 1"},
    {"three_of_four.in", 1, 1, "c0 % 4 <= 2"},
    {"fallthrough_mod5.in", 1, 4, "c0 % 5 <= 3"},
    {"evenodd_pieces.in", 2, 0, "c1 += 2"},
    {"evenodd_ternary.in", 2, 0, "c1 += 2"},
    {"checkerboard_tree.st", 2, 0, "c1 += 2"},
    {"redblack_pieces.in", 4, 0, "c3 += 2"},
    {"cyclic16.in", 2, 0, "c1 += 16"},
    {"cyclic_in_domain.st", 2, 0, "c1 += 3"},
    {"two_levels_with_mod.st", 9, 0, "S(100 * c0 + 32 * c3 + c6, "},
    {"flattened_reversed.in", 2, 0, "S(c0, -c1)"},
    {"flattened_with_init.in", 3, 0, "S(c0, c1, c2)"},
};

TEST_RANGE(loops_have_no_idle_iterations, 0, (int)(sizeof tight / sizeof *tight))
{
    char *code = code_of_file(tight[_i].file, "");
    ck_assert_msg(count(code, "for (") == tight[_i].loops &&
                      count(code, "if (") == tight[_i].tests && strstr(code, tight[_i].part) &&
                      !strstr(code, "||"),
                  "%s:\n%s", tight[_i].file, code);
    free(code);
}

/* Whether the first loop that starts at 1 has the given number of calls, and nothing else. */
static bool has_plain_core(const char *code, int calls)
{
    const char *start = strstr(code, " = 1; ");
    if (!start)
        return false;
    char *body = strndup(strchr(start, '{'), strcspn(strchr(start, '{'), "}"));
    const bool is_plain = !strstr(body, "if (") && count(body, ";") == calls;
    free(body);
    return is_plain;
}

TEST(unroll_and_jam_leaves_a_core_without_guards)
{
    char *code = code_of_file("jam_guards.st", "");
    ck_assert_msg(has_plain_core(code, 6), "%s", code);
    free(code);
}

TEST_RANGE(separation_sees_the_bounds_of_unrolled_copies, 0, 2)
{
    char *code = code_of_file("padded_convolution.st", _i ? "favor=1" : "");
    ck_assert_msg(has_plain_core(code, 3), "%s", code);
    free(code);
}

TEST(a_congruence_that_all_guards_imply_is_a_stride)
{
    char *code = checked_code(
        "[n] -> { A[i] -> [3 * floor((2i) / 3), (2i) mod 3, 0] : 0 <= i < n and i mod 2 = 0;"
        " B[i] -> [3 * floor((2i) / 3), (2i) mod 3, 1] : 0 <= i < n } { : } { [a, b, c] -> "
        "atomic[1] }");
    ck_assert_msg(strstr(code, "c1 += 2"), "%s", code);
    free(code);
}

TEST(a_flattened_nest_with_its_diagonal_is_a_nest_again)
{
    char *code = checked_code("[n] -> { A[k] -> [502k] : 0 <= k < n;"
                              " B[k, i] -> [501k + i] : 0 <= k < i < n } [n] -> { : n <= 40 } { }");
    ck_assert_msg(count(code, "for (") == 2 && !strstr(code, "50"), "%s", code);
    free(code);
}

TEST(a_flattened_nest_may_be_skewed_and_reversed)
{
    char *code = checked_code("[n] -> { A[i, j] -> [1024 * (i - 2j) - j] : 0 <= j <= i < n }"
                              " [n] -> { : n <= 36 } { }");
    ck_assert_msg(count(code, "for (") == 2 && !strstr(code, "if ("), "%s", code);
    free(code);
}

/* The code has the part, and so many loops. */
static const struct {
    const char *name, *input, *part;
    int loops;
} trades[] = {
    {"one test excludes a value",
     "[n, p, q] -> { A[i] -> [i] : 0 <= i < n and p != q + 1 } { : } { }", "q + 1 != p", 1},
    {"a loop of two that may stop early is written out",
     "[n] -> { A[i] -> [floor(i/2), i] : 0 <= i < n } { : } { }", "A(2 * c0 + 1)", 1},
    {"a plain loop of two stays", "[n] -> { A[i] -> [floor(i/2), i] : 0 <= i < 2n } { : } { }",
     "A(c1)", 2},
    {"the test that fails most often comes first",
     "[n] -> { A[i] -> [i, 0] : 0 <= i < n; B[i] -> [i, 1] : 4 <= i < n and i mod 3 = 1 } { : }"
     " { [i, s] -> atomic[0] }",
     "if (c0 % 3 == 1 && c0 >= 4)", 1},
    {"statements on different residues share the stride that they have in common",
     "[n] -> { A[i, j] -> [2i + 2, 2j] : 0 <= i, j < n and (i + j) mod 2 = 0;"
     " B[i, j] -> [i, 4j + 2] : 0 <= i, j < n; C[i, j] -> [i, 4j] : 0 <= i, j < n } { : }"
     " { [i, j] -> atomic[k] }",
     "c1 += 2", 2},
    {"one factor of a modulus leaves a single value",
     "[n, t, u] -> { A[i] -> [floor(i/4), i mod 4] : 0 <= i < n and (i - t) mod 4 = 0 and"
     " (i - u) mod 3 = 0 } [t, u] -> { : 0 <= t <= 3 and 0 <= u <= 2 } { }",
     "A(t + 4 * c0)", 1},
    {"a flag leaves the inner loop",
     "[n, m, p] -> { A[i, j] -> [i, j, 0] : 0 <= i < n and 0 <= j < m and p >= 1;"
     " B[i, j] -> [i, j, 1] : 0 <= i < n and 0 <= j < m;"
     " C[i, j] -> [i, j, 2] : 0 <= i < n and 0 <= j < m and p >= 1 } { : } { }",
     "if (p >= 1) {\n    for (", 3},
};

TEST_RANGE(tests_are_few_and_cheap, 0, (int)(sizeof trades / sizeof *trades))
{
    char *code = checked_code(trades[_i].input);
    ck_assert_msg(strstr(code, trades[_i].part) && count(code, "for (") == trades[_i].loops,
                  "%s:\n%s", trades[_i].name, code);
    free(code);
}

/* Two groups of short loops that lie the parameter g apart, each with its own length and start. */
static char *distant_groups(int per_group, const char *context)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("[g] -> { ", out);
    for (int k = 0; k < per_group; k++)
        fprintf(out, "A%d[i] -> [i] : %d <= i <= %d; B%d[i] -> [i + g] : %d <= i <= %d; ", k, 3 * k,
                3 * k + 1, k, 3 * k, 3 * k + 1);
    fprintf(out, "} [g] -> { : %s } { }", context);
    fclose(out);
    return text;
}

static void check_gap_is_skipped(loom_ctx *ctx, const char *text, int last_sign)
{
    loom_ast_node *ast = generate_from_text(ctx, text);
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    struct verification v = {0};
    const char *fault = verify_ast(&v, ast, text);
    ck_assert_msg(!fault, "%s", fault);
    for (int sign = -1; sign <= last_sign; sign += 2) {
        const struct params far = {1, {"g"}, {sign * 1000000000}};
        struct trace trace = {0};
        fault = interpret(ast, &far, 64, &trace, &v.texts);
        ck_assert_msg(!fault, "%s", fault);
        free(trace.calls);
    }
    texts_free(&v.texts);
    loom_ast_node_free(ast);
}

/* With few statements or too many for pieces, in favor of size, and with half a budget spent.
 * Then the same with a context that bounds the gap. */
TEST_RANGE(no_loop_scans_the_gap_between_statements, 0, 12)
{
    char *text = distant_groups(_i % 2 ? 8 : 1, _i < 6 ? "true" : "-2^31 <= g < 2^31");
    loom_ctx *ctx = loom_ctx_alloc();
    if (_i / 2 % 3 == 1)
        loom_options_set_ast_build_favor(ctx, loom_favor_size);
    if (_i / 2 % 3 == 2) {
        loom_ctx_set_max_steps(ctx, UINT64_C(1) << 40);
        ctx->steps = (UINT64_C(1) << 39) + 1;
    }
    check_gap_is_skipped(ctx, text, 1);
    loom_ctx_free(ctx);
    free(text);
}

/* For g < 0, B is not there to span the gap. */
TEST_RANGE(no_loop_scans_a_gap_that_an_empty_statement_leaves, 0, 2)
{
    const char *text = "[g] -> { A[] -> [0, 0, 0]; B[j] -> [floor(j/4), 1, j] : 0 <= j < g;"
                       " C[] -> [floor(g/4), 2, 0] } { : } { }";
    loom_ctx *ctx = loom_ctx_alloc();
    loom_options_set_ast_build_favor(ctx, _i ? loom_favor_size : loom_favor_balance);
    check_gap_is_skipped(ctx, text, -1);
    loom_ctx_free(ctx);
}

TEST(no_loop_scans_the_gaps_in_a_long_row_of_statements)
{
    struct texts texts = {0};
    const char *text = "[g] -> {";
    for (int k = 0; k < 40; k++)
        text = text_of(&texts, "%s S%d[i] -> [i + %d * g] : 0 <= i <= 1;", text, k, k);
    loom_ctx *ctx = loom_ctx_alloc();
    check_gap_is_skipped(ctx, text_of(&texts, "%s } { : } { }", text), 1);
    loom_ctx_free(ctx);
    texts_free(&texts);
}

TEST(favor_moves_the_balance)
{
    char *balanced = code_of_file("jam_guards.st", "");
    char *small = code_of_file("jam_guards.st", "favor=1");
    ck_assert_int_lt(count(small, "S1("), count(balanced, "S1("));
    free(balanced);
    free(small);

    balanced = code_of_file("unswitched.st", "");
    char *fast = code_of_file("unswitched.st", "favor=2");
    ck_assert_int_gt(count(fast, "for ("), count(balanced, "for ("));
    free(balanced);
    free(fast);
}

TEST(favor_takes_only_its_own_values)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_int_eq(loom_options_get_ast_build_favor(ctx), loom_favor_balance);
    ck_assert_int_eq(loom_options_set_ast_build_favor(ctx, loom_favor_speed), loom_stat_ok);
    ck_assert_int_eq(loom_options_set_ast_build_favor(ctx, 3), loom_stat_error);
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_invalid);
    ck_assert_int_eq(loom_options_get_ast_build_favor(ctx), loom_favor_speed);
    loom_ctx_free(ctx);
}
