/* C expressions in the language of kernels. */
#ifndef LOOM_CFRONT_EXPRESSION_H
#define LOOM_CFRONT_EXPRESSION_H

#include "region.h"

struct writer {
    struct unit *unit;
    struct region *region;
    text prototypes;
    const struct inlining *inlining; /* NULL outside the body of a function that is called */
};

/* Tells libpolyloom where the next text comes from. */
const char *write_mark(const struct writer *writer, const struct node *node);
const char *write_expr(struct writer *writer, const struct node *node);
/* In parentheses, and with a cast if it has another type. */
const char *write_converted(struct writer *writer, const struct node *node,
                            const struct type *type);
/* node has a pointer or array type. The last subscript is "" if it is 0. */
struct access write_pointer(struct writer *writer, const struct node *node);
/* Fails, saying that the kind of node cannot be modelled. */
_Noreturn void refuse_node(const struct writer *writer, const struct node *node);

#endif
