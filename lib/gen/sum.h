/* Writing affine expressions, with their floors as the cheapest divisions that are right. */
#ifndef LOOM_GEN_SUM_H
#define LOOM_GEN_SUM_H

#include "gen/draft.h"
#include "gen/scope.h"

struct summand {
    num coef;
    const struct draft *factor;
};

struct sum {
    LIST(struct summand) terms;
    num constant;
};

/* Equal to aff wherever the scope's facts hold. */
struct sum sum_from_aff(loom_ctx *ctx, const struct scope *scope, struct aff aff);
const struct draft *sum_draft(loom_ctx *ctx, const struct scope *scope, struct sum sum);
const struct draft *draft_aff(loom_ctx *ctx, const struct scope *scope, struct aff aff);

#endif
