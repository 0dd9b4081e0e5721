/*
 * The variables to eliminate are called doomed. Floors that contain them become doomed locals
 * too. Equalities and congruences go first, exactly; then Fourier-Motzkin steps follow, in
 * which floors of the kept variables make up for rounding. Where they cannot, the relaxed
 * projection takes the rational shadow, and the exact one splits into cases.
 */
#include "set/project.h"

#include "set/floors.h"
#include "set/lattice.h"
#include "set/pool.h"
#include "set/query.h"
#include "set/simplify.h"

enum {
    MAX_ALL_PAIRS = 32,
    MAX_SLACK = 2,
    /* A projection that adds more floors than this remembers its origin. */
    MAX_NEW_FLOORS = 16
};

struct projection {
    uint32_t level;       /* plain variables from here inwards are doomed */
    uint32_t floor_level; /* and floors from here */
    bool is_exact;
    bool divides; /* constraints are divided by the gcd of their doomed coefficients */
};

static struct aff fresh_local(loom_ctx *ctx, const struct conj *conj, uint32_t doomed)
{
    const uint32_t first = doomed > LEVEL_LOCAL ? doomed : LEVEL_LOCAL;
    return aff_var(ctx, var_at(ctx, conj->level >= first ? conj->level + 1 : first));
}

static const struct conj *name_floors(loom_ctx *ctx, const struct conj *conj,
                                      struct projection projection)
{
    for (size_t i = conj->n; conj->floored && i-- > 0;) {
        const struct var *floor = form_find_floor(conj->cons[i].aff.form, projection.floor_level);
        if (!floor)
            continue;
        const struct aff local = fresh_local(ctx, conj, projection.level);
        const struct conj *definition = floor_definition(ctx, floor, local);
        conj =
            conj_intersect(ctx, conj_substitute(ctx, conj, subst_var(floor, &local)), definition);
        i = conj->n;
    }
    return conj;
}

struct elimination equality_next_step(loom_ctx *ctx, struct aff equality, uint32_t level)
{
    const struct form *form = equality.form;
    struct term pivot = form_top(form);
    size_t first = form->n;
    for (; first > 0 && form->terms[first - 1].var->level >= level; first--)
        if (num_less(num_abs(form->terms[first - 1].coef), num_abs(pivot.coef)))
            pivot = form->terms[first - 1];

    if (num_abs(pivot.coef) == 1 || first == form->n - 1) {
        const struct aff rest = aff_without(ctx, equality, pivot.var);
        const struct aff value =
            aff_floor(ctx, pivot.coef > 0 ? aff_neg(rest) : rest, num_abs(pivot.coef));
        return (struct elimination){pivot.var, value, true};
    }
    struct term *terms = SCRATCH(ctx, struct term, form->n - first);
    for (size_t i = first; i < form->n; i++) {
        const struct term term = form->terms[i];
        const num rest = num_centred_mod(ctx, term.coef, num_abs(pivot.coef));
        const num factor = num_floor_div(ctx, num_sub(ctx, rest, term.coef), pivot.coef);
        terms[i - first] = (struct term){term.var, term.var == pivot.var ? 1 : factor};
    }
    return (struct elimination){pivot.var, aff_from_terms(ctx, terms, form->n - first, 0), false};
}

const struct conj *conj_eliminate(loom_ctx *ctx, const struct conj *conj, struct aff equality,
                                  struct elimination step)
{
    const num coef = num_abs(form_coef(equality.form, step.var));
    if (step.is_solved && coef != 1) {
        struct con *cons = SCRATCH(ctx, struct con, conj->n + 1);
        for (size_t i = 0; i < conj->n; i++)
            cons[i] = con_cancel(ctx, conj->cons[i], equality, step.var);
        cons[conj->n] = con_normalize(ctx, con_multiple(equality, coef));
        return conj_from_normal(ctx, cons, conj->n + 1);
    }
    return conj_substitute(ctx, conj, subst_var(step.var, &step.value));
}

/* Removes one equality or congruence on doomed variables. NULL if there is none. */
static const struct conj *solve_lattice(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    const struct con *chosen = NULL;
    for (size_t i = conj->has_lattice ? conj->n : 0;
         i-- > 0 && conj->cons[i].aff.form->level >= level;)
        if (conj->cons[i].modulus == CON_EQ || (conj->cons[i].modulus > 0 && !chosen))
            chosen = &conj->cons[i];
    if (!chosen)
        return NULL;
    struct aff equality = chosen->aff;
    if (chosen->modulus > 0)
        equality = aff_combine(ctx, 1, equality, -chosen->modulus, fresh_local(ctx, conj, level));
    for (;;) {
        const struct elimination step = equality_next_step(ctx, equality, level);
        conj = conj_eliminate(ctx, conj, equality, step);
        if (step.is_solved)
            return conj;
        equality = aff_substitute(ctx, equality, subst_var(step.var, &step.value));
    }
}

/* coef * variable + rest >= 0 or -coef * variable + rest >= 0, with coef positive. */
struct bound {
    struct aff whole;
    num coef;
    bool is_alone; /* rest is fit to be put in a floor */
};

enum exactness { EXACT, EXACT_BY_FLOOR, EXACT_BY_CASES, EXACT_BY_FLOORS, INEXACT };

struct candidate {
    const struct var *var;
    LIST(struct bound) lower, upper;
    enum exactness exactness;
    /* An upper bound that the variable lies at most slack below, if there is one. */
    const struct bound *window;
    num slack;
};

static enum exactness judge_pair(loom_ctx *ctx, struct candidate *candidate,
                                 const struct bound *lower, const struct bound *upper)
{
    if (lower->coef == 1 || upper->coef == 1)
        return EXACT;
    if (lower->whole.form == upper->whole.form->negated) {
        const num width = num_add(ctx, lower->whole.constant, upper->whole.constant);
        const num slack = num_floor_div(ctx, width, lower->coef);
        if (upper->is_alone && (!candidate->window || num_less(slack, candidate->slack))) {
            candidate->window = upper;
            candidate->slack = slack;
        }
        if (!num_less(num_add(ctx, width, 1), lower->coef))
            return EXACT;
    }
    return lower->is_alone || upper->is_alone ? EXACT_BY_FLOORS : INEXACT;
}

/* An equivalent of aff >= 0, with the kept variables inside a floor. */
static struct aff divide_doomed(loom_ctx *ctx, struct aff aff, uint32_t level)
{
    num gcd = 0;
    for (size_t i = aff.form->n; i-- > 0 && aff.form->terms[i].var->level >= level;)
        gcd = num_gcd(ctx, gcd, aff.form->terms[i].coef);
    return aff_floor(ctx, aff, gcd);
}

static struct candidate examine(loom_ctx *ctx, const struct conj *conj, const struct var *var,
                                struct projection projection)
{
    struct candidate candidate = {.var = var};
    for (size_t i = conj->n; i-- > 0 && conj->cons[i].aff.form->level >= var->level;) {
        struct aff aff = conj->cons[i].aff;
        if (form_coef(aff.form, var) == 0)
            continue;
        if (projection.divides)
            aff = divide_doomed(ctx, aff, projection.level);
        const num coef = form_coef(aff.form, var);
        const bool is_alone = form_top(aff.form).var == var &&
                              (aff.form->n == 1 || aff.form->terms[aff.form->n - 2].var->level <
                                                       projection.floor_level);
        if (coef > 0)
            LIST_PUSH(ctx, candidate.lower, {aff, coef, is_alone});
        else
            LIST_PUSH(ctx, candidate.upper, {aff, -coef, is_alone});
    }
    for (size_t l = 0; l < candidate.lower.n; l++) {
        for (size_t u = 0; u < candidate.upper.n; u++) {
            const enum exactness pair =
                judge_pair(ctx, &candidate, &candidate.lower.at[l], &candidate.upper.at[u]);
            candidate.exactness = pair > candidate.exactness ? pair : candidate.exactness;
        }
    }
    if (candidate.exactness == EXACT || !candidate.window)
        return candidate;
    /* A few cases with one floor each are simpler than a floor for every bound. */
    if (candidate.slack <= 0)
        candidate.exactness = EXACT_BY_FLOOR;
    else if (projection.is_exact && candidate.slack <= MAX_SLACK &&
             (candidate.exactness == INEXACT || (candidate.lower.n > 2 && candidate.upper.n > 2)))
        candidate.exactness = EXACT_BY_CASES;
    return candidate;
}

static size_t count_pairs(const struct candidate *candidate)
{
    return candidate->lower.n * candidate->upper.n;
}

static struct candidate choose(loom_ctx *ctx, const struct conj *conj, struct projection projection)
{
    LIST(const struct var *) seen = {0};
    struct candidate best = {0};
    for (size_t i = conj->n; i-- > 0 && conj->cons[i].aff.form->level >= projection.level;) {
        const struct form *form = conj->cons[i].aff.form;
        for (size_t j = form->n; j-- > 0 && form->terms[j].var->level >= projection.level;) {
            size_t k = 0;
            while (k < seen.n && seen.at[k] != form->terms[j].var)
                k++;
            if (k < seen.n)
                continue;
            LIST_PUSH(ctx, seen, form->terms[j].var);
            const struct candidate next = examine(ctx, conj, form->terms[j].var, projection);
            if (next.exactness == EXACT && count_pairs(&next) <= 2)
                return next;
            if (!best.var || next.exactness < best.exactness ||
                (next.exactness == best.exactness && count_pairs(&next) < count_pairs(&best)))
                best = next;
        }
    }
    if (best.exactness != INEXACT || !projection.is_exact || projection.divides)
        return best;
    projection.divides = true;
    const struct candidate divided = choose(ctx, conj, projection);
    return divided.exactness != INEXACT ? divided : best;
}

/* The greatest value that an upper bound allows, or minus the least that a lower bound does. */
static struct aff reach(loom_ctx *ctx, const struct bound *bound, const struct var *var)
{
    return aff_floor(ctx, aff_without(ctx, bound->whole, var), bound->coef);
}

/* With is_exact, the pairs that floors cannot make exact give the dark shadow. */
static struct aff combine_pair(loom_ctx *ctx, struct candidate *candidate,
                               const struct bound *lower, const struct bound *upper, bool is_exact)
{
    const enum exactness exactness = is_exact ? judge_pair(ctx, candidate, lower, upper) : EXACT;
    const struct var *var = candidate->var;
    if (exactness == EXACT_BY_FLOORS) {
        const bool rounds_lower =
            lower->is_alone && (!upper->is_alone || lower->whole.form->n < upper->whole.form->n);
        const struct bound *other = rounds_lower ? upper : lower;
        const struct aff rest = aff_without(ctx, other->whole, var);
        return aff_combine(ctx, other->coef, reach(ctx, rounds_lower ? lower : upper, var), 1,
                           rest);
    }
    const struct aff shadow =
        aff_combine(ctx, upper->coef, lower->whole, lower->coef, upper->whole);
    if (exactness == EXACT)
        return shadow;
    return aff_shift(ctx, shadow,
                     num_mul(ctx, num_sub(ctx, 1, lower->coef), num_add(ctx, upper->coef, -1)));
}

/* Whether two bounds differ only in their parameters and constant. */
static bool are_alike(const struct form *a, const struct form *b)
{
    size_t i = a->n;
    size_t j = b->n;
    for (;; i--, j--) {
        const bool has_a = i > 0 && a->terms[i - 1].var->level >= LEVEL_DIM;
        const bool has_b = j > 0 && b->terms[j - 1].var->level >= LEVEL_DIM;
        if (!has_a || !has_b)
            return has_a == has_b;
        if (a->terms[i - 1].var != b->terms[j - 1].var ||
            a->terms[i - 1].coef != b->terms[j - 1].coef)
            return false;
    }
}

/* Marks the simplest bound of each kind. They are listed from the most complex on. */
static const bool *find_leaders(loom_ctx *ctx, const struct bound *bounds, size_t n, bool takes_all)
{
    bool *leads = SCRATCH(ctx, bool, n);
    for (size_t i = n; i-- > 0;) {
        leads[i] = true;
        for (size_t j = i + 1; j < n && leads[i] && !takes_all; j++)
            leads[i] = !leads[j] || !are_alike(bounds[i].whole.form, bounds[j].whole.form);
    }
    return leads;
}

static const struct conj *combine_bounds(loom_ctx *ctx, const struct conj *conj,
                                         struct candidate *candidate, bool is_exact)
{
    struct con *kept = SCRATCH(ctx, struct con, conj->n);
    struct con *derived = SCRATCH(ctx, struct con, count_pairs(candidate));
    size_t n_kept = 0;
    size_t n_derived = 0;
    for (size_t i = 0; i < conj->n; i++)
        if (form_coef(conj->cons[i].aff.form, candidate->var) == 0)
            kept[n_kept++] = conj->cons[i];
    /* Among many parameters, pairs with a leader keep every direction bounded, and are few. */
    const bool takes_all = is_exact || count_pairs(candidate) <= MAX_ALL_PAIRS;
    const bool *lower_leads = find_leaders(ctx, candidate->lower.at, candidate->lower.n, takes_all);
    const bool *upper_leads = find_leaders(ctx, candidate->upper.at, candidate->upper.n, takes_all);
    for (size_t l = 0; l < candidate->lower.n; l++)
        for (size_t u = 0; u < candidate->upper.n; u++)
            if (lower_leads[l] || upper_leads[u])
                derived[n_derived++] = con_ge(combine_pair(ctx, candidate, &candidate->lower.at[l],
                                                           &candidate->upper.at[u], is_exact));
    const struct conj *rest = conj_select(ctx, conj, kept, n_kept);
    const struct conj *added = conj_make(ctx, derived, n_derived);
    const struct conj *all = conj_intersect(ctx, rest, added);
    if (all->n < conj->n || all->is_false)
        return all;
    /* An empty rest implies everything, but then stays in the result. */
    return conj_intersect(ctx, rest, conj_drop_implied(ctx, added, rest));
}

/* Eliminates what it can without cases. The result is free of doomed variables unless exact. */
static const struct conj *eliminate(loom_ctx *ctx, const struct conj *conj,
                                    struct projection projection)
{
    const struct conj *universe = conj_universe(ctx);
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj = name_floors(ctx, conj, projection);
    while (conj->level >= projection.level) {
        arena_release(&ctx->scratch, mark);
        const struct conj *solved = solve_lattice(ctx, conj, projection.level);
        if (solved) {
            conj = solved;
            continue;
        }
        const struct conj *simpler = conj_simplify(ctx, conj, universe);
        solved = solve_lattice(ctx, simpler, projection.level);
        conj = solved ? solved : simpler;
        if (solved || conj->level < projection.level)
            continue;

        struct candidate candidate = choose(ctx, conj, projection);
        if (candidate.exactness == EXACT_BY_FLOOR) {
            const struct aff value = reach(ctx, candidate.window, candidate.var);
            conj = conj_substitute(ctx, conj, subst_var(candidate.var, &value));
        } else if (!projection.is_exact ||
                   (candidate.exactness != INEXACT && candidate.exactness != EXACT_BY_CASES)) {
            conj = combine_bounds(ctx, conj, &candidate, projection.is_exact);
        } else {
            break;
        }
    }
    arena_release(&ctx->scratch, mark);
    return conj_simplify(ctx, conj, universe);
}

const struct conj *conj_project(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    /* One dimension at a time, so that the projections for all the loops share their work. */
    while (conj->level >= level) {
        uint32_t next = conj->level < LEVEL_LOCAL ? conj->level : LEVEL_LOCAL;
        next = next > level ? next : level;
        const struct memo_key key = {MEMO_PROJECT, conj, var_at(ctx, next)};
        const struct conj *known = memo_find(ctx, key);
        conj = known
                   ? known
                   : memo_keep(ctx, key,
                               eliminate(ctx, conj,
                                         (struct projection){.level = next, .floor_level = next}));
    }
    return conj;
}

const struct conj *conj_shadow(loom_ctx *ctx, const struct conj *conj, uint32_t level)
{
    conj = conj_project(ctx, conj, level + 1);
    if (conj->level < level || (!conj->floored && !conj->has_lattice))
        return conj;
    const struct memo_key key = {MEMO_SHADOW, conj, NULL};
    const struct conj *known = memo_find(ctx, key);
    if (known)
        return known;

    const struct arena_mark mark = arena_mark(&ctx->scratch);
    conj = eliminate(ctx, conj, (struct projection){.level = level + 1, .floor_level = level});
    con_list cons = {0};
    for (size_t i = 0; i < conj->n; i++) {
        const struct con con = conj->cons[i];
        if (con.aff.form->level < level ||
            (con.modulus <= 0 && !form_find_floor(con.aff.form, level)))
            LIST_PUSH(ctx, cons, con);
    }
    conj = conj_select(ctx, conj, cons.at, cons.n);
    arena_release(&ctx->scratch, mark);
    return memo_keep(ctx, key, conj);
}

static void project_exactly(loom_ctx *ctx, const struct conj *conj, struct projection projection,
                            conj_list *parts);

/* Projects the slices of conj on which aff is 0, 1, ..., last. */
static void project_slices(loom_ctx *ctx, const struct conj *conj, struct aff aff, num last,
                           struct projection projection, conj_list *parts)
{
    for (num value = 0; !num_less(last, value); value = num_add(ctx, value, 1))
        project_exactly(ctx, conj_add(ctx, conj, con_eq(aff_shift(ctx, aff, -value))), projection,
                        parts);
}

/* Makes *thinnest the expression from 0 to *width, if form takes fewer values than that. */
static void try_direction(loom_ctx *ctx, const struct conj *conj, const struct form *form,
                          struct aff *thinnest, num *width)
{
    num low = 0;
    num high = 0;
    if (conj_lower_bound(ctx, conj, (struct aff){form, 0}, &low) != EXTENT_FINITE ||
        conj_lower_bound(ctx, conj, (struct aff){form->negated, low}, &high) != EXTENT_FINITE ||
        !num_less(-high, *width))
        return;
    *thinnest = (struct aff){form, -low};
    *width = -high;
}

/* A point outside the dark shadow lies at most this far from some lower bound. */
static num splinter_depth(loom_ctx *ctx, const struct candidate *candidate, num coef)
{
    num largest = 1;
    for (size_t u = 0; u < candidate->upper.n; u++)
        largest = num_max(largest, candidate->upper.at[u].coef);
    return num_sub(ctx, num_add(ctx, coef, -1), num_ceil_div(ctx, coef, largest));
}

static void project_exactly(loom_ctx *ctx, const struct conj *conj, struct projection projection,
                            conj_list *parts)
{
    if (conj_is_empty(ctx, conj))
        return;
    conj = eliminate(ctx, conj, projection);
    while (conj->level >= projection.level && solve_lattice(ctx, conj, projection.level))
        conj = eliminate(ctx, conj, projection);
    if (conj->level < projection.level) {
        set_check_size(ctx, parts->n + 1);
        LIST_PUSH(ctx, *parts, conj);
        return;
    }

    struct candidate candidate = choose(ctx, conj, projection);
    if (candidate.exactness == EXACT_BY_CASES) {
        const struct aff doomed = aff_var(ctx, candidate.var);
        const struct aff below = aff_sub(ctx, reach(ctx, candidate.window, candidate.var), doomed);
        project_slices(ctx, conj, below, candidate.slack, projection, parts);
        return;
    }
    const struct conj *dark = combine_bounds(ctx, conj, &candidate, true);
    if (conj_implies_all(ctx, conj, dark)) {
        project_exactly(ctx, dark, projection, parts);
        return;
    }
    num cases = 1;
    for (size_t l = 0; l < candidate.lower.n; l++)
        cases = num_add(ctx, num_add(ctx, cases, 1),
                        splinter_depth(ctx, &candidate, candidate.lower.at[l].coef));
    struct aff thinnest = {0};
    for (size_t i = conj->n; i-- > 0 && conj->cons[i].aff.form->level >= projection.level;) {
        const struct form *form = conj->cons[i].aff.form;
        try_direction(ctx, conj, form, &thinnest, &cases);
        for (size_t j = form->n; j-- > 0 && form->terms[j].var->level >= projection.level;)
            try_direction(ctx, conj, aff_var(ctx, form->terms[j].var).form, &thinnest, &cases);
    }
    if (thinnest.form) {
        project_slices(ctx, conj, thinnest, cases, projection, parts);
        return;
    }
    project_exactly(ctx, dark, projection, parts);
    for (size_t l = 0; l < candidate.lower.n; l++)
        project_slices(ctx, conj, candidate.lower.at[l].whole,
                       splinter_depth(ctx, &candidate, candidate.lower.at[l].coef), projection,
                       parts);
}

static size_t count_floors(const struct set *set)
{
    size_t n = 0;
    for (size_t p = 0; p < set->n; p++)
        for (size_t i = 0; i < set->parts[p]->n; i++)
            n += form_count_floors(set->parts[p]->cons[i].aff.form);
    return n;
}

const struct set *set_project(loom_ctx *ctx, const struct set *set, uint32_t level)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    const struct projection projection = {.level = level, .floor_level = level, .is_exact = true};
    conj_list parts = {0};
    for (size_t i = 0; i < set->n; i++) {
        const struct conj *part = eliminate(ctx, set->parts[i], projection);
        if (part->level < level)
            LIST_PUSH(ctx, parts, part);
        else
            project_exactly(ctx, part, projection, &parts);
    }
    const struct set *result = set_make(ctx, parts.at, parts.n);
    arena_release(&ctx->scratch, mark);
    if (level >= LEVEL_LOCAL && count_floors(result) > 2 * count_floors(set) + MAX_NEW_FLOORS)
        return set_with_origin(ctx, result, set, level);
    return result;
}
