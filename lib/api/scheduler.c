/* The public call of the scheduler. */
#include <polyloom/optimize.h>

#include "api/handles.h"
#include "optimize/scheduler.h"

struct request {
    const loom_set *domain;
    const loom_union_map *dependences;
    unsigned flags;
};

static void *compute(loom_ctx *ctx, const void *data)
{
    const struct request *request = data;
    const unsigned flags = request->flags;
    const unsigned known =
        loom_scheduler_distribute | loom_scheduler_no_skewing | loom_scheduler_wavefronts;
    if (flags & ~known)
        ctx_fail(ctx, loom_error_invalid, "%u is not a sum of known flags", flags);
    const struct scheduler_options options = {flags & loom_scheduler_distribute,
                                              flags & loom_scheduler_no_skewing,
                                              flags & loom_scheduler_wavefronts};
    const struct relation *domain = relation_of_set(ctx, request->domain);
    return wrap_schedule(
        ctx, scheduler_run(ctx, domain, relation_of_map(ctx, request->dependences), options));
}

loom_schedule *loom_schedule_compute(loom_set *domain, loom_union_map *dependences, unsigned flags)
{
    loom_ctx *ctx =
        handle_shared_ctx(loom_set_get_ctx(domain), loom_union_map_get_ctx(dependences));
    loom_schedule *schedule = handle_call(ctx, HOLD_VALUE(domain), compute,
                                          &(const struct request){domain, dependences, flags});
    loom_set_free(domain);
    loom_union_map_free(dependences);
    return schedule;
}
