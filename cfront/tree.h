/* The functions that have regions, copied from libclang's tree with macros and typedefs resolved.
 */
#ifndef LOOM_CFRONT_TREE_H
#define LOOM_CFRONT_TREE_H

#include "libclang.h"

enum { UNKNOWN_SIZE = -1, VARIABLE_SIZE = -2 };

struct axis {
    long long size;          /* or one of the two above */
    const struct node *expr; /* of a variable size, if it stands in the declaration */
};

struct type {
    const char *spelling;
    const char *element;    /* an integer type, float or double; NULL if it is made of another */
    LIST(struct axis) axes; /* a pointer counts as one */
    size_t n_pointers;
    bool is_array; /* at its top */
    bool is_const, is_volatile, is_restrict;
};

enum storage {
    STORAGE_AUTOMATIC,
    STORAGE_PARAMETER,
    STORAGE_STATIC,
    STORAGE_FUNCTION,
    STORAGE_TYPEDEF
};

struct declaration {
    CXCursor cursor;
    const char *name;
    enum storage storage;
    bool is_register;
    size_t offset;
    struct position position;
    struct type type;        /* of a function: of its result */
    const struct node *init; /* of a function: the expression, if all it does is return one */
    /* Of a function. */
    LIST(const struct declaration *) parameters;
    bool is_variadic, is_const, is_users; /* the last: it has a body outside the system's headers */
};

/* Enumerators, sizeof and const variables are among the literals. */
enum { NODE_LITERAL = CXCursor_IntegerLiteral };

struct node {
    enum CXCursorKind kind;
    size_t begin, end;
    struct position position;
    struct type type; /* of an expression */
    const char *text; /* a literal, a binary operator, or a label */
    enum CXUnaryOperatorKind unary;
    const struct declaration *declaration; /* that it names or makes */
    const struct node *parent;
    LIST(const struct node *) children;
};

struct function {
    const char *name;
    size_t begin; /* with the comment above it */
    const struct node *root;
    LIST(struct declaration *) declarations;
};

const struct function *function_copy(struct parsed *parsed, CXCursor cursor);

/* Without parentheses and the conversions that C makes by itself. */
const struct node *node_bare(const struct node *node);
/* The variable, if node is just its name; else NULL. */
const struct declaration *node_variable(const struct node *node);
/* What an assignment, ++ or -- changes; NULL for other nodes. */
const struct node *node_target(const struct node *node);
bool node_is_binary(const struct node *node, const char *symbol);

static inline bool type_is_scalar(const struct type *type)
{
    return type->element && type->axes.n == 0;
}

static inline bool node_is_loop(const struct node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
           node->kind == CXCursor_DoStmt;
}

#endif
