#include "gen/peel.h"

#include "gen/uniform.h"
#include "set/query.h"
#include "set/simplify.h"

/* Copies for more iterations than this seldom pay. */
enum { MAX_SLICES = 2 };

static bool is_cut(const struct plan *loop, struct con con)
{
    return con.modulus <= 0 && con.aff.form->level == LEVEL_DIM + loop->loop.depth &&
           form_top(con.aff.form).var->divisor == 0 && uniform_allows(loop, con.aff.form) &&
           !conj_states(loop->loop.bounds, con);
}

/* With cuts NULL, only finds out whether there is one. */
static bool find_cuts(loom_ctx *ctx, const struct plan *loop, plan_list plans, con_list *cuts)
{
    for (size_t i = 0; i < plans.n; i++) {
        const struct plan *plan = plans.at[i];
        for (size_t p = 0; p < plan->guard->n; p++) {
            for (size_t c = 0; c < plan->guard->parts[p]->n; c++) {
                if (!is_cut(loop, plan->guard->parts[p]->cons[c]))
                    continue;
                if (!cuts)
                    return true;
                LIST_PUSH(ctx, *cuts, plan->guard->parts[p]->cons[c]);
            }
        }
        /* Tests below a context may use parameters that the loop does not have. */
        if (plan->kind != PLAN_ASSUME && find_cuts(ctx, loop, plan->children, cuts))
            return true;
    }
    return false;
}

bool peel_is_possible(const struct plan *loop)
{
    return find_cuts(NULL, loop, loop->children, NULL);
}

/* Whether a can be further from its edge than b can, where facts hold. */
static bool is_wider(loom_ctx *ctx, const struct conj *facts, struct aff a, struct aff b)
{
    num of_a = 0;
    num of_b = 0;
    return conj_lower_bound(ctx, facts, aff_neg(b), &of_b) == EXTENT_FINITE &&
           (conj_lower_bound(ctx, facts, aff_neg(a), &of_a) != EXTENT_FINITE ||
            num_less(of_a, of_b));
}

const struct conj *peel_core(loom_ctx *ctx, const struct plan *loop, const struct conj *widest)
{
    con_list cuts = {0};
    find_cuts(ctx, loop, loop->children, &cuts);
    const struct conj *facts = conj_intersect(ctx, loop->domain, loop->loop.bounds);
    /* The cases of a bound may stretch the loop on the side where it has least to do. */
    const struct conj *bulk = loop->loop.lower_cases || loop->loop.upper_cases
                                  ? conj_intersect(ctx, facts, widest)
                                  : facts;
    const struct conj *core = conj_universe(ctx);
    for (size_t i = 0; i < cuts.n; i++) {
        const struct con cut = cuts.at[i];
        const struct aff above = aff_shift(ctx, cut.aff, cut.modulus == CON_EQ ? -1 : 0);
        const struct aff below = aff_shift(ctx, aff_neg(cut.aff), -1);
        if (conj_states(core, con_ge(above)) || conj_states(core, con_ge(below)))
            continue;
        const struct con side = con_ge(is_wider(ctx, bulk, below, above) ? below : above);
        if (!conj_excludes(ctx, facts, conj_add(ctx, core, side)))
            core = conj_add(ctx, core, side);
    }
    return plain_bounds(ctx, conj_drop_implied(ctx, core, facts), loop->loop.depth);
}

static struct con opposite(loom_ctx *ctx, struct con bound)
{
    return con_ge(aff_shift(ctx, aff_neg(bound.aff), -1));
}

conj_list peel_regions(loom_ctx *ctx, const struct conj *core, size_t depth)
{
    const struct conj *lower = bounds_on(ctx, core, depth, 1);
    const struct conj *upper = bounds_on(ctx, core, depth, -1);
    conj_list regions = {0};
    const struct conj *passed = conj_universe(ctx);
    for (size_t i = 0; i < lower->n; i++) {
        LIST_PUSH(ctx, regions, conj_add(ctx, passed, opposite(ctx, lower->cons[i])));
        passed = conj_add(ctx, passed, lower->cons[i]);
    }
    LIST_PUSH(ctx, regions, core);
    while (upper->n > 0) {
        const struct con broken = opposite(ctx, upper->cons[0]);
        upper = conj_without(ctx, upper, 0);
        LIST_PUSH(ctx, regions, conj_add(ctx, conj_intersect(ctx, lower, upper), broken));
    }
    return regions;
}

static bool has_guard_on(plan_list plans, uint32_t level)
{
    for (size_t i = 0; i < plans.n; i++) {
        const struct set *guard = plans.at[i]->guard;
        for (size_t p = 0; p < guard->n; p++)
            for (size_t c = 0; c < guard->parts[p]->n; c++)
                if (guard->parts[p]->cons[c].aff.form->level == level)
                    return true;
        if (has_guard_on(plans.at[i]->children, level))
            return true;
    }
    return false;
}

struct slices peel_slices(loom_ctx *ctx, const struct plan *loop)
{
    const struct conj *bounds = loop->loop.bounds;
    struct slices slices = {0};
    for (size_t pair = 0; pair < bounds->n * bounds->n; pair++) {
        const struct con lower = bounds->cons[pair / bounds->n];
        const struct con upper = bounds->cons[pair % bounds->n];
        if (lower.aff.form != upper.aff.form->negated || form_top(lower.aff.form).coef != 1)
            continue;
        const num span = num_add(ctx, lower.aff.constant, upper.aff.constant);
        const num n = num_add(ctx, num_floor_div(ctx, span, loop->loop.stride.step), 1);
        if (n <= MAX_SLICES && (slices.n == 0 || n < slices.n))
            slices = (struct slices){lower, n};
    }
    if (slices.n > 0 && bounds->n == 2 &&
        !has_guard_on(loop->children, LEVEL_DIM + (uint32_t)loop->loop.depth))
        slices.n = 0;
    return slices;
}
