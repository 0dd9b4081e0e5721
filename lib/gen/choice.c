#include "gen/choice.h"

#include <string.h>

#include "gen/score.h"

enum {
    /* Effort is the sum, over the loops planned, of the statements' conjunctions inside. */
    MAX_EFFORT = 3000,
    /* Among more statements, the work for one loop grows faster than effort says. */
    MAX_STATEMENTS = 64,
    /* Nor does effort see how hard the sets are. This many steps take about half a second. */
    MAX_STEPS = 2000000,
    /* A rival may take this many times the effort of the first plan, and a little more. */
    MAX_GROWTH = 3,
    SPARE_EFFORT = 32,
    /* A choice that lost may win on top of later ones. */
    ROUNDS = 2,
    /* The paths of a trial run through the plan: at first, and once two estimates disagree. */
    FEW_PATHS = 16,
    MANY_PATHS = 128
};

/* For each choice, a bit for each depth. The last stands for all that are deeper. */
struct choices {
    uint16_t taken[N_CHOICES], offered[N_CHOICES];
    size_t first_depth;
    size_t effort, max_effort;
};

bool site_chooses(const struct site *site, enum choice choice)
{
    struct choices *choices = site->choices;
    const size_t depth = site->depth - choices->first_depth;
    const uint16_t bit = (uint16_t)(1U << (depth < COST_DEPTHS ? depth : COST_DEPTHS - 1));
    choices->offered[choice] |= bit;
    return choices->taken[choice] & bit;
}

bool site_affords_loop(const struct site *site, instance_list list)
{
    for (size_t i = 0; i < list.n; i++)
        site->choices->effort += list.at[i].set->n;
    return site->choices->effort <= site->choices->max_effort;
}

struct candidate {
    struct choices choices;
    plan_list plans;
    size_t n_copies;
};

struct search {
    const struct site *site;
    instance_list list;
    planning *plan;
    size_t n_copies; /* before any candidate */
    size_t effort;   /* of all the candidates */
    uint64_t steps_before, first_steps;
    int paths;
    LIST(struct choices) tried; /* also those that led to no candidate */
    LIST(struct candidate) candidates;
    LIST(struct cost) costs; /* of the candidates, once there are estimates */
    size_t best, literal;    /* positions in both, as in score_best */
};

/* False if the choices are not new, or if the plan grew too long to be kept. */
static bool add_candidate(loom_ctx *ctx, struct search *search, struct choices choices)
{
    for (size_t i = 0; i < search->tried.n; i++)
        if (memcmp(search->tried.at[i].taken, choices.taken, sizeof choices.taken) == 0)
            return false;
    LIST_PUSH(ctx, search->tried, choices);

    struct candidate candidate = {.choices = choices};
    struct site inner = *search->site;
    candidate.choices.first_depth = inner.depth;
    inner.choices = &candidate.choices;
    *inner.job->n_copies = search->n_copies;
    search->plan(ctx, &inner, search->list, &candidate.plans);
    candidate.n_copies = *inner.job->n_copies;
    search->effort += candidate.choices.effort;
    if (candidate.choices.effort > choices.max_effort)
        return false;
    LIST_PUSH(ctx, search->candidates, candidate);
    return true;
}

static void estimate_rest(loom_ctx *ctx, struct search *search)
{
    while (search->costs.n < search->candidates.n) {
        const plan_list plans = search->candidates.at[search->costs.n].plans;
        const struct cost cost =
            cost_estimate(ctx, search->site, search->list, plans, search->paths);
        LIST_PUSH(ctx, search->costs, cost);
    }
}

/* Finds the best again, now that there is one more candidate. */
static void judge(loom_ctx *ctx, struct search *search)
{
    estimate_rest(ctx, search);
    if (search->paths == FEW_PATHS &&
        !costs_agree(&search->costs.at[search->costs.n - 1], &search->costs.at[0])) {
        search->paths = MANY_PATHS;
        search->costs.n = 0;
        estimate_rest(ctx, search);
    }
    search->best =
        score_best(ctx->options.favor, search->costs.at, search->costs.n, search->literal);
}

/* A rival must not spend a budget that the first plan would have kept to. */
static bool may_go_on(const loom_ctx *ctx, const struct search *search)
{
    return search->list.n <= MAX_STATEMENTS &&
           search->effort + search->candidates.at[0].choices.effort <= MAX_EFFORT &&
           ctx->steps - search->steps_before + search->first_steps <= MAX_STEPS &&
           !ctx_is_thrifty(ctx) &&
           (!ctx->max_steps || ctx->steps + MAX_GROWTH * search->first_steps <= ctx->max_steps / 2);
}

/* Longer code is not worth planning where less than a twentieth of the tests is at stake. */
static bool is_promising(const struct cost *cost, enum choice choice, size_t depth)
{
    double at_stake = cost->guards;
    if (choice == CHOICE_PEEL)
        at_stake = cost->guards_on[depth];
    else if (choice >= CHOICE_UNSWITCH)
        for (size_t d = depth; d < COST_DEPTHS; d++)
            at_stake -= cost->guards_on[d];
    else if (choice != CHOICE_SPLIT && choice != CHOICE_SKIP)
        return true;
    return 20 * at_stake >= cost->total.tests;
}

static size_t rival_effort(const struct search *search)
{
    return MAX_GROWTH * search->candidates.at[0].choices.effort + SPARE_EFFORT;
}

/* Plans with one more choice than the candidate at parent has. Returns whether that gave one. */
static bool try_choice(loom_ctx *ctx, struct search *search, size_t parent, enum choice choice,
                       size_t depth)
{
    if (!(search->candidates.at[parent].choices.offered[choice] >> depth & 1))
        return false;
    /* An idle scan of a flattened nest can take any time, so that choice is never passed over. */
    if (choice != CHOICE_UNFLATTEN && !may_go_on(ctx, search))
        return false;
    estimate_rest(ctx, search);
    if (!is_promising(&search->costs.at[parent], choice, depth))
        return false;

    struct choices choices = {.max_effort = rival_effort(search)};
    for (enum choice k = 0; k < N_CHOICES; k++)
        choices.taken[k] = search->candidates.at[parent].choices.taken[k];
    choices.taken[choice] |= (uint16_t)(1U << depth);
    if (!add_candidate(ctx, search, choices))
        return false;
    judge(ctx, search);
    return true;
}

/* The literal plan is a yardstick for the length of the others, and at times the best. */
static void try_literal(loom_ctx *ctx, struct search *search)
{
    const uint16_t *offered = search->candidates.at[0].choices.offered;
    if (!offered[CHOICE_LITERAL] || offered[CHOICE_UNFLATTEN] || !may_go_on(ctx, search))
        return;
    estimate_rest(ctx, search);
    const struct choices choices = {.taken[CHOICE_LITERAL] = UINT16_MAX,
                                    .max_effort = 2 * rival_effort(search)};
    if (!is_promising(search->costs.at, CHOICE_SPLIT, 0) || !add_candidate(ctx, search, choices))
        return;
    search->literal = search->candidates.n - 1;
    judge(ctx, search);
}

/* Peeling that saves many tests, at a high price, may do better at one end alone. */
static void try_peeling(loom_ctx *ctx, struct search *search, size_t parent, size_t depth)
{
    if (!try_choice(ctx, search, parent, CHOICE_PEEL, depth))
        return;
    const size_t peeled = search->candidates.n - 1;
    const struct cost *whole = &search->costs.at[parent];
    const struct cost *own = &search->costs.at[peeled];
    if (own->total.tests > 0.85 * whole->total.tests || own->size < 1.2 * whole->size ||
        own->size > 2.5 * whole->size)
        return;
    try_choice(ctx, search, peeled, CHOICE_KEEP_START, depth);
    try_choice(ctx, search, peeled, CHOICE_KEEP_END, depth);
}

/* Tries each choice from first to last on top of the candidate at *parent, which may change. */
static void explore(loom_ctx *ctx, struct search *search, const size_t *parent, enum choice first,
                    enum choice last)
{
    for (enum choice choice = first; choice <= last; choice++) {
        for (size_t depth = 0; search->candidates.at[*parent].choices.offered[choice] >> depth;
             depth++) {
            if (choice == CHOICE_PEEL)
                try_peeling(ctx, search, *parent, depth);
            else if (choice != CHOICE_LITERAL && choice != CHOICE_KEEP_START &&
                     choice != CHOICE_KEEP_END)
                try_choice(ctx, search, *parent, choice, depth);
        }
    }
}

static void search_rivals(loom_ctx *ctx, struct search *search)
{
    const size_t first = 0;
    try_literal(ctx, search);
    for (int round = 0; round < ROUNDS; round++) {
        explore(ctx, search, &search->best, 0, N_CHOICES - 1);
        if (search->candidates.n == 1)
            return;
        const size_t best = search->best;
        const struct standing standing = score_standing(search->costs.at, search->costs.n, best);
        if (standing.is_clear)
            return;
        /* Where a rival is far ahead of the best in one figure, a plan between may beat both. */
        if (standing.shortest != best)
            explore(ctx, search, &standing.shortest, CHOICE_SPLIT, N_CHOICES - 1);
        if (standing.fastest != best)
            explore(ctx, search, &standing.fastest, CHOICE_MERGE, CHOICE_MERGE);
        /* An early gain may have barred the way to a better plan. */
        explore(ctx, search, &first, CHOICE_MERGE, N_CHOICES - 1);
    }
}

void choose_plan(loom_ctx *ctx, const struct site *site, instance_list list, planning *plan,
                 plan_list *out)
{
    struct search search = {site,
                            list,
                            plan,
                            .n_copies = *site->job->n_copies,
                            .steps_before = ctx->steps,
                            .paths = FEW_PATHS};
    add_candidate(ctx, &search, (struct choices){.max_effort = SIZE_MAX});
    search.first_steps = ctx->steps - search.steps_before;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    search_rivals(ctx, &search);
    if (ctx->forced_rival)
        search.best = ctx->forced_rival % search.candidates.n;
    const struct candidate best = search.candidates.at[search.best];
    if (search.best == 0)
        arena_release(&ctx->scratch, mark);
    *site->job->n_copies = best.n_copies;
    for (size_t i = 0; i < best.plans.n; i++)
        LIST_PUSH(ctx, *out, best.plans.at[i]);
}
