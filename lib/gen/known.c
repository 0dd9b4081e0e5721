#include "gen/known.h"

#include "ast/ranges.h"

/* Bounds pass from one parameter to another through this many constraints. */
enum { N_PASSES = 3 };

/* A list in the store, in which the first entry for an id counts. */
struct known {
    loom_id *id;
    struct interval stated; /* holds whatever the type */
    struct interval type;   /* unbounded for an iterator */
    const struct known *next;
    bool has_wide; /* this entry or a later one is a parameter of more than 32 bits */
};

static const struct known *find(const struct known *known, const loom_id *id)
{
    while (known && known->id != id)
        known = known->next;
    return known;
}

static struct known entry_for(const struct known *known, loom_id *id)
{
    known = find(known, id);
    return known ? *known
                 : (struct known){
                       .id = id, .stated = INTERVAL_ALL, .type = parameter_type_range(id->ctx)};
}

static struct interval values_of(struct known entry)
{
    return interval_cut(entry.stated, entry.type);
}

struct interval known_range(const struct known *known, loom_id *id)
{
    return values_of(entry_for(known, id));
}

static void push(loom_ctx *ctx, struct scope *scope, struct known entry)
{
    struct known *first = STORE(ctx, struct known, 1);
    *first = entry;
    first->next = scope->known;
    first->has_wide |= scope->known && scope->known->has_wide;
    scope->known = first;
}

const struct known *known_import(loom_ctx *ctx, const struct known *known)
{
    const struct known *first = NULL;
    for (const struct known **link = &first; known; known = known->next) {
        struct known *copy = STORE(ctx, struct known, 1);
        *copy = *known;
        id_keep_in_store(ctx, known->id);
        *link = copy;
        link = &copy->next;
    }
    return first;
}

static int128 from_num(num value)
{
    if (LIKELY(num_is_small(value)))
        return value;
    mpz_t big;
    mpz_init(big);
    num_to_mpz(big, value);
    const int128 result = int128_from_limbs(mpz_limbs_read(big), (int)mpz_size(big) * mpz_sgn(big));
    mpz_clear(big);
    return result;
}

/* NULL for a floor, and for a dimension without a loop. */
static loom_id *id_of(loom_ctx *ctx, const struct scope *scope, const struct var *var)
{
    if (var->level < LEVEL_DIM)
        return var->divisor ? NULL : param_id(ctx, var);
    for (const struct open_loop *loop = scope->loops; loop; loop = loop->outer)
        if (loop->dim == var)
            return loop->iterator;
    return NULL;
}

/* Of aff without its term at position skipped. */
static struct interval aff_range(loom_ctx *ctx, const struct scope *scope, struct aff aff,
                                 size_t skipped, bool is_typed)
{
    struct interval sum = interval_point(from_num(aff.constant));
    for (size_t i = 0; i < aff.form->n; i++) {
        const struct term term = aff.form->terms[i];
        if (i == skipped)
            continue;
        loom_id *id = id_of(ctx, scope, term.var);
        struct interval own = INTERVAL_ALL;
        if (id)
            own = is_typed ? known_range(scope->known, id) : entry_for(scope->known, id).stated;
        else if (term.var->divisor)
            own = interval_apply(loom_ast_expr_op_fdiv_q,
                                 aff_range(ctx, scope, term.var->numerator, SIZE_MAX, is_typed),
                                 interval_point(from_num(term.var->divisor)));
        sum = interval_add(
            sum, interval_apply(loom_ast_expr_op_mul, interval_point(from_num(term.coef)), own));
    }
    return sum;
}

struct interval known_aff_range(loom_ctx *ctx, const struct scope *scope, struct aff aff)
{
    return aff_range(ctx, scope, aff, SIZE_MAX, true);
}

bool known_has_wide(const loom_ctx *ctx, const struct known *known)
{
    return !ctx->options.is_width_negotiable &&
           (ctx->options.parameter_width > NARROW_BITS || (known && known->has_wide));
}

static void widen(loom_ctx *ctx, struct scope *scope, const struct var *var, struct interval needed)
{
    loom_id *id = id_of(ctx, scope, var);
    if (!id)
        return;
    struct known entry = entry_for(scope->known, id);
    if (interval_within(needed, entry.type))
        return;
    entry.type = interval_hull(interval_hull(entry.type, needed), interval_of_width(WIDE_BITS));
    entry.has_wide = true;
    push(ctx, scope, entry);
}

/* A context needs more if it names a bound beyond the type, or cannot hold within it. */
static void widen_for(loom_ctx *ctx, struct scope *scope, struct con con)
{
    const struct form *form = con.aff.form;
    if (con.modulus > 0)
        return;
    if (form->n == 1) {
        const int128 constant = from_num(con.aff.constant);
        widen(ctx, scope, form->terms[0].var,
              interval_point(form->terms[0].coef > 0 ? -constant : constant));
        return;
    }
    const struct interval range = aff_range(ctx, scope, con.aff, SIZE_MAX, true);
    for (size_t i = 0; i < form->n && (range.high < 0 || (con.modulus == CON_EQ && range.low > 0));
         i++)
        widen(ctx, scope, form->terms[i].var, interval_of_width(WIDE_BITS));
}

static void widen_all(loom_ctx *ctx, struct scope *scope, const struct set *context)
{
    for (size_t k = 0; k < context->n; k++)
        for (size_t i = 0; i < context->parts[k]->n; i++)
            widen_for(ctx, scope, context->parts[k]->cons[i]);
}

void known_foresee(loom_ctx *ctx, struct scope *scope, plan_list plans)
{
    for (size_t i = 0; i < plans.n; i++) {
        if (plans.at[i]->kind == PLAN_ASSUME)
            widen_all(ctx, scope, plans.at[i]->assumed.set);
        known_foresee(ctx, scope, plans.at[i]->children);
    }
}

static void state(loom_ctx *ctx, struct scope *scope, loom_id *id, struct interval range)
{
    struct known entry = entry_for(scope->known, id);
    if (interval_within(entry.stated, range))
        return;
    entry.stated = interval_cut(entry.stated, range);
    push(ctx, scope, entry);
}

static void state_not_negative(loom_ctx *ctx, struct scope *scope, struct aff aff)
{
    for (size_t i = 0; i < aff.form->n && aff.form->n <= MAX_TERMS; i++) {
        const struct term term = aff.form->terms[i];
        loom_id *id = id_of(ctx, scope, term.var);
        if (id)
            state(ctx, scope, id,
                  interval_solve(from_num(term.coef), aff_range(ctx, scope, aff, i, false).high));
    }
}

static void state_all(loom_ctx *ctx, struct scope *scope, const struct conj *conj)
{
    for (int pass = 0; pass < N_PASSES; pass++)
        for (size_t i = 0; i < conj->n; i++) {
            const struct con con = conj->cons[i];
            if (con.modulus > 0 || (pass > 0 && con.aff.form->n == 1))
                continue;
            state_not_negative(ctx, scope, con.aff);
            if (con.modulus == CON_EQ)
                state_not_negative(ctx, scope, aff_neg(con.aff));
        }
}

void known_add_context(loom_ctx *ctx, struct scope *scope, const struct set *context)
{
    widen_all(ctx, scope, context);
    if (context->n <= 1) {
        state_all(ctx, scope, context->n ? context->parts[0] : conj_universe(ctx));
        return;
    }
    const struct known *before = scope->known;
    struct scope *cases = SCRATCH(ctx, struct scope, context->n);
    for (size_t k = 0; k < context->n; k++) {
        cases[k] = *scope;
        state_all(ctx, &cases[k], context->parts[k]);
    }
    for (const struct known *entry = cases[0].known; entry != before; entry = entry->next) {
        struct interval all = entry_for(cases[0].known, entry->id).stated;
        for (size_t k = 1; k < context->n; k++)
            all = interval_hull(all, entry_for(cases[k].known, entry->id).stated);
        state(ctx, scope, entry->id, all);
    }
}

static struct interval draft_range(const struct known *known, const struct draft *draft);

static struct interval fold(const struct known *known, enum loom_ast_expr_op_type op,
                            const struct draft *const *drafts, size_t n)
{
    struct interval range = draft_range(known, drafts[0]);
    for (size_t i = 1; i < n; i++)
        range = interval_apply(op, range, draft_range(known, drafts[i]));
    return op == loom_ast_expr_op_minus ? interval_neg(range) : range;
}

static struct interval draft_range(const struct known *known, const struct draft *draft)
{
    if (draft->n > 0)
        return fold(known, draft->op, draft->args, draft->n);
    return draft->id ? known_range(known, draft->id) : interval_point(from_num(draft->value));
}

void known_add_loop(loom_ctx *ctx, struct scope *scope, const struct loop *loop,
                    const struct header *header)
{
    const struct interval step = interval_point(from_num(loop->stride.step));
    struct interval range =
        fold(scope->known, loom_ast_expr_op_max, header->lower.at, header->lower.n);
    if (!loop->is_degenerate) {
        const struct interval last = header->upper.n ? fold(scope->known, loom_ast_expr_op_min,
                                                            header->upper.at, header->upper.n)
                                                     : interval_endless(range, step);
        range.high = int128_max(range.high, upper_sum(last.high, step.high));
    }
    push(ctx, scope,
         (struct known){.id = scope->loops->iterator, .stated = range, .type = INTERVAL_ALL});
}

loom_ast_expr *known_id(const struct known *known, loom_id *id)
{
    loom_ast_expr *expr = loom_ast_expr_from_id(loom_id_copy(id));
    known = find(known, id);
    if (!known)
        return expr;
    const struct interval range = values_of(*known);
    return expr_set_range(expr, &range, interval_within(INTERVAL_ALL, known->type));
}
