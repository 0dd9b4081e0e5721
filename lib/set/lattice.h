/* What the equalities and congruences of a conjunction say about an expression. */
#ifndef LOOM_SET_LATTICE_H
#define LOOM_SET_LATTICE_H

#include "set/conj.h"

/* The expression is value plus a multiple of modulus; with modulus 0, it is value. */
struct residue {
    num modulus, value;
};

/* The equalities and congruences alone. */
const struct conj *lattice_of(loom_ctx *ctx, const struct conj *conj);

/* True on conj, though the modulus may not be the largest possible. */
struct residue lattice_residue(loom_ctx *ctx, const struct conj *conj, struct aff aff);

/* Whether aff has a known remainder modulo divisor on conj. */
bool lattice_remainder(loom_ctx *ctx, const struct conj *conj, struct aff aff, num divisor,
                       num *remainder);

/* An expression congruent to aff on conj, with inner variables traded for outer ones. */
struct aff lattice_reduce(loom_ctx *ctx, const struct conj *conj, struct aff aff, num modulus);

/*
 * Exact. Leaves at most one congruence with each innermost variable, and spells out those that
 * follow for the variables outside it.
 */
const struct conj *lattice_triangulate(loom_ctx *ctx, const struct conj *conj);

/* The same constraint on conj, without the floors whose remainders are known. */
struct con lattice_drop_exact_floors(loom_ctx *ctx, const struct conj *conj, struct con con);

/* The same value where equality = 0, with var gone from inside the floors. */
struct aff aff_cancel_in_floors(loom_ctx *ctx, struct aff aff, struct aff equality,
                                const struct var *var);
/* The same constraint where equality = 0, without var. No floor of equality may contain var. */
struct con con_cancel(loom_ctx *ctx, struct con con, struct aff equality, const struct var *var);

#endif
