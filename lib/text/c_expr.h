/* Expressions as C. */
#ifndef LOOM_TEXT_C_EXPR_H
#define LOOM_TEXT_C_EXPR_H

#include "text/printer.h"

/* These enclose each public call that prints code. c_close takes NULL too. */
struct ranges_mark c_open(loom_printer *p);
void c_close(loom_printer *p, struct ranges_mark mark);

/* c_accepts must have passed since the measuring. */
void put_measured(loom_printer *p, struct measured value);
/* Measures, checks and prints. */
struct measured put_c_part(loom_printer *p, const loom_ast_expr *expr);
/* The same for an expression on its own, with no need for c_open. */
void put_c_expr(loom_printer *p, const loom_ast_expr *expr);
/* Without any check or cast. */
void put_uncast_expr(loom_printer *p, const loom_ast_expr *expr);
/* The operator's symbol, or the name of its macro. */
const char *c_spelling(const loom_printer *p, enum loom_ast_expr_op_type op);

#endif
