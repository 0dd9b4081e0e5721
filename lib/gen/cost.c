#include "gen/cost.h"

#include "set/project.h"
#include "set/query.h"

enum {
    N_RUNS = 8,
    LEAST_VALUE = 24,
    VALUE_SPREAD = 76,
    LOOP_TOKENS = 7 /* for c = ; ; c += 1, less the iterator that the lower bound counts */
};

/* A plan as the trial runs see it. */
struct node {
    const struct plan *plan;
    uint64_t shared; /* a bit for each constraint of the guard that another test has made */
    size_t n_tests;  /* the most that the guard can take */
    struct node *children;
};

/* What the code around has tested. */
struct tested {
    const struct conj *conj;
    const struct tested *outer;
};

static double form_size(const struct form *form)
{
    double size = 0;
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        size += num_abs(form->terms[i].coef) == 1 ? 2 : 4;
        if (var->divisor != 0)
            size += form_size(var->numerator.form) + (var->numerator.constant != 0 ? 2 : 0);
    }
    return size;
}

/* With the operator or comma that joins it to the next. */
static double aff_size(struct aff aff, size_t sides)
{
    return form_size(aff.form) + (aff.constant != 0 || aff.form->n < sides ? 2 : 0);
}

static bool is_shared(const struct node *node, size_t position)
{
    return node->shared >> (position < 63 ? position : 63) & 1;
}

/* A union is written with the common factors of its parts once. */
static con_list distinct_constraints(loom_ctx *ctx, const struct set *set)
{
    con_list list = {0};
    for (size_t p = 0; set && p < set->n; p++) {
        for (size_t i = 0; i < set->parts[p]->n; i++) {
            size_t k = p > 0 ? 0 : list.n;
            while (k < list.n && !con_equal(list.at[k], set->parts[p]->cons[i]))
                k++;
            if (k == list.n)
                LIST_PUSH(ctx, list, set->parts[p]->cons[i]);
        }
    }
    return list;
}

static double set_size(loom_ctx *ctx, const struct set *set, const struct node *node)
{
    const con_list list = distinct_constraints(ctx, set);
    double size = 0;
    for (size_t i = 0; i < list.n; i++)
        if (!node || !is_shared(node, i))
            size += list.at[i].modulus > 0 ? form_size(list.at[i].aff.form) + 4
                                           : aff_size(list.at[i].aff, 2);
    return size;
}

static double own_size(loom_ctx *ctx, const struct node *node)
{
    const struct plan *plan = node->plan;
    double size = set_size(ctx, plan->guard, node);
    if (plan->kind == PLAN_LOOP)
        return size + LOOP_TOKENS + set_size(ctx, set_from_conj(ctx, plan->loop.bounds), NULL) +
               set_size(ctx, plan->loop.lower_cases, NULL) +
               set_size(ctx, plan->loop.upper_cases, NULL) +
               form_size(plan->loop.stride.offset.form);
    for (size_t i = 0; plan->children.n == 0 && i < plan->instances.n; i++) {
        size++;
        for (size_t k = 0; k < plan->instances.at[i].statement->n; k++)
            size += aff_size(plan->instances.at[i].args[k], 1);
    }
    return size;
}

/* Neighbours go under one if, or into its else. */
static uint64_t find_shared(loom_ctx *ctx, const struct set *guard, const struct set *previous,
                            const struct tested *tested)
{
    if (guard->n != 1)
        return set_is_plain_equal(guard, previous) ? UINT64_MAX : 0;
    uint64_t shared = 0;
    for (size_t i = 0; i < guard->parts[0]->n && i < 63; i++) {
        const struct con con = guard->parts[0]->cons[i];
        bool is_known = previous->n == 1 && conj_states(previous->parts[0], con);
        if (previous->n == 1 && previous->parts[0]->n == 1 && con.modulus == CON_GE)
            is_known |= con_equal(previous->parts[0]->cons[0],
                                  con_ge(aff_shift(ctx, aff_neg(con.aff), -1)));
        for (const struct tested *outer = tested; outer && !is_known; outer = outer->outer)
            is_known = conj_states(outer->conj, con);
        shared |= (uint64_t)is_known << i;
    }
    return shared;
}

static struct node *prepare(loom_ctx *ctx, plan_list plans, const struct tested *tested,
                            double *size)
{
    struct node *nodes = SCRATCH(ctx, struct node, plans.n);
    for (size_t i = 0; i < plans.n; i++) {
        const struct plan *plan = plans.at[i];
        const struct set *previous = i > 0 ? plans.at[i - 1]->guard : set_empty(ctx);
        const struct tested guard = {
            plan->guard->n == 1 ? plan->guard->parts[0] : conj_universe(ctx), tested};
        const struct tested inner = {
            plan->kind == PLAN_LOOP ? plan->loop.bounds : conj_universe(ctx), &guard};
        nodes[i] = (struct node){plan, find_shared(ctx, plan->guard, previous, tested),
                                 distinct_constraints(ctx, plan->guard).n,
                                 prepare(ctx, plan->children, &inner, size)};
        *size += own_size(ctx, &nodes[i]);
    }
    return nodes;
}

struct trial {
    loom_ctx *ctx;
    LIST(num) values[2]; /* of the parameters and of the dimensions, by level */
    uint32_t random, first_level;
    struct cost cost;
};

static num random_below(struct trial *trial, num end)
{
    trial->random = trial->random * 1664525 + 1013904223;
    return num_mod(trial->ctx, num_from_int(trial->ctx, trial->random >> 12), end);
}

static num *value_of(struct trial *trial, uint32_t level)
{
    const bool is_dim = level >= LEVEL_DIM;
    const size_t position = level - (is_dim ? LEVEL_DIM : LEVEL_PARAM);
    while (trial->values[is_dim].n <= position)
        LIST_PUSH(trial->ctx, trial->values[is_dim], 0);
    return &trial->values[is_dim].at[position];
}

/* Of the constant and the first n terms. */
static num evaluate(struct trial *trial, struct aff aff, size_t n)
{
    loom_ctx *ctx = trial->ctx;
    num sum = aff.constant;
    for (size_t i = 0; i < n; i++) {
        const struct var *var = aff.form->terms[i].var;
        const num value =
            var->divisor == 0
                ? *value_of(trial, var->level)
                : num_floor_div(ctx, evaluate(trial, var->numerator, var->numerator.form->n),
                                var->divisor);
        sum = num_add(ctx, sum, num_mul(ctx, aff.form->terms[i].coef, value));
    }
    return sum;
}

/* The bounds of a variable, given the values outside it. Side 0 is the lower one. */
struct range {
    num ends[2];
    size_t n_bounds[2];
};

static void narrow(struct range *range, size_t side, num end, size_t n_bounds)
{
    if (range->n_bounds[side] == 0 || num_less(range->ends[side], end) == (side == 0))
        range->ends[side] = end;
    range->n_bounds[side] += n_bounds;
}

static struct range range_in(struct trial *trial, const struct conj *conj, uint32_t level)
{
    struct range range = {0};
    for (size_t i = 0; i < conj->n && conj->cons[i].aff.form->level <= level; i++) {
        const struct con con = conj->cons[i];
        if (con.aff.form->level < level || con.modulus > 0 || form_top(con.aff.form).var->divisor)
            continue;
        const num coef = form_top(con.aff.form).coef;
        const num reach =
            num_floor_div(trial->ctx, evaluate(trial, con.aff, con.aff.form->n - 1), num_abs(coef));
        narrow(&range, coef < 0, coef < 0 ? reach : -reach, 1);
        if (con.modulus == CON_EQ)
            narrow(&range, coef > 0, coef < 0 ? reach : -reach, 1);
    }
    return range;
}

static void choose_value(struct trial *trial, const struct conj *facts, uint32_t level)
{
    loom_ctx *ctx = trial->ctx;
    const struct range range = range_in(trial, facts, level);
    const num least = num_from_int(ctx, LEAST_VALUE);
    num value = num_add(ctx, least, random_below(trial, num_from_int(ctx, VALUE_SPREAD)));
    if (range.n_bounds[0] > 0 && num_less(value, range.ends[0]))
        value = num_add(ctx, range.ends[0], num_sub(ctx, value, least));
    if (range.n_bounds[1] > 0 && num_less(range.ends[1], value))
        value = num_sub(ctx, range.ends[1], num_mod(ctx, value, 4));
    *value_of(trial, level) = range.n_bounds[0] > 0 ? num_max(value, range.ends[0]) : value;
}

static void count_guard(struct trial *trial, uint32_t level, double weight)
{
    const uint32_t depth = level - trial->first_level;
    trial->cost.guards += weight;
    if (level >= trial->first_level)
        trial->cost.guards_on[depth < COST_DEPTHS ? depth : COST_DEPTHS - 1] += weight;
}

static bool passes(struct trial *trial, const struct node *node, double weight)
{
    const struct set *guard = node->plan->guard;
    size_t n_tests = 0;
    for (size_t p = 0; p < guard->n; p++) {
        bool holds = true;
        for (size_t i = 0; i < guard->parts[p]->n && holds; i++) {
            const struct con con = guard->parts[p]->cons[i];
            const num value = evaluate(trial, con.aff, con.aff.form->n);
            const bool is_repeated = p > 0 && conj_states(guard->parts[p - 1], con);
            if (!is_shared(node, i) && !is_repeated && n_tests++ < node->n_tests)
                count_guard(trial, con.aff.form->level, weight);
            holds = con.modulus == CON_GE
                        ? value >= 0
                        : (con.modulus > 0 ? num_mod(trial->ctx, value, con.modulus) : value) == 0;
        }
        if (holds)
            return true;
    }
    return false;
}

static struct range loop_range(struct trial *trial, const struct loop *loop, uint32_t level)
{
    struct range range = range_in(trial, loop->bounds, level);
    for (size_t side = 0; side < 2; side++) {
        const struct set *cases = side == 0 ? loop->lower_cases : loop->upper_cases;
        struct range loosest = {0};
        for (size_t p = 0; cases && p < cases->n; p++) {
            const struct range own = range_in(trial, cases->parts[p], level);
            narrow(&loosest, !side, own.ends[side], own.n_bounds[side]);
        }
        if (cases)
            narrow(&range, side, loosest.ends[!side], loosest.n_bounds[!side]);
    }
    if (range.n_bounds[1] == 0)
        range.ends[1] = num_add(trial->ctx, range.ends[0], num_from_int(trial->ctx, LEAST_VALUE));
    return range;
}

static void run(struct trial *trial, const struct node *nodes, size_t n, double weight, int paths);

static void run_loop(struct trial *trial, const struct node *node, double weight, int paths)
{
    loom_ctx *ctx = trial->ctx;
    const struct loop *loop = &node->plan->loop;
    const uint32_t level = LEVEL_DIM + (uint32_t)loop->depth;
    const struct range range = loop_range(trial, loop, level);
    const num step = loop->stride.step;
    const num offset = evaluate(trial, loop->stride.offset, loop->stride.offset.form->n);
    const num start =
        num_add(ctx, range.ends[0], num_mod(ctx, num_sub(ctx, offset, range.ends[0]), step));
    const num last = num_floor_div(ctx, num_sub(ctx, range.ends[1], start), step);
    const num trips = loop->is_degenerate ? 1 : num_max(num_add(ctx, last, 1), 0);
    const double ends = loop->is_degenerate ? 0 : (double)range.n_bounds[1];
    /* Volatile, so that no machine fuses the product with the sum and rounds it otherwise. */
    const volatile double in_header =
        weight * (ends * (num_to_double(trips) + 1) + (double)range.n_bounds[0] - 1);
    trial->cost.tests += in_header;
    if (trips == 0)
        return;

    const num visits = num_min(trips, num_from_int(ctx, paths));
    const int n_visits = (int)num_to_double(visits);
    const num phase = random_below(trial, trips);
    for (int i = 0; i < n_visits; i++) {
        const num spread = num_combine(ctx, num_from_int(ctx, i), trips, 1, phase);
        *value_of(trial, level) =
            num_combine(ctx, 1, start, step, num_floor_div(ctx, spread, visits));
        run(trial, node->children, node->plan->children.n, weight * num_to_double(trips) / n_visits,
            paths / n_visits);
    }
}

static void run(struct trial *trial, const struct node *nodes, size_t n, double weight, int paths)
{
    ctx_spend(trial->ctx, 1 + n / 8);
    for (const struct node *node = nodes; node < nodes + n; node++) {
        const struct plan *plan = node->plan;
        if (!passes(trial, node, weight))
            continue;
        if (plan->kind == PLAN_LOOP) {
            run_loop(trial, node, weight, paths);
            continue;
        }
        for (size_t k = plan->kind == PLAN_ASSUME ? plan->assumed.n_new : 0; k-- > 0;)
            choose_value(trial, plan->assumed.set->parts[0],
                         plan->assumed.params.vars[plan->assumed.params.n - 1 - k]->level);
        trial->cost.calls += plan->children.n == 0 ? weight : 0;
        run(trial, node->children, plan->children.n, weight, paths);
    }
}

struct cost cost_estimate(loom_ctx *ctx, const struct site *site, instance_list list,
                          plan_list plans, int paths)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct trial trial = {.ctx = ctx, .first_level = site_level(site)};
    const struct node *nodes = prepare(ctx, plans, NULL, &trial.cost.size);
    for (uint32_t i = 0; i < N_RUNS; i++) {
        /* The statements take turns in having their conditions met. */
        const size_t turn = list.n < N_RUNS ? i % list.n : i * list.n / N_RUNS;
        const struct conj *part = list.at[turn].set->parts[0];
        const struct conj *facts =
            conj_intersect(ctx, site->domain.hull, conj_project(ctx, part, site_level(site)));
        trial.random = i * 2654435761U;
        for (size_t k = 0; k < site->params.n; k++)
            choose_value(&trial, facts, site->params.vars[k]->level);
        for (uint32_t level = LEVEL_DIM; level < site_level(site); level++)
            choose_value(&trial, facts, level);
        run(&trial, nodes, plans.n, 1, paths);
    }
    arena_release(&ctx->scratch, mark);
    trial.cost.tests += trial.cost.guards;
    return trial.cost;
}

bool costs_agree(const struct cost *a, const struct cost *b)
{
    return a->calls <= 1.2 * b->calls && b->calls <= 1.2 * a->calls;
}

static double power(double base, int exponent)
{
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/* The exponent for a figure's ratio to the first plan's, and a further one past the knee. */
struct weight {
    int always, past_knee;
};

static double weigh(double ratio, struct weight weight, double knee)
{
    return power(ratio, weight.always) * (ratio > knee ? power(ratio / knee, weight.past_knee) : 1);
}

/* Lower is better, and the first plan has 1. Past the knees, a trade has to pay much more. */
static double score(const loom_ctx *ctx, const struct cost *cost, const struct cost *first)
{
    static const struct {
        struct weight size, tests;
    } weights[] = {[loom_favor_balance] = {{5, 6}, {2, 6}},
                   [loom_favor_size] = {{12, 0}, {1, 0}},
                   [loom_favor_speed] = {{1, 0}, {4, 0}}};
    const double slack = 10; /* one token or test more in a tiny nest is no large ratio */
    const double size = (cost->size + slack) / (first->size + slack);
    const double tests = (cost->tests + slack) / (first->tests + slack);
    /* A run that met more calls than the first plan's met more tests too, by chance. */
    const double chance = (first->calls + slack) / (cost->calls + slack);
    const double correction = chance < 0.8 ? 1 : chance > 2 ? 2 : chance;
    struct weight of_tests = weights[ctx->options.favor].tests;
    /* Where the guards outnumber the calls by far, they are most of the running time. */
    if (first->guards > 2 * first->calls)
        of_tests.always *= 2;
    return weigh(size, weights[ctx->options.favor].size, 1.35) *
           weigh(tests * correction, of_tests, 1.2);
}

bool cost_is_better(const loom_ctx *ctx, const struct cost *a, const struct cost *b,
                    const struct cost *first)
{
    return score(ctx, a, first) < 0.99 * score(ctx, b, first);
}
