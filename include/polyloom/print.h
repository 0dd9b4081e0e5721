/*
 * ASTs as C and as JSON. The caller frees returned text with free().
 *
 * A name that C cannot take as it is (a keyword, min, max, floord, ceild, or one that is no
 * identifier) is printed as loom_ and the name, with each byte other than a letter or digit
 * written as _ and two hexadecimal digits. So is any name that starts with loom_. Different
 * ids that C would take for one variable are loom_error_invalid.
 *
 * The C code does not overflow for any parameter values that <polyloom/range.h> allows. It uses
 * int where that is enough, and otherwise int64_t, from <stdint.h>. Where a parameter has over 32
 * bits, it may use __int128_t too. Other code for which 64 bits may not be enough is
 * loom_error_overflow. Ids in arithmetic are taken to be integers.
 */
#ifndef POLYLOOM_PRINT_H
#define POLYLOOM_PRINT_H

#include <polyloom/ast.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints a statement that has no name as its arguments alone: (c0, c1); */
LOOM_API LOOM_GIVE char *loom_ast_node_to_C_str(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE char *loom_ast_expr_to_C_str(LOOM_KEEP loom_ast_expr *expr);
/* One line of JSON. */
LOOM_API LOOM_GIVE char *loom_ast_node_to_json(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE char *loom_ast_expr_to_json(LOOM_KEEP loom_ast_expr *expr);
/* For debugging: the same JSON, as text or as a line on standard error. */
LOOM_API LOOM_GIVE char *loom_ast_node_to_str(LOOM_KEEP loom_ast_node *node);
LOOM_API LOOM_GIVE char *loom_ast_expr_to_str(LOOM_KEEP loom_ast_expr *expr);
LOOM_API void loom_ast_node_dump(LOOM_KEEP loom_ast_node *node);
LOOM_API void loom_ast_expr_dump(LOOM_KEEP loom_ast_expr *expr);

/*
 * Gives all iterators this C type, and leaves overflow to the client: there are no casts. Until it
 * is set, it reads as "int". The text is copied, and the context owns the copy.
 */
LOOM_API loom_stat loom_options_set_ast_iterator_type(loom_ctx *ctx, const char *type);
LOOM_API const char *loom_options_get_ast_iterator_type(loom_ctx *ctx);
/* Braces around every body; off at first. */
LOOM_API loom_stat loom_options_set_ast_always_print_block(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_always_print_block(loom_ctx *ctx);
/* Braces around a block that is the root, which make it one statement; on at first. */
LOOM_API loom_stat loom_options_set_ast_print_outermost_block(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_print_outermost_block(loom_ctx *ctx);
/* A printer defines each macro at most once; off at first. */
LOOM_API loom_stat loom_options_set_ast_print_macro_once(loom_ctx *ctx, int value);
LOOM_API int loom_options_get_ast_print_macro_once(loom_ctx *ctx);

/* Writes C. A call that fails frees the printer and returns NULL. */
typedef struct loom_printer loom_printer;

LOOM_API LOOM_GIVE loom_printer *loom_printer_to_str(loom_ctx *ctx);
/* The file stays the caller's. Each call hands its text to the file before it returns. */
LOOM_API LOOM_GIVE loom_printer *loom_printer_to_file(loom_ctx *ctx, FILE *file);
LOOM_API LOOM_NULL loom_printer *loom_printer_free(LOOM_TAKE loom_printer *p);
LOOM_API loom_ctx *loom_printer_get_ctx(LOOM_KEEP loom_printer *p);
/* All that a printer from loom_printer_to_str has printed. */
LOOM_API LOOM_GIVE char *loom_printer_get_str(LOOM_KEEP loom_printer *p);

/* Adds columns, which may be negative, to the indentation that starts each line. */
LOOM_API LOOM_GIVE loom_printer *loom_printer_indent(LOOM_TAKE loom_printer *p, int columns);
LOOM_API LOOM_GIVE loom_printer *loom_printer_start_line(LOOM_TAKE loom_printer *p);
LOOM_API LOOM_GIVE loom_printer *loom_printer_end_line(LOOM_TAKE loom_printer *p);
/* Prints text as it is. */
LOOM_API LOOM_GIVE loom_printer *loom_printer_print_str(LOOM_TAKE loom_printer *p,
                                                        const char *text);
/* Prints the name as it appears in expressions. */
LOOM_API LOOM_GIVE loom_printer *loom_printer_print_id(LOOM_TAKE loom_printer *p,
                                                       LOOM_KEEP loom_id *id);
LOOM_API LOOM_GIVE loom_printer *loom_printer_print_ast_expr(LOOM_TAKE loom_printer *p,
                                                             LOOM_KEEP loom_ast_expr *expr);
LOOM_API LOOM_GIVE loom_printer *loom_printer_print_ast_node(LOOM_TAKE loom_printer *p,
                                                             LOOM_KEEP loom_ast_node *node);

/* Makes this printer spell an operator, or the macro for it, differently. The name is copied. */
LOOM_API LOOM_GIVE loom_printer *
loom_ast_expr_op_type_set_print_name(LOOM_TAKE loom_printer *p, enum loom_ast_expr_op_type type,
                                     const char *name);
/* Defines the macro for min, max or fdiv_q; other operators need none. */
LOOM_API LOOM_GIVE loom_printer *loom_ast_expr_op_type_print_macro(enum loom_ast_expr_op_type type,
                                                                   LOOM_TAKE loom_printer *p);
/* Define the macros that the expression or node uses. */
LOOM_API LOOM_GIVE loom_printer *loom_ast_expr_print_macros(LOOM_KEEP loom_ast_expr *expr,
                                                            LOOM_TAKE loom_printer *p);
LOOM_API LOOM_GIVE loom_printer *loom_ast_node_print_macros(LOOM_KEEP loom_ast_node *node,
                                                            LOOM_TAKE loom_printer *p);

/* Hooks that print statements or loops in the library's place. */
typedef struct loom_ast_print_options loom_ast_print_options;
/* Prints whole lines that form one C statement, and returns p, or frees it and returns NULL. */
typedef LOOM_GIVE loom_printer *loom_ast_print_hook(LOOM_TAKE loom_printer *p,
                                                    LOOM_TAKE loom_ast_print_options *options,
                                                    LOOM_KEEP loom_ast_node *node, void *user);

LOOM_API LOOM_GIVE loom_ast_print_options *loom_ast_print_options_alloc(loom_ctx *ctx);
LOOM_API LOOM_GIVE loom_ast_print_options *
loom_ast_print_options_copy(LOOM_KEEP loom_ast_print_options *options);
LOOM_API LOOM_NULL loom_ast_print_options *
loom_ast_print_options_free(LOOM_TAKE loom_ast_print_options *options);
LOOM_API loom_ctx *loom_ast_print_options_get_ctx(LOOM_KEEP loom_ast_print_options *options);
LOOM_API LOOM_GIVE loom_ast_print_options *
loom_ast_print_options_set_print_user(LOOM_TAKE loom_ast_print_options *options,
                                      loom_ast_print_hook *hook, void *user);
LOOM_API LOOM_GIVE loom_ast_print_options *
loom_ast_print_options_set_print_for(LOOM_TAKE loom_ast_print_options *options,
                                     loom_ast_print_hook *hook, void *user);

LOOM_API LOOM_GIVE loom_printer *loom_ast_node_print(LOOM_KEEP loom_ast_node *node,
                                                     LOOM_TAKE loom_printer *p,
                                                     LOOM_TAKE loom_ast_print_options *options);
/* These print the node itself in the usual way, and use the hooks below it. */
LOOM_API LOOM_GIVE loom_printer *loom_ast_node_for_print(LOOM_KEEP loom_ast_node *node,
                                                         LOOM_TAKE loom_printer *p,
                                                         LOOM_TAKE loom_ast_print_options *options);
LOOM_API LOOM_GIVE loom_printer *loom_ast_node_if_print(LOOM_KEEP loom_ast_node *node,
                                                        LOOM_TAKE loom_printer *p,
                                                        LOOM_TAKE loom_ast_print_options *options);

#ifdef __cplusplus
}
#endif

#endif
