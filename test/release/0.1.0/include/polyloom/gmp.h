/* Exchange with GMP. <polyloom/polyloom.h> does not include this header. */
#ifndef POLYLOOM_GMP_H
#define POLYLOOM_GMP_H

#include <gmp.h>
#include <polyloom/val.h>

#ifdef __cplusplus
extern "C" {
#endif

LOOM_API LOOM_GIVE loom_val *loom_val_int_from_gmp(loom_ctx *ctx, mpz_srcptr value);
/* result must be initialised. */
LOOM_API loom_stat loom_val_get_num_gmp(LOOM_KEEP loom_val *val, mpz_ptr result);

#ifdef __cplusplus
}
#endif

#endif
