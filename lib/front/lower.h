/* From the statements of a C function to those of a kernel, step by step. In scratch memory. */
#ifndef LOOM_FRONT_LOWER_H
#define LOOM_FRONT_LOWER_H

#include "front/syntax.h"
#include "front/widen.h"

/* Room in the signature for parameters that stand for expressions such as n * m. */
enum { MAX_DERIVED = 64 };

struct loop {
    const struct loop *outer;
    size_t depth; /* the position of its coordinate */
    struct loop_name name;
    bool descends;
};

/* What becomes a statement. Until it is settled, a coordinate has the type of its iterator. */
struct item {
    const struct loop *loop; /* the innermost one around it, or NULL */
    /* If it stores the value with which an iterator leaves its loop: the name of one more
     * coordinate, which has that value. */
    loom_id *exit;
    const struct set *domain;
    assignment_list assignments;
    loom_id *label;
    size_t offset;
};

/* An element of an array of rank 1. */
struct flat_access {
    struct typed *element;
    const struct typed *subscript; /* as it was written */
    const struct set *reach;
};

struct lowering {
    struct parser *parser;
    struct assumptions assumptions;
    size_t n_derived;
    LIST(struct item) items; /* in the order of the text */
    LIST(struct flat_access) flat_accesses;
};

static inline size_t loop_count(const struct loop *innermost)
{
    return innermost ? innermost->depth + 1 : 0;
}

/* The steps, in order. */

/* Makes the items: loops and affine conditions become domains. */
void lower_control(struct lowering *lowering, const struct syntax *body);
/* Drops what nothing reads, and leaves one store for the last value of an iterator. */
void lower_stores(struct lowering *lowering);
/* Makes subscripts and conditions affine where assumptions allow that. */
void lower_subscripts(struct lowering *lowering);
/* Gives an array with subscripts such as i * n + j several axes. */
void delinearize(struct lowering *lowering, struct argument *array);

/* For the steps. */

/*
 * expr, with new parameters for the parts that have no coordinates and are not affine. Products
 * stay unless names_products is set.
 */
const struct typed *name_invariants(struct lowering *lowering, const struct typed *expr,
                                    bool names_products);
/* expr with coordinates of type long, and with affine subscripts where they can be had. */
const struct typed *settle(struct lowering *lowering, const struct typed *expr,
                           const struct set *reach);

#endif
