/* polyloom's objects as isl's. Each function takes its argument. */
#ifndef LOOM_DROPIN_EXPORT_H
#define LOOM_DROPIN_EXPORT_H

#include <isl/space_type.h>
#include <isl/union_map_type.h>

#include "bridge.h"

isl_ast_expr *export_expr(struct bridge *bridge, loom_ast_expr *expr);
isl_ast_node *export_node(struct bridge *bridge, loom_ast_node *node);
/* Stand-ins for what a callback returns. export_node gives back the very same object. */
loom_ast_node *wrap_node(struct bridge *bridge, isl_ast_node *node);
loom_id *wrap_annotation(struct bridge *bridge, isl_id *annotation);

/* The parameters and the tuple of a set over one tuple. */
isl_space *export_space(struct bridge *bridge, loom_set *set);
/* space, which the call also takes, has the parameters for a relation without pairs. */
isl_union_map *export_union_map(struct bridge *bridge, loom_union_map *map, isl_space *space);

#endif
