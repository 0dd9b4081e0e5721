#include "gen/loosen.h"

#include "set/query.h"

/* As in the larger of the usual tiles. */
enum { MAX_ITERATIONS = 64 };

/* The position of the two opposite bounds that allow the fewest iterations, or SIZE_MAX. */
static size_t find_window(loom_ctx *ctx, const struct loop *loop)
{
    size_t position = SIZE_MAX;
    num fewest = num_from_int(ctx, MAX_ITERATIONS);
    for (size_t i = 0; i + 1 < loop->bounds->n; i++) {
        const struct aff lower = loop->bounds->cons[i].aff;
        const struct aff upper = loop->bounds->cons[i + 1].aff;
        if (lower.form != upper.form->negated)
            continue;
        const num step = num_mul(ctx, form_top(lower.form).coef, loop->stride.step);
        const num steps = num_floor_div(ctx, num_add(ctx, lower.constant, upper.constant), step);
        if (num_less(steps, fewest)) {
            fewest = steps;
            position = i;
        }
    }
    return position;
}

static bool is_stated(instance_list list, struct con con)
{
    for (size_t i = 0; i < list.n; i++)
        for (size_t p = 0; p < list.at[i].set->n; p++)
            if (conj_states(list.at[i].set->parts[p], con))
                return true;
    return false;
}

void loosen_bounds(loom_ctx *ctx, struct plan *loop, const struct conj *planned,
                   const struct conj *outer)
{
    const struct conj *bounds = loop->loop.bounds;
    const size_t window = bounds->n > 2 ? find_window(ctx, &loop->loop) : SIZE_MAX;
    if (window == SIZE_MAX)
        return;
    const plan_list body = loop->children;
    outer = conj_add(ctx, outer, stride_constraint(ctx, loop->loop.stride, loop->loop.depth));
    for (size_t i = bounds->n; i-- > 0;) {
        const struct con bound = bounds->cons[i];
        /* What a statement states itself is seldom the result of a projection. */
        if (i == window || i == window + 1 || !conj_states(planned, bound) ||
            is_stated(loop->instances, bound))
            continue;
        const struct conj *others = conj_without(ctx, loop->loop.bounds, i);
        const struct conj *facts = conj_intersect(ctx, outer, others);
        size_t k = 0;
        while (k < body.n && plan_needs(ctx, body.at[k], facts, bound, 1))
            k++;
        if (k == body.n)
            loop->loop.bounds = others;
    }
}
