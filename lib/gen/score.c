#include "gen/score.h"

enum {
    /* One token or test more in a tiny nest is no large ratio. */
    SLACK = 10,
    /* Nor does a run matter that is this many times shorter than the average. */
    NEGLIGIBLE_RUN = 50
};

/* The ratio between two plans' figures from which a user would mind. */
static const double far = 1.4;

bool costs_agree(const struct cost *a, const struct cost *b)
{
    return a->total.calls <= 1.2 * b->total.calls && b->total.calls <= 1.2 * a->total.calls;
}

static double clamp(double value, double least, double most)
{
    return value < least ? least : value > most ? most : value;
}

/* Products alone, unlike pow, give the same bits on every machine. */
static double power(double base, int exponent)
{
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

static double past_knee(double ratio, double knee, int exponent)
{
    return ratio > knee ? power(ratio / knee, exponent) : 1;
}

static double size_ratio(const struct cost *a, const struct cost *b)
{
    return (a->size + SLACK) / (b->size + SLACK);
}

static double tests_ratio(const struct cost *a, const struct cost *b)
{
    /* Runs that met more calls met more tests too, by chance. */
    const double chance = (b->total.calls + SLACK) / (a->total.calls + SLACK);
    const double correction = chance < 0.8 ? 1 : chance > 2 ? 2 : chance;
    return correction * (a->total.tests + SLACK) / (b->total.tests + SLACK);
}

/* A plan may be good on the whole and slow for some parameter values, which may be the user's. */
static double worst_run_ratio(const struct cost *a, const struct cost *b)
{
    const double few_tests = 1 + b->total.tests / (NEGLIGIBLE_RUN * COST_RUNS);
    const double few_calls = 1 + b->total.calls / (NEGLIGIBLE_RUN * COST_RUNS);
    double worst = 0;
    for (size_t r = 0; r < COST_RUNS; r++) {
        const double chance = (b->runs[r].calls + few_calls) / (a->runs[r].calls + few_calls);
        const double ratio = clamp(chance, 0.8, 1.25) * (a->runs[r].tests + few_tests) /
                             (b->runs[r].tests + few_tests);
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

struct field {
    const struct cost *costs, *literal;
    const struct cost *lean; /* the shortest that is about as fast as the first */
    size_t n;
};

/* How far the plan can fall behind any rival that is not too long itself. */
static double regret(struct field field, const struct cost *cost)
{
    double worst = 1;
    for (const struct cost *rival = field.costs; rival < field.costs + field.n; rival++) {
        const double ratio =
            size_ratio(rival, field.literal) <= far ? worst_run_ratio(cost, rival) : 1;
        worst = ratio > worst ? ratio : worst;
    }
    return worst;
}

/* Lower is better. */
static double score(enum loom_favor favor, struct field field, const struct cost *cost)
{
    const struct cost *first = field.costs;
    const double size = size_ratio(cost, first);
    const double tests = tests_ratio(cost, first);
    /* Where the tests outnumber the calls by far, they are most of the running time. */
    const bool is_dense = first->total.tests > 3 * first->total.calls;
    if (favor == loom_favor_size)
        return power(size, 12) * power(tests, is_dense ? 2 : 1);
    if (favor == loom_favor_speed)
        return size * power(tests, is_dense ? 8 : 4);
    /* A balance trades a small loss in one figure for a gain in the other, but no large loss. */
    const double literal = size_ratio(field.literal, first);
    const double room = literal > 1 ? (1 + literal) / 2 : 1;
    const double too_long =
        past_knee(size_ratio(cost, field.lean), 1.33 * room, 50) * past_knee(size, 1.25 * room, 30);
    const double too_slow = past_knee(regret(field, cost), far, 20);
    /* The cap lets any length win against code that is slower by orders of magnitude. */
    return power(size, 5) * power(tests, is_dense ? 8 : 2) * clamp(too_long, 1, 1e9) * too_slow;
}

size_t score_best(enum loom_favor favor, const struct cost *costs, size_t n, size_t literal)
{
    struct field field = {costs, &costs[literal], costs, n};
    for (size_t i = 1; i < n; i++)
        if (costs[i].size < field.lean->size && tests_ratio(&costs[i], costs) < 1.2)
            field.lean = &costs[i];
    size_t best = 0;
    double least = score(favor, field, costs);
    for (size_t i = 1; i < n; i++) {
        const double own = score(favor, field, &costs[i]);
        if (own < 0.99 * least) {
            least = own;
            best = i;
        }
    }
    return best;
}

struct standing score_standing(const struct cost *costs, size_t n, size_t best)
{
    struct standing standing = {.shortest = best, .fastest = best};
    for (size_t i = 0; i < n; i++) {
        if (costs[i].size < costs[standing.shortest].size && far * costs[i].size < costs[best].size)
            standing.shortest = i;
        if (costs[i].total.tests < costs[standing.fastest].total.tests &&
            far * costs[i].total.tests < costs[best].total.tests)
            standing.fastest = i;
    }
    standing.is_clear = standing.shortest == best && standing.fastest == best &&
                        costs[best].size < 1.3 * costs->size &&
                        costs[best].total.tests < 1.15 * costs->total.tests;
    return standing;
}
