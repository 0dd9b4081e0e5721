#include "optimize/cpu/layout.h"

#include "kernel/builder.h"
#include "set/coalesce.h"
#include "set/project.h"

const struct level *narrowest_level(const struct level *level, size_t v, size_t coordinate)
{
    const struct level *best = NULL;
    for (; level; level = level->outer)
        if (level->row.leads[v] == (int)coordinate && (!best || level->size < best->size))
            best = level;
    return best;
}

struct extent extent_in_level(loom_ctx *ctx, const struct level *level, size_t v)
{
    if (level->size == 1)
        return (struct extent){0};
    return (struct extent){aff_mod(ctx, level->row.values[v], level->size),
                           aff_constant(ctx, level->size)};
}

/* Bounds on the coordinate, as local 0, in terms of the parameters. */
static const struct conj *shadow_of(loom_ctx *ctx, const struct model *model, index_list statements,
                                    size_t coordinate)
{
    const struct set *all = set_empty(ctx);
    for (size_t i = 0; i < statements.n; i++) {
        const size_t v = statements.at[i];
        const size_t n = model->all.vertices[v].tuple->n;
        struct aff *moved = aff_variables(ctx, LEVEL_LOCAL + 1, n);
        moved[coordinate] = aff_var(ctx, var_local(ctx, 0));
        const struct conj *hull =
            conj_substitute(ctx, model->profiles[v].hull, subst_levels(LEVEL_LOCAL, n, moved));
        all = set_union(ctx, all, set_from_conj(ctx, conj_shadow(ctx, hull, LEVEL_LOCAL)));
    }
    return all->n == 1 ? all->parts[0] : set_hull(ctx, all, conj_universe(ctx));
}

struct extent extent_of_coordinate(loom_ctx *ctx, const struct model *model, index_list statements,
                                   size_t coordinate)
{
    const struct conj *shadow = shadow_of(ctx, model, statements, coordinate);
    const struct var *var = var_local(ctx, 0);
    struct aff bounds[2] = {0};
    for (size_t i = 0; i < 2 * (size_t)shadow->n; i++) {
        const struct con con = shadow->cons[i / 2];
        const struct aff aff = i % 2 ? aff_neg(con.aff) : con.aff;
        const num coef = form_coef(aff.form, var);
        if (con.modulus > CON_EQ || (i % 2 && con.modulus != CON_EQ) || coef == 0)
            continue;
        const struct aff rest = aff_without(ctx, aff, var);
        const struct aff bound =
            coef > 0 ? aff_ceil(ctx, aff_neg(rest), coef) : aff_floor(ctx, rest, -coef);
        struct aff *best = &bounds[coef < 0];
        if (!best->form || bound.form->n < best->form->n)
            *best = bound;
    }
    if (!bounds[0].form || !bounds[1].form)
        ctx_fail(ctx, loom_error_limit, "a loop of '%s' has no bounds by which to size a buffer",
                 tuple_name(model->all.vertices[statements.at[0]].tuple));
    return (struct extent){aff_sub(ctx, aff_var(ctx, var_local(ctx, coordinate)), bounds[0]),
                           aff_shift(ctx, aff_sub(ctx, bounds[1], bounds[0]), 1)};
}

void layout_extend(loom_ctx *ctx, const struct model *model, struct layout *layout,
                   const struct extent *extents, size_t n, int last)
{
    const struct signature *signature = &model->kernel->signature;
    for (size_t i = 0; i < 2 * n; i++) {
        const size_t c = i < n ? i : i - n;
        const struct extent extent = extents[c];
        if (!extent.size.form || ((int)c == last) != (i >= n))
            continue;
        LIST_PUSH(ctx, layout->sizes, typed_from_aff(ctx, signature, extent.size));
        LIST_PUSH(ctx, layout->subscripts, typed_from_aff(ctx, signature, extent.index));
    }
}
