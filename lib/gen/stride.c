#include "gen/stride.h"

#include "set/congruence.h"
#include "set/lattice.h"
#include "set/project.h"
#include "set/query.h"

/* The stride of one conjunction, with step 0 for a single value. */
struct part_stride {
    struct stride stride;
    const struct conj *projection;
    size_t member;
};

typedef LIST(struct part_stride) stride_list;

/* Returns an empty list as soon as a part has no stride. */
static stride_list part_strides(loom_ctx *ctx, const struct site *site, instance_list list)
{
    stride_list strides = {0};
    for (size_t i = 0; i < list.n; i++) {
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *projection =
                conj_project(ctx, list.at[i].set->parts[p], site_level(site) + 1);
            if (!conj_lattice_at(projection, site_level(site)))
                projection = conj_expose_congruence(ctx, projection, site_level(site));
            const struct con *con = conj_lattice_at(projection, site_level(site));
            if (!con)
                return (stride_list){0};
            LIST_PUSH(ctx, strides, {stride_of(ctx, *con), projection, i});
        }
    }
    return strides;
}

static struct residue distance(loom_ctx *ctx, const struct site *site,
                               const struct part_stride *part, struct aff reference)
{
    const struct conj *lattice =
        conj_intersect(ctx, lattice_of(ctx, part->projection), lattice_of(ctx, site->domain.hull));
    struct residue residue =
        lattice_residue(ctx, lattice, aff_sub(ctx, part->stride.offset, reference));
    residue.modulus = num_gcd(ctx, residue.modulus, part->stride.step);
    return residue;
}

static struct aff reference_offset(stride_list strides)
{
    for (size_t i = 0; i < strides.n; i++)
        if (strides.at[i].stride.step != 0)
            return strides.at[i].stride.offset;
    return strides.at[0].stride.offset;
}

struct stride stride_detect(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const stride_list strides = part_strides(ctx, site, list);
    const struct stride none = {1, aff_constant(ctx, 0)};
    if (strides.n == 0)
        return none;
    struct stride shared = {0, reference_offset(strides)};
    for (size_t i = 0; i < strides.n && shared.step != 1; i++) {
        const struct residue residue = distance(ctx, site, &strides.at[i], shared.offset);
        shared.step = num_gcd(ctx, shared.step, num_gcd(ctx, residue.modulus, residue.value));
    }
    if (shared.step <= 1)
        return none;
    shared.offset.form = form_centred_mod(ctx, shared.offset.form, shared.step);
    shared.offset.constant = num_mod(ctx, shared.offset.constant, shared.step);
    return shared;
}

static num divide_others(loom_ctx *ctx, const struct form *form, const struct var *dim, num factor)
{
    const bool has_dim = form_coef(form, dim) != 0;
    for (size_t i = 0; i < form->n && factor != 1; i++) {
        const struct term term = form->terms[i];
        if (term.var->divisor != 0 && var_involves(term.var, dim))
            factor = num_gcd(ctx, divide_others(ctx, term.var->numerator.form, dim, factor),
                             term.var->divisor);
        if (has_dim && term.var != dim)
            factor = num_gcd(ctx, factor, term.coef);
    }
    return factor;
}

num stride_scale_factor(loom_ctx *ctx, const struct site *site, instance_list list,
                        struct stride stride)
{
    const struct var *dim = var_dim(ctx, site->depth);
    num factor = num_gcd(ctx, stride.step, stride.offset.form->content);
    for (size_t i = 0; i < list.n; i++) {
        for (size_t k = 0; k < list.at[i].statement->n; k++) {
            const struct form *arg = list.at[i].args[k].form;
            factor = form_coef(arg, dim) != 0 ? 1 : divide_others(ctx, arg, dim, factor);
        }
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *part = list.at[i].set->parts[p];
            for (size_t c = 0; c < part->n && factor != 1; c++)
                factor = divide_others(ctx, part->cons[c].aff.form, dim, factor);
        }
    }
    return factor;
}

/* The residue to shift the others back to: of the part that starts first, or is nearest to all. */
static num choose_base(loom_ctx *ctx, const struct site *site, stride_list strides,
                       const num *residues, num step)
{
    const struct aff dim = aff_var(ctx, var_dim(ctx, site->depth));
    num best = 0;
    num best_start = 0;
    num best_spread = step;
    bool has_start = false;
    for (size_t i = 0; i < strides.n; i++) {
        const num base = residues[strides.at[i].member];
        num spread = 0;
        for (size_t k = 0; k < strides.n; k++)
            spread = num_max(
                spread, num_mod(ctx, num_sub(ctx, residues[strides.at[k].member], base), step));
        const struct conj *facts = conj_intersect(ctx, strides.at[i].projection, site->domain.hull);
        num start = 0;
        const bool starts = conj_lower_bound(ctx, facts, dim, &start) == EXTENT_FINITE;
        const bool ties = starts == has_start && (!starts || start == best_start);
        if (ties ? num_less(spread, best_spread)
                 : starts && (!has_start || num_less(start, best_start))) {
            best = base;
            best_start = start;
            best_spread = spread;
            has_start = starts;
        }
    }
    return best;
}

instance_list stride_line_up(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const stride_list strides = list.n > 1 ? part_strides(ctx, site, list) : (stride_list){0};
    if (strides.n == 0)
        return list;
    const struct aff reference = reference_offset(strides);
    num *residues = SCRATCH(ctx, num, list.n);
    num step = 0;
    for (size_t i = 0; i < strides.n && step != 1; i++) {
        const struct part_stride *part = &strides.at[i];
        const struct residue residue = distance(ctx, site, part, reference);
        if (i == 0 || part->member != part[-1].member)
            residues[part->member] = residue.value;
        step = num_gcd(ctx, num_gcd(ctx, step, residue.modulus),
                       num_sub(ctx, residue.value, residues[part->member]));
    }
    bool differs = false;
    for (size_t i = 0; i < strides.n && step > 1; i++) {
        const struct part_stride *part = &strides.at[i];
        if (part->stride.step != 0 || !aff_is_constant(part->stride.offset))
            differs |= num_mod(ctx, residues[part->member], step) != 0;
    }
    if (!differs)
        return list;

    const num base = choose_base(ctx, site, strides, residues, step);
    const struct var *dim = var_dim(ctx, site->depth);
    instance_list shifted = {0};
    for (size_t i = 0; i < list.n; i++) {
        const num shift = num_mod(ctx, num_sub(ctx, residues[i], base), step);
        const struct aff original = aff_shift(ctx, aff_var(ctx, dim), shift);
        struct instances moved = instances_substitute(ctx, list.at[i], subst_var(dim, &original));
        moved.shift = shift;
        LIST_PUSH(ctx, shifted, moved);
    }
    return shifted;
}
