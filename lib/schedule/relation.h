/*
 * Sets and relations as users see them: over named parameters and tuples. In the store.
 *
 * A parameter is the plain variable that param_var gives its id. The coordinates of a part are
 * locals: those of the input tuple from 0, then those of the output tuple.
 */
#ifndef LOOM_SCHEDULE_RELATION_H
#define LOOM_SCHEDULE_RELATION_H

#include "base/id.h"
#include "set/set.h"

/* Interned, so equal tuples are the same pointer. The store holds a reference to the id. */
struct tuple {
    loom_id *id;                        /* NULL if unnamed */
    size_t n;                           /* coordinates, nested ones included */
    const struct tuple *domain, *range; /* both set for a nested tuple, id[domain -> range] */
};

const struct tuple *tuple_flat(loom_ctx *ctx, loom_id *id, size_t n);
const struct tuple *tuple_nested(loom_ctx *ctx, loom_id *id, const struct tuple *domain,
                                 const struct tuple *range);

/* Parameters get their levels in order of first use. The store keeps a reference to the id. */
const struct var *param_var(loom_ctx *ctx, loom_id *id);
loom_id *param_id(loom_ctx *ctx, const struct var *var);
/* The parameters so far are at levels LEVEL_PARAM + k, for k below this. */
size_t param_count(loom_ctx *ctx);

/* A set has no input tuple. A set of parameter values has neither tuple. */
struct relation_part {
    const struct tuple *in, *out;
    const struct set *set;
};

/* At most one part for each pair of tuples, in order of first appearance. */
struct relation {
    size_t n, n_params;
    const struct relation_part *parts;
    const struct var *const *params; /* those declared, used or not */
};

/* NULL if the relation has no such part. */
const struct set *relation_find(const struct relation *relation, const struct tuple *in,
                                const struct tuple *out);

/* The pieces of a piecewise function have disjoint domains. */
struct piece {
    const struct set *domain;
    struct aff value;
};

/* An integer function of the parameters and of the coordinates of in, which may be NULL. */
struct function {
    const struct tuple *in;
    size_t n;
    const struct piece *pieces;
};

#endif
