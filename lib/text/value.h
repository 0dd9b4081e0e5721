/*
 * The meaning of expressions and conditions while they are read. All is in scratch memory, and
 * nothing is interned until a floor, a constraint or a disjunction needs it.
 *
 * The lexer supplies the context, and the place for a message when a limit is exceeded.
 */
#ifndef LOOM_TEXT_VALUE_H
#define LOOM_TEXT_VALUE_H

#include "set/set.h"
#include "text/lexer.h"

/* (terms + constant) / denominator. The terms are in any order and may repeat. */
struct linear {
    struct term *terms;
    size_t n;
    size_t capacity; /* 0 if the terms are shared, and so must not be appended to */
    num constant, denominator;
    unsigned floor_depth;
};

struct branch {
    const struct set *when; /* only for VALUE_CASES, where they are disjoint */
    struct linear linear;
};

/* Minima and maxima stay as they are for as long as possible, since bounds need no cases. */
enum value_kind { VALUE_LINEAR, VALUE_MIN, VALUE_MAX, VALUE_CASES };

typedef LIST(struct branch) branch_list;

struct value {
    enum value_kind kind;
    struct linear linear; /* for VALUE_LINEAR */
    branch_list branches; /* for the others */
};

/* All of cons, and cases unless that is NULL. {0} is true. */
struct condition {
    con_list cons;
    const struct set *cases;
};

const struct set *condition_to_set(loom_ctx *ctx, const struct condition *condition);
void condition_restrict(loom_ctx *ctx, struct condition *condition, const struct set *set);
/* other is used up. */
void condition_and(loom_ctx *ctx, struct condition *condition, const struct condition *other);
/* Adds "left comparison right", where comparison is one of the tokens < <= = != >= >. */
void condition_compare(const struct lexer *lexer, struct condition *condition,
                       const struct value *left, int comparison, const struct value *right);

static inline struct value value_constant(num constant)
{
    return (struct value){.linear = {.constant = constant, .denominator = 1}};
}

static inline bool value_is_constant(const struct value *value)
{
    return value->kind == VALUE_LINEAR && value->linear.n == 0;
}

/* NaN, which has no cases. */
static inline struct value value_undefined(void)
{
    return (struct value){.kind = VALUE_CASES};
}

/* False if value is plainly an integer. */
bool value_has_fraction(loom_ctx *ctx, const struct value *value);

struct value value_variable(loom_ctx *ctx, const struct var *var);
struct aff linear_numerator(loom_ctx *ctx, const struct linear *linear);
/* The same value with each variable once, and its terms marked as shared. */
struct linear linear_gathered(loom_ctx *ctx, const struct linear *linear);
/* The disjoint cases of any value. */
branch_list value_cases(const struct lexer *lexer, const struct value *value);

/* These replace value by the result, and leave what it pointed to as it was. */

/* sign is 1 or -1. */
void value_add(const struct lexer *lexer, struct value *value, num sign, const struct value *other);
/* denominator is positive. */
void value_scale(const struct lexer *lexer, struct value *value, num numerator, num denominator);
void value_floor(const struct lexer *lexer, struct value *value);
/* modulus is positive. */
void value_mod(const struct lexer *lexer, struct value *value, num modulus);
/* kind is VALUE_MIN or VALUE_MAX. */
void value_extremum(const struct lexer *lexer, struct value *value, enum value_kind kind,
                    const struct value *other);
/* Appends the cases of other, restricted to when, to a value of kind VALUE_CASES. */
void value_add_cases(const struct lexer *lexer, struct value *value, const struct set *when,
                     const struct value *other);

#endif
