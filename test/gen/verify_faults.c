/* The check of generated code must be able to fail. */
#include <string.h>

#include "support/harness.h"
#include "support/verify.h"

#define MAP(schedule) "[n] -> { " schedule " } { : } { }"
#define LOOP MAP("S[i] -> [i] : 0 <= i < n")
#define TWO(kind, first, second)                                                                   \
    "domain: \"{ A[]; B[] }\"\nchild:\n  " kind ":\n"                                              \
    "  - filter: \"{ " first "[] }\"\n  - filter: \"{ " second "[] }\"\n"
#define EXTENDED(range, condition)                                                                 \
    "domain: \"{ S[i] : " range " }\"\nchild:\n  schedule: \"[{ S[i] -> [(i)] }]\"\n  child:\n"    \
    "    extension: \"{ [t] -> E[t] : " condition " }\"\n"

/* Code for one input, judged as code for another. */
static const struct {
    const char *generated, *judged, *fault;
} mismatches[] = {
    {LOOP, LOOP, NULL},
    {MAP("S[i] -> [i] : 0 <= i < n - 1"), LOOP, "never runs"},
    {MAP("S[i] -> [i] : 0 <= i <= n"), LOOP, "is not in the domain"},
    {MAP("S[i] -> [-i] : 0 <= i < n"), LOOP, "runs before"},
    {MAP("S[i] -> [i, t] : 0 <= i < n and 0 <= t < 2"), LOOP, "runs too often"},
    {MAP("S[i] -> [-i] : 0 <= i < n"), MAP("S[i] -> [0] : 0 <= i < n"), NULL},
    {MAP("S[] -> []"), MAP("S[] -> [] : n >= 5"), "is not in the domain"},
    {"[m] -> { S[i] -> [i] : 0 <= i < m } { : } { }", LOOP, "unbound name m"},
    {LOOP, "[n, c0] -> { S[i] -> [i] : 0 <= i < n } { : } { }", "shadows"},
    {MAP("S[i] -> [i] : i >= 0"), LOOP, "too many calls"},
    {MAP("S[i] -> [i] : i = 4611686018427387904n"), MAP("S[i] -> [i] : i = n"), "overflow"},
    {TWO("sequence", "B", "A"), TWO("sequence", "A", "B"), "runs before"},
    {TWO("sequence", "B", "A"), TWO("set", "A", "B"), NULL},
    {EXTENDED("0 <= i < 4", "t < 2"), EXTENDED("0 <= i < 4", "t < 3"), "S(3) runs before"},
    {EXTENDED("0 <= i < 4", "t < 3"), EXTENDED("0 <= i < 4", "t < 2"), "E(2) is not in"},
    {"{ S[0] -> [0]; E[i] -> [i] : 0 <= i < 3 } { : } { }", EXTENDED("i = 0", "true"), NULL},
    {"{ S[0] -> [0]; E[i] -> [-i] : 0 <= i < 3 } { : } { }", EXTENDED("i = 0", "true"),
     "runs before"},
};

static void expect_fault(loom_ctx *ctx, loom_ast_node *ast, const char *judged,
                         const char *expected)
{
    struct verification v = {0};

    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    const char *fault = verify_ast(&v, ast, judged);
    ck_assert_msg(expected ? fault && strstr(fault, expected) : !fault, "got: %s",
                  fault ? fault : "no fault");
    texts_free(&v.texts);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
}

TEST_RANGE(code_for_another_input_is_caught, 0, sizeof mismatches / sizeof *mismatches)
{
    loom_ctx *ctx = loom_ctx_alloc();
    expect_fault(ctx, generate_from_text(ctx, mismatches[_i].generated), mismatches[_i].judged,
                 mismatches[_i].fault);
}

static const struct {
    enum loom_ast_expr_op_type op;
    const char *fault;
} divisions[] = {
    {loom_ast_expr_op_fdiv_q, NULL},
    {loom_ast_expr_op_div, "inexact division"},
    {loom_ast_expr_op_pdiv_q, "negative dividend"},
    {loom_ast_expr_op_pdiv_r, "negative dividend"},
    {loom_ast_expr_op_zdiv_r, "not just compared with zero"},
};

TEST_RANGE(a_misused_division_is_caught, 0, sizeof divisions / sizeof *divisions)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_expr *operands[] = {loom_ast_expr_from_si(ctx, -7), loom_ast_expr_from_si(ctx, 3)};
    loom_ast_expr *quotient = loom_ast_expr_alloc_op(ctx, divisions[_i].op, 2, operands);
    loom_ast_expr *call = loom_ast_expr_call(loom_ast_expr_from_id(loom_id_alloc(ctx, "S", NULL)),
                                             loom_ast_expr_list_from_ast_expr(quotient));

    expect_fault(ctx, loom_ast_node_user_from_expr(call), MAP("S[-3] -> []"), divisions[_i].fault);
}

/* Code that uses what an option permits, judged with the option off. */
static const struct {
    const char *option, *input;
} liberties[] = {
    {"atomic_upper_bound", MAP("S[i] -> [i] : 0 <= i < n and i < 5")},
    {"prefer_pdiv", MAP("S[j] -> [i] : 0 <= i < n and j = floor(i/3)")},
    {"allow_else", MAP("A[] -> [0] : n > 0; B[] -> [1] : n <= 0")},
    {"allow_or", MAP("S[] -> [] : n < 0 or n > 5")},
};

TEST_RANGE(an_ignored_option_is_caught, 0, sizeof liberties / sizeof *liberties)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, liberties[_i].input);

    for (int i = 0; i < N_BUILD_OPTIONS; i++)
        if (strcmp(build_options[i].name, liberties[_i].option) == 0)
            build_options[i].set(ctx, 0);
    expect_fault(ctx, ast, liberties[_i].input, liberties[_i].option);
}
