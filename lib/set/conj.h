/*
 * Conjunctions of constraints, without quantifiers: floors and congruences take their place.
 * They are interned in the store and immutable. Every operation here is exact.
 */
#ifndef LOOM_SET_CONJ_H
#define LOOM_SET_CONJ_H

#include "set/aff.h"

enum { CON_GE = -1, CON_EQ = 0 };

/* aff >= 0, aff = 0, or aff a multiple of a positive modulus. */
struct con {
    struct aff aff;
    num modulus;
};

static inline struct con con_ge(struct aff aff)
{
    return (struct con){aff, CON_GE};
}

static inline struct con con_eq(struct aff aff)
{
    return (struct con){aff, CON_EQ};
}

static inline struct con con_multiple(struct aff aff, num modulus)
{
    return (struct con){aff, modulus};
}

static inline bool con_equal(struct con a, struct con b)
{
    return aff_equal(a.aff, b.aff) && a.modulus == b.modulus;
}

struct con con_normalize_slow(loom_ctx *ctx, struct con con);

/* The normal form: coprime coefficients; 0 >= 0 if plainly true, -1 >= 0 if plainly false. */
static inline struct con con_normalize(loom_ctx *ctx, struct con con)
{
    const struct form *form = con.aff.form;
    if (con.modulus == CON_GE && form->content == 1 && !form->floored)
        return con;
    return con_normalize_slow(ctx, con);
}

/* Writes the disjoint constraints whose union is the complement, and returns 1 or 2. */
size_t con_negate(loom_ctx *ctx, struct con con, struct con opposites[2]);

/* Sorts normal constraints and merges parallel ones, in place. False if plainly contradictory. */
bool cons_arrange(loom_ctx *ctx, struct con *cons, size_t *n);
uint64_t cons_hash(const struct con *cons, size_t n);

/* Normal constraints, outermost first, with parallel ones merged. n = 0 is the universe. */
struct conj {
    uint64_t support, floored; /* as in struct form */
    uint32_t level, n;
    bool is_false;    /* plainly empty; its one constraint is -1 >= 0 */
    bool has_lattice; /* some constraint is an equality or a congruence */
    bool has_congruence;
    struct conj_notes *shared_notes; /* only for conj_notes in set/pool.h */
    struct con cons[];
};

typedef LIST(struct con) con_list;

/* In scratch memory, with room for one more: for a query, without filling the store. */
con_list cons_join(loom_ctx *ctx, const struct conj *a, const struct conj *b);

const struct conj *conj_universe(loom_ctx *ctx);
const struct conj *conj_false(loom_ctx *ctx);
/* cons may be in any form and order. */
const struct conj *conj_make(loom_ctx *ctx, const struct con *cons, size_t n);
/* cons must come from conjunctions, or from con_normalize; the array is overwritten. */
const struct conj *conj_from_normal(loom_ctx *ctx, struct con *cons, size_t n);
/* cons must be constraints of conj, in the order that they have there. */
const struct conj *conj_select(loom_ctx *ctx, const struct conj *conj, const struct con *cons,
                               size_t n);
const struct conj *conj_add(loom_ctx *ctx, const struct conj *conj, struct con con);
const struct conj *conj_intersect(loom_ctx *ctx, const struct conj *a, const struct conj *b);
const struct conj *conj_substitute(loom_ctx *ctx, const struct conj *conj, struct subst subst);
/* An order that looks at levels and coefficients, not at which was made first. */
int conj_compare(const struct conj *a, const struct conj *b);
bool conj_involves(const struct conj *conj, const struct var *var);
const struct conj *conj_without(loom_ctx *ctx, const struct conj *conj, size_t position);
/*
 * The equality, or else the congruence, that has the plain variable at level as its innermost
 * one. NULL if there is none.
 */
const struct con *conj_lattice_at(const struct conj *conj, uint32_t level);
/* The constraints with levels below level, and the others. */
const struct conj *conj_outside(loom_ctx *ctx, const struct conj *conj, uint32_t level);
const struct conj *conj_inside(loom_ctx *ctx, const struct conj *conj, uint32_t level);

#endif
