/* Numbers against GMP, around every limit of the representation. */
#include "num/num.h"
#include "support/harness.h"

#include <stdlib.h>
#include <string.h>

static const unsigned exponents[] = {0,  2,  NUM_SMALL_BITS / 2, NUM_SMALL_BITS, 31, 32, 61, 63,
                                     64, 127};
enum { N_VALUES = sizeof exponents / sizeof *exponents * 6 };

/* ±(2^e - 1), ±2^e and ±(2^e + 1). */
static num nth_value(loom_ctx *ctx, mpz_ptr value, size_t n)
{
    mpz_ui_pow_ui(value, 2, exponents[n / 6]);
    mpz_add_ui(value, value, n % 3);
    mpz_sub_ui(value, value, 1);
    if (n % 2)
        mpz_neg(value, value);
    return num_from_mpz(ctx, value);
}

static void expect(loom_ctx *ctx, const char *operation, num a, num b, num got, mpz_srcptr exact)
{
    mpz_t value;
    mpz_init(value);
    num_to_mpz(value, got);
    /* Equal values must be equal words, too. */
    if (mpz_cmp(value, exact) != 0 || got != num_from_mpz(ctx, exact))
        ck_abort_msg("%s(%s, %s) gives %s", operation, num_to_string(ctx, a), num_to_string(ctx, b),
                     num_to_string(ctx, got));
    mpz_clear(value);
}

static void check_remainders(loom_ctx *ctx, num a, mpz_srcptr x, num b, mpz_srcptr y)
{
    mpz_t rest, twice;
    mpz_inits(rest, twice, NULL);
    mpz_fdiv_r(rest, x, y);
    expect(ctx, "mod", a, b, num_mod(ctx, a, b), rest);
    mpz_mul_ui(twice, rest, 2);
    if (mpz_cmp(twice, y) > 0)
        mpz_sub(rest, rest, y);
    expect(ctx, "centred_mod", a, b, num_centred_mod(ctx, a, b), rest);
    mpz_clears(rest, twice, NULL);
}

static void check_pair(loom_ctx *ctx, num a, mpz_srcptr x, num b, mpz_srcptr y)
{
    static const struct {
        const char *name;
        num (*ours)(loom_ctx *, num, num);
        void (*exact)(mpz_ptr, mpz_srcptr, mpz_srcptr);
        bool needs_nonzero;
    } operations[] = {
        {"add", num_add, mpz_add, false},
        {"sub", num_sub, mpz_sub, false},
        {"mul", num_mul, mpz_mul, false},
        {"gcd", num_gcd, mpz_gcd, false},
        {"lcm", num_lcm, mpz_lcm, true},
        {"floor_div", num_floor_div, mpz_fdiv_q, true},
        {"ceil_div", num_ceil_div, mpz_cdiv_q, true},
    };
    mpz_t exact;
    mpz_init(exact);
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (operations[i].needs_nonzero && b == 0)
            continue;
        operations[i].exact(exact, x, y);
        expect(ctx, operations[i].name, a, b, operations[i].ours(ctx, a, b), exact);
    }
    if (b > 0)
        check_remainders(ctx, a, x, b, y);

    num u = 0, v = 0;
    mpz_gcd(exact, x, y);
    expect(ctx, "bezout", a, b, num_bezout(ctx, a, b, &u, &v), exact);
    expect(ctx, "bezout's factors", a, b, num_combine(ctx, a, u, b, v), exact);

    const bool less = mpz_cmp(x, y) < 0;
    ck_assert(num_less(a, b) == less);
    expect(ctx, "min", a, b, num_min(a, b), less ? x : y);
    expect(ctx, "max", a, b, num_max(a, b), less ? y : x);
    mpz_clear(exact);
}

static void check_arithmetic(loom_ctx *ctx, void *unused)
{
    (void)unused;
    mpz_t x, y;
    mpz_inits(x, y, NULL);
    for (size_t i = 0; i < N_VALUES; i++) {
        const num a = nth_value(ctx, x, i);
        for (size_t j = 0; j < N_VALUES; j++)
            check_pair(ctx, a, x, nth_value(ctx, y, j), y);
    }
    mpz_clears(x, y, NULL);
}

static void check_conversions(loom_ctx *ctx, void *unused)
{
    (void)unused;
    mpz_t x;
    mpz_init(x);
    for (size_t i = 0; i < N_VALUES; i++) {
        const num a = nth_value(ctx, x, i);
        char digits[64];
        int64_t word = 0;

        ck_assert_str_eq(num_to_string(ctx, a), mpz_get_str(digits, 10, x));
        const char *magnitude = digits + (a < 0);
        ck_assert(num_from_digits(ctx, magnitude, strlen(magnitude)) == num_abs(a));
        ck_assert(num_is_small(a) == (mpz_sizeinbase(x, 2) <= NUM_SMALL_BITS));
        ck_assert(num_to_int(a, &word) == (mpz_fits_slong_p(x) != 0));
        if (mpz_fits_slong_p(x))
            ck_assert(word == mpz_get_si(x) && num_from_int(ctx, word) == a);
        if (a != 0)
            ck_assert_double_eq_tol(num_to_double(a) / mpz_get_d(x), 1.0, 1e-12);
        mpz_neg(x, x);
        expect(ctx, "minus", a, 0, -a, x);
    }
    mpz_clear(x);
}

static void run(void (*work)(loom_ctx *ctx, void *data))
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert(ctx_try(ctx, work, NULL));
    loom_ctx_free(ctx);
}

TEST(arithmetic_agrees_with_gmp)
{
    run(check_arithmetic);
}

TEST(conversions_agree_with_gmp)
{
    run(check_conversions);
}
