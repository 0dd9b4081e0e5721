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
    const struct node *init; /* of a function: its body, if it takes and returns scalars */
    /* Of a part such as p->n or sizes[0], which counts as a static variable of that name. */
    const struct declaration *whole;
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

/* A part of the variable whole, for the expression node. */
struct declaration *part_make(struct unit *unit, const struct declaration *whole, const char *name,
                              const struct node *node);
/* Whether the function has only scalars as its parameters and its result. */
bool takes_scalars(const struct declaration *callee);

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

static inline bool type_is_integer(const struct type *type)
{
    return type_is_scalar(type) && strcmp(type->element, "float") != 0 &&
           strcmp(type->element, "double") != 0;
}

static inline bool node_is_loop(const struct node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
           node->kind == CXCursor_DoStmt;
}

#endif
