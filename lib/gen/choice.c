#include "gen/choice.h"

#include "gen/cost.h"

enum {
    /* Effort is the sum, over the loops planned, of the statements' conjunctions inside. */
    MAX_EFFORT = 3000,
    /* Among more statements, the work for one loop grows faster than effort says. */
    MAX_STATEMENTS = 64,
    /* Nor does effort see how hard the sets are. This many steps take about half a second. */
    MAX_STEPS = 2000000,
    /* A rival may take this many times the effort of the first plan, and a little more. */
    MAX_GROWTH = 4,
    SPARE_EFFORT = 32,
    /* The paths of a trial run through the plan: at first, and once two estimates disagree. */
    FEW_PATHS = 8,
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
    struct cost cost;
};

struct search {
    const struct site *site;
    instance_list list;
    planning *plan;
    size_t n_copies; /* before any candidate */
    size_t effort;   /* of all the candidates */
    uint64_t steps_before, first_steps;
    int paths; /* 0 until there are estimates */
    struct candidate first, best, next;
};

static void make(loom_ctx *ctx, struct search *search, struct candidate *candidate)
{
    struct site inner = *search->site;
    inner.choices = &candidate->choices;
    *inner.job->n_copies = search->n_copies;
    search->plan(ctx, &inner, search->list, &candidate->plans);
    candidate->n_copies = *inner.job->n_copies;
    search->effort += candidate->choices.effort;
}

static void estimate(loom_ctx *ctx, const struct search *search, struct candidate *candidate)
{
    candidate->cost =
        cost_estimate(ctx, search->site, search->list, candidate->plans, search->paths);
}

static void set_paths(loom_ctx *ctx, struct search *search, int paths)
{
    search->paths = paths;
    estimate(ctx, search, &search->first);
    search->best.cost = search->first.cost;
    if (search->best.plans.at != search->first.plans.at)
        estimate(ctx, search, &search->best);
}

/* A rival must not spend a budget that the first plan would have kept to. */
static bool may_go_on(const loom_ctx *ctx, const struct search *search)
{
    return search->list.n <= MAX_STATEMENTS &&
           search->effort + search->first.choices.effort <= MAX_EFFORT &&
           ctx->steps - search->steps_before + search->first_steps <= MAX_STEPS &&
           !ctx_is_thrifty(ctx) &&
           (!ctx->max_steps || ctx->steps + MAX_GROWTH * search->first_steps <= ctx->max_steps / 2);
}

/* Longer code that saves guards is not worth planning where a twentieth of the tests is at stake.
 */
static bool is_promising(const struct cost *cost, enum choice choice, size_t depth)
{
    const double at_stake = choice == CHOICE_PEEL ? cost->guards_on[depth] : cost->guards;
    return choice < CHOICE_SPLIT || 20 * at_stake >= cost->tests;
}

static void try_choice(loom_ctx *ctx, struct search *search, enum choice choice, size_t depth)
{
    /* An idle scan of a flattened nest can take any time, so that choice is never passed over. */
    if (choice != CHOICE_UNFLATTEN && !may_go_on(ctx, search))
        return;
    if (search->paths == 0)
        set_paths(ctx, search, FEW_PATHS);
    if (!is_promising(&search->best.cost, choice, depth))
        return;

    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct candidate *next = &search->next;
    *next = (struct candidate){
        .choices = {.first_depth = search->site->depth,
                    .max_effort = MAX_GROWTH * search->first.choices.effort + SPARE_EFFORT}};
    for (enum choice k = 0; k < N_CHOICES; k++)
        next->choices.taken[k] = search->best.choices.taken[k];
    next->choices.taken[choice] |= (uint16_t)(1U << depth);
    make(ctx, search, next);
    if (next->choices.effort <= next->choices.max_effort) {
        estimate(ctx, search, next);
        if (search->paths == FEW_PATHS && !costs_agree(&next->cost, &search->first.cost)) {
            set_paths(ctx, search, MANY_PATHS);
            estimate(ctx, search, next);
        }
        if (cost_is_better(ctx, &next->cost, &search->best.cost, &search->first.cost)) {
            search->best = *next;
            return;
        }
    }
    arena_release(&ctx->scratch, mark);
}

void choose_plan(loom_ctx *ctx, const struct site *site, instance_list list, planning *plan,
                 plan_list *out)
{
    struct search *search = SCRATCH(ctx, struct search, 1);
    *search =
        (struct search){site, list, plan, .n_copies = *site->job->n_copies,
                        .first.choices = {.first_depth = site->depth, .max_effort = SIZE_MAX}};
    search->steps_before = ctx->steps;
    make(ctx, search, &search->first);
    search->first_steps = ctx->steps - search->steps_before;
    search->best = search->first;
    for (enum choice choice = 0; choice < N_CHOICES; choice++)
        for (size_t depth = 0; search->best.choices.offered[choice] >> depth; depth++)
            if (search->best.choices.offered[choice] >> depth & 1)
                try_choice(ctx, search, choice, depth);

    *site->job->n_copies = search->best.n_copies;
    for (size_t i = 0; i < search->best.plans.n; i++)
        LIST_PUSH(ctx, *out, search->best.plans.at[i]);
}
