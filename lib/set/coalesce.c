#include "set/coalesce.h"

#include "set/congruence.h"
#include "set/query.h"
#include "set/simplify.h"

enum {
    /* A steeper tilt mostly stems from the range of a parameter, and would put it in the code. */
    MAX_TILT = 64,
    /* A part is compared with this many others, so that the work stays linear. */
    MAX_COMPARED = 64,
    /* Once this many parts have refused to merge, the rest get only a few tries each. */
    MANY_PARTS = 256,
    FEW_COMPARED = 4,
    /* The steps for one set, in case its queries are hard. The parts that are left stay apart. */
    BASE_STEPS = 100000,
    STEPS_PER_PART = 500
};

/* The constraints of conj, with each equality as two inequalities. */
static con_list halves(loom_ctx *ctx, const struct conj *conj)
{
    con_list list = {0};
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        if (con.modulus != CON_EQ) {
            LIST_PUSH(ctx, list, con);
            continue;
        }
        LIST_PUSH(ctx, list, con_normalize(ctx, con_ge(con.aff)));
        LIST_PUSH(ctx, list, con_normalize(ctx, con_ge(aff_neg(con.aff))));
    }
    return list;
}

const struct conj *set_hull(loom_ctx *ctx, const struct set *set, const struct conj *context)
{
    if (set->n <= 1)
        return set->n == 1 ? set->parts[0] : conj_false(ctx);
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj **facts = SCRATCH(ctx, const struct conj *, set->n);
    con_list candidates = {0};
    for (size_t i = 0; i < set->n; i++) {
        facts[i] = conj_intersect(ctx, set->parts[i], context);
        const con_list own = halves(ctx, set->parts[i]);
        for (size_t j = 0; j < own.n; j++) {
            const struct con con = own.at[j];
            size_t k = 0;
            while (k < candidates.n && (candidates.at[k].aff.form != con.aff.form ||
                                        candidates.at[k].modulus != con.modulus))
                k++;
            if (k == candidates.n)
                LIST_PUSH(ctx, candidates, con);
            else if (num_less(candidates.at[k].aff.constant, con.aff.constant))
                candidates.at[k] = con;
        }
    }
    size_t n = 0;
    for (size_t k = 0; k < candidates.n; k++) {
        size_t i = 0;
        while (i < set->n && conj_implies(ctx, facts[i], candidates.at[k]))
            i++;
        if (i == set->n)
            candidates.at[n++] = candidates.at[k];
    }
    const struct conj *hull = conj_from_normal(ctx, candidates.at, n);
    arena_release(&ctx->scratch, mark);
    return hull;
}

/* One of two parts to merge. */
struct side {
    const struct conj *facts; /* the part and the context */
    con_list all, cut;        /* its constraints, and those that the other part may break */
};

static void classify(loom_ctx *ctx, struct side *side, const struct side *other, con_list *valid)
{
    for (size_t i = 0; i < side->all.n; i++) {
        if (conj_implies(ctx, other->facts, side->all.at[i]))
            LIST_PUSH(ctx, *valid, side->all.at[i]);
        else
            LIST_PUSH(ctx, side->cut, side->all.at[i]);
    }
}

/* Whether no point of hull breaks a constraint of both sides. */
static bool is_covered(loom_ctx *ctx, const struct conj *hull, const struct side sides[2],
                       const struct conj *context)
{
    const con_list facts = cons_join(ctx, context, hull);
    for (size_t i = sides[0].cut.n; i-- > 0;) {
        struct con opposites[2];
        con_negate(ctx, sides[0].cut.at[i], opposites);
        facts.at[facts.n] = opposites[0];
        for (size_t j = sides[1].cut.n; j-- > 0;)
            if (!cons_imply(ctx, facts.at, facts.n + 1, sides[1].cut.at[j]))
                return false;
    }
    return true;
}

/*
 * If flat lies in the plane right next to a face of other, its constraints can be tilted about
 * that plane until they hold for other as well.
 */
static bool wrap(loom_ctx *ctx, const struct side *flat, const struct side *other, con_list *valid)
{
    for (size_t i = 0; i < other->cut.n; i++) {
        const struct con face = other->cut.at[i];
        const struct aff height = aff_shift(ctx, face.aff, 1);
        if (face.modulus != CON_GE || !conj_states(flat->facts, con_normalize(ctx, con_eq(height))))
            continue;
        const bool both_flat = conj_states(other->facts, con_normalize(ctx, con_eq(face.aff)));
        const size_t before = valid->n;
        for (size_t j = 0; j < flat->all.n; j++) {
            const struct con con = flat->all.at[j];
            num low = 0;
            if (con.modulus != CON_GE || con.aff.form == height.form ||
                con.aff.form == height.form->negated)
                continue;
            if (conj_lower_bound(ctx, other->facts, con.aff, &low) != EXTENT_FINITE ||
                num_less(low, num_from_int(ctx, -MAX_TILT)))
                low = -1;
            if (low == 0 || (low > 0 && !both_flat) || num_less(num_from_int(ctx, MAX_TILT), low))
                continue;
            const struct con tilted =
                con_normalize(ctx, con_ge(aff_combine(ctx, 1, con.aff, -low, height)));
            if (conj_implies(ctx, other->facts, tilted))
                LIST_PUSH(ctx, *valid, tilted);
        }
        return valid->n > before;
    }
    return false;
}

/* Adds what holds for both sides of the congruences and remainders that each has of its own. */
static void join_residues(loom_ctx *ctx, const struct side sides[2], con_list *valid)
{
    for (size_t i = 0; i < sides[0].cut.n; i++) {
        struct con joined;
        if (congruence_extend(ctx, sides[0].cut.at[i], sides[0].facts, sides[1].facts, &joined) ||
            remainders_join(ctx, sides[0].cut.at[i], sides[1].cut, &joined))
            LIST_PUSH(ctx, *valid, joined);
    }
}

/* Whether two parallel constraints leave a gap between the parts, over which none can merge. */
static bool are_apart(loom_ctx *ctx, const struct side sides[2])
{
    for (size_t i = 0; i < sides[0].all.n; i++) {
        const struct con a = sides[0].all.at[i];
        for (size_t j = 0; j < sides[1].all.n && a.modulus == CON_GE; j++) {
            const struct con b = sides[1].all.at[j];
            if (b.aff.form == a.aff.form->negated && b.modulus == CON_GE &&
                num_add(ctx, a.aff.constant, b.aff.constant) < -1)
                return true;
        }
    }
    return false;
}

/* The union of a and b, or NULL. */
static const struct conj *merge(loom_ctx *ctx, const struct conj *a, const struct conj *b,
                                const struct conj *context)
{
    struct side sides[2] = {{conj_intersect(ctx, a, context), halves(ctx, a), {0}},
                            {conj_intersect(ctx, b, context), halves(ctx, b), {0}}};
    con_list valid = {0};
    if (!sides[0].facts->has_lattice && !sides[1].facts->has_lattice && are_apart(ctx, sides))
        return NULL;
    classify(ctx, &sides[0], &sides[1], &valid);
    if (sides[0].cut.n == 0)
        return a;
    classify(ctx, &sides[1], &sides[0], &valid);
    if (sides[1].cut.n == 0)
        return b;
    join_residues(ctx, sides, &valid);
    const struct conj *hull = conj_make(ctx, valid.at, valid.n);
    if (!is_covered(ctx, hull, sides, context)) {
        if (!wrap(ctx, &sides[0], &sides[1], &valid) && !wrap(ctx, &sides[1], &sides[0], &valid))
            return NULL;
        hull = conj_make(ctx, valid.at, valid.n);
        if (!is_covered(ctx, hull, sides, context))
            return NULL;
    }
    return conj_gist(ctx, hull, context);
}

const struct set *set_coalesce(loom_ctx *ctx, const struct set *set, const struct conj *context)
{
    if (set->n <= 1 || ctx_is_thrifty(ctx))
        return set;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    const struct arena_mark pair_mark = arena_mark(&ctx->scratch);
    const uint64_t deadline = ctx->steps + BASE_STEPS + STEPS_PER_PART * set->n;
    size_t n = 0;
    for (size_t i = 0; i < set->n; i++) {
        /* No two of the first n merge. A merged part takes the earlier of the two places. */
        size_t at = n++;
        parts[at] = set->parts[i];
        for (size_t j = n; j-- > 0 && n - j <= (n > MANY_PARTS ? FEW_COMPARED : MAX_COMPARED);) {
            if (ctx->steps > deadline)
                break;
            const struct conj *merged = j == at ? NULL : merge(ctx, parts[j], parts[at], context);
            arena_release(&ctx->scratch, pair_mark);
            if (!merged)
                continue;
            const bool is_new = merged != parts[j];
            for (size_t k = j > at ? j : at; k + 1 < n; k++)
                parts[k] = parts[k + 1];
            at = j < at ? j : at;
            parts[at] = merged;
            n--;
            j = is_new ? n : 0;
        }
    }
    if (n < set->n)
        set = set_make(ctx, parts, n);
    arena_release(&ctx->scratch, mark);
    return set;
}

const struct set *set_gist(loom_ctx *ctx, const struct set *set, const struct conj *context)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    for (size_t i = 0; i < set->n; i++)
        parts[i] = conj_gist(ctx, set->parts[i], context);
    set = set_make(ctx, parts, set->n);
    arena_release(&ctx->scratch, mark);
    return set_coalesce(ctx, set, context);
}

static bool lies_in(loom_ctx *ctx, con_list cons, const struct conj *conj)
{
    for (size_t i = conj->n; i-- > 0;)
        if (!cons_imply(ctx, cons.at, cons.n, conj->cons[i]))
            return false;
    return true;
}

/* Whether the points that only the constraint at position keeps out lie in another part. */
static bool can_widen(loom_ctx *ctx, conj_list parts, size_t part, size_t position,
                      const struct conj *context)
{
    const con_list gained = cons_join(ctx, context, parts.at[part]);
    struct con opposites[2];
    for (size_t i = con_negate(ctx, parts.at[part]->cons[position], opposites); i-- > 0;) {
        gained.at[context->n + position] = opposites[i];
        size_t j = 0;
        while (j < parts.n && (j == part || !lies_in(ctx, gained, parts.at[j])))
            j++;
        if (j == parts.n)
            return false;
    }
    return true;
}

const struct set *set_widen_parts(loom_ctx *ctx, const struct set *set, const struct conj *context)
{
    if (set->n <= 1 || set->n > MAX_COMPARED || ctx_is_thrifty(ctx))
        return set;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj_list parts = {0};
    bool changed = false;
    for (size_t i = 0; i < set->n; i++)
        LIST_PUSH(ctx, parts, set->parts[i]);
    for (size_t i = parts.n; i-- > 0;) {
        for (size_t position = parts.at[i]->n; position-- > 0;) {
            if (!can_widen(ctx, parts, i, position, context))
                continue;
            parts.at[i] = conj_without(ctx, parts.at[i], position);
            changed = true;
        }
    }
    if (changed)
        set = set_coalesce(ctx, set_make(ctx, parts.at, parts.n), context);
    arena_release(&ctx->scratch, mark);
    return set;
}
