/* Writing the header of a loop. */
#ifndef LOOM_GEN_HEADER_H
#define LOOM_GEN_HEADER_H

#include "gen/draft.h"
#include "gen/scope.h"

struct header {
    draft_list lower, upper; /* both inclusive */
    const struct draft *start, *condition;
    size_t excess; /* the operations in those two that may not fit 64 bits */
    bool has_trip_count;
    num trip_count;
};

/* scope is that outside the loop. */
struct header header_write(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                           loom_id *iterator);

/*
 * A condition without which the loop does not run, and under which its header keeps better within
 * 64 bits. Mostly the universe.
 */
const struct conj *header_guard(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                                loom_id *iterator);

#endif
