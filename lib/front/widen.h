/*
 * From C's arithmetic, which may wrap around, to that of the integers, and the assumptions on the
 * parameters under which the two agree. A coordinate of any type is taken to lie within it.
 */
#ifndef LOOM_FRONT_WIDEN_H
#define LOOM_FRONT_WIDEN_H

#include "kernel/affine.h"

/* A subscript needs to be right only modulo 2^64. */
enum { ADDRESS_BYTES = 8, ALL_BYTES = 16 };

struct widened {
    const struct typed *expr; /* has a signed type; NULL if it is not known where it wraps */
    const struct set *wraps;  /* where it may differ from the original */
    /* Unless it is affine: the part that is to blame, and what that does. */
    const struct typed *culprit;
    const char *cause;
};

/* Only so many low bytes of the value matter. */
struct widened widen(loom_ctx *ctx, const struct typed *expr, size_t bytes);
/* Where the affine expression lies outside the type. */
const struct set *where_outside(loom_ctx *ctx, struct affine value, enum scalar_type type);

/* Sets of values of the parameters. */
struct assumptions {
    const struct signature *signature;
    const struct conj *types; /* what their types say */
    const struct set *made;
};

/* Takes parameters of 64 bits to fit a signed number of long_bits. */
struct assumptions assumptions_start(loom_ctx *ctx, const struct signature *signature,
                                     int long_bits);
/* Whether bad, which may have coordinates, is empty under the assumptions so far. */
bool assumptions_exclude(loom_ctx *ctx, const struct assumptions *assumptions,
                         const struct set *bad);
/*
 * Assumes that no point of domain is in bad. Returns false, and assumes nothing, if that would
 * leave only the smallest sizes.
 */
bool assumptions_add(loom_ctx *ctx, struct assumptions *assumptions, const struct set *domain,
                     const struct set *bad);
/* Assumes that bad is empty, whatever that leaves. */
void assumptions_force(loom_ctx *ctx, struct assumptions *assumptions, const struct set *bad);
/* Notes that the bounds on the parameters in expr are relied on. */
void assume_bounded(const struct typed *expr);

#endif
