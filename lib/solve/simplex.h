/*
 * The simplex method over the rationals, in scratch memory.
 *
 * A tableau has variables 0 .. n_unknowns - 1, which are free, and one for each row added after
 * them. Each basic variable has a row [denominator, constant, coefficients] over the others,
 * which are 0 at the sample point. Bland's rule rules out cycles.
 */
#ifndef LOOM_SOLVE_SIMPLEX_H
#define LOOM_SOLVE_SIMPLEX_H

#include "solve/system.h"

struct tableau_row {
    num *entries;
    size_t variable;
};

struct tableau {
    size_t n_unknowns, n_variables;
    size_t *columns; /* the variable of each column */
    LIST(struct tableau_row) rows;
};

/* From the inequalities of a system; inequality i is variable n_unknowns + i. */
struct tableau tableau_from_system(loom_ctx *ctx, const struct system *system);
struct tableau tableau_copy(loom_ctx *ctx, const struct tableau *tableau);

/* Adds row >= 0, for a row as in a system. Call tableau_make_feasible next. */
void tableau_constrain(loom_ctx *ctx, struct tableau *tableau, const num *row);
/* Moves the sample point into the polyhedron; false if that is empty. */
bool tableau_make_feasible(loom_ctx *ctx, struct tableau *tableau);

/* The minimum of row over a feasible tableau, rounded up. False if there is none. */
bool tableau_minimize(loom_ctx *ctx, struct tableau *tableau, const num *row, num *minimum);

/* Finds an unknown whose sample value is no integer, with that value rounded down. */
bool tableau_find_fraction(loom_ctx *ctx, const struct tableau *tableau, size_t *unknown,
                           num *floor);

#endif
