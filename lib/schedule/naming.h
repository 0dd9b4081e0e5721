/*
 * The names that users gave to coordinates. They serve only for printing: the algebra ignores and
 * drops them, and the public calls hand them on.
 */
#ifndef LOOM_SCHEDULE_NAMING_H
#define LOOM_SCHEDULE_NAMING_H

#include "schedule/relation.h"

/* The tuple of a set counts as an output. */
enum role { ROLE_NONE, ROLE_INPUT, ROLE_OUTPUT };

struct naming {
    const struct tuple *tuple;
    enum role role;
    const char *const *names; /* in the store; one for each coordinate, which may be NULL */
};

/* In scratch memory. */
typedef LIST(struct naming) naming_list;

/* Appends the namings of relation, those of inputs and of outputs in a new role or not at all. */
void namings_add(loom_ctx *ctx, naming_list *list, const struct relation *relation,
                 enum role of_inputs, enum role of_outputs);
/* Append namings for the result of relation_wrap, relation_unwrap and relation_project_out. */
void namings_add_wrapped(loom_ctx *ctx, naming_list *list, const struct relation *map);
void namings_add_unwrapped(loom_ctx *ctx, naming_list *list, const struct relation *set);
void namings_add_projected(loom_ctx *ctx, naming_list *list, const struct relation *set,
                           size_t first, size_t n);
/* The same relation, with the first naming in list for each of its tuples. */
const struct relation *relation_named(loom_ctx *ctx, const struct relation *relation,
                                      naming_list list);

/* Finds names in constant time. In scratch memory; {0} has none. */
struct naming_index {
    const struct naming *namings;
    struct tuple_index positions;
};

struct naming_index naming_index_make(loom_ctx *ctx, const struct naming *namings, size_t n);
/* NULL if there are none. */
const char *const *naming_find(struct naming_index index, const struct tuple *tuple,
                               enum role role);

#endif
