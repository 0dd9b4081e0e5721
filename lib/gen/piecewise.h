/* Writing piecewise functions. */
#ifndef LOOM_GEN_PIECEWISE_H
#define LOOM_GEN_PIECEWISE_H

#include "gen/draft.h"
#include "gen/scope.h"

/*
 * The function has the iterators of the scope as its coordinates, or none. The result is right
 * where the function is defined; if that is nowhere in the scope, it is the first piece's value.
 */
const struct draft *draft_function(loom_ctx *ctx, const struct scope *outer,
                                   const struct function *function);

#endif
