/* A call of a short function of scalars is replaced by one expression for its result. */
#ifndef LOOM_CFRONT_INLINING_H
#define LOOM_CFRONT_INLINING_H

#include "expression.h"

struct inlining {
    struct position position; /* of the call in the region */
    const struct declaration *callee;
    const struct binding *bindings;
};

bool can_inline(const struct node *call, const struct declaration *callee);
const char *write_inlined(struct writer *writer, const struct node *call,
                          const struct declaration *callee);
/* The value that a parameter or a variable of the function has at this point. */
const char *inlined_value(const struct inlining *inlining, const struct declaration *variable);

#endif
