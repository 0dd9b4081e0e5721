/*
 * Plain branching settles nearly every system, but need not end. The complete search behind it
 * drops the rows that are unbounded above, since far enough along a ray they all hold. What is
 * left is bounded, and is cut into slices across its thinnest direction.
 */
#include "solve/integer.h"

#include "solve/simplex.h"

enum {
    BRANCH_NODES = 48,
    /* With bounded effort: the work for one system, and the size of the largest one tried. */
    BOUNDED_STEPS = 1000,
    BOUNDED_ENTRIES = 1200,
    REDUCTION_ROUNDS = 64,
};

static enum verdict branch(loom_ctx *ctx, struct tableau *tableau, int *nodes, uint64_t deadline)
{
    size_t unknown = 0;
    num floor = 0;
    if (!tableau_make_feasible(ctx, tableau))
        return VERDICT_INFEASIBLE;
    if (!tableau_find_fraction(ctx, tableau, &unknown, &floor))
        return VERDICT_FEASIBLE;
    if (--*nodes < 0 || ctx->steps > deadline)
        return VERDICT_UNKNOWN;

    num *row = row_zero(ctx, tableau->n_unknowns + 1);
    struct tableau above = tableau_copy(ctx, tableau);
    row[0] = num_sub(ctx, -1, floor);
    row[1 + unknown] = 1;
    tableau_constrain(ctx, &above, row);
    /* Half of the nodes are held back, so that one endless side cannot starve the other. */
    const int reserve = *nodes / 2;
    *nodes -= reserve;
    const enum verdict first = branch(ctx, &above, nodes, deadline);
    if (first == VERDICT_FEASIBLE)
        return first;
    *nodes = reserve + (*nodes > 0 ? *nodes : 0);
    row[0] = floor;
    row[1 + unknown] = -1;
    tableau_constrain(ctx, tableau, row);
    const enum verdict second = branch(ctx, tableau, nodes, deadline);
    return second == VERDICT_INFEASIBLE ? first : second;
}

/* A direction, and the integers that it can take. */
struct range {
    const num *row;
    num low, width;
};

static bool find_range(loom_ctx *ctx, struct tableau *tableau, const num *row, struct range *range)
{
    num *negated = row_copy(ctx, row, tableau->n_unknowns + 1);
    num high = 0;
    row_negate(negated, tableau->n_unknowns + 1);
    if (!tableau_minimize(ctx, tableau, negated, &high) ||
        !tableau_minimize(ctx, tableau, row, &range->low))
        return false;
    range->row = row;
    range->width = num_sub(ctx, -high, range->low);
    return true;
}

/* Shortens the columns against each other, with each row measured against its width. */
static void reduce_basis(loom_ctx *ctx, struct system *system, const double *weights)
{
    const row_list rows = system->inequalities;
    bool changed = true;
    for (int round = 0; changed && round < REDUCTION_ROUNDS; round++) {
        changed = false;
        for (size_t source = 1; source < system->width; source++) {
            for (size_t target = 1; target < system->width; target++) {
                double product = 0;
                double norm = 0;
                for (size_t i = 0; i < rows.n && target != source; i++) {
                    const double entry = num_to_double(rows.at[i][source]) * weights[i];
                    product += entry * num_to_double(rows.at[i][target]) * weights[i];
                    norm += entry * entry;
                }
                const double ratio = norm > 0 ? product / norm : 0;
                const double size = ratio < 0 ? -ratio : ratio;
                if (!(size > 0.51))
                    continue;
                const int64_t factor = size < 1e18 ? (int64_t)(size + 0.5) : INT64_C(1) << 59;
                system_add_column(ctx, system, target,
                                  num_from_int(ctx, ratio < 0 ? factor : -factor), source);
                changed = true;
            }
        }
    }
}

static enum verdict decide(loom_ctx *ctx, struct system *system, uint64_t deadline);

/* Tries the values of a range from the middle outwards, where points are likeliest. */
static enum verdict slice(loom_ctx *ctx, const struct system *system, struct range range,
                          uint64_t deadline)
{
    num value = num_add(ctx, range.low, num_floor_div(ctx, range.width, 2));
    num sign = 1;
    for (num tried = 0; !num_less(range.width, tried); sign = -sign) {
        if (ctx->steps > deadline)
            return VERDICT_UNKNOWN;
        const struct arena_mark mark = arena_mark(&ctx->scratch);
        struct system part = system_copy(ctx, system);
        num *equality = row_copy(ctx, range.row, system->width);
        equality[0] = num_sub(ctx, equality[0], value);
        LIST_PUSH(ctx, part.equalities, equality);
        const enum verdict verdict = decide(ctx, &part, deadline);
        arena_release(&ctx->scratch, mark);
        if (verdict != VERDICT_INFEASIBLE)
            return verdict;
        tried = num_add(ctx, tried, 1);
        value = num_add(ctx, value, sign * tried);
    }
    return VERDICT_INFEASIBLE;
}

static enum verdict search(loom_ctx *ctx, struct system *system, uint64_t deadline)
{
    struct tableau tableau = tableau_from_system(ctx, system);
    if (!tableau_make_feasible(ctx, &tableau))
        return VERDICT_INFEASIBLE;

    row_list *rows = &system->inequalities;
    double *weights = SCRATCH(ctx, double, rows->n);
    struct range thinnest = {0};
    struct range range = {0};
    size_t bounded = 0;
    for (size_t i = 0; i < rows->n; i++) {
        if (ctx->steps > deadline)
            return VERDICT_UNKNOWN;
        if (!find_range(ctx, &tableau, rows->at[i], &range))
            continue;
        if (!thinnest.row || num_less(range.width, thinnest.width))
            thinnest = range;
        weights[bounded] = 1 / (num_to_double(range.width) + 2);
        rows->at[bounded++] = rows->at[i];
    }
    if (bounded == 0)
        return VERDICT_FEASIBLE;
    rows->n = bounded;

    if (thinnest.width > 1) {
        reduce_basis(ctx, system, weights);
        tableau = tableau_from_system(ctx, system);
        tableau_make_feasible(ctx, &tableau);
        for (size_t j = 1; j < system->width; j++) {
            num *axis = row_zero(ctx, system->width);
            axis[j] = 1;
            if (find_range(ctx, &tableau, axis, &range) && num_less(range.width, thinnest.width))
                thinnest = range;
        }
    }
    return slice(ctx, system, thinnest, deadline);
}

static enum verdict decide(loom_ctx *ctx, struct system *system, uint64_t deadline)
{
    ctx_spend(ctx, 1);
    if (!system_reduce(ctx, system))
        return VERDICT_INFEASIBLE;
    if (system->inequalities.n == 0)
        return VERDICT_FEASIBLE;
    system_compact(system);
    if (deadline != UINT64_MAX && system->width * system->inequalities.n > BOUNDED_ENTRIES)
        return VERDICT_UNKNOWN;
    if (ctx->shortcuts & SHORTCUT_BRANCH) {
        struct tableau tableau = tableau_from_system(ctx, system);
        int nodes = BRANCH_NODES;
        const enum verdict verdict = branch(ctx, &tableau, &nodes, deadline);
        if (verdict != VERDICT_UNKNOWN || ctx->steps > deadline)
            return verdict;
    }
    return search(ctx, system, deadline);
}

enum verdict system_decide(loom_ctx *ctx, struct system *system, enum effort effort)
{
    return decide(ctx, system, effort == EFFORT_COMPLETE ? UINT64_MAX : ctx->steps + BOUNDED_STEPS);
}

enum verdict system_lower_bound(loom_ctx *ctx, struct system *system, num *bound)
{
    if (!system_reduce(ctx, system))
        return VERDICT_INFEASIBLE;
    system_compact(system);
    struct tableau tableau = tableau_from_system(ctx, system);
    if (!tableau_make_feasible(ctx, &tableau))
        return VERDICT_INFEASIBLE;

    /* The objective only takes multiples of its gcd, apart from the constant. */
    num *objective = system->objective;
    const num constant = objective[0];
    const num gcd = row_gcd(ctx, objective + 1, system->width - 1);
    objective[0] = 0;
    if (gcd > 1)
        row_divide(ctx, objective, gcd, system->width);
    if (!tableau_minimize(ctx, &tableau, objective, bound))
        return VERDICT_UNKNOWN;
    *bound = num_combine(ctx, gcd, *bound, 1, constant);
    return VERDICT_FEASIBLE;
}
