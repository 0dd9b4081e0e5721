#include "set/floors.h"

#include "set/lattice.h"
#include "set/pool.h"
#include "set/query.h"

enum { MAX_FLOORS_IN_FACTS = 12 };

const struct conj *floor_definition(loom_ctx *ctx, const struct var *floor, struct aff value)
{
    const struct aff rest = aff_combine(ctx, 1, floor->numerator, -floor->divisor, value);
    const struct aff room = aff_shift(ctx, aff_neg(rest), num_add(ctx, floor->divisor, -1));
    return conj_make(ctx, (const struct con[]){con_ge(rest), con_ge(room)}, 2);
}

size_t form_count_floors(const struct form *form)
{
    size_t n = 0;
    for (size_t i = 0; form->floored && i < form->n; i++)
        n += form->terms[i].var->n_floors;
    return n;
}

const struct var *form_find_floor(const struct form *form, uint32_t level)
{
    for (size_t i = form->floored ? form->n : 0; i-- > 0 && form->terms[i].var->level >= level;) {
        const struct var *var = form->terms[i].var;
        if (var->divisor == 0)
            continue;
        const struct var *nested = form_find_floor(var->numerator.form, level);
        return nested ? nested : var;
    }
    return NULL;
}

/* Both of these move rest by a multiple of the divisor into [0, divisor), if it always fits. */
static bool fits_stated_block(loom_ctx *ctx, const struct conj *facts, num divisor,
                              struct aff *rest)
{
    for (size_t i = facts->n; i-- > 0 && facts->cons[i].aff.form->level >= rest->form->level;) {
        const struct con lower = facts->cons[i];
        if (lower.aff.form != rest->form || lower.modulus != CON_GE)
            continue;
        const num low = num_sub(ctx, rest->constant, lower.aff.constant);
        const struct aff moved =
            aff_shift(ctx, *rest, num_sub(ctx, num_mod(ctx, low, divisor), low));
        if (!conj_states(facts, con_ge(aff_shift(ctx, aff_neg(moved), num_add(ctx, divisor, -1)))))
            return false;
        *rest = moved;
        return true;
    }
    return false;
}

static bool fits_block(loom_ctx *ctx, const struct var *floor, const struct conj *facts,
                       num divisor, struct aff *rest)
{
    num sample = 0;
    /* Any one value names the block, and costs less than the least. */
    if (conj_sample(ctx, facts, *rest, &sample)) {
        const struct aff moved =
            aff_shift(ctx, *rest, num_sub(ctx, num_mod(ctx, sample, divisor), sample));
        const struct con beyond = con_normalize(ctx, con_ge(aff_shift(ctx, moved, -divisor)));
        if (!conj_excludes_con(ctx, facts, beyond) ||
            !conj_implies(ctx, facts, con_normalize(ctx, con_ge(moved))))
            return false;
        *rest = moved;
        return true;
    }
    num block = 0;
    if (conj_lower_bound(ctx, facts, aff_floor(ctx, *rest, divisor), &block) != EXTENT_FINITE)
        return false;
    /* The rational bound may be one short, if the floor is constrained itself. */
    for (int tries = conj_involves(facts, floor) ? 2 : 1; tries > 0; tries--) {
        const struct aff moved = aff_shift(ctx, *rest, -num_mul(ctx, block, divisor));
        const struct con beyond = con_normalize(ctx, con_ge(aff_shift(ctx, moved, -divisor)));
        if (conj_excludes_con(ctx, facts, beyond)) {
            *rest = moved;
            return true;
        }
        if (tries == 1 || !conj_implies(ctx, facts, beyond))
            return false;
        block = num_add(ctx, block, 1);
    }
    return false;
}

/* A quick test for scale * numerator = part (mod scale * divisor), on the lattice of facts. */
static bool may_be_congruent(loom_ctx *ctx, const struct var *floor, num scale,
                             const struct form *part, const struct conj *facts)
{
    const struct conj *lattice = lattice_of(ctx, facts);
    const num modulus = num_mul(ctx, floor->divisor, scale);
    const struct form *forms[] = {floor->numerator.form, part};
    for (size_t k = 0; k < 2; k++) {
        for (size_t i = 0; i < forms[k]->n; i++) {
            const struct var *var = forms[k]->terms[i].var;
            const num difference =
                num_combine(ctx, scale, form_coef(forms[0], var), -1, form_coef(part, var));
            if (num_mod(ctx, difference, modulus) != 0 && !conj_involves(lattice, var))
                return false;
        }
    }
    return true;
}

/*
 * If the numerator is part plus a multiple of the divisor, and part stays between two such
 * multiples, then the floor is an exact quotient.
 */
static bool resolve_with(loom_ctx *ctx, const struct var *floor, const struct form *part,
                         const struct conj *facts, struct aff *value)
{
    struct aff numerator = floor->numerator;
    num divisor = floor->divisor;
    struct aff rest = {part, 0};
    if (!may_be_congruent(ctx, floor, 1, part, facts) ||
        !lattice_remainder(ctx, facts, aff_sub(ctx, numerator, rest), divisor, &rest.constant)) {
        /* The fraction may have been cancelled down. */
        const struct term top = form_top(numerator.form);
        const num scale = num_floor_div(ctx, form_coef(part, top.var), top.coef);
        if (scale <= 1 || !facts->has_lattice || !may_be_congruent(ctx, floor, scale, part, facts))
            return false;
        numerator = aff_scale(ctx, numerator, scale);
        divisor = num_mul(ctx, divisor, scale);
        if (!lattice_remainder(ctx, facts, aff_sub(ctx, numerator, rest), divisor, &rest.constant))
            return false;
    }
    if (!fits_stated_block(ctx, facts, divisor, &rest) &&
        !fits_block(ctx, floor, facts, divisor, &rest))
        return false;
    *value = aff_floor(ctx, aff_sub(ctx, numerator, rest), divisor);
    return true;
}

/* A function of an expression that takes only two values is affine in it. */
static bool resolve_two_valued(loom_ctx *ctx, const struct var *floor, const struct conj *facts,
                               struct aff *value)
{
    const struct aff numerator = floor->numerator;
    struct aff rise = {0};
    for (size_t i = 0; i < facts->n && !rise.form; i++)
        if (facts->cons[i].aff.form == numerator.form && facts->cons[i].modulus == CON_GE)
            rise = facts->cons[i].aff;
    if (!rise.form || !conj_states(facts, con_ge(aff_shift(ctx, aff_neg(rise), 1))))
        return false;
    const num low = num_sub(ctx, numerator.constant, rise.constant);
    const num first = num_floor_div(ctx, low, floor->divisor);
    const num second = num_floor_div(ctx, num_add(ctx, low, 1), floor->divisor);
    *value = aff_shift(ctx, aff_scale(ctx, rise, num_sub(ctx, second, first)), first);
    return true;
}

static bool resolve(loom_ctx *ctx, const struct var *floor, const struct conj *facts,
                    struct aff *value)
{
    const struct form *numerator = floor->numerator.form;
    if (numerator->support & ~facts->support)
        return false;
    if (resolve_with(ctx, floor, numerator, facts, value) ||
        resolve_two_valued(ctx, floor, facts, value))
        return true;
    const struct form *reduced = lattice_reduce(ctx, facts, floor->numerator, floor->divisor).form;
    if (reduced->n == 0)
        return false;
    if (reduced != numerator && resolve_with(ctx, floor, reduced, facts, value))
        return true;

    /* A pair of constraints may bound the numerator against multiples of the divisor. */
    for (size_t i = facts->n; i-- > 1;) {
        const struct form *form = facts->cons[i].aff.form;
        if (facts->cons[i - 1].aff.form != form->negated ||
            (form->level > floor->level && floor->level < LEVEL_LOCAL))
            continue;
        if (facts->cons[i].modulus != CON_GE || (reduced->support & ~form->support) ||
            form_involves(form, floor) || form == numerator || form == numerator->negated)
            continue;
        if (resolve_with(ctx, floor, form, facts, value) ||
            resolve_with(ctx, floor, form->negated, facts, value))
            return true;
    }
    return false;
}

/* Facts with many floors are slow to ask, and seldom tell more than their plain part does. */
static const struct conj *affordable(loom_ctx *ctx, const struct conj *facts,
                                     const struct var *floor)
{
    size_t floors = 0;
    for (size_t i = 0; facts->floored && i < facts->n; i++)
        floors += form_count_floors(facts->cons[i].aff.form);
    if (floors <= MAX_FLOORS_IN_FACTS)
        return facts;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    con_list kept = {0};
    for (size_t i = 0; i < facts->n; i++) {
        const struct form *form = facts->cons[i].aff.form;
        if (!form->floored ||
            (form_coef(form, floor) != 0 && form_count_floors(form) == floor->n_floors))
            LIST_PUSH(ctx, kept, facts->cons[i]);
    }
    facts = conj_select(ctx, facts, kept.at, kept.n);
    arena_release(&ctx->scratch, mark);
    return facts;
}

static const struct aff *floor_value(loom_ctx *ctx, const struct var *floor,
                                     const struct conj *facts)
{
    const struct memo_key key = {MEMO_FLOORS, floor, facts};
    const struct aff *known = memo_find(ctx, key);
    if (known)
        return known;
    struct aff *value = STORE(ctx, struct aff, 1);
    if (!resolve(ctx, floor, affordable(ctx, facts, floor), value))
        *value = aff_var(ctx, floor);
    return memo_keep(ctx, key, value);
}

/* A value may hold an exact quotient that resolves again, so the rounds are counted. */
enum { MAX_ROUNDS = 32 };

/* Two floors may resolve to each other, with coefficients that grow in each round. */
struct replaced {
    const struct var *floors[MAX_ROUNDS];
    size_t n;
};

static bool brings_back(const struct replaced *replaced, struct aff value)
{
    for (size_t i = 0; i < replaced->n; i++)
        if (form_involves(value.form, replaced->floors[i]))
            return true;
    return false;
}

/* A floor in form, nested ones first, that has a simpler value. Adds it to replaced. */
static const struct var *find_resolved(loom_ctx *ctx, const struct form *form,
                                       const struct conj *facts, struct replaced *replaced,
                                       struct aff *value)
{
    for (size_t i = 0; form->floored && i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (var->divisor == 0)
            continue;
        const struct var *nested = find_resolved(ctx, var->numerator.form, facts, replaced, value);
        if (nested)
            return nested;
        *value = *floor_value(ctx, var, facts);
        if (!form_involves(value->form, var) && !brings_back(replaced, *value))
            return replaced->floors[replaced->n++] = var;
    }
    return NULL;
}

struct aff aff_simplify_floors(loom_ctx *ctx, struct aff aff, const struct conj *facts)
{
    struct aff value;
    struct replaced replaced;
    replaced.n = 0;
    while (replaced.n < MAX_ROUNDS && !ctx_is_thrifty(ctx)) {
        const struct var *floor = find_resolved(ctx, aff.form, facts, &replaced, &value);
        if (!floor)
            break;
        aff = aff_substitute(ctx, aff, subst_var(floor, &value));
    }
    return aff;
}

const struct conj *conj_simplify_floors(loom_ctx *ctx, const struct conj *conj,
                                        const struct conj *context)
{
    /* The points stay the same from round to round, and so can the facts and what they gave. */
    const struct conj *facts = conj->floored ? conj_intersect(ctx, conj, context) : conj;
    if (facts->is_false)
        return facts;
    struct replaced replaced;
    replaced.n = 0;
    while (replaced.n < MAX_ROUNDS && conj->floored && !ctx_is_thrifty(ctx)) {
        const struct var *floor = NULL;
        struct aff value;
        for (size_t i = 0; i < conj->n && !floor; i++)
            floor = find_resolved(ctx, conj->cons[i].aff.form, facts, &replaced, &value);
        if (!floor)
            break;
        /* On its own line: compilers order arguments differently, which would change the steps. */
        const struct conj *definition = floor_definition(ctx, floor, value);
        conj =
            conj_intersect(ctx, conj_substitute(ctx, conj, subst_var(floor, &value)), definition);
    }
    return conj;
}

const struct conj *conj_unfloor_equalities(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    if (!conj->floored || !conj->has_lattice)
        return conj;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    con_list cons = {0};
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        const struct term top = form_top(con.aff.form);
        if (con.modulus != CON_EQ || top.var->divisor == 0 || top.var->level < level) {
            LIST_PUSH(ctx, cons, con);
            continue;
        }
        /* k floor(e / d) + f = 0: k divides f, and 0 <= k e + d f <= k (d - 1). */
        const struct aff rest = aff_without(ctx, con.aff, top.var);
        const struct aff scaled =
            aff_combine(ctx, top.coef, top.var->numerator, top.var->divisor, rest);
        const num last = num_mul(ctx, top.coef, num_add(ctx, top.var->divisor, -1));
        LIST_PUSH(ctx, cons, con_normalize(ctx, con_multiple(rest, top.coef)));
        LIST_PUSH(ctx, cons, con_normalize(ctx, con_ge(scaled)));
        LIST_PUSH(ctx, cons, con_normalize(ctx, con_ge(aff_shift(ctx, aff_neg(scaled), last))));
    }
    conj = conj_from_normal(ctx, cons.at, cons.n);
    arena_release(&ctx->scratch, mark);
    return conj;
}
