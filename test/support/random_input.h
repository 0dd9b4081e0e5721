/* Seeded random inputs that are valid, and small enough to enumerate. */
#ifndef LOOM_TEST_RANDOM_INPUT_H
#define LOOM_TEST_RANDOM_INPUT_H

#include "support/rng.h"
#include "support/texts.h"

/* The text of a tree or a map, after a comment with its build options. The caller frees it. */
char *random_input(uint64_t seed);

/*
 * The rest is shared by random_input.c and random_tree.c. No expression draws twice, since the
 * order of evaluation would then be the compiler's choice.
 */

enum { MAX_DIMS = 8, MAX_LIVE = 12, MAX_MEMBERS = 4 };

struct draw {
    struct rng rng;
    struct texts texts;
    int spice;   /* the chance, in percent, of each rarer feature */
    int n_names; /* numbers new statements and parameters */
    int n_unrolled;
    bool is_small; /* whether constants bound every statement of the domain */
};

struct names {
    int n;
    const char *at[MAX_DIMS];
};

struct statement {
    const char *name;
    struct names dims;
};

/* What may be mentioned at some place of a schedule. */
struct scope {
    struct names params;
    struct statement live[MAX_LIVE];
    int n_live;
    int depth;     /* outer band members */
    bool is_small; /* whether constants bound every live statement */
};

/* One dimension of a schedule. */
struct member {
    const char *values[MAX_LIVE];
    bool is_short; /* whether a constant bounds its trip count, so that it may be unrolled */
    int modulus;   /* if not 0, the values are remainders */
};

#define TEXT(d, ...) text_of(&(d)->texts, __VA_ARGS__)

static inline bool chance(struct draw *d, int percent)
{
    return rng_percent(&d->rng, percent);
}

static inline int between(struct draw *d, int low, int high)
{
    return rng_between(&d->rng, low, high);
}

/* PREFIXfirst and the n - 1 after it. */
struct names numbered(struct draw *d, const char *prefix, int first, int n);
const char *listed(struct draw *d, const struct names *names);
const char *tuple(struct draw *d, const struct statement *statement);
/* "[params] -> { body }" */
const char *braced(struct draw *d, const struct scope *scope, const char *body);

const char *random_expr(struct draw *d, const struct names *vars, const struct names *params);
const char *random_condition(struct draw *d, const struct names *vars, const struct names *params);
const char *random_domain(struct draw *d, const struct statement *statement,
                          const struct names *params);
const char *random_context(struct draw *d, const struct names *params);
/* Fills n members. */
void random_members(struct draw *d, const struct scope *scope, struct member *members, int n);
const char *random_loop_type(struct draw *d, bool may_unroll);
const char *random_tree(struct draw *d, const struct scope *scope);

#endif
