/*
 * Systems of linear constraints over integer unknowns, as dense rows in scratch memory.
 * Entry 0 of a row is its constant. The operations here rewrite a system in place, and keep
 * whether it has an integer solution.
 */
#ifndef LOOM_SOLVE_SYSTEM_H
#define LOOM_SOLVE_SYSTEM_H

#include "num/row.h"

typedef LIST(num *) row_list;

struct system {
    size_t width;
    row_list equalities, inequalities; /* row = 0, row >= 0 */
    num *objective;                    /* may be NULL; follows every change of unknowns */
};

/* A copy of source, or zeros if that is NULL. Every inequality must be made by this. */
num *system_row(loom_ctx *ctx, const num *source, size_t width);
struct system system_copy(loom_ctx *ctx, const struct system *system);

/* Adds factor times the column source to the column target: a unimodular change of unknowns. */
void system_add_column(loom_ctx *ctx, struct system *system, size_t target, num factor,
                       size_t source);

/*
 * Solves the equalities over the integers, leaving inequalities with coprime coefficients.
 * Returns false if that shows the system to have no solution.
 */
bool system_solve_equalities(loom_ctx *ctx, struct system *system);

/*
 * Also eliminates the unknowns outside the objective for which that is exact and does not
 * multiply the rows. Returns false as above.
 */
bool system_reduce(loom_ctx *ctx, struct system *system);

/* Removes the columns of zeros from a system without equalities. */
void system_compact(struct system *system);

#endif
