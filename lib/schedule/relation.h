/*
 * Sets and relations as users see them: over named parameters and tuples. In the store.
 *
 * A parameter is the plain variable that param_var gives its id. The coordinates of a part are
 * locals: those of the input tuple from 0, then those of the output tuple.
 */
#ifndef LOOM_SCHEDULE_RELATION_H
#define LOOM_SCHEDULE_RELATION_H

#include "base/id.h"
#include "schedule/place.h"
#include "set/set.h"

/* Interned, so equal tuples are the same pointer. The store holds a reference to the id. */
struct tuple {
    loom_id *id;                        /* NULL if unnamed */
    size_t n;                           /* coordinates, nested ones included */
    const struct tuple *domain, *range; /* both set for a nested tuple, id[domain -> range] */
    size_t n_nested;                    /* nested tuples in it, itself included */
};

const struct tuple *tuple_flat(loom_ctx *ctx, loom_id *id, size_t n);
const struct tuple *tuple_nested(loom_ctx *ctx, loom_id *id, const struct tuple *domain,
                                 const struct tuple *range);

static inline size_t tuple_size(const struct tuple *tuple)
{
    return tuple ? tuple->n : 0;
}

/* For messages: the name of the tuple, or "" if it has none. */
const char *tuple_name(const struct tuple *tuple);

/* Parameters get their levels in order of first use. The store keeps a reference to the id. */
const struct var *param_var(loom_ctx *ctx, loom_id *id);
loom_id *param_id(loom_ctx *ctx, const struct var *var);
/* For a parameter of another store. */
loom_id *param_id_in(const struct store *store, const struct var *var);
/* For messages; "" if it has none. */
const char *param_name(loom_ctx *ctx, const struct var *var);
/* The parameters so far are at levels LEVEL_PARAM + k, for k below this. */
size_t param_count(loom_ctx *ctx);

/* A list of distinct parameters, in the store. */
struct params {
    size_t n;
    const struct var *const *vars;
};

/* In scratch memory: for each parameter so far, by level, whether params has it. */
bool *params_flags(loom_ctx *ctx, struct params params);
/* Those of a, then the others of b. */
struct params params_merge(loom_ctx *ctx, struct params a, struct params b);
/* params, then the others that set or aff uses. */
struct params params_add_set(loom_ctx *ctx, struct params params, const struct set *set);
struct params params_add_aff(loom_ctx *ctx, struct params params, struct aff aff);

/* A set has no input tuple. A set of parameter values has neither tuple. */
struct relation_part {
    const struct tuple *in, *out;
    const struct set *set;
};

/* At most one part for each pair of tuples, in order of first appearance. */
struct relation {
    size_t n, n_params;
    const struct relation_part *parts;
    const struct var *const *params; /* those declared, used or not; no other is used */
    struct place place;
    size_t n_namings;
    const struct naming *namings; /* see schedule/naming.h */
};

static inline struct params relation_params(const struct relation *relation)
{
    return (struct params){relation->n_params, relation->params};
}

typedef LIST(struct relation_part) part_list;

/* Copies the parts, and unites those with the same tuples. params has all that they use. */
struct relation *relation_make(loom_ctx *ctx, const struct relation_part *parts, size_t n,
                               struct params params);
/* The same, but adds the parameters that the parts use to params, which may be {0}. */
struct relation *relation_make_declaring(loom_ctx *ctx, const struct relation_part *parts, size_t n,
                                         struct params params);

/* NULL if the relation has no such part. */
const struct set *relation_find(const struct relation *relation, const struct tuple *in,
                                const struct tuple *out);

/* Finds positions by pair of tuples in constant time. In scratch memory. */
struct tuple_slot {
    const struct tuple *in, *out;
    size_t position;
};

struct tuple_index {
    struct tuple_slot *slots;
    size_t mask;
};

struct tuple_index tuple_index_make(loom_ctx *ctx, size_t capacity);
/* Of the parts of relation. */
struct tuple_index relation_index(loom_ctx *ctx, const struct relation *relation);
/* Returns the position that the pair has, which is the given one if the pair is new. */
size_t tuple_index_add(struct tuple_index index, const struct tuple *in, const struct tuple *out,
                       size_t position);
/* SIZE_MAX if the pair is absent. */
size_t tuple_index_find(struct tuple_index index, const struct tuple *in, const struct tuple *out);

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
    /* Where it is undefined because a fraction was given that is no integer there; or NULL. */
    const struct set *fractional;
};

/* Where the function is defined. */
const struct set *function_domain(loom_ctx *ctx, const struct function *function);
/* Where it is defined and equal to value. */
const struct set *function_graph(loom_ctx *ctx, const struct function *function, struct aff value);

struct mapping_part {
    const struct tuple *in;           /* NULL for functions of the parameters alone */
    const struct function *functions; /* one for each coordinate of out; may have no pieces */
    const struct set *domain;         /* the universe, unless out has no coordinates */
};

/* A tuple of functions, with at most one part for each input tuple. */
struct mapping {
    const struct tuple *out;
    size_t n;
    const struct mapping_part *parts;
    struct params params; /* those declared, used or not; no other is used */
};

#endif
