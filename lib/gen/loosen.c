#include "gen/loosen.h"

#include "set/query.h"

/*
 * The idle iterations that a bound may let in: a few if each ends at the header of the next loop,
 * and one if it has to go a loop deeper.
 */
enum { MAX_SHALLOW_IDLE = 3, MAX_DEEP_IDLE = 1 };

/* Each bound is tried against all the others. */
enum { MAX_BOUNDS = 12 };

/* The bound, moved out by n iterations. */
static struct con moved_out(loom_ctx *ctx, const struct loop *loop, struct con bound, num n)
{
    const num step = num_mul(ctx, num_abs(form_top(bound.aff.form).coef), loop->stride.step);
    return con_ge(aff_shift(ctx, bound.aff, num_mul(ctx, n, step)));
}

/*
 * Whether the bound can go if the facts stay. limits has how far the loop may run past those that
 * have gone before, and gets the same for this one.
 */
static bool is_spare(loom_ctx *ctx, const struct plan *loop, const struct conj *facts,
                     struct con bound, con_list *limits)
{
    const struct con far = moved_out(ctx, &loop->loop, bound, MAX_SHALLOW_IDLE);
    const struct con near = moved_out(ctx, &loop->loop, bound, MAX_DEEP_IDLE);
    if (!conj_implies(ctx, facts, far))
        return false;
    for (size_t i = 0; i < limits->n; i++)
        if (!conj_implies(ctx, facts, limits->at[i]))
            return false;
    bool is_deep = false;
    for (size_t i = 0; i < loop->children.n; i++) {
        const struct plan *child = loop->children.at[i];
        if (plan_needs(ctx, child, facts, bound, 1))
            continue;
        if (!(is_deep || conj_implies(ctx, facts, near)) ||
            !plan_needs(ctx, child, facts, bound, 2))
            return false;
        is_deep = true;
    }
    LIST_PUSH(ctx, *limits, is_deep ? near : far);
    return true;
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
    if (bounds->n <= 2 || bounds->n > MAX_BOUNDS || ctx_is_thrifty(ctx))
        return;
    con_list limits = {0};
    for (size_t i = bounds->n; i-- > 0;) {
        const struct con bound = bounds->cons[i];
        /* A bound that has risen from the guards would go back to them. */
        if (!conj_states(planned, bound))
            continue;
        /* What a statement states is seldom a projection, so that question is saved. */
        if (is_stated(loop->instances, bound))
            continue;
        const struct conj *others = conj_without(ctx, loop->loop.bounds, i);
        if (!has_bound(others, bound.aff.form->level, form_top(bound.aff.form).coef > 0 ? 1 : -1))
            continue;
        const struct con stride = stride_constraint(ctx, loop->loop.stride, loop->loop.depth);
        const struct conj *facts = conj_add(ctx, conj_intersect(ctx, outer, others), stride);
        if (is_spare(ctx, loop, facts, bound, &limits))
            loop->loop.bounds = others;
    }
}
