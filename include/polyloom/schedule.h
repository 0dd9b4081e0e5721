/*
 * Schedule trees. A loom_schedule is an immutable node with all that is below it, so trees are
 * built from the leaves up. Code is generated from a tree whose root is a domain node.
 */
#ifndef POLYLOOM_SCHEDULE_H
#define POLYLOOM_SCHEDULE_H

#include <polyloom/set.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_schedule loom_schedule;

enum loom_schedule_type {
    loom_schedule_node_error = -1,
    loom_schedule_node_leaf,
    loom_schedule_node_domain,
    loom_schedule_node_band,
    loom_schedule_node_sequence,
    loom_schedule_node_set,
    loom_schedule_node_filter,
    loom_schedule_node_context,
    loom_schedule_node_guard,
    loom_schedule_node_mark,
    loom_schedule_node_extension,
    loom_schedule_node_expansion
};

enum loom_ast_loop_type {
    loom_ast_loop_error = -1,
    loom_ast_loop_default,
    loom_ast_loop_atomic,
    loom_ast_loop_unroll,
    loom_ast_loop_separate
};

LOOM_API LOOM_GIVE loom_schedule *loom_schedule_copy(LOOM_KEEP loom_schedule *schedule);
LOOM_API LOOM_NULL loom_schedule *loom_schedule_free(LOOM_TAKE loom_schedule *schedule);
LOOM_API loom_ctx *loom_schedule_get_ctx(LOOM_KEEP loom_schedule *schedule);

/* Text */

LOOM_API LOOM_GIVE loom_schedule *loom_schedule_read_from_str(loom_ctx *ctx, const char *text);
/* In block YAML. The caller frees the string with free(). */
LOOM_API LOOM_GIVE char *loom_schedule_to_str(LOOM_KEEP loom_schedule *schedule);

/*
 * Reads a whole input of either form. A tree sets *schedule. A schedule map sets *map, *context
 * and *options, also if the text leaves the last two out. The others, and all four after an
 * error, become NULL. file names the text in messages, and may be NULL. The contents of a .cloog,
 * OpenScop or .jscop file give a schedule map.
 */
LOOM_API loom_stat loom_read_input(loom_ctx *ctx, const char *text, size_t length, const char *file,
                                   LOOM_GIVE loom_schedule **schedule,
                                   LOOM_GIVE loom_union_map **map, LOOM_GIVE loom_set **context,
                                   LOOM_GIVE loom_union_map **options);

/* Validation: these fail with loom_error_invalid on mistakes that generation would let pass. */

LOOM_API loom_stat loom_schedule_validate(LOOM_KEEP loom_schedule *schedule);
LOOM_API loom_stat loom_schedule_map_validate(LOOM_KEEP loom_union_map *map,
                                              LOOM_KEEP loom_set *context,
                                              LOOM_KEEP loom_union_map *options);

/* A constructor for each type of node */

LOOM_API LOOM_GIVE loom_schedule *loom_schedule_leaf(loom_ctx *ctx);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_domain(LOOM_TAKE loom_set *instances,
                                                       LOOM_TAKE loom_schedule *child);
/* The band has a member for each output coordinate of members. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band(LOOM_TAKE loom_pw_aff *members,
                                                     LOOM_TAKE loom_schedule *child);
/* The children are filter nodes. The call takes them, not the array. */
LOOM_API LOOM_GIVE loom_schedule *
loom_schedule_sequence(loom_ctx *ctx, LOOM_TAKE loom_schedule *const *children, size_t n);
LOOM_API LOOM_GIVE loom_schedule *
loom_schedule_set(loom_ctx *ctx, LOOM_TAKE loom_schedule *const *children, size_t n);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_filter(LOOM_TAKE loom_set *instances,
                                                       LOOM_TAKE loom_schedule *child);
/* A condition is a set of parameter values, or a set over all the outer band members. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_context(LOOM_TAKE loom_set *condition,
                                                        LOOM_TAKE loom_schedule *child);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_guard(LOOM_TAKE loom_set *condition,
                                                      LOOM_TAKE loom_schedule *child);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_mark(LOOM_TAKE loom_id *mark,
                                                     LOOM_TAKE loom_schedule *child);
/* extension goes from the outer band members to the new instances. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_extension(LOOM_TAKE loom_union_map *extension,
                                                          LOOM_TAKE loom_schedule *child);
/* expansion goes from instances to those that replace them, and contraction back. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_expansion(LOOM_TAKE loom_union_map *contraction,
                                                          LOOM_TAKE loom_union_map *expansion,
                                                          LOOM_TAKE loom_schedule *child);

/* Inspection of the top node. Asking a node of another type is an error. */

LOOM_API enum loom_schedule_type loom_schedule_get_type(LOOM_KEEP loom_schedule *schedule);
LOOM_API loom_size loom_schedule_n_children(LOOM_KEEP loom_schedule *schedule);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_get_child(LOOM_KEEP loom_schedule *schedule,
                                                          int position);
/* Of a domain, filter, context or guard node. */
LOOM_API LOOM_GIVE loom_set *loom_schedule_get_set(LOOM_KEEP loom_schedule *schedule);
/* Of an extension or expansion node. */
LOOM_API LOOM_GIVE loom_union_map *loom_schedule_get_map(LOOM_KEEP loom_schedule *schedule);
LOOM_API LOOM_GIVE loom_union_map *loom_schedule_get_contraction(LOOM_KEEP loom_schedule *schedule);
LOOM_API LOOM_GIVE loom_id *loom_schedule_get_mark(LOOM_KEEP loom_schedule *schedule);

/*
 * A whole tree as a map from each instance to its time: the band members on its way, and its
 * position in each sequence and set, padded with zeros to one length. The root is a domain node.
 */
LOOM_API LOOM_GIVE loom_union_map *loom_schedule_to_map(LOOM_KEEP loom_schedule *schedule);

/* Editing below the top node */

LOOM_API LOOM_GIVE loom_schedule *loom_schedule_set_child(LOOM_TAKE loom_schedule *schedule,
                                                          int position,
                                                          LOOM_TAKE loom_schedule *child);
/* A path has the position of the child at each of n steps down; with n = 0, it is the top node. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_get_at(LOOM_KEEP loom_schedule *schedule,
                                                       const int *path, size_t n);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_set_at(LOOM_TAKE loom_schedule *schedule,
                                                       const int *path, size_t n,
                                                       LOOM_TAKE loom_schedule *node);
/*
 * Replaces every node, children first, by what rewrite returns for it. depth counts the band
 * members above the node. A NULL result stops the walk with an error.
 */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_map_bottom_up(
    LOOM_TAKE loom_schedule *schedule,
    LOOM_GIVE loom_schedule *(*rewrite)(LOOM_TAKE loom_schedule *node, int depth, void *user),
    void *user);

/* The properties of a band */

LOOM_API loom_size loom_schedule_band_n_member(LOOM_KEEP loom_schedule *band);
LOOM_API LOOM_GIVE loom_pw_aff *loom_schedule_band_get_members(LOOM_KEEP loom_schedule *band);
LOOM_API loom_bool loom_schedule_band_get_permutable(LOOM_KEEP loom_schedule *band);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_set_permutable(LOOM_TAKE loom_schedule *band,
                                                                    int permutable);
LOOM_API loom_bool loom_schedule_band_get_coincident(LOOM_KEEP loom_schedule *band, int member);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_set_coincident(LOOM_TAKE loom_schedule *band,
                                                                    int member, int coincident);
LOOM_API enum loom_ast_loop_type loom_schedule_band_get_loop_type(LOOM_KEEP loom_schedule *band,
                                                                  int member);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_set_loop_type(LOOM_TAKE loom_schedule *band,
                                                                   int member,
                                                                   enum loom_ast_loop_type type);
/* The loop type inside the isolated part. */
LOOM_API enum loom_ast_loop_type
loom_schedule_band_get_isolate_loop_type(LOOM_KEEP loom_schedule *band, int member);
LOOM_API LOOM_GIVE loom_schedule *
loom_schedule_band_set_isolate_loop_type(LOOM_TAKE loom_schedule *band, int member,
                                         enum loom_ast_loop_type type);
/* The isolated part, as { [outer band members] -> [this band's members] }. Empty for none. */
LOOM_API LOOM_GIVE loom_union_map *loom_schedule_band_get_isolate(LOOM_KEEP loom_schedule *band);
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_set_isolate(LOOM_TAKE loom_schedule *band,
                                                                 LOOM_TAKE loom_union_map *part);

/*
 * Transformations of a band. None looks at dependences. Arrays have an entry for each member.
 * Isolated parts, and the contexts, guards and extensions below, keep their meaning.
 */

/* A band of the members floor(f / size) above the band of the members f. Sizes are positive. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_tile(LOOM_TAKE loom_schedule *band,
                                                          const int64_t *sizes, size_t n);
/* Member k becomes the former member order[k]. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_interchange(LOOM_TAKE loom_schedule *band,
                                                                 const int *order, size_t n);
/*
 * Adds shift to the members. A statement that shift does not mention gets its function of the
 * parameters alone, if it has one, and otherwise stays. If an isolated part or a node below
 * refers to a member, all statements must shift that member by one expression of the parameters.
 */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_shift(LOOM_TAKE loom_schedule *band,
                                                           LOOM_TAKE loom_pw_aff *shift);
/* No factor is 0. A negative one reverses the loop. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_scale(LOOM_TAKE loom_schedule *band,
                                                           const int64_t *factors, size_t n);
/* A band of the members before position, above a band of the others. */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_band_split(LOOM_TAKE loom_schedule *band,
                                                           int position);

/*
 * Isolates the full tiles in each innermost band of tiles, so that the loops within those tiles
 * have constant trip counts. The root is a domain node. A band of tiles has a member such as
 * floor(f / size), perhaps scaled or added to others. With several statements, each must fill an
 * isolated tile or be absent from it; where such tiles form no convex set, a convex part is taken.
 * A band that has an isolated part already, or no full tile, stays as it is.
 */
LOOM_API LOOM_GIVE loom_schedule *
loom_schedule_isolate_full_tiles(LOOM_TAKE loom_schedule *schedule);

#ifdef __cplusplus
}
#endif

#endif
