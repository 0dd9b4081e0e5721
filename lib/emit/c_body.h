/* Statement bodies as C. Nothing here jumps. */
#ifndef LOOM_EMIT_C_BODY_H
#define LOOM_EMIT_C_BODY_H

#include "map/nest.h"
#include "text/printer.h"

/* user is the node that has the operands; NULL for an expression without any. */
void put_c_typed(loom_printer *p, const struct typed *expr, const loom_ast_node *user);
/* Whole lines that form one C statement. */
void put_c_body(loom_printer *p, const loom_ast_node *user);

#endif
