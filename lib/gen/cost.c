#include "gen/cost.h"

#include "gen/sketch.h"
#include "num/row.h"
#include "set/project.h"
#include "set/query.h"

enum { LEAST_VALUE = 24, VALUE_SPREAD = 76 };

struct trial {
    loom_ctx *ctx;
    num *values[2]; /* of the parameters and of the dimensions, by level */
    uint32_t random, first_level;
    bool is_top; /* parameters that cannot be large enough take their greatest value */
    struct cost cost;
    struct tally *tally; /* of the run under way */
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
    return &trial->values[is_dim][position];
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
        value = num_sub(ctx, range.ends[1],
                        trial->is_top && level < LEVEL_DIM ? 0 : num_mod(ctx, value, 4));
    *value_of(trial, level) = range.n_bounds[0] > 0 ? num_max(value, range.ends[0]) : value;
}

static void count_guard(struct trial *trial, uint32_t level, double weight)
{
    const uint32_t depth = level - trial->first_level;
    trial->tally->tests += weight;
    trial->cost.guards += weight;
    if (level >= trial->first_level)
        trial->cost.guards_on[depth < COST_DEPTHS ? depth : COST_DEPTHS - 1] += weight;
}

static bool holds(struct trial *trial, struct con con)
{
    const num value = evaluate(trial, con.aff, con.aff.form->n);
    if (con.modulus == CON_GE)
        return value >= 0;
    return (con.modulus > 0 ? num_mod(trial->ctx, value, con.modulus) : value) == 0;
}

static bool passes(struct trial *trial, const struct step *step, double weight)
{
    const struct set *condition = step->condition;
    size_t n_tests = 0;
    for (size_t p = 0; p < condition->n; p++) {
        const struct conj *part = condition->parts[p];
        bool is_met = true;
        for (enum test_rank rank = 0; rank < N_RANKS && is_met; rank++) {
            for (size_t i = 0; i < part->n && is_met; i++) {
                const struct con con = part->cons[i];
                if (test_rank(con) != rank)
                    continue;
                const bool is_factor = p > 0 && conj_states(condition->parts[p - 1], con);
                if (!is_factor && n_tests++ < step->n_tests)
                    count_guard(trial, con.aff.form->level, weight);
                is_met = holds(trial, con);
            }
        }
        if (is_met)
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

static void run(struct trial *trial, step_list steps, double weight, int paths);

static void run_loop(struct trial *trial, const struct step *step, double weight, int paths)
{
    loom_ctx *ctx = trial->ctx;
    const struct loop *loop = &step->plan->loop;
    const uint32_t level = LEVEL_DIM + (uint32_t)loop->depth;
    const struct range range = loop_range(trial, loop, level);
    const num stride = loop->stride.step;
    const num offset = evaluate(trial, loop->stride.offset, loop->stride.offset.form->n);
    const num start =
        num_add(ctx, range.ends[0], num_mod(ctx, num_sub(ctx, offset, range.ends[0]), stride));
    const num last = num_floor_div(ctx, num_sub(ctx, range.ends[1], start), stride);
    const num trips = loop->is_degenerate ? 1 : num_max(num_add(ctx, last, 1), 0);
    const double ends = loop->is_degenerate ? 0 : (double)range.n_bounds[1];
    /* Volatile, so that no machine fuses the product with the sum and rounds it otherwise. */
    const volatile double in_header =
        weight * (ends * (num_to_double(trips) + 1) + (double)range.n_bounds[0] - 1);
    trial->tally->tests += in_header;
    if (trips == 0)
        return;

    const bool are_alike = !(step->support & var_at(ctx, level)->bit);
    const num visits = are_alike ? 1 : num_min(trips, num_from_int(ctx, paths));
    const int n_visits = (int)num_to_double(visits);
    const num phase = are_alike ? 0 : random_below(trial, trips);
    const double share = weight * num_to_double(trips) / n_visits;
    for (int i = 0; i < n_visits; i++) {
        const num spread = num_combine(ctx, num_from_int(ctx, i), trips, 1, phase);
        *value_of(trial, level) =
            num_combine(ctx, 1, start, stride, num_floor_div(ctx, spread, visits));
        run(trial, step->inside, share, paths / n_visits);
    }
}

static void run(struct trial *trial, step_list steps, double weight, int paths)
{
    ctx_spend(trial->ctx, 1 + steps.n / 8);
    for (size_t i = 0; i < steps.n; i++) {
        const struct step *step = &steps.at[i];
        const struct plan *plan = step->plan;
        if (!plan) {
            run(trial, passes(trial, step, weight) ? step->inside : step->otherwise, weight, paths);
            continue;
        }
        if (plan->kind == PLAN_LOOP) {
            run_loop(trial, step, weight, paths);
            continue;
        }
        for (size_t k = plan->kind == PLAN_ASSUME ? plan->assumed.n_new : 0; k-- > 0;)
            choose_value(trial, plan->assumed.set->parts[0],
                         plan->assumed.params.vars[plan->assumed.params.n - 1 - k]->level);
        trial->tally->calls += plan->children.n == 0 ? weight : 0;
        run(trial, step->inside, weight, paths);
    }
}

/* After a first run that is free, the statements take turns in having their conditions met. */
static const struct conj *facts_of_run(loom_ctx *ctx, const struct site *site, instance_list list,
                                       size_t i)
{
    if (i == 0)
        return site->domain.hull;
    const size_t turn = list.n < COST_RUNS ? i % list.n : i * list.n / COST_RUNS;
    return conj_intersect(ctx, site->domain.hull,
                          conj_project(ctx, list.at[turn].set->parts[0], site_level(site)));
}

struct cost cost_estimate(loom_ctx *ctx, const struct site *site, instance_list list,
                          plan_list plans, int paths)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    struct trial trial = {.ctx = ctx, .first_level = site_level(site)};
    const struct sketch sketch = sketch_plans(ctx, plans, site->domain);
    trial.cost.size = sketch.size;
    trial.values[0] = row_zero(ctx, var_count_params(ctx));
    trial.values[1] = row_zero(ctx, var_count_dims(ctx) + site->depth);
    for (uint32_t i = 0; i < COST_RUNS; i++) {
        const struct conj *facts = facts_of_run(ctx, site, list, i);
        trial.is_top = i == 0;
        trial.random = i * 2654435761U;
        for (size_t k = 0; k < site->params.n; k++)
            choose_value(&trial, facts, site->params.vars[k]->level);
        for (uint32_t level = LEVEL_DIM; level < site_level(site); level++)
            choose_value(&trial, facts, level);
        trial.tally = &trial.cost.runs[i];
        run(&trial, sketch.steps, 1, paths);
        trial.cost.total.tests += trial.tally->tests;
        trial.cost.total.calls += trial.tally->calls;
    }
    arena_release(&ctx->scratch, mark);
    return trial.cost;
}
