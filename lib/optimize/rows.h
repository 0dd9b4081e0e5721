/*
 * The search for a permutable band: rows along which no dependence goes backward.
 *
 * In each row, every statement takes one coordinate, with either sign, or a constant. The choices
 * are matched along the edges by backtracking. Skews by the earlier rows, and shifts, then follow
 * from the least distances as longest paths. So no integer program over all statements is solved.
 */
#ifndef LOOM_OPTIMIZE_ROWS_H
#define LOOM_OPTIMIZE_ROWS_H

#include "optimize/cluster.h"

enum { MAX_SHIFT = 32 };

typedef LIST(struct row) band_rows;

/*
 * As many rows as are found, in the order of the coordinates of the deepest statement. If no
 * statement can go on, one row that carries a dependence. Empty if there is not even that.
 */
band_rows rows_find(loom_ctx *ctx, const struct cluster *cluster, bool may_skew);

#endif
