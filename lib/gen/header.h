/* Writing the header of a loop. */
#ifndef LOOM_GEN_HEADER_H
#define LOOM_GEN_HEADER_H

#include "gen/draft.h"
#include "gen/scope.h"

struct header {
    draft_list lower, upper; /* both inclusive */
    const struct draft *condition;
    bool has_trip_count;
    num trip_count;
};

/* scope is that outside the loop. */
struct header header_write(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                           loom_id *iterator);

#endif
