/*
 * Linear relations between variables. An expression is bounded from above by a linear form, in
 * which a quotient is a fraction and whatever else is not linear is the end of its interval.
 */
#include "ast/ranges.h"

/* Forgetting is safe, so these only keep the work small. */
enum { MAX_DEPTH = 24, MAX_TRIALS = 32, MAX_COMBINED = 3, MAX_CONSULTED = 32 };

static int64_t times(struct linear *form, int64_t a, int64_t b)
{
    int64_t product = 0;
    if (!__builtin_mul_overflow(a, b, &product) && product != INT64_MIN)
        return product;
    form->constant = UNBOUNDED;
    return 1;
}

static void expand(struct linear *form, int64_t factor)
{
    form->constant = saturated_product(form->constant, factor);
    form->scale = times(form, form->scale, factor);
    for (size_t i = 0; i < form->n; i++)
        form->terms[i].coef = times(form, form->terms[i].coef, factor);
}

/* Never 0; the denominator is positive. */
struct fraction {
    int64_t numerator, denominator;
};

/* The factor over the form's scale, which grows if it must. */
static int64_t weight(struct linear *form, struct fraction factor)
{
    if (factor.denominator == 1)
        return times(form, factor.numerator, form->scale);
    if (form->scale % factor.denominator != 0)
        expand(form, factor.denominator);
    return times(form, factor.numerator, form->scale / factor.denominator);
}

static void add_interval(struct linear *form, struct interval range, int64_t coef)
{
    form->constant = upper_sum(form->constant, interval_scaled_high(range, coef));
}

static void add_term(const struct ranges *r, struct linear *form, size_t variable, int64_t coef)
{
    size_t i = 0;
    while (i < form->n && form->terms[i].variable != variable)
        i++;
    if (i == MAX_TERMS) {
        add_interval(form, r->variables.at[variable].range, coef);
        return;
    }
    if (i == form->n)
        form->terms[form->n++] = (struct linear_term){variable, 0};
    if (__builtin_add_overflow(form->terms[i].coef, coef, &coef) || coef == INT64_MIN)
        form->constant = UNBOUNDED;
    else if (coef == 0)
        form->terms[i] = form->terms[--form->n];
    else
        form->terms[i].coef = coef;
}

static int64_t literal(const loom_ast_expr *expr)
{
    return expr->type == loom_ast_expr_int && !expr->big ? expr->small : 0;
}

static void add_expr(const struct ranges *r, struct linear *form, struct measured value,
                     struct fraction factor);

/* The quotient is (dividend - remainder) / divisor. */
static void add_quotient(const struct ranges *r, struct linear *form, struct measured value,
                         struct fraction factor)
{
    const struct measured dividend = measured_arg(r, value, 0);
    const int64_t divisor = literal(value.expr->args[1]);
    const bool rounds_down =
        value.expr->op == loom_ast_expr_op_fdiv_q || r->notes.at[dividend.note].range.low >= 0;
    factor.denominator = times(form, factor.denominator, divisor);
    add_expr(r, form, dividend, factor);
    add_interval(form, (struct interval){1 - divisor, rounds_down ? 0 : divisor - 1},
                 weight(form, factor));
}

/* Returns false if the operation is not linear. */
static bool add_operation(const struct ranges *r, struct linear *form, struct measured value,
                          struct fraction factor)
{
    const loom_ast_expr *expr = value.expr;
    const struct fraction opposite = {-factor.numerator, factor.denominator};
    switch (expr->op) {
    case loom_ast_expr_op_minus:
        add_expr(r, form, measured_arg(r, value, 0), opposite);
        return true;
    case loom_ast_expr_op_add:
    case loom_ast_expr_op_sub:
        add_expr(r, form, measured_arg(r, value, 0), factor);
        add_expr(r, form, measured_arg(r, value, 1),
                 expr->op == loom_ast_expr_op_add ? factor : opposite);
        return true;
    case loom_ast_expr_op_mul: {
        const unsigned constant = literal(expr->args[0]) == 0;
        if (literal(expr->args[constant]) == 0)
            return false;
        factor.numerator = times(form, factor.numerator, literal(expr->args[constant]));
        add_expr(r, form, measured_arg(r, value, !constant), factor);
        return true;
    }
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_fdiv_q:
    case loom_ast_expr_op_pdiv_q:
        if (literal(expr->args[1]) > 0)
            add_quotient(r, form, value, factor);
        return literal(expr->args[1]) > 0;
    default:
        return false;
    }
}

static void add_expr(const struct ranges *r, struct linear *form, struct measured value,
                     struct fraction factor)
{
    const struct note *note = &r->notes.at[value.note];
    if (value.expr->type == loom_ast_expr_id)
        add_term(r, form, note->variable, weight(form, factor));
    else if (value.expr->type == loom_ast_expr_int || value.expr->depth > MAX_DEPTH ||
             !add_operation(r, form, value, factor))
        add_interval(form, note->range, weight(form, factor));
}

/* The terms are left unset, which saves much of the time for a small form. */
static void start_form(struct linear *form, int128 constant)
{
    form->constant = constant;
    form->scale = 1;
    form->n = 0;
}

/* The greatest value of the numerator, without the term at position skipped. */
static int128 greatest(const struct ranges *r, const struct linear *form, size_t skipped)
{
    int128 sum = form->constant;
    for (size_t i = 0; i < form->n; i++)
        if (i != skipped)
            sum =
                upper_sum(sum, interval_scaled_high(r->variables.at[form->terms[i].variable].range,
                                                    form->terms[i].coef));
    return sum;
}

static void assume_not_negative(struct ranges *r, const struct linear *form)
{
    if (form->constant == UNBOUNDED)
        return;
    for (size_t i = 0; i < form->n; i++) {
        const struct linear_term term = form->terms[i];
        ranges_require(r, term.variable, interval_solve(term.coef, greatest(r, form, i)));
    }
    if (form->n > 1 && RANGES_RESERVE(r, relations))
        r->relations.at[r->relations.n++] = *form;
}

static void assume_plain_order(struct ranges *r, struct measured a, struct measured b, int gap)
{
    const struct note *lesser = &r->notes.at[a.note];
    const struct note *greater = &r->notes.at[b.note];
    if (lesser->is_opaque || greater->is_opaque)
        return;
    if (a.expr->type == loom_ast_expr_id)
        ranges_require(r, lesser->variable,
                       interval_solve(-1, upper_sum(greater->range.high, -gap)));
    if (b.expr->type == loom_ast_expr_id)
        ranges_require(r, greater->variable,
                       interval_solve(1, upper_sum(-lesser->range.low, -gap)));
    if (a.expr->depth + b.expr->depth == 2 && a.expr->type != b.expr->type)
        return;
    struct linear slack;
    start_form(&slack, -gap);
    add_expr(r, &slack, b, (struct fraction){1, 1});
    add_expr(r, &slack, a, (struct fraction){-1, 1});
    assume_not_negative(r, &slack);
}

static bool splits(struct measured value, enum loom_ast_expr_op_type extremum)
{
    return value.expr->op == extremum && value.expr->depth <= MAX_DEPTH;
}

void ranges_assume_order(struct ranges *r, struct measured a, struct measured b, int gap)
{
    if (r->failed || r->purpose == FOR_NAMES)
        return;
    if (splits(a, loom_ast_expr_op_max) && !splits(b, loom_ast_expr_op_min)) {
        for (unsigned i = 0; i < a.expr->n_args; i++)
            ranges_assume_order(r, measured_arg(r, a, i), b, gap);
    } else if (splits(b, loom_ast_expr_op_min)) {
        for (unsigned i = 0; i < b.expr->n_args; i++)
            ranges_assume_order(r, a, measured_arg(r, b, i), gap);
    } else {
        assume_plain_order(r, a, b, gap);
    }
}

static void assume_comparison(struct ranges *r, struct measured condition, bool holds)
{
    const enum loom_ast_expr_op_type op = condition.expr->op;
    const bool ascends = (op == loom_ast_expr_op_le || op == loom_ast_expr_op_lt) == holds;
    const bool is_strict = (op == loom_ast_expr_op_lt || op == loom_ast_expr_op_gt) == holds;
    const struct measured lesser = measured_arg(r, condition, !ascends);
    const struct measured greater = measured_arg(r, condition, ascends);
    ranges_assume_order(r, lesser, greater, is_strict);
    if (op == loom_ast_expr_op_eq)
        ranges_assume_order(r, greater, lesser, 0);
}

void ranges_assume(struct ranges *r, struct measured condition, bool holds)
{
    if (r->failed)
        return;
    const enum loom_ast_expr_op_type op = condition.expr->op;
    const bool is_and = op == loom_ast_expr_op_and || op == loom_ast_expr_op_and_then;
    const bool is_or = op == loom_ast_expr_op_or || op == loom_ast_expr_op_or_else;
    if (holds ? is_and : is_or) {
        for (unsigned i = 0; i < 2; i++)
            if (condition.expr->args[i]->depth <= MAX_DEPTH)
                ranges_assume(r, measured_arg(r, condition, i), holds);
    } else if (operator_compares(op) && (holds || op != loom_ast_expr_op_eq)) {
        assume_comparison(r, condition, holds);
    }
}

struct search {
    const struct ranges *ranges;
    int128 best, goal;
    size_t oldest; /* of the relations to consult */
    int trials;
};

/* 0 if the form lacks it. */
static int64_t coefficient(const struct linear *form, size_t variable)
{
    for (size_t i = 0; i < form->n; i++)
        if (form->terms[i].variable == variable)
            return form->terms[i].coef;
    return 0;
}

/* Adding a relation cannot lower the form. Tries those before end that cancel a variable. */
static void search_bound(struct search *search, const struct linear *form, size_t end, int depth)
{
    const struct ranges *r = search->ranges;
    search->best =
        int128_min(search->best, upper_quotient(greatest(r, form, SIZE_MAX), form->scale));
    for (size_t k = end; depth > 0 && k-- > search->oldest;) {
        const struct linear *relation = &r->relations.at[k];
        for (size_t i = 0; i < relation->n; i++) {
            if (search->best <= search->goal || search->trials == MAX_TRIALS)
                return;
            const int64_t theirs = relation->terms[i].coef;
            const int64_t own = coefficient(form, relation->terms[i].variable);
            if (own == 0 || (own > 0) == (theirs > 0))
                continue;
            const int64_t factor = own > 0 ? own : -own;
            struct linear sum = *form;
            expand(&sum, theirs > 0 ? theirs : -theirs);
            add_interval(&sum, interval_point(relation->constant), factor);
            for (size_t j = 0; j < relation->n; j++)
                add_term(r, &sum, relation->terms[j].variable,
                         times(&sum, relation->terms[j].coef, factor));
            search->trials++;
            search_bound(search, &sum, k, depth - 1);
        }
    }
}

/* An upper bound of sign * value that is at most known. */
static int128 upper_bound(const struct ranges *r, struct measured value, int sign, int128 known,
                          int128 goal)
{
    if (known <= goal)
        return known;
    const size_t n = r->relations.n;
    struct search search = {r, known, goal, n > MAX_CONSULTED ? n - MAX_CONSULTED : 0, 0};
    struct linear form;
    start_form(&form, 0);
    add_expr(r, &form, value, (struct fraction){sign, 1});
    /* One relation is mostly enough, and a deep search might not get to it. */
    search_bound(&search, &form, n, 1);
    if (search.trials > 0 && n > 1)
        search_bound(&search, &form, n, MAX_COMBINED);
    return search.best;
}

void ranges_tighten(struct ranges *r, struct measured value, int bits)
{
    if (r->failed || r->purpose == FOR_NAMES)
        return;
    struct note *note = &r->notes.at[value.note];
    const struct interval goal =
        r->purpose == FOR_C ? interval_of_width(bits) : (struct interval){UNBOUNDED, -UNBOUNDED};
    struct interval found = note->range;
    if (interval_within(found, goal) || note->is_opaque)
        return;
    if (splits(value, loom_ast_expr_op_min) || splits(value, loom_ast_expr_op_max)) {
        for (unsigned i = 0; i < value.expr->n_args; i++) {
            const struct measured arg = measured_arg(r, value, i);
            ranges_tighten(r, arg, bits);
            const struct interval own = r->notes.at[arg.note].range;
            found = i == 0 ? own : interval_apply(value.expr->op, found, own);
        }
    } else {
        found.low = -upper_bound(r, value, -1, -found.low, -goal.low);
        found.high = upper_bound(r, value, 1, found.high, goal.high);
    }
    if (found.low <= found.high)
        note->range = interval_cut(note->range, found);
}
