/* A seeded generator (SplitMix64) that gives the same numbers everywhere. */
#ifndef LOOM_TEST_RNG_H
#define LOOM_TEST_RNG_H

#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t z = rng->state;
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* Both ends are included. */
static inline int rng_between(struct rng *rng, int low, int high)
{
    return low + (int)(rng_next(rng) % ((uint64_t)(high - low) + 1));
}

static inline int rng_below(struct rng *rng, int end)
{
    return rng_between(rng, 0, end - 1);
}

static inline bool rng_percent(struct rng *rng, int percent)
{
    return rng_below(rng, 100) < percent;
}

#define RNG_PICK(rng, array) ((array)[rng_below(rng, (int)(sizeof(array) / sizeof *(array)))])

#endif
