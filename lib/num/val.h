/* Counted integers that outlive the store. Nothing here jumps. */
#ifndef LOOM_NUM_VAL_H
#define LOOM_NUM_VAL_H

#include <polyloom/val.h>

#include "num/num.h"

/* A value that fits int64_t is always in small. */
struct loom_val {
    loom_ctx *ctx;
    size_t refs;
    int64_t small;
    int size; /* 0 for a small value, else the number of limbs with the value's sign */
    mp_limb_t limbs[];
};

/* NULL, with the error recorded, on failure. */
loom_val *val_from_num(loom_ctx *ctx, num value);
/* Unlike the rest, this needs a boundary, and jumps on failure. */
num val_to_num(loom_ctx *ctx, const loom_val *val);

/* The bytes that val_write needs, with the sign and the terminator. */
size_t val_text_size(const loom_val *val);
/* Writes decimal text and returns its length. */
size_t val_write(const loom_val *val, char *text);

#endif
