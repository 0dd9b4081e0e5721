#include "gen/scope.h"

void scope_open_loop(loom_ctx *ctx, struct scope *scope, size_t depth, loom_id *iterator,
                     struct stride stride)
{
    struct open_loop *loop = STORE(ctx, struct open_loop, 1);
    *loop = (struct open_loop){var_dim(ctx, depth), iterator, stride, scope_n_loops(scope),
                               scope->loops};
    scope->loops = loop;
}

loom_id *scope_name(loom_ctx *ctx, const struct scope *scope, const struct var *var)
{
    if (var->level < LEVEL_DIM)
        return param_id(ctx, var);
    for (const struct open_loop *loop = scope->loops; loop; loop = loop->outer)
        if (loop->dim == var)
            return loop->iterator;
    ctx_fail(ctx, loom_error_internal, "an expression uses a dimension that no loop scans");
}

struct aff *scope_iterators(loom_ctx *ctx, const struct scope *scope)
{
    struct aff *iterators = SCRATCH(ctx, struct aff, scope_n_loops(scope));
    for (const struct open_loop *loop = scope->loops; loop; loop = loop->outer)
        iterators[loop->position] = aff_var(ctx, loop->dim);
    return iterators;
}
