#include "support/ast_maker.h"

#include <stdlib.h>
#include <string.h>

#include "base/id.h"

static loom_ctx *current;

loom_ctx *ast_ctx(void)
{
    if (!current)
        current = loom_ctx_alloc();
    return current;
}

void ast_ctx_close(void)
{
    id_table_free(ast_ctx());
    ck_assert_uint_eq(current->bytes, 0);
    loom_ctx_free(current);
    current = NULL;
}

void print_without_casts(void)
{
    loom_options_set_ast_iterator_type(ast_ctx(), "int");
}

void expect_ast_error(enum loom_error error, const char *part)
{
    ck_assert_int_eq(loom_ctx_last_error(current), error);
    const char *message = loom_ctx_last_error_msg(current);
    ck_assert_msg(strstr(message, part), "'%s' lacks '%s'", message, part);
    loom_ctx_reset_error(current);
}

loom_id *an_id(const char *name)
{
    return loom_id_alloc(ast_ctx(), name, NULL);
}

loom_ast_expr *a_name(const char *name)
{
    return loom_ast_expr_from_id(an_id(name));
}

loom_ast_expr *an_int(int64_t value)
{
    return loom_ast_expr_from_si(ast_ctx(), value);
}

loom_ast_node *a_loop(const char *iterator, loom_ast_node *body)
{
    return loom_ast_node_alloc_for(an_id(iterator), an_int(0),
                                   loom_ast_expr_lt(a_name(iterator), a_name("n")), an_int(1),
                                   body);
}

loom_ast_node *a_statement(const char *name)
{
    return loom_ast_node_user_from_expr(OP(call, a_name(name)));
}

loom_ast_node *a_block(size_t n, loom_ast_node *const *children)
{
    loom_ast_node_list *list = loom_ast_node_list_alloc(ast_ctx(), 0);
    for (size_t i = 0; i < n; i++)
        list = loom_ast_node_list_add(list, children[i]);
    return loom_ast_node_block_from_children(list);
}

void expect_text(char *text, const char *expected)
{
    ck_assert_pstr_eq(text, expected);
    free(text);
}

void expect_expr(loom_ast_expr *expr, const char *expected)
{
    expect_text(loom_ast_expr_to_C_str(expr), expected);
    loom_ast_expr_free(expr);
}

void expect_node(loom_ast_node *node, const char *expected)
{
    expect_text(loom_ast_node_to_C_str(node), expected);
    loom_ast_node_free(node);
}

void expect_printed(loom_printer *p, const char *expected)
{
    expect_text(loom_printer_get_str(p), expected);
    loom_printer_free(p);
}
