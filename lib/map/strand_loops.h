/* From strands to a schedule tree, and through the generator to loops as map/nest.h has them. */
#ifndef LOOM_MAP_STRAND_LOOPS_H
#define LOOM_MAP_STRAND_LOOPS_H

#include "gen/scope.h"
#include "map/nest.h"
#include "map/strand.h"

/*
 * The scope has the parameters that all threads share. The context may introduce others, which
 * number the threads: a statement that does not use them is reached by all threads together.
 * The store holds the result.
 */
loom_ast_node *strands_generate(loom_ctx *ctx, strand_list strands, struct scope scope,
                                const struct conj *context);

/* From 0 to below end. Takes end and body, and does not jump. */
loom_ast_node *loop_up_to(loom_id *iterator, loom_ast_expr *end, int64_t step, loom_ast_node *body);

/* Whether the loop is one of the point_loops of a strand. Does not jump. */
static inline bool loop_is_over_points(const loom_ast_node *loop)
{
    return loop->annotation != NULL;
}

#endif
