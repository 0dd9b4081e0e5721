/* Statement bodies as C. Nothing here jumps. */
#ifndef LOOM_EMIT_C_BODY_H
#define LOOM_EMIT_C_BODY_H

#include "map/nest.h"
#include "text/printer.h"

/* How the variables of an expression are spelled. */
struct c_view {
    const loom_ast_node *user;      /* NULL, or the node that has the operands */
    const char *const *coordinates; /* their names, if there is no node */
    bool is_kernel_file;            /* names need no escapes, and floord is known */
    bool has_wide_scalars;          /* the integers among them are declared as int64_t */
    bool is_in_prototype;           /* arguments that are computed are not in scope yet */
};

void put_viewed_name(loom_printer *p, const loom_id *name, const struct c_view *view);
void put_c_viewed(loom_printer *p, const struct typed *expr, const struct c_view *view);
/* With the end of its line. */
void put_c_assignment(loom_printer *p, const struct assignment *assignment,
                      const struct c_view *view);

/* user is the node that has the operands; NULL for an expression without any. */
void put_c_typed(loom_printer *p, const struct typed *expr, const loom_ast_node *user);
/* Whole lines that form one C statement. */
void put_c_body(loom_printer *p, const loom_ast_node *user);

#endif
