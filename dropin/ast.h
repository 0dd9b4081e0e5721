/*
 * isl's AST types. isl cannot build a loop or an else through its public API, so the drop-in
 * defines these types and every function that touches one. They refer to nothing of polyloom's.
 */
#ifndef LOOM_DROPIN_AST_H
#define LOOM_DROPIN_AST_H

#include <isl/ast.h>
#include <isl/id.h>
#include <isl/val.h>
#include <stdbool.h>

enum { N_OPERATORS = isl_ast_expr_op_address_of + 1 };

/* The first member of each counted object. */
struct object {
    isl_ctx *ctx;
    size_t refs;
};

struct isl_ast_expr {
    struct object object;
    enum isl_ast_expr_type type;
    enum isl_ast_expr_op_type op; /* isl_ast_expr_op_error unless type is isl_ast_expr_op */
    isl_id *id;
    isl_val *val; /* NULL for an integer that is in small */
    long small;
    int n_args;
    isl_ast_expr *args[];
};

/* PART_MAIN is the condition of a loop or an if, or the expression of a statement. */
enum part { PART_ITERATOR, PART_INIT, PART_MAIN, PART_INC, N_PARTS };

struct isl_ast_node {
    struct object object;
    enum isl_ast_node_type type;
    bool is_degenerate;
    isl_id *annotation, *mark;
    isl_ast_expr *parts[N_PARTS];
    /* A loop's body; then and perhaps else; a mark's node; a block's statements. */
    int n_children;
    isl_ast_node *children[];
};

/* Reports an error in the way that the client has chosen. message must stay valid. Gives NULL. */
#define FAIL(ctx, error, message) (isl_handle_error(ctx, error, message, __FILE__, __LINE__), NULL)

/* Zeroed memory with one reference, which isl_ctx_free knows of. NULL if ctx is NULL. */
void *object_alloc(isl_ctx *ctx, size_t size);

static inline void *object_copy(void *object)
{
    if (object)
        ((struct object *)object)->refs++;
    return object;
}

static inline isl_ctx *object_ctx(const void *object)
{
    return object ? ((const struct object *)object)->ctx : NULL;
}

/* Drops a reference. After the last, the caller releases the members and calls object_destroy. */
static inline bool object_release(void *object)
{
    return object && --((struct object *)object)->refs == 0;
}

void object_destroy(void *object);

/* Takes p, a printer to a string. */
char *printer_into_text(isl_printer *p);
isl_printer *dump_start(isl_ctx *ctx);
void dump_finish(isl_printer *p);

isl_ast_expr *expr_from_long(isl_ctx *ctx, long value);
/* An operator whose arguments are still NULL. Set them all, then call expr_finish. */
isl_ast_expr *expr_start(isl_ctx *ctx, enum isl_ast_expr_op_type op, int n_args);
isl_ast_expr *expr_finish(isl_ast_expr *expr);
/* The name that isl's YAML form has for an operator. */
const char *operator_name(enum isl_ast_expr_op_type op);

/* The same for nodes. node_finish also fails if a part that the type needs is NULL. */
isl_ast_node *node_start(isl_ctx *ctx, enum isl_ast_node_type type, int n_children);
isl_ast_node *node_finish(isl_ast_node *node);
/* False for NULL, and false with an error for a node of another type. */
bool node_check(const isl_ast_node *node, enum isl_ast_node_type type);

/* isl 0.25 does not declare these, but a later isl may be the one that is loaded. */
/* NOLINTBEGIN(readability-redundant-declaration) */
isl_ast_node *isl_ast_node_user_from_expr(isl_ast_expr *expr);
isl_ast_node *isl_ast_node_block_from_children(isl_ast_node_list *list);
/* NOLINTEND(readability-redundant-declaration) */

#endif
