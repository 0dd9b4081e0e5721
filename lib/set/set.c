#include "set/set.h"

#include "base/limits.h"
#include "set/coalesce.h"
#include "set/pool.h"
#include "set/query.h"
#include "set/simplify.h"

enum { FEW_PARTS = 16 };

void set_check_size(loom_ctx *ctx, size_t n)
{
    if (n > LIMIT_DISJUNCTS)
        ctx_fail(ctx, loom_error_limit, "a set needs more than the limit of %d disjuncts",
                 LIMIT_DISJUNCTS);
}

static struct set *allocate(loom_ctx *ctx, size_t n)
{
    struct set *set = arena_alloc(ctx, &ctx->store, sizeof *set + n * sizeof(const struct conj *));
    *set = (struct set){0};
    return set;
}

static bool has_part(const struct set *set, const struct conj *conj)
{
    for (size_t i = 0; i < set->n; i++)
        if (set->parts[i] == conj)
            return true;
    return false;
}

const struct set *set_from_conj(loom_ctx *ctx, const struct conj *conj)
{
    struct conj_notes *notes = conj_notes(ctx, conj);
    if (!notes->as_set) {
        struct set *set = allocate(ctx, 1);
        if (!conj->is_false)
            set->parts[set->n++] = conj;
        notes->as_set = set;
    }
    return notes->as_set;
}

/* Leaves out the parts that are plainly false or repeated, in linear time. */
static void add_many(loom_ctx *ctx, struct set *set, const struct conj *const *parts, size_t n)
{
    for (size_t i = 0; i < n; i++)
        conj_notes(ctx, parts[i])->is_listed = parts[i]->is_false;
    for (size_t i = 0; i < n; i++) {
        struct conj_notes *notes = conj_notes(ctx, parts[i]);
        if (!notes->is_listed)
            set->parts[set->n++] = parts[i];
        notes->is_listed = true;
    }
}

const struct set *set_make(loom_ctx *ctx, const struct conj *const *parts, size_t n)
{
    if (n <= 1)
        return set_from_conj(ctx, n == 1 ? parts[0] : conj_false(ctx));
    set_check_size(ctx, n);
    ctx_spend(ctx, 1 + n / 8);
    for (size_t i = 0; i < n; i++)
        if (parts[i]->n == 0)
            return set_universe(ctx);
    struct set *set = allocate(ctx, n);
    if (n > FEW_PARTS)
        add_many(ctx, set, parts, n);
    for (size_t i = 0; i < n && n <= FEW_PARTS; i++)
        if (!parts[i]->is_false && !has_part(set, parts[i]))
            set->parts[set->n++] = parts[i];
    return set->n > 1 ? set : set_make(ctx, set->parts, set->n);
}

const struct set *set_with_origin(loom_ctx *ctx, const struct set *set, const struct set *origin,
                                  uint32_t hidden_level)
{
    struct set *copy = allocate(ctx, set->n);
    *copy = (struct set){set->n, origin, hidden_level};
    for (size_t i = 0; i < set->n; i++)
        copy->parts[i] = set->parts[i];
    return copy;
}

const struct set *set_empty(loom_ctx *ctx)
{
    return set_from_conj(ctx, conj_false(ctx));
}

const struct set *set_universe(loom_ctx *ctx)
{
    return set_from_conj(ctx, conj_universe(ctx));
}

const struct set *set_from_con(loom_ctx *ctx, struct con con)
{
    return set_from_conj(ctx, conj_make(ctx, &con, 1));
}

/* Makes a set of parts, and releases the scratch memory that they were gathered in. */
static const struct set *finish(loom_ctx *ctx, conj_list parts, struct arena_mark mark)
{
    const struct set *set = set_make(ctx, parts.at, parts.n);
    arena_release(&ctx->scratch, mark);
    return set;
}

const struct set *set_union(loom_ctx *ctx, const struct set *a, const struct set *b)
{
    if (a->n == 0 || b->n == 0)
        return a->n == 0 ? b : a;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj_list parts = {0};
    for (size_t i = 0; i < a->n + b->n; i++)
        LIST_PUSH(ctx, parts, i < a->n ? a->parts[i] : b->parts[i - a->n]);
    return finish(ctx, parts, mark);
}

const struct set *set_intersect(loom_ctx *ctx, const struct set *a, const struct set *b)
{
    if (set_is_plain_universe(a) || a == b)
        return b;
    if (set_is_plain_universe(b))
        return a;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj_list parts = {0};
    for (size_t i = 0; i < a->n; i++) {
        for (size_t j = 0; j < b->n; j++) {
            const struct conj *both = conj_intersect(ctx, a->parts[i], b->parts[j]);
            /* Products of unions are mostly empty, and would multiply again. */
            if (both->is_false ||
                (a->n > 1 && b->n > 1 && conj_excludes(ctx, conj_universe(ctx), both)))
                continue;
            set_check_size(ctx, parts.n + 1);
            LIST_PUSH(ctx, parts, both);
        }
    }
    return finish(ctx, parts, mark);
}

const struct set *set_restrict(loom_ctx *ctx, const struct set *set, const struct conj *conj)
{
    return set_intersect(ctx, set, set_from_conj(ctx, conj));
}

void conj_subtract(loom_ctx *ctx, const struct conj *a, const struct conj *b,
                   const struct conj *context, conj_list *parts)
{
    const struct conj *facts = conj_intersect(ctx, a, context);
    if (conj_excludes(ctx, facts, b)) {
        LIST_PUSH(ctx, *parts, a);
        return;
    }
    b = conj_drop_implied(ctx, b, facts);
    for (size_t i = 0; i < b->n; i++) {
        struct con opposites[2];
        const size_t n = con_negate(ctx, b->cons[i], opposites);
        for (size_t j = 0; j < n; j++)
            if (n == 1 || !conj_excludes_con(ctx, conj_intersect(ctx, a, context), opposites[j]))
                LIST_PUSH(ctx, *parts, conj_add(ctx, a, opposites[j]));
        a = conj_add(ctx, a, b->cons[i]);
    }
    set_check_size(ctx, parts->n);
}

const struct set *set_subtract_in(loom_ctx *ctx, const struct set *a, const struct set *b,
                                  const struct conj *context)
{
    for (size_t j = 0; j < b->n && a->n > 0; j++) {
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        conj_list parts = {0};
        for (size_t i = 0; i < a->n; i++)
            conj_subtract(ctx, a->parts[i], b->parts[j], context, &parts);
        a = finish(ctx, parts, mark);
    }
    return a;
}

const struct set *set_subtract(loom_ctx *ctx, const struct set *a, const struct set *b)
{
    return set_subtract_in(ctx, a, b, conj_universe(ctx));
}

const struct set *set_disjoint(loom_ctx *ctx, const struct set *set, const struct conj *context)
{
    const struct set *result = set_make(ctx, set->parts, set->n > 0);
    for (size_t i = 1; i < set->n; i++)
        result = set_union(ctx, result,
                           set_subtract_in(ctx, set_from_conj(ctx, set->parts[i]),
                                           set_make(ctx, set->parts, i), context));
    return result;
}

const struct set *set_complement(loom_ctx *ctx, const struct set *set)
{
    return set_subtract(ctx, set_universe(ctx), set);
}

const struct set *set_substitute(loom_ctx *ctx, const struct set *set, struct subst subst)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++)
        LIST_PUSH(ctx, parts, conj_substitute(ctx, set->parts[i], subst));
    return finish(ctx, parts, mark);
}

bool set_is_empty(loom_ctx *ctx, const struct set *set)
{
    for (size_t i = 0; i < set->n; i++)
        if (!conj_is_empty(ctx, set->parts[i]))
            return false;
    return true;
}

bool set_is_subset(loom_ctx *ctx, const struct set *a, const struct set *b)
{
    for (size_t i = 0; i < a->n; i++)
        if (!has_part(b, a->parts[i]) &&
            !set_is_empty(ctx, set_subtract(ctx, set_from_conj(ctx, a->parts[i]), b)))
            return false;
    return true;
}

bool set_involves(const struct set *set, const struct var *var)
{
    for (size_t i = 0; i < set->n; i++)
        if (conj_involves(set->parts[i], var))
            return true;
    return false;
}

bool set_has_floors(const struct set *set)
{
    for (size_t i = 0; i < set->n; i++)
        if (set->parts[i]->floored)
            return true;
    return false;
}

uint32_t set_level(const struct set *set)
{
    uint32_t level = 0;
    for (size_t i = 0; i < set->n; i++)
        level = set->parts[i]->level > level ? set->parts[i]->level : level;
    return level;
}

bool set_is_plain_equal(const struct set *a, const struct set *b)
{
    for (size_t i = 0; i < a->n && a->n == b->n; i++)
        if (a->parts[i] != b->parts[i] && !has_part(b, a->parts[i]))
            return false;
    return a->n == b->n;
}

const struct set *set_simplify(loom_ctx *ctx, const struct set *set)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++)
        if (!conj_is_empty(ctx, set->parts[i]))
            LIST_PUSH(ctx, parts, set->parts[i]);
    return set_gist(ctx, finish(ctx, parts, mark), conj_universe(ctx));
}
