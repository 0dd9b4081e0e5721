/* Writing conditions. Each is right wherever the scope's facts hold. */
#ifndef LOOM_GEN_CONDITION_H
#define LOOM_GEN_CONDITION_H

#include "gen/draft.h"
#include "gen/scope.h"

/* Writes set as it is; simplify it first. */
const struct draft *draft_condition(loom_ctx *ctx, const struct scope *scope,
                                    const struct set *set);

#endif
