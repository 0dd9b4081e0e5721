/* The AST when memory or stack is short. */
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "base/limits.h"
#include "support/ast_maker.h"
#include "support/stack.h"

static loom_ast_node *annotate(loom_ast_node *node, void *user)
{
    (void)user;
    return loom_ast_node_set_annotation(node, an_id("seen"));
}

static loom_printer *print_loop(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *node, void *user)
{
    (void)user;
    return loom_ast_node_for_print(node, p, options);
}

/* Takes node. NULL if any step fails. */
static char *rewrite_and_print(loom_ast_node *node)
{
    loom_ast_node *copy =
        loom_ast_node_map_descendant_bottom_up(loom_ast_node_copy(node), annotate, NULL);
    copy = loom_ast_node_refine_ranges(copy);
    loom_ast_node_free(node);
    loom_printer *p = loom_ast_expr_op_type_set_print_name(loom_printer_to_str(ast_ctx()),
                                                           loom_ast_expr_op_min, "least");
    loom_ast_print_options *options = loom_ast_print_options_set_print_for(
        loom_ast_print_options_alloc(ast_ctx()), print_loop, NULL);
    p = loom_ast_node_print(copy, loom_ast_node_print_macros(copy, p), options);
    char *json = loom_ast_node_to_json(copy);
    p = loom_printer_print_str(p, json);
    char *text = loom_printer_get_str(p);
    free(json);
    loom_printer_free(p);
    loom_ast_node_free(copy);
    return text;
}

static loom_ast_node *one_of_everything(void)
{
    loom_id_to_ast_expr *table =
        loom_id_to_ast_expr_set(loom_id_to_ast_expr_alloc(ast_ctx(), 0), an_id("x"), an_int(1));
    loom_id_to_ast_expr *changed =
        loom_id_to_ast_expr_set(loom_id_to_ast_expr_copy(table), an_id("x"), a_name("i"));
    loom_id_to_ast_expr_free(table);
    loom_ast_expr *index =
        OP(min, a_name("x"), loom_ast_expr_from_val(loom_val_read_from_str(ast_ctx(), "7")));
    index = loom_ast_expr_set_op_arg(loom_ast_expr_substitute_ids(index, changed), 1, a_name("n"));
    loom_ast_expr *access =
        loom_ast_expr_access(a_name("A"), loom_ast_expr_list_from_ast_expr(index));
    loom_ast_node *choice = loom_ast_node_alloc_if_else(
        a_name("c"), loom_ast_node_user_from_expr(loom_ast_expr_address_of(access)),
        loom_ast_node_alloc_if(a_name("d"), a_statement("T")));
    return BLOCK(a_loop("i", loom_ast_node_alloc_mark(an_id("m"), choice)),
                 loom_ast_node_alloc_degenerate_for(an_id("j"), an_int(3), a_statement("U")));
}

TEST(any_allocation_may_fail)
{
    char *expected = rewrite_and_print(one_of_everything());
    ck_assert_ptr_nonnull(expected);
    ast_ctx_close();
    uint64_t failing = 0;
    for (bool failed = true; failed; ast_ctx_close()) {
        ast_ctx()->failing_allocation = ++failing;
        char *text = rewrite_and_print(one_of_everything());
        failed = ast_ctx()->failing_allocation == 0;
        expect_text(text, failed ? NULL : expected);
        if (failed)
            expect_ast_error(loom_error_alloc, "out of memory");
    }
    ck_assert_uint_gt(failing, 50);
    free(expected);
}

static loom_ast_node *nest(int kind, loom_ast_node *node)
{
    switch (kind) {
    case 0:
        return a_loop("i", node);
    case 1:
        return loom_ast_node_alloc_if_else(a_name("c"), node, a_statement("T"));
    case 2:
        return loom_ast_node_alloc_if_else(a_name("c"), a_statement("T"), node);
    default:
        return BLOCK(node);
    }
}

static void *go_to_the_limit(void *kind)
{
    loom_ast_expr *expr = a_name("deepest");
    for (int depth = 1; depth < LIMIT_AST_DEPTH; depth++)
        expr = loom_ast_expr_sub(an_int(1), expr);
    ck_assert_ptr_null(loom_ast_expr_neg(loom_ast_expr_copy(expr)));
    expect_ast_error(loom_error_limit, "2048");
    expr = loom_ast_expr_substitute_ids(expr, loom_id_to_ast_expr_alloc(ast_ctx(), 0));

    loom_ast_node *node = loom_ast_node_user_from_expr(expr);
    for (int depth = 1; depth < LIMIT_AST_DEPTH; depth++)
        node = nest(*(const int *)kind, node);
    ck_assert_ptr_null(nest(*(const int *)kind, loom_ast_node_copy(node)));
    expect_ast_error(loom_error_limit, "2048");
    return rewrite_and_print(node);
}

TEST_RANGE(the_deepest_tree_fits_the_stack, 0, 4)
{
    char *text = run_on_small_stack(go_to_the_limit, &_i);
    ck_assert(text && strstr(text, "(1 - (int64_t)deepest)"));
    free(text);
    ast_ctx_close();
}
