/* How C and JSON look. print_meaning.c tests what the C does. */
#include <stdlib.h>
#include <string.h>

#include "support/ast_maker.h"

#define A a_name("a")
#define B a_name("b")
#define C a_name("c")

static loom_ast_node *let(const char *name, loom_ast_node *body)
{
    return loom_ast_node_alloc_degenerate_for(an_id(name), A, body);
}

TEST(expressions_have_the_parentheses_that_help)
{
    print_without_casts();
    expect_expr(OP(sub, OP(sub, A, B), C), "a - b - c");
    expect_expr(OP(sub, A, OP(add, B, C)), "a - (b + c)");
    expect_expr(OP(add, OP(mul, an_int(-2), A), OP(pdiv_q, B, an_int(2))), "-2 * a + (b / 2)");
    expect_expr(OP(eq, OP(zdiv_r, OP(mul, A, B), C), an_int(0)), "(a * b) % c == 0");
    expect_expr(OP(or, OP(and, A, B), OP(le, A, C)), "(a && b) || a <= c");
    expect_expr(OP(select, A, B, OP(cond, B, C, A)), "a ? b : b ? c : a");
    expect_expr(OP(min, A, B, OP(fdiv_q, C, an_int(3))), "min(min(a, b), floord(c, 3))");
    expect_expr(OP(minus, an_int(-1)), "-(-1)");
    expect_expr(OP(address_of, OP(access, OP(member, A, B), C, an_int(0))), "&a.b[c][0]");
    expect_expr(OP(minus, an_int(INT64_MIN)), "-(-9223372036854775807 - 1)");
    ast_ctx_close();
}

TEST(less_or_greater_is_written_as_unequal)
{
    print_without_casts();
    expect_expr(OP(or, OP(lt, A, B), OP(gt, A, B)), "a != b");
    expect_expr(OP(and, OP(or, OP(lt, A, B), OP(gt, A, B)), C), "a != b && c");
    expect_expr(OP(eq, OP(or, OP(lt, A, B), OP(gt, A, B)), C), "(a != b) == c");
    expect_expr(OP(or, OP(lt, A, B), OP(gt, A, C)), "a < b || a > c");
    expect_expr(OP(or, OP(lt, OP(call, A), B), OP(gt, OP(call, A), B)), "a() < b || a() > b");
    expect_expr(OP(or, OP(lt, A, B), OP(gt, B, A)), "a < b || b > a");
    ast_ctx_close();
}

TEST(what_c_cannot_express_is_refused)
{
    expect_expr(
        OP(add, A,
           loom_ast_expr_from_val(loom_val_read_from_str(ast_ctx(), "9223372036854775808"))),
        NULL);
    expect_ast_error(loom_error_overflow, "'9223372036854775808' in");
    expect_expr(a_name(NULL), NULL);
    expect_ast_error(loom_error_invalid, "without a name");
    ck_assert_int_eq(loom_options_set_ast_iterator_type(ast_ctx(), "int x; int"), loom_stat_error);
    expect_ast_error(loom_error_invalid, "name of a type");
    ck_assert_str_eq(loom_options_get_ast_iterator_type(ast_ctx()), "int");
    ast_ctx_close();
}

TEST(names_and_marks_stay_text)
{
    static const char *const names[][2] = {{"S_1", "S_1"},
                                           {"_x", "_x"},
                                           {"n'", "loom_n_27"},
                                           {"n_27", "n_27"},
                                           {"loom_n_27", "loom_loom_5fn_5f27"},
                                           {"for", "loom_for"},
                                           {"do", "loom_do"},
                                           {"while", "loom_while"},
                                           {"_Alignas", "loom__5fAlignas"},
                                           {"min", "loom_min"},
                                           {"floord", "loom_floord"},
                                           {"minimum", "minimum"},
                                           {"2x", "loom_2x"},
                                           {"\xce\xb1", "loom__ce_b1"},
                                           {"a;b()", "loom_a_3bb_28_29"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        expect_expr(a_name(names[i][0]), names[i][1]);
    expect_node(loom_ast_node_alloc_mark(an_id("a\nb\r c?\?/ d\\"), a_statement("S")),
                "// a\\x0ab\\x0d c\\x3f?/ d\\x5c\nS();\n");
    expect_node(loom_ast_node_user_from_expr(OP(call, a_name(""), A, B)), "(a, b);\n");
    expect_node(a_statement(NULL), "();\n");
    ast_ctx_close();
}

TEST(conditions_chain)
{
    loom_ast_node *rest = loom_ast_node_alloc_if_else(B, a_statement("T"), a_statement("U"));
    expect_node(loom_ast_node_alloc_if_else(A, loom_ast_node_alloc_if(C, a_statement("S")), rest),
                "if (a) {\n"
                "  if (c)\n"
                "    S();\n"
                "} else if (b) {\n"
                "  T();\n"
                "} else {\n"
                "  U();\n"
                "}\n");
    ast_ctx_close();
}

TEST(degenerate_loops_are_scoped_declarations)
{
    expect_node(
        a_loop("i", let("j", let("k", BLOCK(a_statement("S"), let("j", a_statement("T")))))),
        "for (int i = 0; i < n; i += 1) {\n"
        "  int j = a;\n"
        "  int k = a;\n"
        "  S();\n"
        "  {\n"
        "    int j = a;\n"
        "    T();\n"
        "  }\n"
        "}\n");
    expect_node(let("j", let("j", a_statement("S"))),
                "{\n  int j = a;\n  {\n    int j = a;\n    S();\n  }\n}\n");
    ast_ctx_close();
}

TEST(options_change_braces_and_types)
{
    loom_ast_node *block = BLOCK(a_loop("i", a_statement("S")), a_statement("T"));
    expect_node(loom_ast_node_copy(block),
                "{\n  for (int i = 0; i < n; i += 1)\n    S();\n  T();\n}\n");
    loom_options_set_ast_print_outermost_block(ast_ctx(), 0);
    loom_options_set_ast_always_print_block(ast_ctx(), 1);
    loom_options_set_ast_iterator_type(ast_ctx(), "long long");
    ck_assert_int_eq(loom_options_get_ast_print_outermost_block(ast_ctx()), 0);
    ck_assert_int_eq(loom_options_get_ast_always_print_block(ast_ctx()), 1);
    expect_node(block, "for (long long i = 0; i < n; i += 1) {\n  S();\n}\nT();\n");
    expect_node(a_block(0, NULL), "");
    ast_ctx_close();
}

TEST(macros_follow_operator_names)
{
    loom_ast_expr *expr = OP(and, OP(max, A, B), C);
    loom_options_set_ast_print_macro_once(ast_ctx(), 1);
    loom_printer *p = loom_printer_to_str(ast_ctx());
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_max, "MAX");
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_and, "&");
    p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_max,
                                          loom_ast_expr_print_macros(expr, p));
    expect_printed(loom_printer_print_ast_expr(p, expr),
                   "#define MAX(a, b) ((a) > (b) ? (a) : (b))\nMAX(a, b) & c");
    loom_ast_expr_free(expr);
    ast_ctx_close();
}

static loom_printer *print_line(loom_printer *p, const char *text)
{
    return loom_printer_end_line(loom_printer_print_str(loom_printer_start_line(p), text));
}

static loom_printer *print_pragma(loom_printer *p, loom_ast_print_options *options,
                                  loom_ast_node *node, void *user)
{
    return loom_ast_node_for_print(node, print_line(p, user), options);
}

/* Fails once the count is used up. */
static loom_printer *print_work(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *node, void *count)
{
    ck_assert_int_eq(loom_ast_node_get_type(node), loom_ast_node_user);
    loom_ast_print_options_free(options);
    return --*(int *)count < 0 ? loom_printer_free(p) : print_line(p, "work();");
}

TEST_RANGE(hooks_print_or_fail, 0, 4)
{
    int count = _i;
    loom_ast_print_options *options = loom_ast_print_options_alloc(ast_ctx());
    options = loom_ast_print_options_set_print_for(options, print_pragma, "#pragma p");
    options = loom_ast_print_options_set_print_user(options, print_work, &count);
    loom_ast_node *node = loom_ast_node_alloc_if_else(
        A, a_loop("i", a_statement("S")), BLOCK(let("j", a_statement("T")), a_statement("U")));
    expect_printed(loom_ast_node_if_print(node, loom_printer_to_str(ast_ctx()), options),
                   _i < 3 ? NULL
                          : "if (a) {\n"
                            "  #pragma p\n"
                            "  for (int i = 0; i < n; i += 1)\n"
                            "    work();\n"
                            "} else {\n"
                            "  #pragma p\n"
                            "  {\n"
                            "    int j = a;\n"
                            "    work();\n"
                            "  }\n"
                            "  work();\n"
                            "}\n");
    ck_assert_int_eq(loom_ctx_last_error(ast_ctx()),
                     _i < 3 ? loom_error_callback : loom_error_none);
    loom_ast_node_free(node);
    ast_ctx_close();
}

TEST(a_file_gets_the_text_or_an_error)
{
    char bytes[8] = "";
    FILE *file = fmemopen(bytes, sizeof bytes, "w");
    ck_assert_ptr_nonnull(file);
    setvbuf(file, NULL, _IONBF, 0);
    loom_printer *p =
        print_line(loom_printer_indent(loom_printer_to_file(ast_ctx(), file), 2), "x;");
    ck_assert_str_eq(bytes, "  x;\n");
    ck_assert_ptr_null(print_line(p, "more than fits"));
    expect_ast_error(loom_error_invalid, "cannot write");
    fclose(file);
    ast_ctx_close();
}

TEST(json_is_exact)
{
    loom_ast_expr *big =
        loom_ast_expr_from_val(loom_val_read_from_str(ast_ctx(), "-18446744073709551616"));
    loom_ast_node *choice = loom_ast_node_alloc_if_else(big, a_statement("n'"), a_block(0, NULL));
    loom_ast_node *node = a_loop("i", loom_ast_node_alloc_mark(an_id("\"\\\n"), choice));
    expect_text(loom_ast_node_to_json(node),
                "{\"type\":\"for\",\"iterator\":\"i\",\"init\":0,"
                "\"cond\":{\"op\":\"lt\",\"args\":[\"i\",\"n\"]},\"inc\":1,\"degenerate\":false,"
                "\"lower_bounds\":[0],\"upper_bounds\":[{\"op\":\"sub\",\"args\":[\"n\",1]}],"
                "\"coincident\":false,\"body\":{\"type\":\"mark\",\"id\":\"\\u0022\\u005c\\u000a\","
                "\"node\":{\"type\":\"if\",\"cond\":-18446744073709551616,"
                "\"then\":{\"type\":\"user\",\"expr\":{\"op\":\"call\",\"args\":[\"n'\"]}},"
                "\"else\":{\"type\":\"block\",\"children\":[]}}}}");
    loom_ast_node_free(node);
    ast_ctx_close();
}
