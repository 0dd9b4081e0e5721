/* Making, reading, changing and visiting expressions and nodes. */
#include <stdlib.h>
#include <string.h>

#include "ast/node.h"
#include "support/ast_maker.h"

/* Takes the list. */
static void expect_list(loom_ast_expr_list *list, const char *expected)
{
    expect_expr(loom_ast_expr_call(a_name(""), list), expected);
}

TEST(wrong_calls_are_named)
{
    ck_assert_ptr_null(OP(min, an_int(1)));
    expect_ast_error(loom_error_invalid, "min cannot have 1 arguments");
    ck_assert_ptr_null(OP(add, an_int(1), an_int(2), an_int(3)));
    expect_ast_error(loom_error_invalid, "add cannot have 3 arguments");
    ck_assert_ptr_null(OP(error, an_int(1), an_int(2)));
    expect_ast_error(loom_error_invalid, "not an operator");
    ck_assert_ptr_null(loom_ast_expr_address_of(an_int(1)));
    expect_ast_error(loom_error_invalid, "address");

    loom_ast_expr *sum = OP(add, an_int(1), a_name("n"));
    ck_assert_ptr_null(loom_ast_expr_op_get_arg(sum, 2));
    expect_ast_error(loom_error_invalid, "no argument 2");
    ck_assert_ptr_null(loom_ast_expr_id_get_id(sum));
    expect_ast_error(loom_error_invalid, "an operation, not an id");
    loom_ast_node *node = loom_ast_node_user_from_expr(sum);
    ck_assert_ptr_null(loom_ast_node_for_get_body(node));
    expect_ast_error(loom_error_invalid, "'user', not 'for'");
    loom_ast_node_free(node);
    ast_ctx_close();
}

TEST(changes_do_not_reach_other_holders)
{
    print_without_casts();
    loom_ast_expr *sum = OP(add, a_name("i"), an_int(1));
    expect_expr(loom_ast_expr_set_op_arg(loom_ast_expr_copy(sum), 1, a_name("j")), "i + j");
    expect_expr(sum, "i + 1");

    loom_ast_node *plain = a_loop("i", a_statement("S"));
    loom_ast_node *noted = loom_ast_node_set_annotation(loom_ast_node_copy(plain), an_id("note"));
    ck_assert_ptr_null(loom_ast_node_get_annotation(plain));
    loom_ast_node_free(plain);
    expect_expr(loom_ast_expr_from_id(loom_ast_node_get_annotation(noted)), "note");
    expect_node(noted, "for (int i = 0; i < n; i += 1)\n  S();\n");
    ast_ctx_close();
}

TEST(substitution_is_simultaneous_and_by_identity)
{
    print_without_casts();
    int other = 0;
    loom_id_to_ast_expr *table = loom_id_to_ast_expr_alloc(ast_ctx(), 2);
    table = loom_id_to_ast_expr_set(table, an_id("i"), an_int(5));
    table = loom_id_to_ast_expr_set(table, an_id("j"), a_name("i"));
    loom_id_to_ast_expr *changed = loom_id_to_ast_expr_set(
        loom_id_to_ast_expr_copy(table), an_id("i"), OP(add, a_name("j"), an_int(1)));
    expect_expr(loom_id_to_ast_expr_get(table, an_id("i")), "5");
    ck_assert_ptr_null(loom_id_to_ast_expr_get(table, an_id("k")));
    expect_ast_error(loom_error_invalid, "'k'");

    loom_id *namesake = loom_id_alloc(ast_ctx(), "j", &other);
    ck_assert_int_eq(loom_id_to_ast_expr_has(table, namesake), loom_bool_false);
    loom_ast_expr *expr = OP(access, a_name("A"), OP(mul, an_int(2), a_name("i")), a_name("j"),
                             loom_ast_expr_from_id(namesake));
    expr = loom_ast_expr_substitute_ids(expr, changed);
    expect_expr(loom_ast_expr_op_get_arg(expr, 3), "j");
    expect_expr(loom_ast_expr_set_op_arg(expr, 3, an_int(0)), "A[2 * (j + 1)][i][0]");
    loom_id_to_ast_expr_free(table);
    ast_ctx_close();
}

static loom_ast_node *loop_while(loom_ast_expr *cond)
{
    return loom_ast_node_alloc_for(an_id("i"),
                                   OP(max, an_int(0), OP(max, a_name("a"), a_name("b"))), cond,
                                   an_int(2), a_statement("S"));
}

TEST(bounds_are_read_off_a_loop)
{
    print_without_casts();
    loom_ast_node *loop = loop_while(OP(and, OP(lt, a_name("i"), OP(min, a_name("m"), a_name("n"))),
                                        OP(le, a_name("i"), an_int(9))));
    expect_list(loom_ast_node_for_get_lower_bounds(loop), "(0, a, b)");
    expect_list(loom_ast_node_for_get_upper_bounds(loop), "(m - 1, n - 1, 9)");
    ck_assert_ptr_null(loom_ast_node_for_get_trip_count(loop));
    ck_assert_int_eq(loom_ast_node_for_get_band_member(loop), -1);
    loom_ast_node_free(loop);

    loop = loop_while(an_int(1));
    expect_list(loom_ast_node_for_get_upper_bounds(loop), "()");
    loom_ast_node_free(loop);

    loom_ast_expr *others[] = {an_int(0), OP(gt, a_name("n"), a_name("i")),
                               OP(lt, a_name("i"), OP(sub, a_name("n"), a_name("i")))};
    for (size_t i = 0; i < 3; i++) {
        loop = loop_while(others[i]);
        ck_assert_ptr_null(loom_ast_node_for_get_upper_bounds(loop));
        expect_ast_error(loom_error_invalid, "upper bounds");
        loom_ast_node_free(loop);
    }
    ast_ctx_close();
}

TEST(a_degenerate_loop_reads_as_a_loop)
{
    loom_ast_node *loop =
        loom_ast_node_alloc_degenerate_for(an_id("i"), a_name("n"), a_statement("S"));
    ck_assert_int_eq(loom_ast_node_for_is_degenerate(loop), loom_bool_true);
    expect_expr(loom_ast_node_for_get_cond(loop), "i <= n");
    expect_expr(loom_ast_node_for_get_inc(loop), "1");
    expect_expr(loom_ast_expr_from_val(loom_ast_node_for_get_trip_count(loop)), "1");
    expect_list(loom_ast_node_for_get_upper_bounds(loop), "(n)");
    loom_ast_node_free(loop);
    ast_ctx_close();
}

static loom_ast_node *mark_statement(loom_ast_node *node, void *user)
{
    strncat(user, node_type_name(node->type), 1);
    return node->type == loom_ast_node_user ? loom_ast_node_alloc_mark(an_id("m"), node) : node;
}

TEST(a_rewritten_loop_keeps_its_facts)
{
    loom_ast_node *loop = node_for_set_facts(a_loop("i", BLOCK(a_statement("S"), a_statement("T"))),
                                             loom_ast_expr_list_from_ast_expr(an_int(0)),
                                             loom_ast_expr_list_from_ast_expr(an_int(3)),
                                             loom_val_int_from_si(ast_ctx(), 4), 2, true);
    char order[8] = "";
    loom_ast_node *marked =
        loom_ast_node_map_descendant_bottom_up(loom_ast_node_copy(loop), mark_statement, order);
    ck_assert_str_eq(order, "uubf");
    expect_node(loop, "for (int i = 0; i < n; i += 1) {\n  S();\n  T();\n}\n");
    expect_list(loom_ast_node_for_get_upper_bounds(marked), "(3)");
    expect_expr(loom_ast_expr_from_val(loom_ast_node_for_get_trip_count(marked)), "4");
    ck_assert_int_eq(loom_ast_node_for_get_band_member(marked), 2);
    ck_assert_int_eq(loom_ast_node_for_is_coincident(marked), loom_bool_true);
    expect_node(marked, "for (int i = 0; i < n; i += 1) {\n  // m\n  S();\n  // m\n  T();\n}\n");
    ast_ctx_close();
}

static loom_bool stop_at_loops_and_fail_at_marks(loom_ast_node *node, void *user)
{
    strncat(user, node_type_name(node->type), 1);
    return node->type == loom_ast_node_mark ? loom_bool_error
                                            : (loom_bool)(node->type != loom_ast_node_for);
}

static loom_ast_node *fail_at_once(loom_ast_node *node, void *user)
{
    ++*(int *)user;
    return loom_ast_node_free(node);
}

TEST(callbacks_steer_and_stop_a_visit)
{
    loom_ast_node *tree =
        BLOCK(a_loop("i", a_statement("S")),
              loom_ast_node_alloc_if_else(a_name("c"), a_statement("T"),
                                          loom_ast_node_alloc_mark(an_id("m"), a_statement("U"))),
              a_statement("V"));
    char order[16] = "";
    ck_assert_int_eq(
        loom_ast_node_foreach_descendant_top_down(tree, stop_at_loops_and_fail_at_marks, order),
        loom_stat_error);
    ck_assert_str_eq(order, "bfium");
    expect_ast_error(loom_error_callback, "callback");

    int calls = 0;
    ck_assert_ptr_null(loom_ast_node_map_descendant_bottom_up(tree, fail_at_once, &calls));
    ck_assert_int_eq(calls, 1);
    expect_ast_error(loom_error_callback, "callback");
    ast_ctx_close();
}

static loom_stat note_operator(enum loom_ast_expr_op_type type, void *user)
{
    strncat(user, operator_name(type), 3);
    return loom_stat_ok;
}

TEST(each_operator_is_listed_once)
{
    loom_ast_node *loop = loop_while(OP(le, a_name("i"), OP(fdiv_q, a_name("n"), an_int(2))));
    char listed[32] = "";
    ck_assert_int_eq(loom_ast_node_foreach_ast_expr_op_type(loop, note_operator, listed),
                     loom_stat_ok);
    ck_assert_str_eq(listed, "maxfdilecal");
    loom_ast_node_free(loop);
    ast_ctx_close();
}
