/* Statement bodies as C. Nothing here jumps. */
#ifndef LOOM_TARGET_C_BODY_H
#define LOOM_TARGET_C_BODY_H

#include "kernel/nest.h"
#include "text/printer.h"

/* user is the node that has the operands; NULL for an expression without any. */
void put_c_typed(loom_printer *p, const struct typed *expr, const loom_ast_node *user);
/* Whole lines that form one C statement. */
void put_c_body(loom_printer *p, const loom_ast_node *user);

#endif
