#include "gen/sparse.h"

#include "gen/stride.h"

/* Shorter gaps cost less to step through than a second loop does. */
enum { MIN_GAP = 500 };

/* A coordinate that the dimension moves in steps of at least gap: the least such step, or 0. */
static num flattening_factor(loom_ctx *ctx, const struct site *site,
                             const struct instances *instances, num gap)
{
    const struct var *dim = var_dim(ctx, site->depth);
    num least = 0;
    for (size_t k = 0; k < instances->statement->n; k++) {
        const struct form *arg = instances->args[k].form;
        if (num_abs(form_coef(arg, dim)) != 1)
            continue;
        for (size_t i = arg->n; i-- > 0 && arg->terms[i].var->level >= LEVEL_LOCAL;) {
            const num step = num_abs(arg->terms[i].coef);
            if (arg->terms[i].var->divisor == 0 && !num_less(step, gap))
                least = least == 0 ? step : num_min(least, step);
        }
    }
    return least;
}

static bool spans(loom_ctx *ctx, const struct site *site, instance_list list, num period)
{
    const struct set *shadows = instances_shadow(ctx, list, site->depth, site->domain);
    const struct var *dim = var_dim(ctx, site->depth);
    const struct aff later = aff_shift(ctx, aff_var(ctx, dim), period);
    for (size_t i = 0; i < shadows->n; i++) {
        const struct conj *shifted =
            conj_substitute(ctx, shadows->parts[i], subst_var(dim, &later));
        if (!facts_exclude(ctx, site->domain, conj_intersect(ctx, shadows->parts[i], shifted)))
            return true;
    }
    return false;
}

num sparse_period(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const num gap = num_from_int(ctx, MIN_GAP);
    num period = 1;
    for (size_t i = 0; i < list.n; i++) {
        const num factor = flattening_factor(ctx, site, &list.at[i], gap);
        num value = 0;
        if (factor == 0 && !instances_fixed_at(&list.at[i], site->depth, &value))
            return 1;
        if (factor != 0)
            period = period == 1 ? factor : num_min(period, factor);
    }
    if (period == 1 || !num_less(stride_detect(ctx, site, list).step, gap))
        return 1;
    return spans(ctx, site, list, period) ? period : 1;
}

instance_list sparse_split(loom_ctx *ctx, const struct site *site, instance_list list, num period)
{
    const size_t n = site->end - site->depth;
    const struct aff quotient = aff_var(ctx, var_dim(ctx, site->depth));
    struct aff *values = aff_variables(ctx, site_level(site) + 1, n);
    const struct aff remainder = values[0];
    const struct con range[] = {
        con_ge(remainder), con_ge(aff_shift(ctx, aff_neg(remainder), num_add(ctx, period, -1)))};
    values[0] = aff_combine(ctx, period, quotient, 1, remainder);

    instance_list split = {0};
    for (size_t i = 0; i < list.n; i++)
        LIST_PUSH(ctx, split,
                  instances_substitute(ctx, list.at[i], subst_levels(site_level(site), n, values)));
    return instances_restrict(ctx, split, set_from_conj(ctx, conj_make(ctx, range, 2)),
                              site->domain);
}
