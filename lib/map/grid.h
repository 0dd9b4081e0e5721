/*
 * The parallel loops that become the invocation grid. Along each axis, an invocation takes every
 * iteration whose number is its own modulo the size of the grid. So a grid of any size gives the
 * right result, and the host's count of the iterations only decides how well the work is spread.
 */
#ifndef LOOM_MAP_GRID_H
#define LOOM_MAP_GRID_H

#include "map/nest.h"

enum { GRID_AXES = 3 };

struct grid {
    const loom_ast_node *root;
    size_t n;                              /* 0 if a single invocation runs root */
    const loom_ast_node *loops[GRID_AXES]; /* x, y and z: from the innermost outwards */
};

/* Whether the node is sequential, with a loop for a grid somewhere inside. */
bool grid_stays_on_host(const loom_ast_node *node);
bool grid_is_inside(const loom_ast_node *node);
struct grid grid_find(const loom_ast_node *root);
int grid_group_size(const struct grid *grid, size_t axis);
/*
 * The invocations that the host should ask for. It is positive if any instance is to run.
 * Gives a reference, or NULL with the error recorded.
 */
loom_ast_expr *grid_invocations(const struct grid *grid, size_t axis);

#endif
