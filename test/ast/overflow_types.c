/* The types and casts in printed C, the ranges behind them, and what is refused. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "support/ast_maker.h"
#include "support/interpreter.h"
#include "support/verify.h"

static loom_ast_node *generated(const char *text)
{
    loom_ast_node *ast = generate_from_text(ast_ctx(), text);
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ast_ctx()));
    return ast;
}

#define LINE(bounds, context)                                                                      \
    "[n, m] -> { S[i] -> [i] : " bounds " } [n, m] -> { : " context " } {}"
#define TILED(size)                                                                                \
    "[n] -> { S[i] -> [floor(i / " size "), i mod " size "] : 0 <= i < n } [n] -> { : n > 0 } {}"

#define LONGS "-9223372036854775808 <= n, m <= 9223372036854775807"
#define LONG_TILED(size, context)                                                                  \
    "[n, m] -> { S[i] -> [floor(i / " size "), i] : 0 <= i < n } [n, m] -> { : " context " } {}"

static const struct {
    const char *input, *present, *absent;
} spellings[] = {
    {LINE("0 <= i < n", "true"), "for (int c0 = 0; c0 < n; c0 += 1)", "int64_t"},
    {TILED("32"), "for (int c1", "int64_t"},
    {TILED("51"), "S(51 * c0 + c1)", "int64_t"},
    {"[n] -> { S[i, j] -> [i, j] : 0 <= i < n and 0 <= j < n - i } { : } {}", "n - c0", "int64_t"},
    /* Only the last increment leaves int. */
    {LINE("0 <= i <= n", "true"), "for (int64_t c0 = 0; c0 <= n;", "(int64_t)"},
    {LINE("0 <= i <= n", "n < 2147483647"), "for (int c0", "int64_t"},
    {LINE("0 <= i <= n", "n <= m <= 1000"), "for (int c0", "int64_t"},
    {LINE("0 <= i <= n", "n = 5 or n = 900"), "for (int c0", "int64_t"},
    {LINE("0 <= i <= n - 5", "true"), "(int64_t)n - ", "int64_t c0"},
    {LINE("0 <= i <= n - 5", "n >= 0"), "for (int c0", "int64_t"},
    {LINE("0 <= i <= n - 5 and n >= 100", "true"), "for (int c0", "int64_t"},
    {LINE("0 <= i < 3n", "true"), "3 * (int64_t)n", "int c0"},
    /* Contexts that need more than int, and a domain, which does not count. */
    {LINE("0 <= i < n", "n <= 4000000000"), "for (int64_t c0", "(int64_t)"},
    {LINE("0 <= i < n", "n >= 4000000000"), "for (int64_t c0", "(int64_t)"},
    {LINE("0 <= i < n", "n >= m + 9000000000"), "for (int64_t c0", "(int64_t)"},
    {LINE("0 <= i < n and n <= 4000000000", "true"), "for (int c0", "int64_t"},
    {"domain: \"[n] -> { S[i] : 0 <= i < n }\"\n"
     "child:\n"
     "  schedule: \"[{ S[i] -> [i] }]\"\n"
     "  child:\n"
     "    context: \"[n] -> { [i] : n <= 4000000000 }\"\n",
     "for (int64_t c0", "(int64_t)"},
    {LINE("0 <= i < n and i mod 8 = 0", "n <= 9223372036854775807"), "? INT64_MAX : c0 + 8)", "+="},
    /* With parameters of 64 bits, a guard or another form serves where it can. */
    {LINE("0 < i < n - 1", LONGS), "if (n >= 3)", "__int128"},
    {LINE("m < i < n - 1", LONGS), "if (m < n)", "__int128"},
    {LONG_TILED("32", LONGS), "if (n >= 1)", "__int128"},
    {LONG_TILED("32", "n >= 0 and " LONGS), "floord(", "__int128"},
    {LONG_TILED("3", LONGS), "3 * c0) + 2;", "__int128"},
    {LINE("0 <= i < n and (i < 3 or i + 5 < n)", LONGS), "S(c0)", "__int128"},
    /* The client's macros may be functions on 64 bits. */
    {LINE("0 <= i < n + m and i < 2n and i < m", LONGS), " ? ", "min("},
    {LINE("n + m <= 5i and i < 3", LONGS), " % 5 < 0))", "floord("},
    {LINE("0 <= i <= n", LONGS), "for (__int128_t c0 = 0; c0 <= n; c0 += 1)\n  S((int64_t)c0);",
     "if"},
    {LINE("i >= n", "true"), "for (int64_t c0 = n; 1; c0 += 1)", "(int64_t)"},
};

TEST_RANGE(wide_types_appear_where_needed, 0, sizeof spellings / sizeof *spellings)
{
    /* Scaling would remove the steps that are under test. */
    loom_options_set_ast_build_scale_strides(ast_ctx(), 0);
    loom_ast_node *ast = generated(spellings[_i].input);
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_msg(code, "%s", loom_ctx_last_error_msg(ast_ctx()));
    ck_assert_msg(strstr(code, spellings[_i].present) && !strstr(code, spellings[_i].absent), "%s",
                  code);
    free(code);
    loom_ast_node_free(ast);
    ast_ctx_close();
}

TEST(a_loop_that_never_runs_needs_no_wide_type)
{
    expect_node(loom_ast_node_alloc_for(an_id("i"), an_int(3), OP(le, a_name("i"), an_int(0)),
                                        an_int(1), a_statement("S")),
                "for (int i = 3; i <= 0; i += 1)\n  S();\n");
    ast_ctx_close();
}

TEST(options_change_the_types)
{
    ck_assert_int_eq(loom_options_set_ast_parameter_width(ast_ctx(), 65), loom_stat_error);
    expect_ast_error(loom_error_invalid, "not 65");
    loom_options_set_ast_parameter_width(ast_ctx(), 16);
    expect_node(generated(LINE("0 <= i <= n + m", "true")),
                "for (int c0 = 0; c0 <= n + m; c0 += 1)\n  S(c0);\n");
    loom_options_set_ast_parameter_width(ast_ctx(), 48);
    expect_node(generated(LINE("0 <= i <= n + m", "true")),
                "for (int64_t c0 = 0; c0 <= n + m; c0 += 1)\n  S(c0);\n");
    loom_options_set_ast_parameter_width(ast_ctx(), 64);
    loom_options_set_ast_iterator_type(ast_ctx(), "short");
    expect_node(generated(LINE("0 <= i <= n + m", "true")),
                "for (short c0 = 0; c0 <= n + m; c0 += 1)\n  S(c0);\n");
    ast_ctx_close();
}

static loom_ast_expr *element(loom_ast_expr *index)
{
    return OP(access, a_name("A"), index);
}

TEST(expressions_made_by_hand_are_covered)
{
    expect_expr(element(OP(add, OP(mul, a_name("i"), a_name("n")), a_name("j"))),
                "A[(int64_t)i * n + j]");
    expect_expr(OP(minus, a_name("n")), "-(int64_t)n");
    expect_expr(OP(add, OP(min, a_name("n"), a_name("m")), an_int(1)), "(int64_t)min(n, m) + 1");
    expect_expr(OP(add, OP(min, a_name("n"), an_int(9)), an_int(1)), "min(n, 9) + 1");
    expect_expr(OP(zdiv_r, a_name("n"), a_name("m")), "(int64_t)n % m");
    expect_expr(OP(cond, OP(gt, a_name("n"), an_int(0)), OP(sub, a_name("n"), an_int(1)),
                   OP(sub, a_name("n"), an_int(1))),
                "n > 0 ? n - 1 : (int64_t)n - 1");
    /* The elements may be of any type, which a cast would change. */
    expect_expr(OP(mul, element(a_name("i")), OP(add, element(a_name("j")), a_name("n"))),
                "A[i] * (A[j] + n)");
    expect_expr(OP(mul, OP(mul, a_name("i"), a_name("j")), a_name("k")), NULL);
    expect_ast_error(loom_error_overflow, "'i * j * k' may not fit 64 bits");
    ast_ctx_close();
}

static loom_ast_node *loop_from(loom_ast_expr *init, loom_ast_expr *cond, int64_t step)
{
    return loom_ast_node_alloc_for(an_id("i"), init, cond, an_int(step), a_statement("S"));
}

TEST(loops_made_by_hand_are_covered)
{
    expect_node(loop_from(a_name("n"), OP(ge, a_name("i"), an_int(0)), -1),
                "for (int i = n; i >= 0; i += -1)\n  S();\n");
    expect_node(loop_from(an_int(0), OP(ge, a_name("i"), a_name("n")), -1),
                "for (int64_t i = 0; i >= n; i += -1)\n  S();\n");
    expect_node(loop_from(an_int(0), OP(lt, OP(mul, an_int(3), a_name("i")), a_name("n")), 1),
                "for (int i = 0; 3 * (int64_t)i < n; i += 1)\n  S();\n");
    expect_node(loop_from(an_int(0), OP(lt, a_name("i"), element(an_int(0))), 1),
                "for (int64_t i = 0; i < A[0]; i += 1)\n  S();\n");
    ast_ctx_close();
}

static void expect_range(loom_ast_expr *expr, const char *low, const char *high, int width)
{
    loom_val *ends[] = {loom_ast_expr_get_min(expr), loom_ast_expr_get_max(expr)};
    expect_text(loom_val_to_str(ends[0]), low);
    expect_text(loom_val_to_str(ends[1]), high);
    ck_assert_int_eq(loom_ast_expr_get_width(expr), width);
    loom_val_free(ends[0]);
    loom_val_free(ends[1]);
    loom_ast_expr_free(expr);
}

static loom_bool keep_argument(loom_ast_node *node, void *argument)
{
    if (loom_ast_node_get_type(node) == loom_ast_node_user) {
        SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
        *(loom_ast_expr **)argument = loom_ast_expr_op_get_arg(call, 1);
    }
    return loom_bool_true;
}

TEST(clients_can_ask_for_ranges)
{
    loom_ast_node *ast = generated("[n] -> { S[i] -> [floor(i / 51), i mod 51] : 0 <= i < n }"
                                   "[n] -> { : 0 < n <= 128 } {}");
    ast = loom_ast_node_refine_ranges(ast);
    loom_ast_expr *argument = NULL;
    loom_ast_node_foreach_descendant_top_down(ast, keep_argument, (void *)&argument);
    expect_range(argument, "0", "127", 8);
    loom_ast_node_free(ast);

    ast = generated(LINE("-3 <= i <= n", "true"));
    expect_range(loom_ast_node_for_get_iterator(ast), "-3", "2147483648", 33);
    loom_ast_node_free(ast);

    loom_ast_expr *square = OP(mul, a_name("n"), a_name("m"));
    loom_ast_expr *fourth = OP(mul, loom_ast_expr_copy(square), loom_ast_expr_copy(square));
    expect_range(OP(pdiv_r, loom_ast_expr_copy(square), an_int(2)), "-1", "1", 64);
    expect_range(OP(mul, square, a_name("n")), "-9903520314283042199192993792",
                 "9903520309671356180765605888", 94);
    expect_range(OP(mul, fourth, a_name("n")), NULL, NULL, INT_MAX);
    expect_range(element(an_int(100)), NULL, NULL, 8);
    ast_ctx_close();
}

TEST(an_expression_outside_its_loops_does_not_rely_on_their_types)
{
    loom_options_set_ast_parameter_width(ast_ctx(), 64);
    loom_ast_node *ast =
        generated("{ S[i] -> [floor(i / 1000), i mod 1000] : 0 <= i < 5000000000 } { : } {}");
    loom_ast_expr *argument = NULL;
    loom_ast_node_foreach_descendant_top_down(ast, keep_argument, (void *)&argument);
    expect_expr(argument, "1000 * (int64_t)c0 + c1");
    loom_ast_node_free(ast);
    ast_ctx_close();
}

TEST(the_advised_context_helps)
{
    static const char map[] = "[n, m, k] -> { S[i] -> [i] : k <= i <= 9000000000000n + m }";
    struct texts texts = {0};
    expect_node(generated(text_of(&texts, "%s { : } {}", map)), NULL);
    const char *advice = strstr(loom_ctx_last_error_msg(ast_ctx()), "context: ");
    ck_assert_pstr_eq(advice, "context: -524288 <= n <= 524288");
    const char *better = text_of(&texts, "%s [n] -> { %s } {}", map, strchr(advice, ':'));
    expect_ast_error(loom_error_overflow, "'9000000000000 * n'");
    expect_node(generated(better),
                "for (int64_t c0 = k; c0 <= 9000000000000 * n + m; c0 += 1)\n  S(c0);\n");
    texts_free(&texts);
    ast_ctx_close();
}

static const char *const beyond[] = {"coeff_beyond_2p63.in", "const_beyond_2p63.in",
                                     "unsigned_wraparound.in"};

TEST_RANGE(beyond_64_bits_the_ast_is_exact_and_c_is_refused, 0, sizeof beyond / sizeof *beyond)
{
    struct verification v = {.is_thorough = true};
    char *text =
        read_file(text_of(&v.texts, "%s/test/inputs/beyond-64-bits/%s", SOURCE_DIR, beyond[_i]));
    ck_assert_ptr_nonnull(text);
    loom_ast_node *ast = generated(text);
    const char *fault = verify_ast(&v, ast, text);
    ck_assert_msg(!fault && v.instances > 0, "%s", fault);
    expect_node(ast, NULL);
    ck_assert_ptr_nonnull(strstr(loom_ctx_last_error_msg(ast_ctx()), "context"));
    expect_ast_error(loom_error_overflow, "does not fit 64 bits");
    free(text);
    texts_free(&v.texts);
    ast_ctx_close();
}

static loom_ast_node *call_with(loom_ast_expr *argument)
{
    return loom_ast_node_user_from_expr(OP(call, a_name("S"), argument));
}

TEST(names_that_c_would_confuse_are_refused)
{
    static int other;
    loom_ast_node *trees[] = {
        a_loop("i", call_with(loom_ast_expr_from_id(loom_id_alloc(ast_ctx(), "i", &other)))),
        a_loop("i", call_with(loom_ast_expr_from_id(loom_id_alloc(ast_ctx(), "n", &other)))),
        a_loop("S", call_with(a_name("S"))),
        a_loop("i", loom_ast_node_alloc_degenerate_for(an_id("i"), a_name("i"), a_statement("S"))),
    };
    for (size_t i = 0; i < sizeof trees / sizeof *trees; i++) {
        expect_node(trees[i], NULL);
        expect_ast_error(loom_error_invalid, "two different things are named");
    }
    ast_ctx_close();
}

static const struct {
    const char *inner, *message;
} clashes[] = {{"n", "a parameter"}, {"S", "a statement"}, {"i", "an outer iterator"}};

TEST_RANGE(given_iterators_must_not_clash, 0, sizeof clashes / sizeof *clashes)
{
    loom_id_list *names = loom_id_list_add(loom_id_list_alloc(ast_ctx(), 2), an_id("i"));
    names = loom_id_list_add(names, loom_id_alloc(ast_ctx(), clashes[_i].inner, &_i));
    loom_ast_build *build = loom_ast_build_set_iterators(loom_ast_build_alloc(ast_ctx()), names);
    ck_assert_ptr_null(loom_ast_build_node_from_schedule_map(
        build,
        loom_union_map_read_from_str(ast_ctx(), "[n] -> { S[i, j] -> [i, j] : 0 <= i, j < n }")));
    expect_ast_error(loom_error_invalid, clashes[_i].message);
    loom_ast_build_free(build);
    ast_ctx_close();
}
