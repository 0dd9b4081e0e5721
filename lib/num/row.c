#include "num/row.h"

#include <string.h>

void row_combine_checked(loom_ctx *ctx, num *result, num a, const num *x, num b, const num *y,
                         size_t n)
{
    for (size_t i = 0; i < n; i++)
        result[i] = num_combine(ctx, a, x[i], b, y[i]);
}

num row_gcd(loom_ctx *ctx, const num *row, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (num_abs(row[i]) == 1)
            return 1;
    num gcd = 0;
    for (size_t i = 0; i < n && gcd != 1; i++)
        if (row[i] != 0)
            gcd = num_gcd(ctx, gcd, row[i]);
    return gcd;
}

void row_divide(loom_ctx *ctx, num *row, num divisor, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (row[i] != 0)
            row[i] = num_floor_div(ctx, row[i], divisor);
}

void row_negate(num *row, size_t n)
{
    for (size_t i = 0; i < n; i++)
        row[i] = -row[i];
}

num *row_zero(loom_ctx *ctx, size_t n)
{
    return memset(SCRATCH(ctx, num, n), 0, n * sizeof(num));
}

num *row_copy(loom_ctx *ctx, const num *row, size_t n)
{
    return memcpy(SCRATCH(ctx, num, n), row, n * sizeof(num));
}
