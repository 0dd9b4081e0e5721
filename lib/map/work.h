/* About how much one execution of a loop has to do. */
#ifndef LOOM_MAP_WORK_H
#define LOOM_MAP_WORK_H

#include "map/nest.h"

/* Operations: the constant times the factors, which the code around the loop can evaluate. */
struct work {
    int64_t constant;
    LIST(const loom_ast_expr *) factors; /* in scratch memory; the store holds each */
};

/* Of its heaviest statement, with each loop taken at its longest. */
struct work work_of(loom_ctx *ctx, const loom_ast_node *loop);
/* Whether the length of a long loop inside depends on the iterator. */
bool work_is_uneven(loom_ctx *ctx, const loom_ast_node *loop);

#endif
