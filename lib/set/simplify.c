#include "set/simplify.h"

#include <string.h>

#include "set/extremum.h"
#include "set/floors.h"
#include "set/lattice.h"
#include "set/pool.h"
#include "set/query.h"

/* The needed constraints of this many or more are worth remembering for the whole call. */
enum { LONG_CONJ = 8 };
enum { MAX_ROUNDS = 12 };

static struct con *copy_cons(loom_ctx *ctx, const struct conj *conj)
{
    return memcpy(SCRATCH(ctx, struct con, conj->n), conj->cons, conj->n * sizeof(struct con));
}

static struct con apply_equality(loom_ctx *ctx, struct con con, struct aff equality)
{
    return con_cancel(ctx, con, equality, form_top(equality.form).var);
}

static const struct conj *use_equalities(loom_ctx *ctx, const struct conj *conj)
{
    struct con *cons = copy_cons(ctx, conj);
    bool changed = false;
    for (size_t i = conj->n; i-- > 0;) {
        if (cons[i].modulus != CON_EQ)
            continue;
        const struct var *top = form_top(cons[i].aff.form).var;
        for (size_t j = 0; j < conj->n; j++) {
            if (j == i || !form_involves(cons[j].aff.form, top))
                continue;
            cons[j] = apply_equality(ctx, cons[j], cons[i].aff);
            changed = true;
        }
    }
    return changed ? conj_from_normal(ctx, cons, conj->n) : conj;
}

/* Uses the equalities of the context where that makes con no longer, and its congruences. */
static struct con use_context(loom_ctx *ctx, struct con con, const struct conj *context)
{
    for (size_t i = context->n; i-- > 0;) {
        const struct con fact = context->cons[i];
        if (fact.modulus != CON_EQ || !form_involves(con.aff.form, form_top(fact.aff.form).var))
            continue;
        const struct con other = apply_equality(ctx, con, fact.aff);
        if (other.aff.form->n < con.aff.form->n ||
            (other.aff.form->n == con.aff.form->n && form_top(fact.aff.form).coef == 1))
            con = other;
    }
    if (con.modulus <= 0)
        return con;
    const struct aff reduced = lattice_reduce(ctx, context, con.aff, con.modulus);
    const bool is_better =
        reduced.form->level < con.aff.form->level || reduced.form->n < con.aff.form->n;
    return is_better ? con_normalize(ctx, con_multiple(reduced, con.modulus)) : con;
}

/* Adds the constant bounds that facts state for term to low and high. */
static bool add_stated_range(loom_ctx *ctx, con_list facts, struct term term, num *low, num *high)
{
    num ends[2] = {0, 0};
    unsigned found = 0;
    for (size_t i = 0; i < facts.n && facts.at[i].aff.form->level <= term.var->level; i++) {
        const struct con fact = facts.at[i];
        if (fact.aff.form->n != 1 || fact.aff.form->terms[0].var != term.var ||
            fact.modulus != CON_GE)
            continue;
        const unsigned is_upper = fact.aff.form->terms[0].coef < 0;
        ends[is_upper] = is_upper ? fact.aff.constant : -fact.aff.constant;
        found |= 1U << is_upper;
    }
    if (found != 3)
        return false;
    *low = num_add(ctx, *low, num_mul(ctx, term.coef, ends[term.coef < 0]));
    *high = num_add(ctx, *high, num_mul(ctx, term.coef, ends[term.coef > 0]));
    return true;
}

/* The bits of the variables for which the facts may state a constant range. */
static uint64_t ranged_variables(con_list facts)
{
    uint64_t ranged = 0;
    for (size_t i = 0; i + 1 < facts.n; i++)
        if (facts.at[i].aff.form->n == 1 && facts.at[i + 1].aff.form->n == 1 &&
            facts.at[i].aff.form->support == facts.at[i + 1].aff.form->support)
            ranged |= facts.at[i].aff.form->support;
    return ranged;
}

/* d x + r >= 0 is x + floor(r / d) >= 0, and the range of r may fix that floor. */
static struct con drop_small_terms(loom_ctx *ctx, struct con con, con_list facts, uint64_t ranged)
{
    const struct form *form = con.aff.form;
    /* A term with coefficient 1 or -1 is part of r for every d, so it needs a range. */
    for (size_t i = 0; i < form->n; i++)
        if (num_abs(form->terms[i].coef) == 1 && (form->terms[i].var->support & ~ranged))
            return con;
    for (size_t i = form->n > 1 ? form->n : 0; i-- > 0;) {
        const num divisor = num_abs(form->terms[i].coef);
        num low = con.aff.constant;
        num high = low;
        if (divisor == 1)
            continue;
        struct term *large = SCRATCH(ctx, struct term, form->n);
        size_t n_large = 0;
        size_t j = 0;
        for (; j < form->n; j++) {
            const struct term term = form->terms[j];
            if (num_mod(ctx, term.coef, divisor) == 0)
                large[n_large++] = (struct term){term.var, num_floor_div(ctx, term.coef, divisor)};
            else if (!add_stated_range(ctx, facts, term, &low, &high))
                break;
        }
        if (j < form->n)
            continue;
        const num quotient = num_floor_div(ctx, low, divisor);
        if (quotient == num_floor_div(ctx, high, divisor))
            return con_normalize(ctx, con_ge(aff_from_terms(ctx, large, n_large, quotient)));
    }
    return con;
}

static struct con use_lattice(loom_ctx *ctx, struct con con, const struct conj *lattice)
{
    con = lattice_drop_exact_floors(ctx, lattice, con);
    if (con.modulus != CON_GE)
        return con;
    const struct residue residue = lattice_residue(ctx, lattice, con.aff);
    if (residue.modulus == 0)
        return con_normalize(ctx, con_ge(aff_constant(ctx, residue.value)));
    return con_ge(aff_shift(ctx, con.aff, -residue.value));
}

static const struct conj *simplify_once(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context)
{
    if (conj->has_lattice)
        conj = lattice_triangulate(ctx, use_equalities(ctx, conj));
    con_list facts = cons_join(ctx, context, conj);
    if (context->n > 0 ? !cons_arrange(ctx, facts.at, &facts.n) : conj->is_false)
        return conj_false(ctx);
    /* Not that of facts: an equality made of two inequalities would vouch for one of them. */
    const struct conj *given = lattice_of(ctx, context);
    const struct conj *lattice = conj_intersect(ctx, lattice_of(ctx, conj), given);
    const uint64_t ranged = ranged_variables(facts);
    struct con *cons = copy_cons(ctx, conj);
    bool changed = false;
    for (size_t i = conj->n; i-- > 0;) {
        if (context->has_lattice)
            cons[i] = use_context(ctx, cons[i], context);
        if (lattice->has_lattice)
            cons[i] = use_lattice(ctx, cons[i], lattice);
        if (cons[i].modulus == CON_GE)
            cons[i] = drop_small_terms(ctx, cons[i], facts, ranged);
        changed |= !con_equal(cons[i], conj->cons[i]);
    }
    return changed ? conj_from_normal(ctx, cons, conj->n) : conj;
}

/*
 * Whether conj has only coefficients 1 and -1, no congruence, and no equality whose innermost
 * variable occurs elsewhere. No rewriting shortens that.
 */
static bool is_elementary(const struct conj *conj)
{
    uint64_t seen = 0;
    uint64_t shared = 0;
    uint64_t defined = 0;
    for (const struct con *con = conj->cons; con < conj->cons + conj->n; con++) {
        const struct form *form = con->aff.form;
        if (con->modulus > 0)
            return false;
        for (size_t j = 0; j < form->n; j++)
            if (num_abs(form->terms[j].coef) != 1)
                return false;
        shared |= seen & form->support;
        seen |= form->support;
        defined |= con->modulus == CON_EQ ? form_top(form).var->bit : 0;
    }
    return !(defined & shared);
}

const struct conj *conj_simplify(loom_ctx *ctx, const struct conj *conj, const struct conj *context)
{
    if (conj->n == 0 || conj->is_false)
        return conj;
    const bool is_alone = context->n == 0 && (ctx->shortcuts & SHORTCUT_MEMO);
    struct conj_notes *notes = conj_notes(ctx, conj);
    if (is_alone && notes->simplified)
        return notes->simplified;
    if (!conj->floored &&
        !(context->has_lattice && (lattice_of(ctx, context)->support & conj->support)) &&
        is_elementary(conj))
        return conj;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct conj *result = conj;
    const struct conj *before = NULL;
    for (int round = 0; round < MAX_ROUNDS && result != before && !result->is_false; round++) {
        before = result;
        result = recently(ctx, RECENT_SIMPLIFY, simplify_once, before, context);
    }
    arena_release(&ctx->scratch, mark);
    if (is_alone)
        notes->simplified = conj_notes(ctx, result)->simplified = result;
    return result;
}

static const struct conj *drop_implied(loom_ctx *ctx, const struct conj *conj,
                                       const struct conj *context)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, context->n + conj->n);
    memcpy(cons, context->cons, context->n * sizeof *cons);
    struct con *own = memcpy(cons + context->n, conj->cons, conj->n * sizeof *cons);
    size_t n = conj->n;
    /* Inner and longer constraints come last, and are the first to go. */
    for (size_t i = n; i-- > 0;) {
        const struct con con = own[i];
        memmove(own + i, own + i + 1, (n - 1 - i) * sizeof *own);
        if (cons_imply(ctx, cons, context->n + n - 1, con)) {
            n--;
        } else {
            memmove(own + i + 1, own + i, (n - 1 - i) * sizeof *own);
            own[i] = con;
        }
    }
    conj = conj_select(ctx, conj, own, n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

const struct conj *conj_drop_implied(loom_ctx *ctx, const struct conj *conj,
                                     const struct conj *context)
{
    if (conj->n == 0 || conj->is_false)
        return conj;
    if (conj->n < LONG_CONJ)
        return recently(ctx, RECENT_NEEDED, drop_implied, conj, context);
    const struct memo_key key = {MEMO_NEEDED, conj, context};
    const struct conj *known = memo_find(ctx, key);
    return known ? known : memo_keep(ctx, key, drop_implied(ctx, conj, context));
}

/* Without the constraints that the context states itself, which is most of them. */
static const struct conj *drop_stated(loom_ctx *ctx, const struct conj *conj,
                                      const struct conj *context)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = SCRATCH(ctx, struct con, conj->n);
    size_t n = 0;
    for (size_t i = 0; i < conj->n; i++)
        if (!conj_states(context, conj->cons[i]))
            cons[n++] = conj->cons[i];
    conj = conj_select(ctx, conj, cons, n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

const struct conj *conj_gist(loom_ctx *ctx, const struct conj *conj, const struct conj *context)
{
    if (conj->n == 0 || conj->is_false)
        return conj;
    const struct memo_key key = {MEMO_GIST, conj, context};
    const struct conj *result = memo_find(ctx, key);
    if (result)
        return result;
    result = drop_stated(ctx, conj, context);
    if (result->floored)
        result = conj_simplify_floors(ctx, conj_simplify(ctx, result, context), context);
    result = conj_simplify(ctx, result, context);
    if (result->n > 0 && conj_excludes(ctx, context, result))
        result = conj_false(ctx);
    return memo_keep(ctx, key, conj_drop_implied(ctx, result, context));
}

const struct conj *conj_detect_equalities(loom_ctx *ctx, const struct conj *conj,
                                          const struct conj *context)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct con *cons = copy_cons(ctx, conj);
    for (size_t i = 0; i < conj->n; i++)
        if (cons[i].modulus == CON_GE)
            cons[i].aff = aff_shift(ctx, cons[i].aff, -1);
    /* One point that meets every inequality with room to spare settles the usual case. */
    if (conj_excludes(ctx, context, conj_from_normal(ctx, cons, conj->n))) {
        const struct conj *facts = conj_intersect(ctx, conj, context);
        cons = copy_cons(ctx, conj);
        for (size_t i = 0; i < conj->n; i++)
            if (cons[i].modulus == CON_GE &&
                conj_excludes_con(ctx, facts, con_ge(aff_shift(ctx, cons[i].aff, -1))))
                cons[i] = con_normalize(ctx, con_eq(cons[i].aff));
        conj = conj_from_normal(ctx, cons, conj->n);
    }
    arena_release(&ctx->scratch, mark);
    return conj;
}
