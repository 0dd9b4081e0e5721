/* Expressions as C. */
#ifndef LOOM_TEXT_C_EXPR_H
#define LOOM_TEXT_C_EXPR_H

#include "text/printer.h"

void put_c_expr(loom_printer *p, const loom_ast_expr *expr);
/* The operator's symbol, or the name of its macro. */
const char *c_spelling(const loom_printer *p, enum loom_ast_expr_op_type op);

#endif
