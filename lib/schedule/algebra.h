/* Exact operations on whole relations and sets. Results declare the parameters of all arguments. */
#ifndef LOOM_SCHEDULE_ALGEBRA_H
#define LOOM_SCHEDULE_ALGEBRA_H

#include "schedule/relation.h"

/* Exchanges the first a locals with the b that follow them. */
const struct set *locals_swap(loom_ctx *ctx, const struct set *set, size_t a, size_t b);
/* Moves every local up by distance. */
const struct set *locals_raise(loom_ctx *ctx, const struct set *set, size_t distance);
/* The same for an expression over n locals. */
struct aff aff_raise(loom_ctx *ctx, struct aff aff, size_t n, size_t distance);

typedef const struct relation *relation_unary(loom_ctx *ctx, const struct relation *a);
typedef const struct relation *relation_binary(loom_ctx *ctx, const struct relation *a,
                                               const struct relation *b);

relation_binary relation_union;
/* A set of parameter values meets, or is taken from, every part. */
relation_binary relation_intersect, relation_subtract;
/* a is a relation, and b a set. */
relation_binary relation_intersect_domain, relation_intersect_range;
/* First a, which may be a set, then the relation b. */
relation_binary relation_compose;

/* Of a relation. */
relation_unary relation_reverse, relation_domain, relation_range, relation_wrap;
/* Of a set; parts that are not nested are dropped. */
relation_unary relation_unwrap;
/* The parameter values for which there is a point. */
relation_unary relation_project_to_params;
relation_unary relation_simplify;
/* The output minus the input, for the parts that have one tuple on both sides. */
relation_unary relation_deltas;
/* A simpler description that has the same points wherever b holds. */
relation_binary relation_gist;
/* Of a set: without n coordinates of each tuple, from first on. The tuples become flat. */
const struct relation *relation_project_out(loom_ctx *ctx, const struct relation *a, size_t first,
                                            size_t n);
/* The points that a has for some value of the parameter. */
const struct relation *relation_project_out_param(loom_ctx *ctx, const struct relation *a,
                                                  const struct var *param);

bool relation_is_empty(loom_ctx *ctx, const struct relation *a);
bool relation_is_subset(loom_ctx *ctx, const struct relation *a, const struct relation *b);
bool relation_is_equal(loom_ctx *ctx, const struct relation *a, const struct relation *b);

#endif
