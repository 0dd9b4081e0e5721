#include "front/progression.h"

#include "set/project.h"

static const struct set *substituted(loom_ctx *ctx, const struct set *set, const struct var *var,
                                     struct aff value)
{
    return set_substitute(ctx, set, subst_var(var, &value));
}

static bool is_plainly_bounded(const struct set *set, const struct var *var, num sign)
{
    for (size_t i = 0; i < set->n; i++) {
        bool found = false;
        for (size_t k = 0; !found && k < set->parts[i]->n; k++) {
            const struct con con = set->parts[i]->cons[k];
            const num coef = form_coef(con.aff.form, var);
            found = coef && !form_has_in_floor(con.aff.form, var) &&
                    (con.modulus == CON_EQ || (con.modulus == CON_GE && (coef < 0) == (sign > 0)));
        }
        if (!found)
            return false;
    }
    return true;
}

struct loop_values progression_values(loom_ctx *ctx, const struct progression *loop)
{
    const struct var *var = var_local(ctx, loop->depth);
    const struct aff x = aff_var(ctx, var);
    const num sign = loop->step < 0 ? -1 : 1;
    const struct set *first = loop->first;
    const struct aff y = aff_var(ctx, var_local(ctx, loop->depth + 1));
    const struct aff distance = aff_combine(ctx, sign, x, -sign, y);
    const struct con cons[] = {con_ge(distance), con_multiple(distance, num_abs(loop->step))};
    const struct set *reached =
        set_restrict(ctx, substituted(ctx, first, var, y), conj_make(ctx, cons, 2));
    reached = set_simplify(
        ctx, set_intersect(ctx, loop->outer, set_project(ctx, reached, var->level + 1)));
    const struct set *holds = set_simplify(ctx, loop->condition.holds);
    const struct set *fails = set_intersect(ctx, reached, loop->condition.fails);
    struct loop_values result = {set_intersect(ctx, reached, holds), .endless = set_empty(ctx)};

    /* As with !=, the condition may hold again after it has ended the loop. */
    const struct set *next = substituted(ctx, holds, var, aff_shift(ctx, x, loop->step));
    if (!set_is_empty(ctx, set_intersect(ctx, fails, next))) {
        const struct set *later = set_intersect(ctx, substituted(ctx, fails, var, y),
                                                set_from_con(ctx, con_ge(distance)));
        result.inside = set_subtract(ctx, result.inside, set_project(ctx, later, var->level + 1));
    }
    result.inside = set_simplify(ctx, result.inside);
    const struct set *follows =
        substituted(ctx, result.inside, var, aff_shift(ctx, x, -loop->step));
    result.exit = set_intersect(ctx, fails, set_union(ctx, first, follows));
    if (!is_plainly_bounded(result.inside, var, sign)) {
        result.endless = set_subtract(ctx, loop->outer, set_project(ctx, result.exit, var->level));
        result.inside = set_simplify(ctx, set_subtract(ctx, result.inside, result.endless));
    }
    return result;
}
