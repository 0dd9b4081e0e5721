/* What the variables of a region are to its kernel. */
#ifndef LOOM_CFRONT_VARIABLES_H
#define LOOM_CFRONT_VARIABLES_H

#include "region.h"

/* Adds it to the region's variables if it is new. Fails, at position, if a kernel cannot have it.
 */
struct variable *region_variable(struct unit *unit, struct region *region,
                                 const struct declaration *declaration, struct position position);
/* Notes that the region names it, so that it must not seem unused once the region is gone. */
void region_mention(struct unit *unit, struct region *region,
                    const struct declaration *declaration);
/*
 * If the element is sizes[0] or *n in a loop's header, or *n in a subscript, and an integer that
 * the region does not assign to: the scalar variable that it counts as. Else NULL.
 */
const struct declaration *region_size_element(struct unit *unit, const struct region *region,
                                              const struct node *node);
/* Has no declaration. */
struct variable *region_invent(struct unit *unit, struct region *region, const char *hint,
                               enum role role);

/* Whether the variable is in scope at the region, with the one value that it ever has. */
bool is_constant_at(const struct region *region, const struct declaration *declaration);
/* Whether nothing else that the region names can reach what this pointer does. */
bool is_restricted(const struct region *region, const struct declaration *declaration);
/* Whether it is an array, and not a pointer. */
bool is_object(const struct declaration *declaration);

#endif
