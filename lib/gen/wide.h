/*
 * Which expressions stay within 64 bits. With parameters of that size even n - 1 may not, and the
 * writers of sums, tests and loop headers then look for another form with the same value.
 */
#ifndef LOOM_GEN_WIDE_H
#define LOOM_GEN_WIDE_H

#include "gen/draft.h"
#include "gen/scope.h"

/* Both answer at once, and hopefully, if no parameter has more than 32 bits. */
bool wide_fits(loom_ctx *ctx, const struct scope *scope, struct aff aff);
/* The number of operations whose result may not fit. draft may be NULL. */
size_t wide_excess(loom_ctx *ctx, const struct scope *scope, const struct draft *draft);

/* The best of several forms so far; the earliest wins a tie. */
struct safest {
    const struct draft *draft;
    size_t excess;
};

static inline struct safest safest_of(loom_ctx *ctx, const struct scope *scope,
                                      const struct draft *draft)
{
    return (struct safest){draft, wide_excess(ctx, scope, draft)};
}

static inline void safest_try(loom_ctx *ctx, const struct scope *scope, struct safest *best,
                              const struct draft *draft)
{
    const struct safest other = safest_of(ctx, scope, draft);
    if (other.excess < best->excess)
        *best = other;
}

#endif
