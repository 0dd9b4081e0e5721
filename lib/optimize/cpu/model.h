/* What the tuner knows of a kernel and of the machine. In scratch memory. */
#ifndef LOOM_OPTIMIZE_CPU_MODEL_H
#define LOOM_OPTIMIZE_CPU_MODEL_H

#include "kernel/kernel.h"
#include "optimize/cluster.h"

struct machine {
    size_t l1_bytes, l2_bytes, vector_bytes, vector_registers;
    bool has_threads;
};

/* A local of which each iteration of the outer loops may have its own copy. */
struct temporary {
    const struct argument *variable;
    size_t depth; /* those loops scan this many of the first coordinates of all its users */
    index_list users;
    edge_list edges; /* the dependences within one copy */
    bool is_tied;    /* it lives within an innermost loop, so its users stay together */
};

/* All places at which a statement names one element. */
struct reference {
    const struct argument *array;
    const struct temporary *temporary; /* may be NULL */
    const struct operand *operand;     /* the first */
    /* In their usual case; 0 stands for those that are opaque. NULL if it is never evaluated. */
    const struct aff *subscripts;
    uint64_t uses;     /* the coordinates that decide which element it is */
    uint64_t scatters; /* those that do so in a way that is not affine */
    bool is_read, is_written;
    bool is_sure; /* every instance reads it, at affine subscripts */
};

/* The values lower .. lower + size - 1 of a coordinate. size is 0 if no constant bounds it. */
struct window {
    struct aff lower;
    num size;
};

struct profile {
    LIST(struct reference) references;
    const struct conj *hull;  /* of the domain */
    const struct conj *usual; /* where all subscripts take their usual case */
    struct window *windows;   /* for each coordinate, given those before it */
    uint64_t tiny;            /* the last coordinates, as far as they are few enough to unroll */
    uint64_t gapped;          /* those in an equality or a congruence */
    size_t widest;            /* the bytes of the widest element */
    const char *call;         /* a function that keeps its loop from being vectorized, or NULL */
    int vector_coordinate;    /* once it is chosen; else NO_LEAD */
};

struct model {
    const loom_kernel *kernel;
    struct machine machine;
    struct cluster all; /* a vertex has the position of its statement */
    struct profile *profiles;
    LIST(struct temporary *) temporaries;
    LIST(const char *) notes;
};

enum stride {
    STRIDE_NONE,
    STRIDE_UNIT,
    STRIDE_SHORT, /* a few elements */
    STRIDE_FAR
};

struct model model_make(loom_ctx *ctx, const loom_kernel *kernel, struct machine machine);

/* How far the reference moves with one step of the coordinate, which may be NO_LEAD. */
enum stride reference_stride(loom_ctx *ctx, const struct reference *reference, int coordinate);

/* Whether the size of an axis, which may be NULL, is a constant up to limit. */
bool size_is_at_most(const struct typed *size, num limit);
/* Whether two operands of one statement always name the same element. */
bool operands_are_same(const struct operand *a, const struct operand *b);
/* The coordinates, among the first n locals, that form involves. */
uint64_t form_coordinates(loom_ctx *ctx, const struct form *form, size_t n);

static inline bool has_coordinate(uint64_t coordinates, int position)
{
    return position != NO_LEAD && (coordinates & coordinate_bit((size_t)position));
}

/* Adds a line about statement v to the explanation, unless it is there. */
void model_note(loom_ctx *ctx, struct model *model, size_t v, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Of the loop that row scans for statement v. */
const char *model_loop_name(const struct model *model, size_t v, struct row row);

#endif
