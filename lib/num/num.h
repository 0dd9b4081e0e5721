/*
 * Exact integers in one machine word.
 *
 * A magnitude below NUM_LIMIT stands for itself. Any other word names an interned big integer
 * and has its sign. So ==, unary minus, hashing and comparison with a small constant work on
 * the word; everything else goes through these functions. Big integers live in the store.
 */
#ifndef LOOM_NUM_NUM_H
#define LOOM_NUM_NUM_H

#include <gmp.h>

#include "base/ctx.h"

typedef int64_t num;

/* Tests lower this, to 4 at the least, to send ordinary inputs down the GMP path. */
#ifndef NUM_SMALL_BITS
#define NUM_SMALL_BITS 62
#endif
#define NUM_LIMIT (INT64_C(1) << NUM_SMALL_BITS)

enum big_op { BIG_ADD, BIG_MUL, BIG_FLOOR_DIV, BIG_MOD, BIG_GCD };

num big_compute(loom_ctx *ctx, enum big_op op, num a, num b);
int big_compare(num a, num b);
num big_from_int(loom_ctx *ctx, int64_t value);

num num_from_mpz(loom_ctx *ctx, mpz_srcptr value);
/* The same number, given one of another store. */
num num_import(loom_ctx *ctx, num a);
/* digits: length decimal digits, without a sign or a terminator. */
num num_from_digits(loom_ctx *ctx, const char *digits, size_t length);
void num_to_mpz(mpz_ptr result, num a);
/* Returns false if a does not fit. */
bool num_to_int(num a, int64_t *result);
double num_to_double(num a);
/* In decimal, in scratch memory. */
const char *num_to_string(loom_ctx *ctx, num a);

static inline bool num_is_small(num a)
{
    return (uint64_t)a + (uint64_t)(NUM_LIMIT - 1) < (uint64_t)(NUM_LIMIT - 1) * 2 + 1;
}

/* Any machine integer other than a literal below 16 has to pass through here. */
static inline num num_from_int(loom_ctx *ctx, int64_t value)
{
    return LIKELY(num_is_small(value)) ? value : big_from_int(ctx, value);
}

static inline num num_abs(num a)
{
    return a < 0 ? -a : a;
}

static inline num num_add(loom_ctx *ctx, num a, num b)
{
    if (LIKELY(num_is_small(a) && num_is_small(b)))
        return num_from_int(ctx, a + b);
    return big_compute(ctx, BIG_ADD, a, b);
}

static inline num num_sub(loom_ctx *ctx, num a, num b)
{
    return num_add(ctx, a, -b);
}

static inline num num_mul(loom_ctx *ctx, num a, num b)
{
    /* The name of a big integer times anything but 0 is never small. */
    num product = 0;
    if (LIKELY(!__builtin_mul_overflow(a, b, &product) && num_is_small(product)))
        return product;
    return big_compute(ctx, BIG_MUL, a, b);
}

/* a * x + b * y */
static inline num num_combine(loom_ctx *ctx, num a, num x, num b, num y)
{
    return num_add(ctx, num_mul(ctx, a, x), num_mul(ctx, b, y));
}

/* Rounds down. b is not 0. */
static inline num num_floor_div(loom_ctx *ctx, num a, num b)
{
    if (b == 1)
        return a;
    if (!LIKELY(num_is_small(a) && num_is_small(b)))
        return big_compute(ctx, BIG_FLOOR_DIV, a, b);
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

static inline num num_ceil_div(loom_ctx *ctx, num a, num b)
{
    return -num_floor_div(ctx, -a, b);
}

/* In [0, b). b is positive. */
static inline num num_mod(loom_ctx *ctx, num a, num b)
{
    if (!LIKELY(num_is_small(a) && num_is_small(b)))
        return big_compute(ctx, BIG_MOD, a, b);
    const num rest = a % b;
    return rest < 0 ? rest + b : rest;
}

static inline bool num_less(num a, num b)
{
    return LIKELY(num_is_small(a) || num_is_small(b)) ? a < b : big_compare(a, b) < 0;
}

static inline num num_min(num a, num b)
{
    return num_less(b, a) ? b : a;
}

static inline num num_max(num a, num b)
{
    return num_less(a, b) ? b : a;
}

/* In (-b/2, b/2]. b is positive. */
static inline num num_centred_mod(loom_ctx *ctx, num a, num b)
{
    const num rest = num_mod(ctx, a, b);
    const num other = num_sub(ctx, b, rest);
    return num_less(other, rest) ? -other : rest;
}

num gcd_of_positive(loom_ctx *ctx, num a, num b);

/* Not negative. */
static inline num num_gcd(loom_ctx *ctx, num a, num b)
{
    a = num_abs(a);
    b = num_abs(b);
    if (a == 1 || b == 1)
        return 1;
    return a == 0 || b == 0 || a == b ? a | b : gcd_of_positive(ctx, a, b);
}

num num_lcm(loom_ctx *ctx, num a, num b);
/* Returns the gcd, which equals a * *x + b * *y. */
num num_bezout(loom_ctx *ctx, num a, num b, num *x, num *y);

#endif
