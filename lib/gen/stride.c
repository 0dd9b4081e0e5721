#include "gen/stride.h"

#include "set/congruence.h"
#include "set/lattice.h"
#include "set/project.h"
#include "set/query.h"

enum { MAX_OFFSETS = 4 }; /* a bound on effort */

/* The stride of one conjunction, with step 0 for a single value. */
struct part_stride {
    struct stride stride;
    const struct conj *projection;
    size_t member;
};

typedef LIST(struct part_stride) stride_list;

/* Of the parts that have one. Sets *is_whole to whether all do. */
static stride_list part_strides(loom_ctx *ctx, const struct site *site, instance_list list,
                                bool *is_whole)
{
    stride_list strides = {0};
    *is_whole = true;
    for (size_t i = 0; i < list.n; i++) {
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *projection =
                conj_project(ctx, list.at[i].set->parts[p], site_level(site) + 1);
            if (!conj_lattice_at(projection, site_level(site)))
                projection = conj_expose_congruence(ctx, projection, site_level(site));
            const struct con *con = conj_lattice_at(projection, site_level(site));
            *is_whole &= con != NULL;
            if (con)
                LIST_PUSH(ctx, strides, {stride_of(ctx, *con), projection, i});
        }
    }
    return strides;
}

static struct residue distance(loom_ctx *ctx, const struct site *site,
                               const struct part_stride *part, struct aff reference)
{
    const struct conj *outer = lattice_of(ctx, site->domain.hull);
    const struct conj *lattice = conj_intersect(ctx, lattice_of(ctx, part->projection), outer);
    struct residue residue =
        lattice_residue(ctx, lattice, aff_sub(ctx, part->stride.offset, reference));
    residue.modulus = num_gcd(ctx, residue.modulus, part->stride.step);
    return residue;
}

/* The step that all parts share, if each statement may be shifted by a residue of its own. */
static num shared_step(loom_ctx *ctx, const struct site *site, stride_list strides,
                       struct aff reference, num *residues)
{
    num step = 0;
    for (size_t i = 0; i < strides.n && step != 1; i++) {
        const struct part_stride *part = &strides.at[i];
        const struct residue residue = distance(ctx, site, part, reference);
        if (residues && (i == 0 || part->member != part[-1].member))
            residues[part->member] = residue.value;
        step = num_gcd(ctx, num_gcd(ctx, step, residue.modulus),
                       num_sub(ctx, residue.value, residues ? residues[part->member] : 0));
    }
    return step;
}

/*
 * The offset of some part, with the longest step from it. Which one matters, since a part may
 * have its offset in a form that only its own congruences tie to the others'.
 */
static struct stride choose_stride(loom_ctx *ctx, const struct site *site, stride_list strides,
                                   num *residues)
{
    const struct form *tried[MAX_OFFSETS];
    size_t n_tried = 0;
    struct stride best = {-1, strides.at[0].stride.offset};
    for (size_t i = 0; i < strides.n && n_tried < MAX_OFFSETS; i++) {
        const struct stride own = strides.at[i].stride;
        size_t k = 0;
        while (k < n_tried && tried[k] != own.offset.form)
            k++;
        if (k < n_tried || own.step == 0 || own.step == best.step)
            continue;
        tried[n_tried++] = own.offset.form;
        const num step = shared_step(ctx, site, strides, own.offset, residues);
        if (num_less(best.step, step))
            best = (struct stride){step, own.offset};
    }
    if (n_tried == 0 || (residues && n_tried > 1))
        best.step = shared_step(ctx, site, strides, best.offset, residues);
    return best;
}

/* Projecting may hide a congruence among floors, where only the solver sees it. */
static bool is_implied(loom_ctx *ctx, const struct site *site, instance_list list,
                       struct stride stride)
{
    const struct con congruence = stride_constraint(ctx, stride, site->depth);
    for (size_t i = 0; i < list.n; i++) {
        for (size_t p = 0; p < list.at[i].set->n; p++) {
            const struct conj *part = list.at[i].set->parts[p];
            if (!conj_states(part, congruence) &&
                !((part->floored || part->level >= LEVEL_LOCAL) &&
                  conj_implies(ctx, conj_intersect(ctx, part, site->domain.hull), congruence)))
                return false;
        }
    }
    return true;
}

/* The part's stride with the least step above 1; or a step of 1. */
static struct stride finest(stride_list strides)
{
    struct stride best = {1, strides.at[0].stride.offset};
    for (size_t i = 0; i < strides.n; i++) {
        const struct stride own = strides.at[i].stride;
        if (own.step > 1 && (best.step == 1 || num_less(own.step, best.step)))
            best = own;
    }
    return best;
}

struct stride stride_detect(loom_ctx *ctx, const struct site *site, instance_list list)
{
    bool is_whole = true;
    const stride_list strides = part_strides(ctx, site, list, &is_whole);
    const struct stride none = {1, aff_constant(ctx, 0)};
    if (strides.n == 0)
        return none;
    struct stride shared = is_whole ? choose_stride(ctx, site, strides, NULL) : none;
    const struct stride hoped = finest(strides);
    if (shared.step > 0 && num_less(shared.step, hoped.step) && is_implied(ctx, site, list, hoped))
        shared = hoped;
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
    bool is_whole = list.n > 1;
    const stride_list strides =
        is_whole ? part_strides(ctx, site, list, &is_whole) : (stride_list){0};
    if (!is_whole || strides.n == 0)
        return list;
    num *residues = SCRATCH(ctx, num, list.n);
    const num step = choose_stride(ctx, site, strides, residues).step;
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
