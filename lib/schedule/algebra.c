#include "schedule/algebra.h"

#include "set/coalesce.h"
#include "set/project.h"

const struct set *locals_swap(loom_ctx *ctx, const struct set *set, size_t a, size_t b)
{
    if (a == 0 || b == 0)
        return set;
    struct aff *values = SCRATCH(ctx, struct aff, a + b);
    for (size_t k = 0; k < a + b; k++)
        values[k] = aff_var(ctx, var_local(ctx, k < a ? k + b : k - a));
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, a + b, values));
}

struct aff aff_raise(loom_ctx *ctx, struct aff aff, size_t n, size_t distance)
{
    const struct aff *raised = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)distance, n);
    return aff_substitute(ctx, aff, subst_levels(LEVEL_LOCAL, n, raised));
}

const struct set *locals_raise(loom_ctx *ctx, const struct set *set, size_t distance)
{
    const uint32_t level = set_level(set);
    if (level < LEVEL_LOCAL || distance == 0)
        return set;
    if (level + distance >= LEVEL_END)
        ctx_fail(ctx, loom_error_limit, "the limit of %d coordinates in one set is exceeded",
                 LEVEL_END - LEVEL_LOCAL);
    const size_t n = level - LEVEL_LOCAL + 1;
    const struct aff *values = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)distance, n);
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, n, values));
}

static const struct set *keep_locals(loom_ctx *ctx, const struct set *set, size_t n)
{
    const uint32_t level = LEVEL_LOCAL + (uint32_t)n;
    return set_level(set) < level ? set : set_project(ctx, set, level);
}

static const struct relation *finish(loom_ctx *ctx, part_list parts, const struct relation *a,
                                     const struct relation *b)
{
    return relation_make(ctx, parts.at, parts.n,
                         params_merge(ctx, relation_params(a), relation_params(b)));
}

const struct relation *relation_union(loom_ctx *ctx, const struct relation *a,
                                      const struct relation *b)
{
    part_list parts = {0};
    for (size_t i = 0; i < a->n + b->n; i++)
        LIST_PUSH(ctx, parts, i < a->n ? a->parts[i] : b->parts[i - a->n]);
    return finish(ctx, parts, a, b);
}

/* What b says about these tuples: its part for them, and its parameter values. NULL if nothing. */
static const struct set *counterpart(loom_ctx *ctx, const struct relation *b,
                                     struct tuple_index index, const struct tuple *in,
                                     const struct tuple *out)
{
    const size_t own = tuple_index_find(index, in, out);
    const size_t shared = tuple_index_find(index, NULL, NULL);
    if (own == SIZE_MAX)
        return shared == SIZE_MAX ? NULL : b->parts[shared].set;
    if (shared == SIZE_MAX || shared == own)
        return b->parts[own].set;
    return set_union(ctx, b->parts[own].set, b->parts[shared].set);
}

enum side { SIDE_BOTH, SIDE_DOMAIN, SIDE_RANGE };

static part_list restrict_parts(loom_ctx *ctx, const struct relation *a, const struct relation *b,
                                enum side side)
{
    const struct tuple_index index = relation_index(ctx, b);
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        struct relation_part part = a->parts[i];
        const struct set *other = counterpart(ctx, b, index, side == SIDE_BOTH ? part.in : NULL,
                                              side == SIDE_DOMAIN ? part.in : part.out);
        if (!other)
            continue;
        if (side == SIDE_RANGE)
            other = locals_raise(ctx, other, part.in->n);
        part.set = set_intersect(ctx, part.set, other);
        LIST_PUSH(ctx, parts, part);
    }
    return parts;
}

const struct relation *relation_intersect(loom_ctx *ctx, const struct relation *a,
                                          const struct relation *b)
{
    part_list parts = restrict_parts(ctx, a, b, SIDE_BOTH);
    const struct set *values = relation_find(a, NULL, NULL);
    for (size_t i = 0; values && i < b->n; i++) {
        struct relation_part part = b->parts[i];
        part.set = set_intersect(ctx, part.set, values);
        if (part.out)
            LIST_PUSH(ctx, parts, part);
    }
    return finish(ctx, parts, a, b);
}

const struct relation *relation_intersect_domain(loom_ctx *ctx, const struct relation *a,
                                                 const struct relation *b)
{
    return finish(ctx, restrict_parts(ctx, a, b, SIDE_DOMAIN), a, b);
}

const struct relation *relation_intersect_range(loom_ctx *ctx, const struct relation *a,
                                                const struct relation *b)
{
    return finish(ctx, restrict_parts(ctx, a, b, SIDE_RANGE), a, b);
}

const struct relation *relation_subtract(loom_ctx *ctx, const struct relation *a,
                                         const struct relation *b)
{
    const struct tuple_index index = relation_index(ctx, b);
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        struct relation_part part = a->parts[i];
        const struct set *other = counterpart(ctx, b, index, part.in, part.out);
        if (other)
            part.set = set_subtract(ctx, part.set, other);
        LIST_PUSH(ctx, parts, part);
    }
    return finish(ctx, parts, a, b);
}

/* Works over the coordinates [first.in, second.out, the shared ones]. */
static struct relation_part compose_parts(loom_ctx *ctx, const struct relation_part *first,
                                          const struct relation_part *second)
{
    const size_t n_in = tuple_size(first->in);
    const size_t n_shared = first->out->n;
    const size_t n_kept = n_in + second->out->n;
    const struct aff *shared = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n_kept, n_shared);
    const struct set *left = set_substitute(
        ctx, first->set, subst_levels(LEVEL_LOCAL + (uint32_t)n_in, n_shared, shared));
    const struct set *right =
        locals_raise(ctx, locals_swap(ctx, second->set, n_shared, second->out->n), n_in);
    return (struct relation_part){first->in, second->out,
                                  keep_locals(ctx, set_intersect(ctx, left, right), n_kept)};
}

const struct relation *relation_compose(loom_ctx *ctx, const struct relation *a,
                                        const struct relation *b)
{
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        ctx_spend(ctx, 1 + b->n / 64);
        for (size_t j = 0; j < b->n; j++)
            if (a->parts[i].out == b->parts[j].in)
                LIST_PUSH(ctx, parts, compose_parts(ctx, &a->parts[i], &b->parts[j]));
    }
    return finish(ctx, parts, a, b);
}

/* Changes each part; one whose set becomes NULL is dropped. */
static const struct relation *change_parts(loom_ctx *ctx, const struct relation *a,
                                           void (*change)(loom_ctx *ctx, struct relation_part *))
{
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        struct relation_part part = a->parts[i];
        change(ctx, &part);
        if (part.set)
            LIST_PUSH(ctx, parts, part);
    }
    return finish(ctx, parts, a, a);
}

static void reverse_part(loom_ctx *ctx, struct relation_part *part)
{
    *part = (struct relation_part){part->out, part->in,
                                   locals_swap(ctx, part->set, part->in->n, part->out->n)};
}

const struct relation *relation_reverse(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, reverse_part);
}

static void keep_domain(loom_ctx *ctx, struct relation_part *part)
{
    *part = (struct relation_part){NULL, part->in, keep_locals(ctx, part->set, part->in->n)};
}

const struct relation *relation_domain(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, keep_domain);
}

const struct relation *relation_range(loom_ctx *ctx, const struct relation *a)
{
    return relation_domain(ctx, relation_reverse(ctx, a));
}

static void wrap_part(loom_ctx *ctx, struct relation_part *part)
{
    *part = (struct relation_part){NULL, tuple_nested(ctx, NULL, part->in, part->out), part->set};
}

const struct relation *relation_wrap(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, wrap_part);
}

static void unwrap_part(loom_ctx *ctx, struct relation_part *part)
{
    (void)ctx;
    if (part->out && part->out->domain)
        *part = (struct relation_part){part->out->domain, part->out->range, part->set};
    else
        part->set = NULL;
}

const struct relation *relation_unwrap(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, unwrap_part);
}

static void keep_params(loom_ctx *ctx, struct relation_part *part)
{
    *part = (struct relation_part){.set = keep_locals(ctx, part->set, 0)};
}

const struct relation *relation_project_to_params(loom_ctx *ctx, const struct relation *a)
{
    const struct relation_part never = {.set = set_empty(ctx)};
    return a->n ? change_parts(ctx, a, keep_params)
                : relation_make(ctx, &never, 1, relation_params(a));
}

static void simplify_part(loom_ctx *ctx, struct relation_part *part)
{
    part->set = set_simplify(ctx, part->set);
}

const struct relation *relation_simplify(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, simplify_part);
}

static void take_deltas(loom_ctx *ctx, struct relation_part *part)
{
    const size_t n = part->out->n;
    const struct aff *x = aff_variables(ctx, LEVEL_LOCAL, 2 * n);
    struct aff *values = SCRATCH(ctx, struct aff, 2 * n);
    for (size_t k = 0; k < n; k++) {
        values[k] = x[n + k];
        values[n + k] = aff_add(ctx, x[n + k], x[k]);
    }
    const struct set *set =
        part->in == part->out
            ? set_substitute(ctx, part->set, subst_levels(LEVEL_LOCAL, 2 * n, values))
            : NULL;
    *part = (struct relation_part){NULL, part->out,
                                   set ? set_simplify(ctx, keep_locals(ctx, set, n)) : NULL};
}

const struct relation *relation_deltas(loom_ctx *ctx, const struct relation *a)
{
    return change_parts(ctx, a, take_deltas);
}

const struct relation *relation_gist(loom_ctx *ctx, const struct relation *a,
                                     const struct relation *b)
{
    const struct tuple_index index = relation_index(ctx, b);
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        struct relation_part part = a->parts[i];
        const struct set *context = counterpart(ctx, b, index, part.in, part.out);
        if (context && set_is_subset(ctx, context, part.set))
            part.set = set_universe(ctx);
        else if (context)
            part.set = set_gist(ctx, part.set,
                                set_hull(ctx, set_simplify(ctx, context), conj_universe(ctx)));
        LIST_PUSH(ctx, parts, part);
    }
    return finish(ctx, parts, a, b);
}

const struct relation *relation_project_out(loom_ctx *ctx, const struct relation *a, size_t first,
                                            size_t n)
{
    part_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        struct relation_part part = a->parts[i];
        const size_t size = tuple_size(part.out);
        if (first + n > size)
            ctx_fail(ctx, loom_error_invalid, "%s[...] has only %zu coordinates",
                     tuple_name(part.out), size);
        struct aff *values = SCRATCH(ctx, struct aff, size);
        for (size_t k = 0; k < size; k++)
            values[k] = aff_var(ctx, var_local(ctx, k < first       ? k
                                                    : k < first + n ? size - n + k - first
                                                                    : k - n));
        if (n > 0)
            part = (struct relation_part){
                NULL, tuple_flat(ctx, part.out->id, size - n),
                keep_locals(ctx,
                            set_substitute(ctx, part.set, subst_levels(LEVEL_LOCAL, size, values)),
                            size - n)};
        LIST_PUSH(ctx, parts, part);
    }
    return finish(ctx, parts, a, a);
}

const struct relation *relation_project_out_param(loom_ctx *ctx, const struct relation *a,
                                                  const struct var *param)
{
    struct relation_part *parts = SCRATCH(ctx, struct relation_part, a->n);
    for (size_t i = 0; i < a->n; i++) {
        parts[i] = a->parts[i];
        const size_t n = tuple_size(parts[i].in) + tuple_size(parts[i].out);
        const struct aff hidden = aff_var(ctx, var_local(ctx, n));
        parts[i].set =
            keep_locals(ctx, set_substitute(ctx, parts[i].set, subst_var(param, &hidden)), n);
    }
    const struct var **kept = STORE(ctx, const struct var *, a->n_params);
    size_t n_kept = 0;
    for (size_t k = 0; k < a->n_params; k++)
        if (a->params[k] != param)
            kept[n_kept++] = a->params[k];
    return relation_make(ctx, parts, a->n, (struct params){n_kept, kept});
}

bool relation_is_empty(loom_ctx *ctx, const struct relation *a)
{
    for (size_t i = 0; i < a->n; i++)
        if (!set_is_empty(ctx, a->parts[i].set))
            return false;
    return true;
}

bool relation_is_subset(loom_ctx *ctx, const struct relation *a, const struct relation *b)
{
    const struct tuple_index index = relation_index(ctx, b);
    for (size_t i = 0; i < a->n; i++) {
        const struct relation_part *part = &a->parts[i];
        const struct set *other = counterpart(ctx, b, index, part->in, part->out);
        if (other ? !set_is_subset(ctx, part->set, other) : !set_is_empty(ctx, part->set))
            return false;
    }
    return true;
}

bool relation_is_equal(loom_ctx *ctx, const struct relation *a, const struct relation *b)
{
    return relation_is_subset(ctx, a, b) && relation_is_subset(ctx, b, a);
}
