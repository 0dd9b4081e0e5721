#include "num/num.h"

#include <string.h>

#include "base/table.h"

_Static_assert(GMP_NUMB_BITS == 64, "a small magnitude must fit one limb");

#define BIG_TAG (INT64_C(1) << 62)

/* A magnitude. Its name is its address plus BIG_TAG. */
struct big {
    mp_size_t size;
    mp_limb_t limbs[];
};

struct big_table {
    struct table table;
    mpz_t result;
};

static void release_table(void *object)
{
    struct big_table *bigs = object;
    mpz_clear(bigs->result);
}

static struct big_table *table_of(loom_ctx *ctx)
{
    void **part = &ctx->current->parts[PART_BIGS];
    if (!*part) {
        const struct big_table *inherited = store_find_part(ctx->current, PART_BIGS);
        struct big_table *bigs = STORE(ctx, struct big_table, 1);
        table_inherit(ctx, &bigs->table, 64, inherited ? &inherited->table : NULL);
        mpz_init(bigs->result);
        ctx_store_defer(ctx, bigs, release_table);
        *part = bigs;
    }
    return *part;
}

/* Lets GMP read a num in place. */
struct view {
    mpz_t value;
    mp_limb_t limb;
};

static mpz_srcptr view(struct view *view, num a)
{
    const mp_size_t sign = (a > 0) - (a < 0);
    if (num_is_small(a)) {
        view->limb = (mp_limb_t)num_abs(a);
        return mpz_roinit_n(view->value, &view->limb, sign);
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const struct big *big = (const struct big *)(uintptr_t)(num_abs(a) - BIG_TAG);
    return mpz_roinit_n(view->value, big->limbs, sign * big->size);
}

num num_from_mpz(loom_ctx *ctx, mpz_srcptr value)
{
    const size_t size = mpz_size(value);
    const mp_limb_t *limbs = mpz_limbs_read(value);
    if (size == 0)
        return 0;
    if (size == 1 && limbs[0] < (mp_limb_t)NUM_LIMIT)
        return mpz_sgn(value) * (num)limbs[0];

    struct table *table = &table_of(ctx)->table;
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash_mix(hash, limbs[i]);
    uint64_t cursor = hash;
    struct big *big = NULL;
    while ((big = table_next(table, hash, &cursor)))
        if (big->size == (mp_size_t)size && mpn_cmp(big->limbs, limbs, big->size) == 0)
            break;
    if (!big) {
        big = arena_alloc(ctx, &ctx->store, sizeof *big + size * sizeof *limbs);
        big->size = (mp_size_t)size;
        memcpy(big->limbs, limbs, size * sizeof *limbs);
        table_add(ctx, table, hash, big);
    }
    return mpz_sgn(value) * (BIG_TAG + (num)(uintptr_t)big);
}

num num_import(loom_ctx *ctx, num a)
{
    struct view source;
    return num_is_small(a) ? a : num_from_mpz(ctx, view(&source, a));
}

num big_from_int(loom_ctx *ctx, int64_t value)
{
    mpz_ptr result = table_of(ctx)->result;
    mpz_set_si(result, value);
    return num_from_mpz(ctx, result);
}

num num_from_digits(loom_ctx *ctx, const char *digits, size_t length)
{
    if (length <= 18) {
        int64_t value = 0;
        for (size_t i = 0; i < length; i++)
            value = 10 * value + (digits[i] - '0');
        return num_from_int(ctx, value);
    }
    char *text = memcpy(SCRATCH(ctx, char, length + 1), digits, length);
    text[length] = '\0';
    mpz_ptr result = table_of(ctx)->result;
    mpz_set_str(result, text, 10);
    return num_from_mpz(ctx, result);
}

num big_compute(loom_ctx *ctx, enum big_op op, num a, num b)
{
    struct view left;
    struct view right;
    mpz_srcptr x = view(&left, a);
    mpz_srcptr y = view(&right, b);
    mpz_ptr result = table_of(ctx)->result;
    ctx_spend(ctx, 1 + mpz_size(x) * mpz_size(y) / 16);
    switch (op) {
    case BIG_ADD:
        mpz_add(result, x, y);
        break;
    case BIG_MUL:
        mpz_mul(result, x, y);
        break;
    case BIG_FLOOR_DIV:
        mpz_fdiv_q(result, x, y);
        break;
    case BIG_MOD:
        mpz_fdiv_r(result, x, y);
        break;
    case BIG_GCD:
        mpz_gcd(result, x, y);
        break;
    }
    return num_from_mpz(ctx, result);
}

int big_compare(num a, num b)
{
    struct view left;
    struct view right;
    return mpz_cmp(view(&left, a), view(&right, b));
}

void num_to_mpz(mpz_ptr result, num a)
{
    struct view source;
    mpz_set(result, view(&source, a));
}

bool num_to_int(num a, int64_t *result)
{
    if (num_is_small(a)) {
        *result = a;
        return true;
    }
    struct view source;
    mpz_srcptr value = view(&source, a);
    *result = mpz_get_si(value);
    return mpz_fits_slong_p(value);
}

double num_to_double(num a)
{
    struct view source;
    return num_is_small(a) ? (double)a : mpz_get_d(view(&source, a));
}

const char *num_to_string(loom_ctx *ctx, num a)
{
    struct view source;
    mpz_srcptr value = view(&source, a);
    ctx_spend(ctx, mpz_size(value) * mpz_size(value) / 16);
    return mpz_get_str(SCRATCH(ctx, char, mpz_sizeinbase(value, 10) + 2), 10, value);
}

num gcd_of_positive(loom_ctx *ctx, num a, num b)
{
    if (!num_is_small(a) || !num_is_small(b))
        return big_compute(ctx, BIG_GCD, a, b);
    const int shift = __builtin_ctzll((uint64_t)(a | b));
    a >>= __builtin_ctzll((uint64_t)a);
    do {
        b >>= __builtin_ctzll((uint64_t)b);
        const num difference = b - a;
        a = a < b ? a : b;
        b = num_abs(difference);
    } while (b != 0 && a != 1);
    return a << shift;
}

num num_lcm(loom_ctx *ctx, num a, num b)
{
    if (a == 0 || b == 0)
        return 0;
    return num_abs(num_mul(ctx, num_floor_div(ctx, a, num_gcd(ctx, a, b)), b));
}

num num_bezout(loom_ctx *ctx, num a, num b, num *x, num *y)
{
    num older[3] = {a, 1, 0};
    num newer[3] = {b, 0, 1};
    while (newer[0] != 0) {
        const num quotient = num_floor_div(ctx, older[0], newer[0]);
        for (int i = 0; i < 3; i++) {
            const num next = num_combine(ctx, 1, older[i], -quotient, newer[i]);
            older[i] = newer[i];
            newer[i] = next;
        }
    }
    const num sign = older[0] < 0 ? -1 : 1;
    *x = sign * older[1];
    *y = sign * older[2];
    return sign * older[0];
}
