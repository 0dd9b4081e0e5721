/*
 * Integer affine expressions over parameters, loop dimensions, locals and floors.
 *
 * Variables and linear forms are interned in the store and immutable, so equal ones are the
 * same pointer. A floor is a variable too: a total function of the variables outside it.
 */
#ifndef LOOM_SET_AFF_H
#define LOOM_SET_AFF_H

#include "num/num.h"

/*
 * Levels order the variables from outer to inner: parameters, loop dimensions, then locals,
 * which are the coordinates of tuples and the existentials. Level 0 is that of constants.
 */
enum { LEVEL_PARAM = 1, LEVEL_DIM = 1 << 16, LEVEL_LOCAL = 1 << 17, LEVEL_END = 1 << 18 };

struct aff {
    const struct form *form;
    num constant;
};

struct var {
    uint64_t order;   /* by level; within a level, a floor follows all that it contains */
    uint64_t bit;     /* one of 64, shared when there are more variables */
    uint64_t support; /* the bits of the plain variables that it is or contains */
    uint32_t level;   /* for a floor, that of the innermost variable inside */
    uint32_t index;   /* dense, in order of creation */
    /* A floor is floor(numerator / divisor). A plain variable has divisor 0. */
    num divisor;
    struct aff numerator;
    size_t n_floors; /* in it, written out; bounds the work of any walk through it */
};

struct term {
    const struct var *var;
    num coef;
};

/* A sum of terms in ascending order of their variables, none with coefficient 0. */
struct form {
    const struct form *negated;
    uint64_t order;           /* by level; differs from that of negated in the lowest bit only */
    uint64_t support;         /* the union of the variables' supports */
    uint64_t rising, falling; /* the plain variables with which it may rise, may fall */
    uint64_t floored;         /* the support of the floors alone */
    num content;              /* the gcd of the coefficients */
    uint32_t level, n;
    struct term terms[];
};

/* A plain variable. */
const struct var *var_at(loom_ctx *ctx, uint32_t level);
/* No dimension from this one on has been used yet. */
size_t var_count_dims(loom_ctx *ctx);
/* The same for parameters. */
size_t var_count_params(loom_ctx *ctx);
/* Whether var is target or a floor that contains it. */
bool var_involves(const struct var *var, const struct var *target);

static inline const struct var *var_dim(loom_ctx *ctx, size_t position)
{
    return var_at(ctx, LEVEL_DIM + (uint32_t)position);
}

static inline const struct var *var_local(loom_ctx *ctx, size_t position)
{
    return var_at(ctx, LEVEL_LOCAL + (uint32_t)position);
}

/* terms must already be in order, without zeros. */
const struct form *form_intern(loom_ctx *ctx, const struct term *terms, size_t n);
/* The coefficient of var itself, whatever floors contain it. */
num form_coef(const struct form *form, const struct var *var);
bool form_involves(const struct form *form, const struct var *var);
bool form_has_in_floor(const struct form *form, const struct var *var);
/* divisor must divide every coefficient. */
const struct form *form_divide(loom_ctx *ctx, const struct form *form, num divisor);
/* Every coefficient taken into (-modulus/2, modulus/2]. */
const struct form *form_centred_mod(loom_ctx *ctx, const struct form *form, num modulus);

static inline struct term form_top(const struct form *form)
{
    return form->terms[form->n - 1];
}

struct aff aff_constant(loom_ctx *ctx, num value);
struct aff aff_var(loom_ctx *ctx, const struct var *var);
/* terms may be in any order and repeat variables; the array is overwritten. */
struct aff aff_from_terms(loom_ctx *ctx, struct term *terms, size_t n, num constant);
/* a * x + b * y */
struct aff aff_combine(loom_ctx *ctx, num a, struct aff x, num b, struct aff y);
struct aff aff_scale(loom_ctx *ctx, struct aff x, num factor);
/* x with the term of var left out. */
struct aff aff_without(loom_ctx *ctx, struct aff x, const struct var *var);
/* floor(x / divisor), ceil(x / divisor) and x mod divisor. The divisor is positive. */
struct aff aff_floor(loom_ctx *ctx, struct aff x, num divisor);
struct aff aff_ceil(loom_ctx *ctx, struct aff x, num divisor);
struct aff aff_mod(loom_ctx *ctx, struct aff x, num divisor);

static inline bool aff_is_constant(struct aff x)
{
    return x.form->n == 0;
}

static inline bool aff_equal(struct aff x, struct aff y)
{
    return x.form == y.form && x.constant == y.constant;
}

static inline struct aff aff_neg(struct aff x)
{
    return (struct aff){x.form->negated, -x.constant};
}

static inline struct aff aff_shift(loom_ctx *ctx, struct aff x, num amount)
{
    return (struct aff){x.form, num_add(ctx, x.constant, amount)};
}

static inline struct aff aff_add(loom_ctx *ctx, struct aff x, struct aff y)
{
    return aff_combine(ctx, 1, x, 1, y);
}

static inline struct aff aff_sub(loom_ctx *ctx, struct aff x, struct aff y)
{
    return aff_combine(ctx, 1, x, -1, y);
}

/*
 * A simultaneous substitution, inside floors too: of values[0] for var if that is set, which
 * may be a floor, and otherwise of values[k] for the plain variable at level first + k, k < n.
 */
struct subst {
    const struct var *var;
    uint32_t first;
    size_t n;
    const struct aff *values;
};

static inline struct subst subst_var(const struct var *var, const struct aff *value)
{
    return (struct subst){var, var->level, 1, value};
}

static inline struct subst subst_levels(uint32_t first, size_t n, const struct aff *values)
{
    return (struct subst){NULL, first, n, values};
}

struct aff aff_substitute(loom_ctx *ctx, struct aff x, struct subst subst);
/* The n plain variables from a level on, in scratch memory: the values for a renaming. */
struct aff *aff_variables(loom_ctx *ctx, uint32_t first, size_t n);

#endif
