/* The expressions of a kernel, with C's types. Immutable, in the store. */
#ifndef LOOM_KERNEL_TYPED_H
#define LOOM_KERNEL_TYPED_H

#include "base/id.h"
#include "text/c_operator.h"

/* By rank, as C's usual arithmetic conversions see it. A long has 64 bits. */
enum scalar_type {
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SCHAR,
    TYPE_UCHAR,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_LLONG,
    TYPE_ULLONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    N_TYPES
};

enum typed_op {
    OP_CONSTANT,   /* text; value too, if it is an integer */
    OP_SCALAR,     /* argument, which nothing writes */
    OP_COORDINATE, /* position; operand, outside affine subscripts */
    OP_ELEMENT,    /* argument and operand; args are the subscripts, none for a local scalar */
    OP_CALL,       /* text names a function without side effects */
    OP_FLOOR_DIV,  /* by a positive constant, rounding down; only in affine subscripts and sizes */
    OP_CONVERT,    /* a conversion that C makes by itself */
    OP_CAST,
    OP_NEGATE,
    OP_NOT,
    OP_COMPLEMENT,
    OP_MUL,
    OP_DIV, /* of integers: rounds toward zero */
    OP_REM,
    OP_ADD,
    OP_SUB,
    OP_SHIFT_LEFT, /* each operand of a shift is promoted by itself */
    OP_SHIFT_RIGHT,
    OP_BIT_AND,
    OP_BIT_XOR,
    OP_BIT_OR,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_AND, /* this and the next two evaluate only the arguments that they need */
    OP_OR,
    OP_CHOICE,
    N_TYPED_OPS
};

struct argument;

/* Every conversion is a node, so the operands of arithmetic and comparisons share one type. */
struct typed {
    enum typed_op op;
    enum scalar_type type;
    unsigned depth;
    const char *text;
    int64_t value;
    const struct argument *argument;
    size_t position; /* among the coordinates of the statement */
    size_t operand;  /* its position among those of the statement; the builder sets it */
    size_t offset;   /* where it starts in the text that it was read from */
    size_t n;
    const struct typed *const *args;
};

const char *type_name(enum scalar_type type);
/* Empty for what is not an operator. */
const char *typed_symbol(enum typed_op op);
enum precedence typed_precedence(enum typed_op op);

static inline bool type_is_integer(enum scalar_type type)
{
    return type < TYPE_FLOAT;
}

size_t type_bytes(enum scalar_type type);
/* False for a plain char, which may be either. */
bool type_is_unsigned(enum scalar_type type);
/* Whether each value of the integer type narrow is one of wide. */
bool type_holds(enum scalar_type wide, enum scalar_type narrow);
enum scalar_type type_promoted(enum scalar_type type);
enum scalar_type type_common(enum scalar_type a, enum scalar_type b);

static inline bool typed_is_shift(enum typed_op op)
{
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

/* Copies node and its array of arguments into the store, and sets the depth. */
const struct typed *typed_make(loom_ctx *ctx, struct typed node);
/* expr with other arguments, of the same types. */
const struct typed *typed_with_args(loom_ctx *ctx, const struct typed *expr,
                                    const struct typed **args);
const struct typed *typed_convert(loom_ctx *ctx, const struct typed *expr, enum scalar_type type);
/* Any operator from OP_NEGATE on. Converts the arguments in place, as C does. */
const struct typed *typed_apply(loom_ctx *ctx, enum typed_op op, const struct typed **args,
                                size_t n, size_t offset);
const struct typed *typed_binary(loom_ctx *ctx, enum typed_op op, const struct typed *a,
                                 const struct typed *b);
const struct typed *typed_cast(loom_ctx *ctx, const struct typed *expr, enum scalar_type type);
/* An int if it fits, and otherwise a long. */
const struct typed *typed_integer(loom_ctx *ctx, int64_t value);

/* Returns what takes the place of expr, whose arguments are already rewritten. */
typedef const struct typed *typed_rewriter(loom_ctx *ctx, const struct typed *expr, void *user);
const struct typed *typed_rewrite(loom_ctx *ctx, const struct typed *expr, typed_rewriter *rewrite,
                                  void *user);
/* Whether a node of expr has the operator and, unless that is NULL, the variable. */
bool typed_has(const struct typed *expr, enum typed_op op, const struct argument *variable);
/* Whether the two are written alike. */
bool typed_is_same(const struct typed *a, const struct typed *b);

#endif
