/*
 * The variables get values from the outermost inwards, each in the middle of the range that its
 * constraints leave. If a range is empty, outer variables move to open it, and all starts again.
 * Where they cannot move far enough, the bounds that stop them add up to a contradiction.
 *
 * The arithmetic is that of the machine. Any number that is too large for it ends the search.
 */
#include "set/witness.h"

#include "set/pool.h"

enum { MAX_VARIABLES = 32, MAX_TRIES = 3, MARGIN = 8 };

/* A sum of up to MAX_TERMS products of a coefficient and a value stays far from overflow. */
#define MAX_TERMS 32
#define MAX_COEF (INT64_C(1) << 17)
#define MAX_VALUE (INT64_C(1) << 38)
#define MAX_CONSTANT (INT64_C(1) << 44)

struct choice {
    int64_t value, low, high; /* beyond MAX_VALUE where there is no bound */
    bool is_wished;           /* the value is to stay, as far as the range allows */
    struct aff bounds[2];     /* these being at least 0 gave low and high */
};

struct search {
    struct column *columns;
    uint64_t stamp;
    size_t n;
    bool has_failed;
    struct choice choices[MAX_VARIABLES];
};

/* x, or 1 if that is not within the limit, which fails the search. */
static inline int64_t checked(struct search *search, int64_t x, int64_t limit)
{
    if (LIKELY((uint64_t)x + (uint64_t)limit < 2 * (uint64_t)limit))
        return x;
    search->has_failed = true;
    return 1;
}

static inline int64_t floor_div(int64_t a, int64_t positive)
{
    return positive == 1 ? a : a / positive - (a % positive < 0);
}

static inline struct choice *choice_of(struct search *search, const struct var *var)
{
    struct column *column = &search->columns[var->index];
    if (column->stamp != search->stamp) {
        search->has_failed |= search->n == MAX_VARIABLES;
        column->stamp = search->stamp;
        column->position = search->has_failed ? 0 : search->n++;
        struct choice *choice = &search->choices[column->position];
        choice->value = 0;
        choice->low = -MAX_VALUE;
        choice->high = MAX_VALUE;
        choice->is_wished = false;
    }
    return &search->choices[column->position];
}

static int64_t floor_value(struct search *search, const struct var *floor);

/* Of the constant and the first n terms. */
static inline int64_t evaluate(struct search *search, struct aff aff, size_t n)
{
    int64_t sum = checked(search, aff.constant, MAX_VALUE);
    for (const struct term *term = aff.form->terms,
                           *end = term + checked(search, (int64_t)n, MAX_TERMS);
         term < end; term++)
        sum += checked(search, term->coef, MAX_COEF) * (term->var->divisor
                                                            ? floor_value(search, term->var)
                                                            : choice_of(search, term->var)->value);
    return sum;
}

static int64_t floor_value(struct search *search, const struct var *floor)
{
    const int64_t numerator = evaluate(search, floor->numerator, floor->numerator.form->n);
    return checked(search, floor_div(numerator, checked(search, floor->divisor, MAX_VALUE)),
                   MAX_VALUE);
}

static int64_t choose(const struct choice *choice)
{
    const int64_t low = choice->low;
    const int64_t high = choice->high;
    if (choice->is_wished)
        return choice->value < low ? low : choice->value > high ? high : choice->value;
    if (low == -MAX_VALUE)
        return high == MAX_VALUE ? 0 : high - MARGIN;
    return high == MAX_VALUE ? low + MARGIN : (low + high) / 2;
}

enum outcome { MET, MOVED, STUCK, REFUTED };

/* A sum of constraints with positive factors, so it is at least 0 at every point. */
struct consequence {
    int64_t constant, coefs[MAX_VARIABLES]; /* by position */
    bool has_floor;                         /* which is left out */
};

/* Adds a multiple of the bound, without the variable that it bounds. */
static void add_rest(struct search *search, struct consequence *sum, int64_t factor,
                     struct aff bound)
{
    sum->constant = checked(search, sum->constant + factor * bound.constant, MAX_CONSTANT);
    for (size_t i = 0; i + 1 < bound.form->n; i++) {
        const struct term term = bound.form->terms[i];
        if (term.var->divisor != 0) {
            sum->has_floor = true;
            continue;
        }
        int64_t *coef = &sum->coefs[search->columns[term.var->index].position];
        *coef = checked(search, *coef + factor * term.coef, MAX_COEF);
    }
}

static void scale(struct search *search, struct consequence *sum, int64_t factor)
{
    sum->constant = checked(search, sum->constant * factor, MAX_CONSTANT);
    for (size_t i = 0; i < search->n; i++)
        sum->coefs[i] = checked(search, sum->coefs[i] * factor, MAX_COEF);
}

/*
 * Opens an empty range. Its two bounds add up to an expression in the outer variables, which is too
 * small. From the inside out, each of those moves to raise it. One that reaches the end of its
 * range first stays there, and the bound at that end takes its place in the expression.
 */
static enum outcome widen(struct search *search, const struct choice *range)
{
    const int64_t of_lower = form_top(range->bounds[0].form).coef;
    const int64_t of_upper = -form_top(range->bounds[1].form).coef;
    struct consequence sum = {0};
    add_rest(search, &sum, of_upper, range->bounds[0]);
    add_rest(search, &sum, of_lower, range->bounds[1]);
    int64_t lack = checked(search, (range->low - range->high) * of_lower, MAX_CONSTANT) * of_upper;
    for (size_t i = search->n; i-- > 0 && !search->has_failed;) {
        if (sum.coefs[i] == 0)
            continue;
        struct choice *choice = &search->choices[i];
        const bool rises = sum.coefs[i] > 0;
        const int64_t gain = rises ? sum.coefs[i] : -sum.coefs[i];
        const int64_t room = rises ? choice->high - choice->value : choice->value - choice->low;
        const int64_t move = -floor_div(-lack, gain);
        choice->is_wished = true;
        if (move <= room) {
            choice->value += rises ? move : -move;
            return MOVED;
        }
        if (rises ? choice->high == MAX_VALUE : choice->low == -MAX_VALUE)
            return STUCK;
        choice->value = rises ? MAX_VALUE : -MAX_VALUE;
        const int64_t factor = num_abs(form_top(choice->bounds[rises].form).coef);
        sum.coefs[i] = 0;
        if (factor > 1)
            scale(search, &sum, factor);
        add_rest(search, &sum, gain, choice->bounds[rises]);
        lack = checked(search, lack - gain * room, MAX_CONSTANT) * factor;
    }
    int64_t left = sum.has_floor;
    for (size_t i = 0; i < search->n; i++)
        left |= sum.coefs[i];
    return left == 0 && sum.constant < 0 ? REFUTED : MOVED;
}

/* By how much the expression of a congruence exceeds a multiple of the modulus. */
static int64_t excess(struct search *search, struct con con)
{
    const int64_t modulus = checked(search, con.modulus, MAX_VALUE);
    const int64_t rest = evaluate(search, con.aff, con.aff.form->n) % modulus;
    return rest < 0 ? rest + modulus : rest;
}

static bool holds(struct search *search, struct con con)
{
    if (con.modulus > 0)
        return excess(search, con) == 0;
    const int64_t value = evaluate(search, con.aff, con.aff.form->n);
    return con.modulus == CON_EQ ? value == 0 : value >= 0;
}

/* For the constraints of one level, if some are no plain bounds. */
static bool meet_rest(struct search *search, struct choice *choice, const struct con *cons,
                      const struct con *end)
{
    for (const struct con *con = cons; con < end; con++) {
        const struct term top = form_top(con->aff.form);
        if (con->modulus <= 0 || top.var->divisor != 0 || top.coef != 1)
            continue;
        int64_t value = choice->value - excess(search, *con);
        value += value < choice->low ? checked(search, con->modulus, MAX_VALUE) : 0;
        choice->value = checked(search, value, MAX_VALUE);
    }
    while (cons < end && holds(search, *cons))
        cons++;
    return cons == end;
}

/* Takes the constraints of one level from *next. */
static enum outcome settle(struct search *search, const struct con **next, const struct con *end)
{
    const struct con *first = *next;
    const uint32_t level = first->aff.form->level;
    struct choice range = {.low = -MAX_VALUE, .high = MAX_VALUE};
    const struct var *var = NULL;
    bool is_plain = true;
    const struct con *con = first;
    for (; con < end && con->aff.form->level == level; con++) {
        const struct form *form = con->aff.form;
        const struct term top = form_top(form);
        var = top.var->divisor == 0 ? top.var : var;
        if (top.var->divisor != 0 || con->modulus > 0 || (con->modulus == CON_EQ && top.coef < 0)) {
            is_plain = false;
            continue;
        }
        const int64_t coef = checked(search, top.coef, MAX_COEF);
        const int64_t rest = form->n == 1 ? checked(search, con->aff.constant, MAX_VALUE)
                                          : evaluate(search, con->aff, form->n - 1);
        const int64_t room =
            checked(search, floor_div(rest, coef > 0 ? coef : -coef), MAX_VALUE - 1);
        if (coef > 0 && -room > range.low) {
            range.low = -room;
            range.bounds[0] = con->aff;
        }
        const int64_t high = coef < 0                 ? room
                             : con->modulus == CON_EQ ? floor_div(-rest, coef)
                                                      : MAX_VALUE;
        if (high < range.high) {
            range.high = high;
            range.bounds[1] = coef < 0 ? con->aff : aff_neg(con->aff);
        }
    }
    *next = con;
    if (range.low > range.high)
        return search->has_failed ? STUCK : widen(search, &range);
    struct choice *choice = var ? choice_of(search, var) : &range;
    choice->low = range.low;
    choice->high = range.high;
    choice->bounds[0] = range.bounds[0];
    choice->bounds[1] = range.bounds[1];
    choice->value = checked(search, choose(choice), MAX_VALUE);
    return is_plain || meet_rest(search, choice, first, con) ? MET : STUCK;
}

static enum verdict run_search(loom_ctx *ctx, struct search *search, const struct con *cons,
                               size_t n)
{
    struct pool *pool = pool_of(ctx);
    search->columns = pool->columns;
    search->stamp = ++pool->stamp;
    search->n = 0;
    search->has_failed = false;
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        enum outcome outcome = MET;
        for (const struct con *next = cons; outcome == MET && next < cons + n;)
            outcome = settle(search, &next, cons + n);
        if (outcome == STUCK || search->has_failed)
            break;
        if (outcome != MOVED)
            return outcome == MET ? VERDICT_FEASIBLE : VERDICT_INFEASIBLE;
    }
    return VERDICT_UNKNOWN;
}

enum verdict witness_search(loom_ctx *ctx, const struct con *cons, size_t n)
{
    struct search search;
    return run_search(ctx, &search, cons, n);
}

bool witness_value(loom_ctx *ctx, const struct con *cons, size_t n, struct aff aff, num *value)
{
    struct search search;
    if (run_search(ctx, &search, cons, n) != VERDICT_FEASIBLE)
        return false;
    *value = num_from_int(ctx, evaluate(&search, aff, aff.form->n));
    return !search.has_failed;
}
