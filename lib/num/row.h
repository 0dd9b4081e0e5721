/* Kernels on dense rows of numbers. */
#ifndef LOOM_NUM_ROW_H
#define LOOM_NUM_ROW_H

#include "num/num.h"

void row_combine_checked(loom_ctx *ctx, num *result, num a, const num *x, num b, const num *y,
                         size_t n);

/* result = a * x + b * y. result may be x. */
static inline void row_combine(loom_ctx *ctx, num *result, num a, const num *x, num b, const num *y,
                               size_t n)
{
    /* With every operand in [-half, half), no sum of two products can leave the small range. */
    const uint64_t half = UINT64_C(1) << (NUM_SMALL_BITS / 2 - 1);
    uint64_t seen = ((uint64_t)a + half) | ((uint64_t)b + half);
    for (size_t i = 0; i < n; i++)
        seen |= ((uint64_t)x[i] + half) | ((uint64_t)y[i] + half);
    if (!LIKELY(seen < 2 * half)) {
        row_combine_checked(ctx, result, a, x, b, y, n);
        return;
    }
    for (size_t i = 0; i < n; i++)
        result[i] = a * x[i] + b * y[i];
}

/* The gcd of the entries; 0 if all are 0. */
num row_gcd(loom_ctx *ctx, const num *row, size_t n);
/* Divides every entry, rounding down. */
void row_divide(loom_ctx *ctx, num *row, num divisor, size_t n);
void row_negate(num *row, size_t n);
/* In scratch memory. */
num *row_zero(loom_ctx *ctx, size_t n);
num *row_copy(loom_ctx *ctx, const num *row, size_t n);

#endif
