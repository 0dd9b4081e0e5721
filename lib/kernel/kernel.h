/* A kernel: what every target starts from. Immutable, in the store. */
#ifndef LOOM_KERNEL_KERNEL_H
#define LOOM_KERNEL_KERNEL_H

#include <polyloom/kernel.h>

#include <string.h>

#include "kernel/callee.h"
#include "schedule/mapping.h"
#include "schedule/tree.h"

/* Where an array is when the function is called. */
enum memory {
    MEMORY_HOST,
    MEMORY_PRESENT, /* the address is the host's, but the device has the data */
    MEMORY_DEVICE   /* the address is the device's */
};

enum origin {
    ORIGIN_ARGUMENT,
    ORIGIN_DEFINED,
    ORIGIN_EXTERN,
    /*
     * It has no value before the kernel or after it, and all its sizes are given. It is one object
     * for the whole kernel; analysis finds the loops whose iterations may each have their own.
     */
    ORIGIN_LOCAL
};

/* What else may lie at the address of a variable. The kernel is right only if nothing does. */
enum aliasing {
    ALIASING_NONE,   /* as with restrict */
    ALIASING_OBJECT, /* it is an object of its own, which ALIASING_ANY may point into */
    ALIASING_ANY
};

/* A variable of any origin. Of the scalars, only local ones can be written. */
struct argument {
    loom_id *id;
    enum scalar_type type;
    bool is_const;
    size_t rank;                      /* 0 for a scalar */
    const struct typed *const *sizes; /* affine; the first is NULL if it is not given */
    bool has_row_pointers;            /* as in double **A */
    bool is_resident;                 /* at file scope, with a lasting copy on the device */
    enum memory memory;
    enum origin origin; /* arrays at file scope follow the function's own arguments */
    /* The rest is for a kernel that is read from a C function, and for its guard. */
    bool is_reference; /* an array of one element, which stands for a scalar */
    bool is_bounded;   /* an integer that is assumed to fit BOUNDED_BITS */
    bool is_small;     /* an array whose elements are assumed to have offsets that fit an int */
    enum aliasing aliasing;
    const struct typed *value; /* if not NULL, the caller omits it, and it is computed thus */
};

enum { BOUNDED_BITS = 34 };

struct signature {
    loom_id *name;
    const char *text; /* the prototype as it was written, on one line; may be NULL */
    size_t n;
    const struct argument *arguments;
    struct params params; /* the integer scalars */
    struct place place;   /* only of a C function */
};

/* What a body needs from the loops around it: an array element, or the value of a coordinate. */
struct operand {
    const struct argument *array;  /* NULL for a coordinate */
    const struct mapping *mapping; /* of the instance, and defined everywhere */
    /* A write that depends on data, by its condition or its subscripts, counts as a read too. */
    bool is_read, is_written;
    bool is_conditional; /* data decides whether it is evaluated */
    size_t assignment;   /* the position of the one that has it */
    /* NULL, or for each axis whether the subscript is not affine. Then any is meant, and 0 stands
     * in. */
    const bool *is_opaque;
    /* The subscripts, on the instances that may get as far as evaluating the element. */
    size_t n_pieces;
    const struct joint_piece *pieces;
};

/* target = value, or target op= value; value has the type in which that is computed. */
struct assignment {
    const struct typed *target, *value;
    bool is_compound;
    enum typed_op op;
    const struct typed *condition; /* unless it is NULL, nothing more is evaluated where it is 0 */
};

/* How users refer to a loop around a statement. */
struct loop_name {
    loom_id *iterator;
    loom_id *label; /* may be NULL */
};

struct statement {
    const struct tuple *tuple;
    struct place place;
    const struct loop_name *names; /* one for each coordinate */
    size_t n_assignments, n_operands;
    const struct assignment *assignments;
    const struct operand *operands;
    bool may_contract; /* on a device: a product may be fused with a sum */
};

enum { GRID_AXES = 3, MAX_GROUP_THREADS = 1024 };

/* What the user asks of the mapping to a device. A size of 0 is not given. */
struct device_choices {
    bool optimizes;
    int group[GRID_AXES], block[GRID_AXES], strip;
};

/* The handle itself: each reference to it keeps the store alive. */
struct loom_kernel {
    loom_ctx *ctx;
    struct signature signature;
    size_t n_locals;
    const struct argument *const *locals;
    size_t n_callees;
    const struct callee *callees; /* the functions that it declares */
    size_t n_statements;
    const struct statement *statements;
    const struct tree *schedule;
    const struct relation *instances;
    bool reassociates; /* floating-point reductions may be reordered */
    struct device_choices device;
    const char *notes; /* NULL, or whole lines that say what was done to it and why */
    /* NULL, or a kernel that this one was made from; see api/kernel_change.c. */
    const loom_kernel *forebear;
    struct hold hold;
};

static inline bool operand_is_opaque(const struct operand *operand, size_t axis)
{
    return operand->is_opaque && operand->is_opaque[axis];
}

/* NULL if there is none. */
const struct statement *kernel_statement(const loom_kernel *kernel, const struct tuple *tuple);
const struct argument *kernel_variable(const loom_kernel *kernel, const loom_id *id);
const struct argument *signature_find(const struct signature *signature, const loom_id *id);

/* One that the kernel declares, or else one of the C library. Its name is NULL if there is none. */
struct callee kernel_callee(const loom_kernel *kernel, const char *name);

/* The part of set on which a[k] = b[k] for each k below n. */
const struct set *where_equal(loom_ctx *ctx, const struct set *set, const struct aff *a,
                              const struct aff *b, size_t n);

/* The same for the axes on which both operands have affine subscripts. */
const struct set *where_same_element(loom_ctx *ctx, const struct set *set,
                                     const struct operand *const operands[2], const struct aff *a,
                                     const struct aff *b);

/* The entries of a LIST, copied into the store. */
#define STORE_LIST(ctx, list) store_copy(ctx, (list).at, (list).n * sizeof *(list).at)

static inline void *store_copy(loom_ctx *ctx, const void *bytes, size_t size)
{
    void *copy = STORE(ctx, char, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

#endif
