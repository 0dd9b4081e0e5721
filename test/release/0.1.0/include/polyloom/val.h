/* Integers of any size. See <polyloom/gmp.h> for exchanging them with GMP. */
#ifndef POLYLOOM_VAL_H
#define POLYLOOM_VAL_H

#include <polyloom/ctx.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_val loom_val;

LOOM_API LOOM_GIVE loom_val *loom_val_int_from_si(loom_ctx *ctx, int64_t value);
/* Reads decimal digits after an optional minus sign. */
LOOM_API LOOM_GIVE loom_val *loom_val_read_from_str(loom_ctx *ctx, const char *text);
LOOM_API LOOM_GIVE loom_val *loom_val_copy(LOOM_KEEP loom_val *val);
LOOM_API LOOM_NULL loom_val *loom_val_free(LOOM_TAKE loom_val *val);

LOOM_API loom_ctx *loom_val_get_ctx(LOOM_KEEP loom_val *val);
/* Whether the value fits int64_t. */
LOOM_API loom_bool loom_val_fits_si(LOOM_KEEP loom_val *val);
/* Returns 0, with loom_error_overflow, if the value does not fit. */
LOOM_API int64_t loom_val_get_num_si(LOOM_KEEP loom_val *val);
/* -1, 0 or 1; also 0 for NULL. */
LOOM_API int loom_val_sgn(LOOM_KEEP loom_val *val);
LOOM_API loom_bool loom_val_eq(LOOM_KEEP loom_val *a, LOOM_KEEP loom_val *b);
/* In decimal. The caller frees the text with free(). */
LOOM_API LOOM_GIVE char *loom_val_to_str(LOOM_KEEP loom_val *val);

#ifdef __cplusplus
}
#endif

#endif
