#include "num/val.h"

#include <polyloom/gmp.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t val_bytes(int size)
{
    return sizeof(loom_val) + (size_t)abs(size) * sizeof(mp_limb_t);
}

static loom_val *val_alloc(loom_ctx *ctx, int64_t small, int size)
{
    loom_val *val = ctx ? ctx_malloc(ctx, val_bytes(size)) : NULL;
    if (val)
        *val = (loom_val){.ctx = ctx, .refs = 1, .small = small, .size = size};
    return val;
}

/* A read-only integer over the limbs of a big value. */
static mpz_srcptr view(mpz_ptr storage, const loom_val *val)
{
    return mpz_roinit_n(storage, val->limbs, val->size);
}

loom_val *loom_val_int_from_si(loom_ctx *ctx, int64_t value)
{
    return val_alloc(ctx, value, 0);
}

loom_val *loom_val_int_from_gmp(loom_ctx *ctx, mpz_srcptr value)
{
    const bool negative = mpz_sgn(value) < 0;
    /* GMP's own conversions go through long, which may have 32 bits. */
    if (mpz_sizeinbase(value, 2) <= 64) {
        uint64_t magnitude = 0;
        mpz_export(&magnitude, NULL, 1, sizeof magnitude, 0, 0, value);
        if (magnitude <= (uint64_t)INT64_MAX + negative)
            return val_alloc(ctx, (int64_t)(negative ? -magnitude : magnitude), 0);
    }
    const int n_limbs = (int)mpz_size(value);
    loom_val *val = val_alloc(ctx, 0, negative ? -n_limbs : n_limbs);
    if (val)
        mpn_copyi(val->limbs, mpz_limbs_read(value), n_limbs);
    return val;
}

loom_stat loom_val_get_num_gmp(loom_val *val, mpz_ptr result)
{
    if (!val)
        return loom_stat_error;
    if (val->size) {
        mpz_t storage;
        mpz_set(result, view(storage, val));
        return loom_stat_ok;
    }
    const uint64_t magnitude = val->small < 0 ? -(uint64_t)val->small : (uint64_t)val->small;
    mpz_import(result, 1, 1, sizeof magnitude, 0, 0, &magnitude);
    if (val->small < 0)
        mpz_neg(result, result);
    return loom_stat_ok;
}

loom_val *val_from_num(loom_ctx *ctx, num value)
{
    if (LIKELY(num_is_small(value)))
        return val_alloc(ctx, value, 0);
    mpz_t big;
    mpz_init(big);
    num_to_mpz(big, value);
    loom_val *val = loom_val_int_from_gmp(ctx, big);
    mpz_clear(big);
    return val;
}

num val_to_num(loom_ctx *ctx, const loom_val *val)
{
    mpz_t storage;
    return val->size ? num_from_mpz(ctx, view(storage, val)) : num_from_int(ctx, val->small);
}

loom_val *loom_val_read_from_str(loom_ctx *ctx, const char *text)
{
    if (!ctx || !text)
        return NULL;
    const char *digits = text + (*text == '-');
    if (!*digits || digits[strspn(digits, "0123456789")]) {
        ctx_error(ctx, loom_error_syntax, "'%s' is not a decimal integer", text);
        return NULL;
    }
    mpz_t big;
    mpz_init_set_str(big, text, 10);
    loom_val *val = loom_val_int_from_gmp(ctx, big);
    mpz_clear(big);
    return val;
}

loom_val *loom_val_copy(loom_val *val)
{
    if (val)
        val->refs++;
    return val;
}

loom_val *loom_val_free(loom_val *val)
{
    if (val && --val->refs == 0)
        ctx_mfree(val->ctx, val, val_bytes(val->size));
    return NULL;
}

loom_ctx *loom_val_get_ctx(loom_val *val)
{
    return val ? val->ctx : NULL;
}

loom_bool loom_val_fits_si(loom_val *val)
{
    return val ? (loom_bool)(val->size == 0) : loom_bool_error;
}

int64_t loom_val_get_num_si(loom_val *val)
{
    if (val && val->size)
        ctx_error(val->ctx, loom_error_overflow, "the value does not fit 64 bits");
    return val ? val->small : 0;
}

int loom_val_sgn(loom_val *val)
{
    if (!val)
        return 0;
    const int64_t signed_part = val->size ? val->size : val->small;
    return (signed_part > 0) - (signed_part < 0);
}

loom_bool loom_val_eq(loom_val *a, loom_val *b)
{
    if (!a || !b)
        return loom_bool_error;
    return (loom_bool)(a->small == b->small && a->size == b->size &&
                       mpn_cmp(a->limbs, b->limbs, abs(a->size)) == 0);
}

size_t val_text_size(const loom_val *val)
{
    mpz_t storage;
    return val->size ? mpz_sizeinbase(view(storage, val), 10) + 2 : sizeof "-9223372036854775808";
}

size_t val_write(const loom_val *val, char *text)
{
    if (!val->size)
        return (size_t)snprintf(text, val_text_size(val), "%" PRId64, val->small);
    mpz_t storage;
    return strlen(mpz_get_str(text, 10, view(storage, val)));
}

char *loom_val_to_str(loom_val *val)
{
    char *text = val ? ctx_malloc(val->ctx, val_text_size(val)) : NULL;
    if (!text)
        return NULL;
    val_write(val, text);
    /* The text is the caller's from here on. */
    val->ctx->bytes -= val_text_size(val);
    return text;
}
