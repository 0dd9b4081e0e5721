/* The intervals that contexts and loops give to variables. Ids in expressions take them along. */
#ifndef LOOM_GEN_KNOWN_H
#define LOOM_GEN_KNOWN_H

#include "gen/header.h"

/* Takes in the bounds that a context states or plainly implies. */
void known_add_context(loom_ctx *ctx, struct scope *scope, const struct set *context);
/* A parameter has one type throughout, so the contexts further in may widen it here. */
void known_foresee(loom_ctx *ctx, struct scope *scope, plan_list plans);
/* For the innermost loop of scope. */
void known_add_loop(loom_ctx *ctx, struct scope *scope, const struct loop *loop,
                    const struct header *header);
/* A copy in the current store. */
const struct known *known_import(loom_ctx *ctx, const struct known *known);
struct interval known_range(const struct known *known, loom_id *id);
struct interval known_aff_range(loom_ctx *ctx, const struct scope *scope, struct aff aff);
/* Whether the type of some parameter has more than 32 bits, all of which the code must serve. */
bool known_has_wide(const loom_ctx *ctx, const struct known *known);
/* Gives a reference to the id as an expression, or NULL with the error recorded. */
loom_ast_expr *known_id(const struct known *known, loom_id *id);

#endif
