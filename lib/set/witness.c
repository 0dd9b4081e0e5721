/*
 * The variables get values from the outermost inwards, each in the middle of the range that its
 * constraints leave. If a range is empty, an outer variable moves to open it, and all starts again.
 *
 * The arithmetic is that of the machine. Any number that is too large for it ends the search.
 */
#include "set/witness.h"

#include "set/pool.h"

enum { MAX_VARIABLES = 32, MAX_TRIES = 2, MARGIN = 8 };

/* A sum of up to MAX_TERMS products of a coefficient and a value stays far from overflow. */
#define MAX_TERMS 32
#define MAX_COEF (INT64_C(1) << 17)
#define MAX_VALUE (INT64_C(1) << 38)

struct choice {
    int64_t value, low, high; /* beyond MAX_VALUE where there is no bound */
    bool is_wished;           /* the value is to stay, as far as the range allows */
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
        search->choices[column->position] = (struct choice){0, -MAX_VALUE, MAX_VALUE, false};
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

/* Moves an outer variable of one of two bounds so that they miss each other no longer. */
static bool widen(struct search *search, const struct form *lower, const struct form *upper,
                  int64_t miss)
{
    const int64_t of_lower = checked(search, form_top(lower).coef, MAX_COEF);
    const int64_t of_upper = checked(search, -form_top(upper).coef, MAX_COEF);
    const int64_t needed = checked(search, checked(search, miss, MAX_VALUE) * of_lower, MAX_VALUE);
    for (size_t k = 0; k + 2 < lower->n + upper->n && !search->has_failed; k++) {
        const struct var *var = k + 1 < lower->n ? lower->terms[lower->n - 2 - k].var
                                                 : upper->terms[lower->n + upper->n - 3 - k].var;
        const int64_t gain = of_upper * form_coef(lower, var) + of_lower * form_coef(upper, var);
        if (var->divisor != 0 || gain == 0)
            continue;
        struct choice *choice = choice_of(search, var);
        const int64_t back = floor_div(-needed * of_upper, gain > 0 ? gain : -gain);
        const int64_t value = choice->value + (gain > 0 ? -back : back);
        if (value < choice->low || value > choice->high)
            continue;
        choice->value = value;
        return choice->is_wished = true;
    }
    return false;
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

enum outcome { MET, MOVED, STUCK };

/* Takes the constraints of one level from *next. */
static enum outcome settle(struct search *search, const struct con **next, const struct con *end)
{
    const struct con *first = *next;
    const uint32_t level = first->aff.form->level;
    struct choice range = {.low = -MAX_VALUE, .high = MAX_VALUE};
    const struct form *lower = NULL;
    const struct form *upper = NULL;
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
            lower = form;
        }
        const int64_t high = coef < 0                 ? room
                             : con->modulus == CON_EQ ? floor_div(-rest, coef)
                                                      : MAX_VALUE;
        if (high < range.high) {
            range.high = high;
            upper = coef < 0 ? form : form->negated;
        }
    }
    *next = con;
    if (range.low > range.high)
        return lower && upper && widen(search, lower, upper, range.low - range.high) ? MOVED
                                                                                     : STUCK;
    struct choice *choice = var ? choice_of(search, var) : &range;
    choice->low = range.low;
    choice->high = range.high;
    choice->value = checked(search, choose(choice), MAX_VALUE);
    return is_plain || meet_rest(search, choice, first, con) ? MET : STUCK;
}

bool witness_exists(loom_ctx *ctx, const struct con *cons, size_t n)
{
    struct pool *pool = pool_of(ctx);
    struct search search;
    search.columns = pool->columns;
    search.stamp = ++pool->stamp;
    search.n = 0;
    search.has_failed = false;
    for (int tries = 0; tries < MAX_TRIES && !search.has_failed; tries++) {
        enum outcome outcome = MET;
        for (const struct con *next = cons; outcome == MET && next < cons + n;)
            outcome = settle(&search, &next, cons + n);
        if (outcome != MOVED)
            return outcome == MET && !search.has_failed;
    }
    return false;
}
