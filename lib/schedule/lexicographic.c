#include "schedule/lexicographic.h"

#include "set/project.h"

static const struct set *keep_locals(loom_ctx *ctx, const struct set *set, size_t n)
{
    return set_simplify(ctx, set_project(ctx, set, LEVEL_LOCAL + (uint32_t)n));
}

/* Coordinate by coordinate, drops the values that another one beats. */
static const struct set *extreme_points(loom_ctx *ctx, const struct relation_part *part, num sign)
{
    const size_t n_in = tuple_size(part->in);
    const struct set *set = set_simplify(ctx, part->set);
    for (size_t k = n_in; k < n_in + tuple_size(part->out); k++) {
        const struct set *values = keep_locals(ctx, set, k + 1);
        const struct aff *both = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)k, 2);
        const struct con beats =
            con_ge(aff_shift(ctx, aff_combine(ctx, sign, both[0], -sign, both[1]), -1));
        const struct set *rivals =
            set_substitute(ctx, values, subst_var(var_local(ctx, k), &both[1]));
        const struct set *beaten =
            keep_locals(ctx, set_intersect(ctx, rivals, set_from_con(ctx, beats)), k + 1);
        set = set_simplify(ctx, set_subtract(ctx, set, beaten));
    }
    if (!set_is_subset(ctx, part->set, keep_locals(ctx, set, n_in)))
        ctx_fail(ctx, loom_error_invalid, "the points of %s[...] have no lexicographic %s",
                 tuple_name(part->out), sign > 0 ? "minimum" : "maximum");
    return set;
}

static const struct relation *extremes(loom_ctx *ctx, const struct relation *a, num sign)
{
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, a->n);
    for (size_t i = 0; i < a->n; i++)
        parts[i] = (struct relation_part){a->parts[i].in, a->parts[i].out,
                                          extreme_points(ctx, &a->parts[i], sign)};
    return relation_make(ctx, parts, a->n, relation_params(a));
}

const struct relation *relation_lexmin(loom_ctx *ctx, const struct relation *a)
{
    return extremes(ctx, a, 1);
}

const struct relation *relation_lexmax(loom_ctx *ctx, const struct relation *a)
{
    return extremes(ctx, a, -1);
}

/* The order of all points of the tuples that a has as outputs. */
static const struct relation *order_of(loom_ctx *ctx, const struct relation *a, bool is_strict)
{
    part_list parts = {0};
    const struct tuple_index seen = tuple_index_make(ctx, a->n);
    for (size_t i = 0; i < a->n; i++) {
        const struct tuple *tuple = a->parts[i].out;
        if (!tuple || tuple_index_add(seen, NULL, tuple, i) != i)
            continue;
        const struct aff *x = aff_variables(ctx, LEVEL_LOCAL, 2 * tuple->n);
        const struct conj *tied = conj_universe(ctx);
        conj_list cases = {0};
        for (size_t k = 0; k < tuple->n; k++) {
            const struct aff lead = aff_sub(ctx, x[tuple->n + k], x[k]);
            LIST_PUSH(ctx, cases, conj_add(ctx, tied, con_ge(aff_shift(ctx, lead, -1))));
            tied = conj_add(ctx, tied, con_eq(lead));
        }
        if (!is_strict)
            LIST_PUSH(ctx, cases, tied);
        LIST_PUSH(ctx, parts,
                  (struct relation_part){tuple, tuple, set_make(ctx, cases.at, cases.n)});
    }
    return relation_make(ctx, parts.at, parts.n, (struct params){0});
}

static const struct relation *ordered(loom_ctx *ctx, const struct relation *a,
                                      const struct relation *b, bool is_strict)
{
    const struct relation *order = order_of(ctx, a, is_strict);
    if (a->n > 0 && a->parts[0].in)
        return relation_simplify(
            ctx, relation_compose(ctx, relation_compose(ctx, a, order), relation_reverse(ctx, b)));
    return relation_simplify(
        ctx, relation_intersect_range(ctx, relation_intersect_domain(ctx, order, a), b));
}

const struct relation *relation_lex_lt(loom_ctx *ctx, const struct relation *a,
                                       const struct relation *b)
{
    return ordered(ctx, a, b, true);
}

const struct relation *relation_lex_le(loom_ctx *ctx, const struct relation *a,
                                       const struct relation *b)
{
    return ordered(ctx, a, b, false);
}
