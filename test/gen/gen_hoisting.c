/* What a loop takes over from the guards inside it. */
#include "gen/plan.h"
#include "set/query.h"
#include "support/harness.h"

enum { STEPS = 5 };

/* A loop from p in steps of *data % STEPS + 2, around a test that c - q is a multiple. */
static void hoist_congruence(loom_ctx *ctx, void *data)
{
    const int i = *(const int *)data;
    const struct aff *params = aff_variables(ctx, LEVEL_PARAM, 2);
    const struct aff dim = aff_var(ctx, var_dim(ctx, 0));
    const struct stride stride = {i % STEPS + 2, params[0]};
    const struct conj *assumed =
        conj_add(ctx, conj_universe(ctx), stride_constraint(ctx, stride, 0));
    const struct conj *tested = conj_add(ctx, conj_universe(ctx),
                                         con_multiple(aff_sub(ctx, dim, params[1]), i / STEPS + 2));
    struct plan *child = plan_new(ctx, PLAN_BLOCK, (plan_list){0});
    child->guard = set_from_conj(ctx, tested);
    struct plan *loop = plan_new(ctx, PLAN_LOOP, (plan_list){&child, 1, 1});
    loop->loop = (struct loop){.bounds = conj_universe(ctx), .stride = stride};

    plan_hoist(ctx, loop, (struct facts){assumed, NULL});
    const struct conj *before = conj_intersect(ctx, assumed, tested);
    const struct conj *after = conj_add(ctx, conj_intersect(ctx, loop->guard->parts[0], tested),
                                        stride_constraint(ctx, loop->loop.stride, 0));
    ck_assert(conj_implies_all(ctx, before, after));
    ck_assert(conj_implies_all(ctx, after, before));
}

TEST_RANGE(a_longer_stride_keeps_to_the_old_one, 0, STEPS *STEPS)
{
    loom_ctx *ctx = loom_ctx_alloc();
    int i = _i;
    ck_assert_msg(ctx_try_on(ctx, NULL, hoist_congruence, &i), "%s", loom_ctx_last_error_msg(ctx));
    loom_ctx_free(ctx);
}
