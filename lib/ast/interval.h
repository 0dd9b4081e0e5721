/*
 * Intervals of integers, never empty. Every operation over-approximates: an end that would pass
 * 2^125 stops there, and means "no bound" if it is the end that points that way.
 */
#ifndef LOOM_AST_INTERVAL_H
#define LOOM_AST_INTERVAL_H

#include <polyloom/ast.h>

#include "num/val.h"

/* Arenas align to 8 bytes. */
__extension__ typedef __int128 int128 __attribute__((aligned(8)));

#define UNBOUNDED ((int128)1 << 125)

struct interval {
    int128 low, high;
};

#define INTERVAL_ALL ((struct interval){-UNBOUNDED, UNBOUNDED})

static inline int128 int128_min(int128 a, int128 b)
{
    return a < b ? a : b;
}

static inline int128 int128_max(int128 a, int128 b)
{
    return a > b ? a : b;
}

static inline int128 saturate(int128 value)
{
    return LIKELY(value == (int64_t)value) ? value
                                           : int128_max(-UNBOUNDED, int128_min(value, UNBOUNDED));
}

/* For upper ends: it is UNBOUNDED if either is. */
static inline int128 upper_sum(int128 a, int128 b)
{
    return a == UNBOUNDED || b == UNBOUNDED ? UNBOUNDED : saturate(a + b);
}

int128 large_product(int128 a, int128 b);

static inline int128 saturated_product(int128 a, int128 b)
{
    return LIKELY(a == (int64_t)a && b == (int32_t)b) ? (int128)(int64_t)a * (int64_t)b
                                                      : large_product(a, b);
}

/* Rounds down, and keeps UNBOUNDED. The divisor is positive. */
int128 upper_quotient(int128 a, int128 divisor);

static inline struct interval interval_point(int128 value)
{
    return (struct interval){value, value};
}

/* The values of a signed type. */
static inline struct interval interval_of_width(int bits)
{
    return (struct interval){-((int128)1 << (bits - 1)), ((int128)1 << (bits - 1)) - 1};
}

static inline bool interval_within(struct interval a, struct interval b)
{
    return a.low >= b.low && a.high <= b.high;
}

static inline bool interval_fits(struct interval a, int bits)
{
    return interval_within(a, interval_of_width(bits));
}

static inline bool interval_meets(struct interval a, struct interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

/* The intersection. Where that is empty the code never runs, and a is as good as any. */
static inline struct interval interval_cut(struct interval a, struct interval b)
{
    return interval_meets(a, b)
               ? (struct interval){int128_max(a.low, b.low), int128_min(a.high, b.high)}
               : a;
}

static inline struct interval interval_hull(struct interval a, struct interval b)
{
    return (struct interval){int128_min(a.low, b.low), int128_max(a.high, b.high)};
}

static inline struct interval interval_neg(struct interval a)
{
    return (struct interval){-a.high, -a.low};
}

static inline struct interval interval_add(struct interval a, struct interval b)
{
    return (struct interval){-upper_sum(-a.low, -b.low), upper_sum(a.high, b.high)};
}

/* The greatest value of factor * a. */
static inline int128 interval_scaled_high(struct interval a, int64_t factor)
{
    return saturated_product(factor > 0 ? a.high : a.low, factor);
}

/* The values of x for which coef * x + rest >= 0 is possible. coef is not 0. */
struct interval interval_solve(int128 coef, int128 rest_high);

/* For minus, b is ignored. Operators that are not arithmetic give the hull. */
struct interval interval_apply(enum loom_ast_expr_op_type op, struct interval a, struct interval b);

/* How far an iterator is taken to go if nothing bounds it: 2^48 steps, which take days. */
struct interval interval_endless(struct interval start, struct interval step);

/* The bits of the narrowest signed type that holds a; INT_MAX if it is unbounded. */
int interval_width(struct interval a);

/* size is that of GMP: the number of limbs, with the sign of the value. */
int128 int128_from_limbs(const mp_limb_t *limbs, int size);
/* Gives a reference, or NULL with the error recorded. */
loom_val *int128_to_val(loom_ctx *ctx, int128 value);

#endif
