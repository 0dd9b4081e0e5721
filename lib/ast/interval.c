#include "ast/interval.h"

#include <limits.h>

static int128 magnitude(int128 a)
{
    return a < 0 ? -a : a;
}

int128 large_product(int128 a, int128 b)
{
    if (b == 0 || magnitude(a) <= UNBOUNDED / magnitude(b))
        return a * b;
    return (a < 0) == (b < 0) ? UNBOUNDED : -UNBOUNDED;
}

/* As in C. Dividing 64 bits is several times faster. */
static int128 truncated(int128 a, int128 divisor)
{
    return a == (int64_t)a && divisor == (int64_t)divisor ? (int64_t)a / (int64_t)divisor
                                                          : a / divisor;
}

static int128 floored(int128 a, int128 divisor)
{
    return a < 0 ? -1 - truncated(-1 - a, divisor) : truncated(a, divisor);
}

int128 upper_quotient(int128 a, int128 divisor)
{
    return a == UNBOUNDED || divisor == 1 ? a : floored(a, divisor);
}

struct interval interval_solve(int128 coef, int128 rest_high)
{
    if (magnitude(coef) == UNBOUNDED)
        return INTERVAL_ALL;
    const int128 reach = upper_quotient(rest_high, magnitude(coef));
    return coef > 0 ? (struct interval){-reach, UNBOUNDED} : (struct interval){-UNBOUNDED, reach};
}

static struct interval scaled(struct interval a, int128 factor)
{
    return interval_hull(interval_point(saturated_product(a.low, factor)),
                         interval_point(saturated_product(a.high, factor)));
}

static struct interval product(struct interval a, struct interval b)
{
    if (a.low == a.high)
        return scaled(b, a.low);
    return interval_hull(scaled(a, b.low), scaled(a, b.high));
}

static struct interval quotient(struct interval a, struct interval b,
                                int128 (*divide)(int128 a, int128 divisor))
{
    if (b.low <= 0)
        return interval_hull(a, interval_neg(a));
    return (struct interval){
        a.low == -UNBOUNDED ? a.low : divide(a.low, a.low < 0 ? b.low : b.high),
        a.high == UNBOUNDED ? a.high : divide(a.high, a.high < 0 ? b.high : b.low)};
}

static struct interval remainder_of(struct interval a, struct interval b)
{
    const int128 most = int128_max(upper_sum(int128_max(b.high, -b.low), -1), 0);
    return interval_cut((struct interval){-most, most}, interval_hull(a, interval_point(0)));
}

struct interval interval_apply(enum loom_ast_expr_op_type op, struct interval a, struct interval b)
{
    switch (op) {
    case loom_ast_expr_op_minus:
        return interval_neg(a);
    case loom_ast_expr_op_add:
        return interval_add(a, b);
    case loom_ast_expr_op_sub:
        return interval_add(a, interval_neg(b));
    case loom_ast_expr_op_mul:
        return product(a, b);
    case loom_ast_expr_op_fdiv_q:
        return quotient(a, b, floored);
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_pdiv_q:
        return quotient(a, b, truncated);
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        return remainder_of(a, b);
    case loom_ast_expr_op_min:
        return (struct interval){int128_min(a.low, b.low), int128_min(a.high, b.high)};
    case loom_ast_expr_op_max:
        return (struct interval){int128_max(a.low, b.low), int128_max(a.high, b.high)};
    default:
        return interval_hull(a, b);
    }
}

struct interval interval_endless(struct interval start, struct interval step)
{
    /* Large steps leave 64 bits sooner, which no bound in a context could prevent. */
    const struct interval farthest = interval_of_width(62);
    return interval_add(
        start, interval_cut(product((struct interval){0, (int128)1 << 48}, step), farthest));
}

int interval_width(struct interval a)
{
    int bits = 1;
    if (a.low == -UNBOUNDED || a.high == UNBOUNDED)
        return INT_MAX;
    while (!interval_fits(a, bits))
        bits++;
    return bits;
}

int128 int128_from_limbs(const mp_limb_t *limbs, int size)
{
    int128 value = 0;
    for (int i = size < 0 ? -size : size; i-- > 0;)
        value = upper_sum(large_product(value, (int128)1 << GMP_NUMB_BITS), limbs[i]);
    return size < 0 ? -value : value;
}

loom_val *int128_to_val(loom_ctx *ctx, int128 value)
{
    char digits[48] = {0};
    size_t start = sizeof digits - 1;
    int128 rest = magnitude(value);
    do
        digits[--start] = (char)('0' + (int)(rest % 10));
    while (rest /= 10);
    if (value < 0)
        digits[--start] = '-';
    return loom_val_read_from_str(ctx, digits + start);
}
