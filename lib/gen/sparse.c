#include "gen/sparse.h"

#include "set/coalesce.h"
#include "set/query.h"

/* Skewing gives smaller factors than this, and leaves no gaps. */
enum { MIN_PERIOD = 8 };

/* The least large factor of a local in a bound of the dimension, or 0. */
static num row_length(loom_ctx *ctx, struct con con, const struct var *dim)
{
    const struct form *form = con.aff.form;
    const num coef = num_abs(form_coef(form, dim));
    num least = 0;
    for (size_t i = con.modulus == CON_GE && coef != 0 ? form->n : 0;
         i-- > 0 && form->terms[i].var->level >= LEVEL_LOCAL;) {
        const num step = num_floor_div(ctx, num_abs(form->terms[i].coef), coef);
        if (form->terms[i].var->divisor == 0 && !num_less(step, num_from_int(ctx, MIN_PERIOD)))
            least = least == 0 ? step : num_min(least, step);
    }
    return least;
}

/* The bound with the shortest rows, if there are rows on both sides. */
static const struct con *find_row_bound(loom_ctx *ctx, const struct instances *instances,
                                        const struct var *dim)
{
    const struct conj *part = instances->set->parts[0];
    const struct con *best = NULL;
    unsigned sides = 0;
    for (size_t c = part->n; c-- > 0 && part->cons[c].aff.form->level >= LEVEL_LOCAL;) {
        const num length = row_length(ctx, part->cons[c], dim);
        if (length == 0)
            continue;
        const num coef = form_coef(part->cons[c].aff.form, dim);
        sides |= coef > 0 ? 1 : 2;
        if (num_abs(coef) == 1 && (!best || num_less(length, row_length(ctx, *best, dim))))
            best = &part->cons[c];
    }
    return sides == 3 ? best : NULL;
}

num sparse_period(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const struct var *dim = var_dim(ctx, site->depth);
    const num size = site->strip ? site->strip->size : 0;
    for (size_t i = 0; i < list.n; i++) {
        const struct con *bound = find_row_bound(ctx, &list.at[i], dim);
        const num length = bound ? row_length(ctx, *bound, dim) : 0;
        if (bound && (size == 0 || num_less(length, size)))
            return length;
    }
    return 1;
}

/* The place of an instance in its row: the dimension less a multiple of the period. */
struct column {
    struct aff value; /* without a form if the statement has no rows */
    bool has_low, has_high;
    num low, high;
};

static struct column find_column(loom_ctx *ctx, const struct site *site,
                                 const struct instances *instances, num period)
{
    const struct var *dim = var_dim(ctx, site->depth);
    const struct con *bound = find_row_bound(ctx, instances, dim);
    if (!bound)
        return (struct column){0};
    const struct form *form = bound->aff.form;
    struct column column = {.value = aff_var(ctx, dim)};
    for (size_t k = form->n; k-- > 0 && form->terms[k].var->level >= LEVEL_LOCAL;) {
        const num coef = form_coef(form, dim) * form->terms[k].coef;
        column.value = aff_combine(ctx, 1, column.value,
                                   num_sub(ctx, coef, num_centred_mod(ctx, coef, period)),
                                   aff_var(ctx, form->terms[k].var));
    }
    const struct conj *facts =
        conj_intersect(ctx, set_hull(ctx, instances->set, site->domain.hull), site->domain.hull);
    column.has_low = conj_lower_bound(ctx, facts, column.value, &column.low) == EXTENT_FINITE;
    column.has_high =
        conj_lower_bound(ctx, facts, aff_neg(column.value), &column.high) == EXTENT_FINITE;
    column.high = -column.high;
    return column;
}

instance_list sparse_split(loom_ctx *ctx, const struct site *site, instance_list list, num period)
{
    const num last = num_add(ctx, period, -1);
    struct column *columns = SCRATCH(ctx, struct column, list.n);
    num origin = 0;
    for (size_t i = 0; i < list.n; i++) {
        columns[i] = find_column(ctx, site, &list.at[i], period);
        if (columns[i].has_low)
            origin = num_min(origin, num_centred_mod(ctx, columns[i].low, period));
        else if (columns[i].has_high)
            origin = num_min(origin, num_sub(ctx, num_mod(ctx, columns[i].high, period), last));
    }

    const size_t n = site->end - site->depth;
    struct aff *values = aff_variables(ctx, site_level(site) + 1, n);
    const struct aff remainder = values[0];
    const struct con range[] = {
        con_ge(aff_shift(ctx, remainder, -origin)),
        con_ge(aff_shift(ctx, aff_neg(remainder), num_add(ctx, origin, last)))};
    values[0] = aff_combine(ctx, period, aff_var(ctx, var_dim(ctx, site->depth)), 1, remainder);
    const struct subst subst = subst_levels(site_level(site), n, values);

    instance_list split = {0};
    for (size_t i = 0; i < list.n; i++) {
        const struct column column = columns[i];
        const struct conj *region = conj_make(ctx, range, 2);
        /* Where the rows fit, saying so spares the inner loops a search for them. */
        if (column.has_low && column.has_high && !num_less(column.low, origin) &&
            !num_less(num_add(ctx, origin, last), column.high))
            region =
                conj_add(ctx, region,
                         con_eq(aff_sub(ctx, aff_substitute(ctx, column.value, subst), remainder)));
        const struct instances moved = instances_substitute(ctx, list.at[i], subst);
        const instance_list own = instances_restrict(ctx, instances_single(&moved),
                                                     set_from_conj(ctx, region), site->domain);
        if (own.n > 0)
            LIST_PUSH(ctx, split, own.at[0]);
    }
    return split;
}
