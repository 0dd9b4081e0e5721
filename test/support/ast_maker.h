/* Short ways to write ASTs in tests. Everything is made in one context for each test. */
#ifndef LOOM_TEST_AST_MAKER_H
#define LOOM_TEST_AST_MAKER_H

#include <polyloom/print.h>
#include <polyloom/range.h>

#include "support/harness.h"

loom_ctx *ast_ctx(void);
/* Frees the context, and fails the test if anything made in it is still alive. */
void ast_ctx_close(void);
void print_without_casts(void);
/* Checks the context's error and a part of its message, and resets it. */
void expect_ast_error(enum loom_error error, const char *part);

loom_id *an_id(const char *name);
loom_ast_expr *a_name(const char *name);
loom_ast_expr *an_int(int64_t value);
/* for (iterator = 0; iterator < n; iterator += 1) */
loom_ast_node *a_loop(const char *iterator, loom_ast_node *body);
/* name(); */
loom_ast_node *a_statement(const char *name);
loom_ast_node *a_block(size_t n, loom_ast_node *const *children);

#define COUNT_OF(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define OP(op, ...)                                                                                \
    loom_ast_expr_alloc_op(ast_ctx(), loom_ast_expr_op_##op,                                       \
                           (int)COUNT_OF(loom_ast_expr *, __VA_ARGS__),                            \
                           (loom_ast_expr *[]){__VA_ARGS__})
#define BLOCK(...) a_block(COUNT_OF(loom_ast_node *, __VA_ARGS__), (loom_ast_node *[]){__VA_ARGS__})

/* Each takes its first argument. */
void expect_text(char *text, const char *expected);
void expect_expr(loom_ast_expr *expr, const char *expected);
void expect_node(loom_ast_node *node, const char *expected);
void expect_printed(loom_printer *p, const char *expected);

#endif
