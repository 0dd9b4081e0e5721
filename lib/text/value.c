#include "text/value.h"

#include <string.h>

#include "base/limits.h"

/* Up to this many cases, an empty one costs less than finding out that it is empty. */
enum { UNTESTED_CASES = 32 };

const struct set *condition_to_set(loom_ctx *ctx, const struct condition *condition)
{
    if (condition->cons.n == 0)
        return condition->cases ? condition->cases : set_universe(ctx);
    const struct conj *conj = conj_make(ctx, condition->cons.at, condition->cons.n);
    return condition->cases ? set_restrict(ctx, condition->cases, conj) : set_from_conj(ctx, conj);
}

static const struct set *intersect_cases(loom_ctx *ctx, const struct set *a, const struct set *b)
{
    const struct set *both = set_intersect(ctx, a, b);
    if (both->n <= UNTESTED_CASES || a->n == 1 || b->n == 1)
        return both;
    conj_list live = {0};
    for (size_t i = 0; i < both->n; i++)
        if (!set_is_empty(ctx, set_from_conj(ctx, both->parts[i])))
            LIST_PUSH(ctx, live, both->parts[i]);
    return set_make(ctx, live.at, live.n);
}

void condition_restrict(loom_ctx *ctx, struct condition *condition, const struct set *set)
{
    condition->cases = condition->cases ? intersect_cases(ctx, condition->cases, set) : set;
}

void condition_and(loom_ctx *ctx, struct condition *condition, const struct condition *other)
{
    if (condition->cons.n == 0)
        condition->cons = other->cons;
    else
        for (size_t i = 0; i < other->cons.n; i++)
            LIST_PUSH(ctx, condition->cons, other->cons.at[i]);
    if (other->cases)
        condition_restrict(ctx, condition, other->cases);
}

static num multiply(const struct lexer *lexer, num a, num b)
{
    if (b == 1)
        return a;
    const num product = num_mul(lexer->ctx, a, b);
    if (!num_is_small(product) &&
        strlen(num_to_string(lexer->ctx, num_abs(product))) > LIMIT_DIGITS)
        lexer_fail_limit(lexer, "a product", LIMIT_DIGITS, "digits");
    return product;
}

/* Adds factor times the numerator of other to that of sum. */
static void append(const struct lexer *lexer, struct linear *sum, num factor,
                   const struct linear *other)
{
    loom_ctx *ctx = lexer->ctx;
    ctx_spend(ctx, other->n);
    if (other->n && sum->n + other->n > sum->capacity) {
        sum->capacity = 2 * sum->n + other->n;
        struct term *terms = SCRATCH(ctx, struct term, sum->capacity);
        for (size_t i = 0; i < sum->n; i++)
            terms[i] = sum->terms[i];
        sum->terms = terms;
    }
    for (size_t i = 0; i < other->n; i++)
        sum->terms[sum->n++] =
            (struct term){other->terms[i].var, multiply(lexer, other->terms[i].coef, factor)};
    sum->constant = num_add(ctx, sum->constant, multiply(lexer, other->constant, factor));
    if (other->floor_depth > sum->floor_depth)
        sum->floor_depth = other->floor_depth;
}

static struct linear linear_scale(const struct lexer *lexer, const struct linear *linear,
                                  num numerator, num denominator)
{
    struct linear result = {.denominator = multiply(lexer, linear->denominator, denominator)};
    if (numerator)
        append(lexer, &result, numerator, linear);
    return result;
}

static void linear_add(const struct lexer *lexer, struct linear *sum, num sign,
                       const struct linear *other)
{
    loom_ctx *ctx = lexer->ctx;
    if (sum->denominator != other->denominator) {
        const num gcd = num_gcd(ctx, sum->denominator, other->denominator);
        const num widen = num_floor_div(ctx, other->denominator, gcd);
        sign = num_mul(ctx, sign, num_floor_div(ctx, sum->denominator, gcd));
        *sum = linear_scale(lexer, sum, widen, widen);
    }
    append(lexer, sum, sign, other);
}

static struct linear linear_sum(const struct lexer *lexer, struct linear a, num sign,
                                const struct linear *b)
{
    a.capacity = 0;
    linear_add(lexer, &a, sign, b);
    return a;
}

struct aff linear_numerator(loom_ctx *ctx, const struct linear *linear)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct term *terms = SCRATCH(ctx, struct term, linear->n);
    for (size_t i = 0; i < linear->n; i++)
        terms[i] = linear->terms[i];
    const struct aff aff = aff_from_terms(ctx, terms, linear->n, linear->constant);
    arena_release(&ctx->scratch, mark);
    return aff;
}

static struct linear linear_from_aff(loom_ctx *ctx, struct aff aff, num denominator,
                                     unsigned floor_depth)
{
    struct term *terms = SCRATCH(ctx, struct term, aff.form->n);
    memcpy(terms, aff.form->terms, aff.form->n * sizeof *terms);
    return (struct linear){terms, aff.form->n, 0, aff.constant, denominator, floor_depth};
}

struct linear linear_gathered(loom_ctx *ctx, const struct linear *linear)
{
    return linear_from_aff(ctx, linear_numerator(ctx, linear), linear->denominator,
                           linear->floor_depth);
}

static struct linear linear_floor(const struct lexer *lexer, const struct linear *linear)
{
    loom_ctx *ctx = lexer->ctx;
    if (linear->denominator == 1)
        return *linear;
    if (linear->floor_depth == LIMIT_NESTING)
        lexer_fail_limit(lexer, "the nesting of divisions", LIMIT_NESTING, "levels");
    const struct aff aff = aff_floor(ctx, linear_numerator(ctx, linear), linear->denominator);
    return linear_from_aff(ctx, aff, 1, linear->floor_depth + 1);
}

/* A positive multiple of a - b. */
static struct aff difference(const struct lexer *lexer, const struct linear *a,
                             const struct linear *b)
{
    const struct arena_mark mark = arena_mark(&lexer->ctx->scratch);
    struct linear sum = {.terms = SCRATCH(lexer->ctx, struct term, a->n + b->n),
                         .capacity = a->n + b->n};
    append(lexer, &sum, b->denominator, a);
    append(lexer, &sum, -a->denominator, b);
    const struct aff aff = aff_from_terms(lexer->ctx, sum.terms, sum.n, sum.constant);
    arena_release(&lexer->ctx->scratch, mark);
    return aff;
}

struct value value_variable(loom_ctx *ctx, const struct var *var)
{
    struct term *term = SCRATCH(ctx, struct term, 1);
    *term = (struct term){var, 1};
    return (struct value){.linear = {.terms = term, .n = 1, .denominator = 1}};
}

static bool linear_has_fraction(loom_ctx *ctx, const struct linear *linear)
{
    if (LIKELY(linear->denominator == 1))
        return false;
    num gcd = num_gcd(ctx, linear->denominator, linear->constant);
    for (size_t i = 0; i < linear->n; i++)
        gcd = num_gcd(ctx, gcd, linear->terms[i].coef);
    return gcd != linear->denominator;
}

bool value_has_fraction(loom_ctx *ctx, const struct value *value)
{
    if (value->kind == VALUE_LINEAR)
        return linear_has_fraction(ctx, &value->linear);
    for (size_t i = 0; i < value->branches.n; i++)
        if (linear_has_fraction(ctx, &value->branches.at[i].linear))
            return true;
    return false;
}

static void push_branch(const struct lexer *lexer, branch_list *list, const struct set *when,
                        struct linear linear)
{
    if (when && (when->n == 0 || (list->n >= UNTESTED_CASES && set_is_empty(lexer->ctx, when))))
        return;
    if (list->n == LIMIT_DISJUNCTS)
        lexer_fail_limit(lexer, "an expression", LIMIT_DISJUNCTS, "cases");
    linear.capacity = 0;
    LIST_PUSH(lexer->ctx, *list, (struct branch){when, linear});
}

/* The arguments of a minimum or maximum; a linear value is its own only argument. */
static branch_list arguments(const struct lexer *lexer, const struct value *value)
{
    if (value->kind != VALUE_LINEAR)
        return value->branches;
    branch_list list = {0};
    push_branch(lexer, &list, NULL, value->linear);
    return list;
}

branch_list value_cases(const struct lexer *lexer, const struct value *value)
{
    loom_ctx *ctx = lexer->ctx;
    if (value->kind == VALUE_CASES)
        return value->branches;
    const branch_list all = arguments(lexer, value);
    struct con *cons = SCRATCH(ctx, struct con, all.n);
    branch_list cases = {0};
    for (size_t i = 0; i < all.n; i++) {
        size_t n = 0;
        for (size_t j = 0; j < all.n; j++) {
            if (j == i)
                continue;
            const struct aff excess = difference(lexer, &all.at[i].linear, &all.at[j].linear);
            /* A tie goes to the earlier argument. */
            cons[n++] = con_ge(
                aff_shift(ctx, value->kind == VALUE_MAX ? excess : aff_neg(excess), -(j < i)));
        }
        push_branch(lexer, &cases, set_from_conj(ctx, conj_make(ctx, cons, n)), all.at[i].linear);
    }
    return cases;
}

static enum value_kind negated_kind(enum value_kind kind)
{
    if (kind == VALUE_MIN || kind == VALUE_MAX)
        return kind == VALUE_MIN ? VALUE_MAX : VALUE_MIN;
    return kind;
}

void value_add(const struct lexer *lexer, struct value *value, num sign, const struct value *other)
{
    const enum value_kind added = sign < 0 ? negated_kind(other->kind) : other->kind;
    if (LIKELY(value->kind == VALUE_LINEAR && added == VALUE_LINEAR)) {
        linear_add(lexer, &value->linear, sign, &other->linear);
        return;
    }
    struct value sum = {.kind = value->kind == VALUE_LINEAR ? added : value->kind};
    if (added != VALUE_LINEAR && added != sum.kind)
        sum.kind = VALUE_CASES;
    const bool by_cases = sum.kind == VALUE_CASES;
    const branch_list a = by_cases ? value_cases(lexer, value) : arguments(lexer, value);
    const branch_list b = by_cases ? value_cases(lexer, other) : arguments(lexer, other);
    for (size_t i = 0; i < a.n; i++)
        for (size_t j = 0; j < b.n; j++)
            push_branch(lexer, &sum.branches,
                        by_cases ? intersect_cases(lexer->ctx, a.at[i].when, b.at[j].when) : NULL,
                        linear_sum(lexer, a.at[i].linear, sign, &b.at[j].linear));
    *value = sum;
}

/* Gives value branches of its own, which may then be changed. */
static void unshare(loom_ctx *ctx, struct value *value)
{
    struct branch *copy = SCRATCH(ctx, struct branch, value->branches.n);
    for (size_t i = 0; i < value->branches.n; i++)
        copy[i] = value->branches.at[i];
    value->branches = (branch_list){copy, value->branches.n, value->branches.n};
}

void value_scale(const struct lexer *lexer, struct value *value, num numerator, num denominator)
{
    if (LIKELY(value->kind == VALUE_LINEAR)) {
        value->linear = linear_scale(lexer, &value->linear, numerator, denominator);
        return;
    }
    unshare(lexer->ctx, value);
    for (size_t i = 0; i < value->branches.n; i++) {
        struct linear *linear = &value->branches.at[i].linear;
        *linear = linear_scale(lexer, linear, numerator, denominator);
    }
    if (numerator < 0)
        value->kind = negated_kind(value->kind);
}

void value_floor(const struct lexer *lexer, struct value *value)
{
    if (LIKELY(value->kind == VALUE_LINEAR)) {
        value->linear = linear_floor(lexer, &value->linear);
        return;
    }
    unshare(lexer->ctx, value);
    for (size_t i = 0; i < value->branches.n; i++)
        value->branches.at[i].linear = linear_floor(lexer, &value->branches.at[i].linear);
}

static struct linear linear_mod(const struct lexer *lexer, const struct linear *linear, num modulus)
{
    const struct linear ratio = linear_scale(lexer, linear, 1, modulus);
    const struct linear quotient = linear_floor(lexer, &ratio);
    return linear_sum(lexer, *linear, -modulus, &quotient);
}

void value_mod(const struct lexer *lexer, struct value *value, num modulus)
{
    if (LIKELY(value->kind == VALUE_LINEAR)) {
        value->linear = linear_mod(lexer, &value->linear, modulus);
        return;
    }
    *value = (struct value){.kind = VALUE_CASES, .branches = value_cases(lexer, value)};
    unshare(lexer->ctx, value);
    for (size_t i = 0; i < value->branches.n; i++)
        value->branches.at[i].linear = linear_mod(lexer, &value->branches.at[i].linear, modulus);
}

void value_add_cases(const struct lexer *lexer, struct value *value, const struct set *when,
                     const struct value *other)
{
    const branch_list cases = value_cases(lexer, other);
    for (size_t i = 0; i < cases.n; i++)
        push_branch(lexer, &value->branches, intersect_cases(lexer->ctx, when, cases.at[i].when),
                    cases.at[i].linear);
}

void value_extremum(const struct lexer *lexer, struct value *value, enum value_kind kind,
                    const struct value *other)
{
    const struct value *both[] = {value, other};
    struct value result = {.kind = kind};
    for (size_t k = 0; k < 2; k++)
        if (both[k]->kind != VALUE_LINEAR && both[k]->kind != kind)
            result.kind = VALUE_CASES;
    for (size_t k = 0; k < 2; k++) {
        if (result.kind == VALUE_CASES) {
            const struct value *small = both[kind == VALUE_MIN ? k : 1 - k];
            const struct value *large = both[kind == VALUE_MIN ? 1 - k : k];
            struct condition wins = {0};
            condition_compare(lexer, &wins, small, k ? '<' : TOKEN_LE, large);
            value_add_cases(lexer, &result, condition_to_set(lexer->ctx, &wins), both[k]);
            continue;
        }
        const branch_list list = arguments(lexer, both[k]);
        for (size_t i = 0; i < list.n; i++)
            push_branch(lexer, &result.branches, NULL, list.at[i].linear);
    }
    *value = result;
}

/* large - small >= 0, > 0 or = 0, for the tokens >=, > and =. */
static struct con compare(const struct lexer *lexer, const struct linear *large, int comparison,
                          const struct linear *small)
{
    const struct aff excess = difference(lexer, large, small);
    if (comparison == '=')
        return con_eq(excess);
    return con_ge(comparison == '>' ? aff_shift(lexer->ctx, excess, -1) : excess);
}

static void compare_branches(const struct lexer *lexer, struct condition *condition,
                             const struct value *large, int comparison, const struct value *small)
{
    loom_ctx *ctx = lexer->ctx;
    const struct linear zero = {.denominator = 1};
    struct value excess = *large;
    excess.linear.capacity = 0;
    value_add(lexer, &excess, -1, small);
    const bool is_conjunction = excess.kind == VALUE_MIN && comparison != '=';
    const branch_list branches = comparison == '=' ? value_cases(lexer, &excess) : excess.branches;
    const struct set *any = set_empty(ctx);
    for (size_t i = 0; i < branches.n; i++) {
        const struct branch *branch = &branches.at[i];
        const struct con con = compare(lexer, &branch->linear, comparison, &zero);
        if (is_conjunction) {
            LIST_PUSH(ctx, condition->cons, con);
            continue;
        }
        const struct set *holds = set_from_con(ctx, con);
        any = set_union(ctx, any, branch->when ? set_intersect(ctx, branch->when, holds) : holds);
    }
    if (!is_conjunction)
        condition_restrict(ctx, condition, any);
}

void condition_compare(const struct lexer *lexer, struct condition *condition,
                       const struct value *left, int comparison, const struct value *right)
{
    loom_ctx *ctx = lexer->ctx;
    if (comparison == TOKEN_NE) {
        struct condition below = {0};
        struct condition above = {0};
        condition_compare(lexer, &below, left, '<', right);
        condition_compare(lexer, &above, left, '>', right);
        const struct set *first = condition_to_set(ctx, &below);
        condition_restrict(ctx, condition, set_union(ctx, first, condition_to_set(ctx, &above)));
    } else if (comparison == '<' || comparison == TOKEN_LE) {
        condition_compare(lexer, condition, right, comparison == '<' ? '>' : TOKEN_GE, left);
    } else if (LIKELY(left->kind == VALUE_LINEAR && right->kind == VALUE_LINEAR)) {
        LIST_PUSH(ctx, condition->cons, compare(lexer, &left->linear, comparison, &right->linear));
    } else {
        compare_branches(lexer, condition, left, comparison, right);
    }
}
