#include "set/lattice.h"

#include "set/pool.h"

enum { MAX_EXACT_FLOORS = 12 };

const struct conj *lattice_of(loom_ctx *ctx, const struct conj *conj)
{
    if (!conj->has_lattice)
        return conj_universe(ctx);
    struct conj_notes *notes = conj_notes(ctx, conj);
    if (!notes->lattice) {
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        con_list cons = {0};
        for (size_t i = 0; i < conj->n; i++)
            if (conj->cons[i].modulus != CON_GE)
                LIST_PUSH(ctx, cons, conj->cons[i]);
        notes->lattice = conj_select(ctx, conj, cons.at, cons.n);
        arena_release(&ctx->scratch, mark);
    }
    return notes->lattice;
}

/* The strongest equality or congruence that can cancel term, as its innermost one. */
static const struct con *find_pivot(loom_ctx *ctx, const struct conj *conj, struct term term)
{
    const struct con *best = NULL;
    for (size_t i = conj->has_lattice ? conj->n : 0; i-- > 0;) {
        const struct con *con = &conj->cons[i];
        if (con->aff.form->level < term.var->level)
            break;
        if (con->modulus == CON_GE)
            continue;
        const struct term top = form_top(con->aff.form);
        if (top.var != term.var || (top.coef != 1 && num_mod(ctx, term.coef, top.coef) != 0))
            continue;
        if (con->modulus == CON_EQ)
            return con;
        if (!best || num_less(best->modulus, con->modulus))
            best = con;
    }
    return best;
}

struct residue lattice_residue(loom_ctx *ctx, const struct conj *conj, struct aff aff)
{
    num modulus = 0;
    for (size_t n = aff.form->n; n > 0 && modulus != 1;) {
        const struct term term = aff.form->terms[n - 1];
        const struct con *pivot = find_pivot(ctx, conj, term);
        if (!pivot) {
            modulus = num_gcd(ctx, modulus, term.coef);
            n--;
            continue;
        }
        const num factor = num_floor_div(ctx, term.coef, form_top(pivot->aff.form).coef);
        modulus = num_gcd(ctx, modulus, num_mul(ctx, factor, pivot->modulus));
        aff.form = n == aff.form->n ? aff.form : form_intern(ctx, aff.form->terms, n);
        aff = aff_combine(ctx, 1, aff, -factor, pivot->aff);
        n = aff.form->n;
    }
    return (struct residue){modulus, modulus ? num_mod(ctx, aff.constant, modulus) : aff.constant};
}

bool lattice_remainder(loom_ctx *ctx, const struct conj *conj, struct aff aff, num divisor,
                       num *remainder)
{
    const struct residue residue = lattice_residue(ctx, conj, aff);
    if (residue.modulus == 1 || num_mod(ctx, residue.modulus, divisor) != 0)
        return false;
    *remainder = num_mod(ctx, residue.value, divisor);
    return true;
}

struct aff lattice_reduce(loom_ctx *ctx, const struct conj *conj, struct aff aff, num modulus)
{
    for (size_t done = 0; conj->has_lattice && done < aff.form->n;) {
        const struct term term = aff.form->terms[aff.form->n - 1 - done];
        const struct con *pivot = find_pivot(ctx, conj, term);
        const num factor =
            pivot ? num_floor_div(ctx, term.coef, form_top(pivot->aff.form).coef) : 0;
        if (!pivot || num_mod(ctx, num_mul(ctx, factor, pivot->modulus), modulus) != 0)
            done++;
        else
            aff = aff_combine(ctx, 1, aff, -factor, pivot->aff);
    }
    return (struct aff){form_centred_mod(ctx, aff.form, modulus), aff.constant};
}

/* Replaces two congruences with one innermost variable by one with it and one without. */
static void combine(loom_ctx *ctx, struct con *first, struct con *second)
{
    const num modulus = num_lcm(ctx, first->modulus, second->modulus);
    const struct aff x = aff_scale(ctx, first->aff, num_floor_div(ctx, modulus, first->modulus));
    const struct aff y = aff_scale(ctx, second->aff, num_floor_div(ctx, modulus, second->modulus));
    const num a = form_top(x.form).coef;
    const num b = form_top(y.form).coef;
    num u = 0;
    num v = 0;
    const num gcd = num_bezout(ctx, a, b, &u, &v);
    const struct aff outer =
        aff_combine(ctx, num_floor_div(ctx, b, gcd), x, -num_floor_div(ctx, a, gcd), y);
    *first = con_normalize(ctx, con_multiple(aff_combine(ctx, u, x, v, y), modulus));
    *second = con_normalize(ctx, con_multiple(outer, modulus));
}

/*
 * Modulo 30, 5 j - i says that 5 divides i, and that 6 divides i + j. Gives the part that the
 * innermost variable has a say in.
 */
static struct con drop_outer_factor(loom_ctx *ctx, struct con con)
{
    num outer = form_top(con.aff.form).coef;
    const num step = num_floor_div(ctx, con.modulus, outer);
    for (num shared = step; shared != 1; outer = num_floor_div(ctx, outer, shared))
        shared = num_gcd(ctx, outer, shared);
    if (outer == 1)
        return con;
    return con_normalize(ctx, con_multiple(con.aff, num_floor_div(ctx, con.modulus, outer)));
}

const struct conj *lattice_triangulate(loom_ctx *ctx, const struct conj *conj)
{
    if (!conj->has_congruence)
        return conj;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    con_list done = {0};
    con_list open = {0};
    for (size_t i = 0; i < conj->n; i++) {
        if (conj->cons[i].modulus > 0)
            LIST_PUSH(ctx, open, conj->cons[i]);
        else
            LIST_PUSH(ctx, done, conj->cons[i]);
    }
    const size_t first_congruence = done.n;
    while (open.n > 0) {
        struct con con = open.at[--open.n];
        if (con.modulus == CON_GE) {
            LIST_PUSH(ctx, done, con);
            continue;
        }
        size_t at = first_congruence;
        while (at < done.n && (done.at[at].modulus == CON_GE ||
                               form_top(done.at[at].aff.form).var != form_top(con.aff.form).var))
            at++;
        if (at == done.n) {
            LIST_PUSH(ctx, done, con);
        } else if (!con_equal(done.at[at], con)) {
            combine(ctx, &done.at[at], &con);
            LIST_PUSH(ctx, open, con);
        }
        const struct con kept = done.at[at];
        const num top = kept.modulus > 0 ? form_top(kept.aff.form).coef : 1;
        if (top == 1)
            continue;
        LIST_PUSH(ctx, open, con_normalize(ctx, con_multiple(kept.aff, top)));
        done.at[at] = drop_outer_factor(ctx, kept);
    }
    conj = conj_from_normal(ctx, done.at, done.n);
    arena_release(&ctx->scratch, mark);
    return conj;
}

/* Multiplies aff by *scale, which is positive, and cancels var outside the floors. */
static struct aff cancel_term(loom_ctx *ctx, struct aff aff, struct aff equality,
                              const struct var *var, num *scale)
{
    const num coef = form_coef(aff.form, var);
    const num pivot = form_coef(equality.form, var);
    const num gcd = num_gcd(ctx, coef, pivot);
    *scale = num_floor_div(ctx, num_abs(pivot), gcd);
    return aff_combine(ctx, *scale, aff, num_floor_div(ctx, pivot > 0 ? -coef : coef, gcd),
                       equality);
}

struct aff aff_cancel_in_floors(loom_ctx *ctx, struct aff aff, struct aff equality,
                                const struct var *var)
{
    const struct form *form = aff.form;
    if (!form_has_in_floor(form, var))
        return aff;
    for (size_t i = 0; i < form->n; i++) {
        const struct term term = form->terms[i];
        if (term.var == var || !var_involves(term.var, var))
            continue;
        num scale = 1;
        struct aff numerator = aff_cancel_in_floors(ctx, term.var->numerator, equality, var);
        numerator = cancel_term(ctx, numerator, equality, var, &scale);
        const struct aff floor = aff_floor(ctx, numerator, num_mul(ctx, term.var->divisor, scale));
        aff = aff_combine(ctx, 1, aff, term.coef, aff_sub(ctx, floor, aff_var(ctx, term.var)));
    }
    return aff;
}

struct con con_cancel(loom_ctx *ctx, struct con con, struct aff equality, const struct var *var)
{
    if (!form_involves(con.aff.form, var))
        return con;
    num scale = 1;
    con.aff =
        cancel_term(ctx, aff_cancel_in_floors(ctx, con.aff, equality, var), equality, var, &scale);
    if (con.modulus > 0)
        con.modulus = num_mul(ctx, con.modulus, scale);
    return con_normalize(ctx, con);
}

/* A floor in form, at any depth, whose remainder is known, and the equality that follows. */
static const struct var *find_exact_floor(loom_ctx *ctx, const struct conj *conj,
                                          const struct form *form, struct aff *equality)
{
    for (size_t i = form->floored && conj->has_lattice ? form->n : 0; i-- > 0;) {
        const struct var *var = form->terms[i].var;
        num rest = 0;
        if (var->divisor == 0)
            continue;
        if (lattice_remainder(ctx, conj, var->numerator, var->divisor, &rest)) {
            *equality = aff_combine(ctx, 1, aff_shift(ctx, var->numerator, -rest), -var->divisor,
                                    aff_var(ctx, var));
            return var;
        }
        var = find_exact_floor(ctx, conj, var->numerator.form, equality);
        if (var)
            return var;
    }
    return NULL;
}

struct con lattice_drop_exact_floors(loom_ctx *ctx, const struct conj *conj, struct con con)
{
    struct aff equality;
    for (int round = 0; round < MAX_EXACT_FLOORS; round++) {
        const struct var *floor = find_exact_floor(ctx, conj, con.aff.form, &equality);
        if (!floor)
            break;
        con = con_cancel(ctx, con, equality, floor);
    }
    return con;
}
