#include "gen/plan.h"

#include "gen/uniform.h"
#include "set/coalesce.h"
#include "set/lattice.h"
#include "set/query.h"

struct plan *plan_new(loom_ctx *ctx, enum plan_kind kind, plan_list children)
{
    struct plan *plan = SCRATCH(ctx, struct plan, 1);
    *plan = (struct plan){.kind = kind, .guard = set_universe(ctx), .children = children};
    for (size_t i = 0; i < children.n; i++)
        if (children.at[i]->uniform.n > 0)
            plan->uniform = params_merge(ctx, plan->uniform, children.at[i]->uniform);
    return plan;
}

struct plan *plan_copy(loom_ctx *ctx, const struct plan *plan)
{
    struct plan *copy = SCRATCH(ctx, struct plan, 1);
    *copy = *plan;
    return copy;
}

struct con stride_constraint(loom_ctx *ctx, struct stride stride, size_t depth)
{
    if (stride.step == 1)
        return con_ge(aff_constant(ctx, 0));
    const struct aff distance = aff_sub(ctx, aff_var(ctx, var_dim(ctx, depth)), stride.offset);
    return con_normalize(ctx, con_multiple(distance, stride.step));
}

struct stride stride_of(loom_ctx *ctx, struct con con)
{
    const struct term top = form_top(con.aff.form);
    return (struct stride){num_floor_div(ctx, con.modulus, top.coef),
                           aff_neg(aff_floor(ctx, aff_without(ctx, con.aff, top.var), top.coef))};
}

const struct conj *loop_invariant(loom_ctx *ctx, const struct loop *loop)
{
    const struct conj *bounds =
        loop->is_degenerate ? bounds_on(ctx, loop->bounds, loop->depth, 1) : loop->bounds;
    if (loop->stride.step == 1)
        return bounds;
    return conj_add(ctx, bounds, stride_constraint(ctx, loop->stride, loop->depth));
}

static bool is_plain_bound(struct con con, const struct var *dim)
{
    return con.modulus == CON_GE && con.aff.form->n > 0 && form_top(con.aff.form).var == dim;
}

const struct conj *plain_bounds(loom_ctx *ctx, const struct conj *conj, size_t depth)
{
    const struct var *dim = var_dim(ctx, depth);
    con_list bounds = {0};
    for (size_t i = 0; i < conj->n; i++)
        if (is_plain_bound(conj->cons[i], dim))
            LIST_PUSH(ctx, bounds, conj->cons[i]);
    return conj_select(ctx, conj, bounds.at, bounds.n);
}

bool has_bound(const struct conj *shadow, uint32_t level, num sign)
{
    for (size_t i = shadow->n; i-- > 0 && shadow->cons[i].aff.form->level == level;)
        if (shadow->cons[i].modulus == CON_EQ || sign * form_top(shadow->cons[i].aff.form).coef > 0)
            return true;
    return false;
}

const struct conj *bounds_on(loom_ctx *ctx, const struct conj *conj, size_t depth, num sign)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct var *dim = var_dim(ctx, depth);
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    size_t n = 0;
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        if (con.modulus > 0 || con.aff.form->level != dim->level ||
            form_top(con.aff.form).var != dim)
            continue;
        if (sign * form_top(con.aff.form).coef > 0)
            cons[n++] = con_ge(con.aff);
        else if (con.modulus == CON_EQ)
            cons[n++] = con_ge(aff_neg(con.aff));
    }
    conj = conj->has_lattice ? conj_from_normal(ctx, cons, n) : conj_select(ctx, conj, cons, n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

struct aff bound_value(loom_ctx *ctx, struct con bound, struct stride stride)
{
    /* With dimension = offset + step k, the bound is coef step k + rest >= 0. */
    const struct term top = form_top(bound.aff.form);
    struct aff rest = aff_without(ctx, bound.aff, top.var);
    const num sign = top.coef > 0 ? -1 : 1;
    if (stride.step == 1)
        return aff_scale(ctx, aff_floor(ctx, rest, num_abs(top.coef)), sign);
    rest = aff_combine(ctx, 1, rest, top.coef, stride.offset);
    const struct aff steps = aff_floor(ctx, rest, num_mul(ctx, num_abs(top.coef), stride.step));
    return aff_combine(ctx, 1, stride.offset, sign * stride.step, steps);
}

bool loop_is_endless(const struct loop *loop)
{
    return !loop->is_degenerate && !loop->upper_cases &&
           !has_bound(loop->bounds, LEVEL_DIM + (uint32_t)loop->depth, -1);
}

static bool enforces_within(loom_ctx *ctx, const struct plan *plan, const struct conj *context,
                            struct con con, size_t n_loops)
{
    /* What a context assumes or a guard promises need only hold where all that is pending does. */
    if (plan->kind == PLAN_ASSUME || plan->is_sheltered)
        return false;
    if (plan->kind == PLAN_LOOP) {
        if (n_loops-- == 0)
            return false;
        context = conj_intersect(ctx, context, loop_invariant(ctx, &plan->loop));
        if (conj_implies(ctx, context, con))
            return true;
        /* Without work, it would spin for ever. */
        if (loop_is_endless(&plan->loop))
            return false;
    }
    for (size_t i = 0; i < plan->children.n; i++)
        if (!enforces_within(ctx, plan->children.at[i], context, con, n_loops))
            return false;
    return plan->children.n > 0;
}

bool plan_enforces(loom_ctx *ctx, const struct plan *plan, const struct conj *context,
                   struct con con)
{
    return enforces_within(ctx, plan, context, con, SIZE_MAX);
}

bool plan_needs(loom_ctx *ctx, const struct plan *plan, const struct conj *domain, struct con con,
                size_t n_loops)
{
    if (!uniform_allows(plan, con.aff.form))
        return false;
    for (size_t i = 0; i < plan->guard->n; i++) {
        const struct conj *part = plan->guard->parts[i];
        if (conj_states(part, con))
            continue;
        const struct conj *context = conj_intersect(ctx, domain, part);
        if (!(part->n > 0 && conj_implies(ctx, context, con)) &&
            !enforces_within(ctx, plan, context, con, n_loops))
            return false;
    }
    return true;
}

const struct set *plan_shared_guard(loom_ctx *ctx, plan_list children, struct facts domain,
                                    uint32_t level)
{
    const struct set *first = children.at[0]->guard;
    size_t equal = 1;
    while (equal < children.n && set_is_plain_equal(first, children.at[equal]->guard))
        equal++;
    if (equal == children.n && (first->n == 1 || set_level(first) < level)) {
        for (size_t i = 0; i < children.n && set_level(first) < level; i++)
            children.at[i]->guard = set_universe(ctx);
        return first;
    }

    con_list tried = {0};
    con_list shared = {0};
    for (size_t i = 0; i < children.n; i++) {
        const struct conj *hull = set_hull(ctx, children.at[i]->guard, domain.hull);
        for (size_t j = 0; j < hull->n; j++) {
            const struct con con = hull->cons[j];
            size_t k = 0;
            while (k < tried.n && !con_equal(tried.at[k], con))
                k++;
            if (k < tried.n)
                continue;
            LIST_PUSH(ctx, tried, con);
            k = 0;
            while (k < children.n &&
                   (k == i || plan_needs(ctx, children.at[k], domain.hull, con, SIZE_MAX)))
                k++;
            if (k == children.n)
                LIST_PUSH(ctx, shared, con);
        }
    }
    return set_from_conj(ctx, conj_from_normal(ctx, shared.at, shared.n));
}

void plan_hoist(loom_ctx *ctx, struct plan *loop, struct facts domain)
{
    const size_t depth = loop->loop.depth;
    const uint32_t level = LEVEL_DIM + (uint32_t)depth;
    loop->guard = plan_shared_guard(ctx, loop->children, domain, level);
    if (set_level(loop->guard) < level)
        return;
    const struct conj *shared = loop->guard->parts[0];
    const struct conj *tighter =
        conj_intersect(ctx, loop->loop.bounds, plain_bounds(ctx, shared, depth));
    if (!loop->loop.is_degenerate && !tighter->has_lattice && !tighter->is_false)
        loop->loop.bounds = tighter;
    if (!loop->loop.is_degenerate && shared->has_lattice) {
        const struct conj *lattice = lattice_triangulate(
            ctx, conj_add(ctx, shared, stride_constraint(ctx, loop->loop.stride, depth)));
        const struct con *congruence = conj_lattice_at(lattice, level);
        if (congruence && congruence->modulus > 0 &&
            stride_of(ctx, *congruence).step != loop->loop.stride.step) {
            loop->loop.stride = stride_of(ctx, *congruence);
            /* The body relies on the old stride, which the new one keeps only where they meet. */
            shared = lattice;
        }
    }
    loop->guard = set_from_conj(ctx, conj_outside(ctx, shared, level));
}

void plan_append_guarded(loom_ctx *ctx, plan_list *out, plan_list children,
                         const struct set *condition, struct facts domain)
{
    if (children.n == 0 || set_is_plain_universe(condition)) {
        for (size_t i = 0; i < children.n; i++)
            LIST_PUSH(ctx, *out, children.at[i]);
        return;
    }
    struct plan *block = children.n == 1 ? children.at[0] : plan_new(ctx, PLAN_BLOCK, children);
    const struct set *shared =
        plan_shared_guard(ctx, children, facts_add_set(ctx, domain, condition), LEVEL_END);
    /* The product of two unions is longer than one test inside the other. */
    if (shared->n > 1 && condition->n > 1) {
        block->guard = shared;
        children = (plan_list){0};
        LIST_PUSH(ctx, children, block);
        block = plan_new(ctx, PLAN_BLOCK, children);
        shared = set_universe(ctx);
    }
    block->guard = set_intersect(ctx, condition, shared);
    LIST_PUSH(ctx, *out, block);
}
