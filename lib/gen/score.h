/* The judge among rival plans: it weighs their estimated sizes and tests against each other. */
#ifndef LOOM_GEN_SCORE_H
#define LOOM_GEN_SCORE_H

#include "gen/cost.h"

/* Rival plans make the same calls. If their estimates differ in those, the runs were too few. */
bool costs_agree(const struct cost *a, const struct cost *b);

/*
 * The position of the best of n costs. All are measured against the first. The one at literal
 * is that of the plan that follows the cases of each statement, and shows what length the input
 * itself suggests.
 */
size_t score_best(enum loom_favor favor, const struct cost *costs, size_t n, size_t literal);

/* How the best plan stands among its rivals. */
struct standing {
    size_t shortest, fastest; /* the best itself, unless another is far ahead in that figure */
    bool is_clear;            /* none is, and the best gives up little against the first */
};

struct standing score_standing(const struct cost *costs, size_t n, size_t best);

#endif
