/*
 * Integer sets, relations and piecewise functions. All are immutable and exact.
 *
 * Parameters and tuples are matched by the identity of their ids. A name in text stands for the
 * id with that name and no pointer. A call that is given NULL returns NULL or an error value.
 */
#ifndef POLYLOOM_SET_H
#define POLYLOOM_SET_H

#include <polyloom/ctx.h>
#include <polyloom/id.h>
#include <polyloom/val.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A union of sets over any tuples, or a set of parameter values. It also stands for a space. */
typedef struct loom_set loom_set;
/* A union of relations between any pairs of tuples. */
typedef struct loom_union_map loom_union_map;
/* One output tuple of piecewise integer quasi-affine functions, over any input tuples. */
typedef struct loom_pw_aff loom_pw_aff;

/* Text. The caller frees a returned string with free(). */

LOOM_API LOOM_GIVE loom_set *loom_set_read_from_str(loom_ctx *ctx, const char *text);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_read_from_str(loom_ctx *ctx, const char *text);
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_read_from_str(loom_ctx *ctx, const char *text);
LOOM_API LOOM_GIVE char *loom_set_to_str(LOOM_KEEP loom_set *set);
LOOM_API LOOM_GIVE char *loom_union_map_to_str(LOOM_KEEP loom_union_map *map);
LOOM_API LOOM_GIVE char *loom_pw_aff_to_str(LOOM_KEEP loom_pw_aff *function);

/* References */

LOOM_API LOOM_GIVE loom_set *loom_set_copy(LOOM_KEEP loom_set *set);
LOOM_API LOOM_NULL loom_set *loom_set_free(LOOM_TAKE loom_set *set);
LOOM_API loom_ctx *loom_set_get_ctx(LOOM_KEEP loom_set *set);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_copy(LOOM_KEEP loom_union_map *map);
LOOM_API LOOM_NULL loom_union_map *loom_union_map_free(LOOM_TAKE loom_union_map *map);
LOOM_API loom_ctx *loom_union_map_get_ctx(LOOM_KEEP loom_union_map *map);
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_copy(LOOM_KEEP loom_pw_aff *function);
LOOM_API LOOM_NULL loom_pw_aff *loom_pw_aff_free(LOOM_TAKE loom_pw_aff *function);
LOOM_API loom_ctx *loom_pw_aff_get_ctx(LOOM_KEEP loom_pw_aff *function);

/* Coefficient rows. These structs are plain data: they own nothing that they point to. */

typedef struct loom_tuple {
    loom_id *id;                             /* NULL if unnamed */
    size_t n;                                /* coordinates, nested ones included */
    const struct loom_tuple *domain, *range; /* both set for id[domain -> range], or both NULL */
} loom_tuple;

/* Row after row. Entry k is big[k] if both big and big[k] are set, and otherwise small[k]. */
typedef struct loom_matrix {
    size_t n_rows;
    const int64_t *small;
    loom_val *const *big;
} loom_matrix;

/*
 * One conjunction of constraints, or one piece of a function.
 *
 * The columns are: the constant, the parameters, the coordinates of in, those of out (except in
 * a function), and one for each row of locals. Rows of locals and of values end in one more
 * entry, their denominator.
 */
typedef struct loom_rows {
    size_t n_params;
    loom_id *const *params;
    /* A set has only out, a set of parameter values neither, a function of parameters no in. */
    const loom_tuple *in, *out;
    /* floor(row / denominator), over earlier columns; an existential if the denominator is 0. */
    loom_matrix locals;
    loom_matrix equalities;   /* row = 0 */
    loom_matrix inequalities; /* row >= 0 */
    /* Functions only: a row for each coordinate of out. Undefined where it is not an integer. */
    loom_matrix values;
} loom_rows;

/* The union of n conjunctions. n = 0 gives the empty set or relation. */
LOOM_API LOOM_GIVE loom_set *loom_set_from_rows(loom_ctx *ctx, const loom_rows *rows, size_t n);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_from_rows(loom_ctx *ctx, const loom_rows *rows,
                                                            size_t n);
/* The n pieces must be disjoint and share out. n = 0 gives one function that is never defined. */
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_from_rows(loom_ctx *ctx, const loom_rows *rows,
                                                      size_t n);

/*
 * Calls visit for each conjunction or piece, until it fails. The rows last for that call. They
 * have no existentials; small is always set, and big only if an entry does not fit. A tuple that
 * plainly has no points is shown once, with the inequality -1 >= 0.
 */
typedef loom_stat loom_rows_visitor(const loom_rows *rows, void *user);
LOOM_API loom_stat loom_set_foreach_rows(LOOM_KEEP loom_set *set, loom_rows_visitor *visit,
                                         void *user);
LOOM_API loom_stat loom_union_map_foreach_rows(LOOM_KEEP loom_union_map *map,
                                               loom_rows_visitor *visit, void *user);
LOOM_API loom_stat loom_pw_aff_foreach_rows(LOOM_KEEP loom_pw_aff *function,
                                            loom_rows_visitor *visit, void *user);

/* Sets. In an intersection or as what is subtracted, parameter values apply to every tuple. */

LOOM_API LOOM_GIVE loom_set *loom_set_union(LOOM_TAKE loom_set *a, LOOM_TAKE loom_set *b);
LOOM_API LOOM_GIVE loom_set *loom_set_intersect(LOOM_TAKE loom_set *a, LOOM_TAKE loom_set *b);
LOOM_API LOOM_GIVE loom_set *loom_set_subtract(LOOM_TAKE loom_set *a, LOOM_TAKE loom_set *b);
/* The image of set under map. */
LOOM_API LOOM_GIVE loom_set *loom_set_apply(LOOM_TAKE loom_set *set, LOOM_TAKE loom_union_map *map);
/* The points that function sends into set. */
LOOM_API LOOM_GIVE loom_set *loom_set_pullback(LOOM_TAKE loom_set *set,
                                               LOOM_TAKE loom_pw_aff *function);
/* The parameter values for which set has a point. */
LOOM_API LOOM_GIVE loom_set *loom_set_params(LOOM_TAKE loom_set *set);
/* The same set, in a description that is usually shorter. */
LOOM_API LOOM_GIVE loom_set *loom_set_coalesce(LOOM_TAKE loom_set *set);
/* The points [a -> b] of set, as pairs. */
LOOM_API LOOM_GIVE loom_union_map *loom_set_unwrap(LOOM_TAKE loom_set *set);
LOOM_API loom_bool loom_set_is_empty(LOOM_KEEP loom_set *set);
LOOM_API loom_bool loom_set_is_subset(LOOM_KEEP loom_set *a, LOOM_KEEP loom_set *b);
LOOM_API loom_bool loom_set_is_equal(LOOM_KEEP loom_set *a, LOOM_KEEP loom_set *b);

/* Relations */

LOOM_API LOOM_GIVE loom_union_map *loom_union_map_from_pw_aff(LOOM_TAKE loom_pw_aff *function);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_union(LOOM_TAKE loom_union_map *a,
                                                        LOOM_TAKE loom_union_map *b);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_intersect(LOOM_TAKE loom_union_map *a,
                                                            LOOM_TAKE loom_union_map *b);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_subtract(LOOM_TAKE loom_union_map *a,
                                                           LOOM_TAKE loom_union_map *b);
/* For both, set may also be a set of parameter values. */
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_intersect_domain(LOOM_TAKE loom_union_map *map,
                                                                   LOOM_TAKE loom_set *set);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_intersect_range(LOOM_TAKE loom_union_map *map,
                                                                  LOOM_TAKE loom_set *set);
/* First a, then b. */
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_apply_range(LOOM_TAKE loom_union_map *a,
                                                              LOOM_TAKE loom_union_map *b);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_reverse(LOOM_TAKE loom_union_map *map);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_coalesce(LOOM_TAKE loom_union_map *map);
LOOM_API LOOM_GIVE loom_set *loom_union_map_domain(LOOM_TAKE loom_union_map *map);
LOOM_API LOOM_GIVE loom_set *loom_union_map_range(LOOM_TAKE loom_union_map *map);
/* The pairs of map, as points [a -> b]. */
LOOM_API LOOM_GIVE loom_set *loom_union_map_wrap(LOOM_TAKE loom_union_map *map);
LOOM_API loom_bool loom_union_map_is_empty(LOOM_KEEP loom_union_map *map);
LOOM_API loom_bool loom_union_map_is_subset(LOOM_KEEP loom_union_map *a,
                                            LOOM_KEEP loom_union_map *b);
LOOM_API loom_bool loom_union_map_is_equal(LOOM_KEEP loom_union_map *a,
                                           LOOM_KEEP loom_union_map *b);

/* Order, projection and simplification */

/* The first or last point of each tuple, or output of each input. It is an error if there is none.
 */
LOOM_API LOOM_GIVE loom_set *loom_set_lexmin(LOOM_TAKE loom_set *set);
LOOM_API LOOM_GIVE loom_set *loom_set_lexmax(LOOM_TAKE loom_set *set);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_lexmin(LOOM_TAKE loom_union_map *map);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_lexmax(LOOM_TAKE loom_union_map *map);
/* From each point of a to the points of b, with the same tuple, that follow it; or equal it. */
LOOM_API LOOM_GIVE loom_union_map *loom_set_lex_lt(LOOM_TAKE loom_set *a, LOOM_TAKE loom_set *b);
LOOM_API LOOM_GIVE loom_union_map *loom_set_lex_le(LOOM_TAKE loom_set *a, LOOM_TAKE loom_set *b);
/* From inputs of a to inputs of b, where their outputs are in that order. */
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_lex_lt(LOOM_TAKE loom_union_map *a,
                                                         LOOM_TAKE loom_union_map *b);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_lex_le(LOOM_TAKE loom_union_map *a,
                                                         LOOM_TAKE loom_union_map *b);
/* The outputs minus the inputs, of the pairs that have one tuple on both sides. */
LOOM_API LOOM_GIVE loom_set *loom_union_map_deltas(LOOM_TAKE loom_union_map *map);
/* Without n coordinates of each tuple, from first on. Tuples keep their names, but become flat. */
LOOM_API LOOM_GIVE loom_set *loom_set_project_out(LOOM_TAKE loom_set *set, int first, int n);
/* The points that set has for some value of the parameter. */
LOOM_API LOOM_GIVE loom_set *loom_set_project_out_param(LOOM_TAKE loom_set *set,
                                                        LOOM_TAKE loom_id *param);
/* A description that is usually shorter, and has the same points within context. */
LOOM_API LOOM_GIVE loom_set *loom_set_gist(LOOM_TAKE loom_set *set, LOOM_TAKE loom_set *context);
LOOM_API LOOM_GIVE loom_union_map *loom_union_map_gist(LOOM_TAKE loom_union_map *map,
                                                       LOOM_TAKE loom_union_map *context);

/* Functions */

/* members holds out->n functions of one coordinate each. The call takes them, not the array. */
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_from_members(loom_ctx *ctx, const loom_tuple *out,
                                                         LOOM_TAKE loom_pw_aff *const *members);
/* The number of output coordinates, and the function for one of them. */
LOOM_API loom_size loom_pw_aff_size(LOOM_KEEP loom_pw_aff *function);
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_get_at(LOOM_KEEP loom_pw_aff *function, int position);
/* First inner, then function. */
LOOM_API LOOM_GIVE loom_pw_aff *loom_pw_aff_pullback(LOOM_TAKE loom_pw_aff *function,
                                                     LOOM_TAKE loom_pw_aff *inner);
/* Where every coordinate is defined. */
LOOM_API LOOM_GIVE loom_set *loom_pw_aff_domain(LOOM_TAKE loom_pw_aff *function);
LOOM_API loom_bool loom_pw_aff_is_equal(LOOM_KEEP loom_pw_aff *a, LOOM_KEEP loom_pw_aff *b);

#ifdef __cplusplus
}
#endif

#endif
