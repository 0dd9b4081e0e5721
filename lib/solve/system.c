#include "solve/system.h"

#include <string.h>

/* Ahead of an inequality's constant; 0 until it is needed. */
enum { FINGERPRINT = -1 };

num *system_row(loom_ctx *ctx, const num *source, size_t width)
{
    num *row = SCRATCH(ctx, num, width + 1) + 1;
    row[FINGERPRINT] = 0;
    return source ? memcpy(row, source, width * sizeof *row) : memset(row, 0, width * sizeof *row);
}

struct system system_copy(loom_ctx *ctx, const struct system *system)
{
    struct system copy = {.width = system->width};
    for (size_t i = 0; i < system->equalities.n; i++)
        LIST_PUSH(ctx, copy.equalities, row_copy(ctx, system->equalities.at[i], copy.width));
    for (size_t i = 0; i < system->inequalities.n; i++)
        LIST_PUSH(ctx, copy.inequalities, system_row(ctx, system->inequalities.at[i], copy.width));
    if (system->objective)
        copy.objective = row_copy(ctx, system->objective, copy.width);
    return copy;
}

static void add_entry(loom_ctx *ctx, num *row, size_t target, num factor, size_t source)
{
    if (row[source] != 0)
        row[target] = num_add(ctx, row[target], num_mul(ctx, factor, row[source]));
}

void system_add_column(loom_ctx *ctx, struct system *system, size_t target, num factor,
                       size_t source)
{
    ctx_spend(ctx, 1);
    for (size_t i = 0; i < system->equalities.n; i++)
        add_entry(ctx, system->equalities.at[i], target, factor, source);
    for (size_t i = 0; i < system->inequalities.n; i++)
        add_entry(ctx, system->inequalities.at[i], target, factor, source);
    if (system->objective)
        add_entry(ctx, system->objective, target, factor, source);
}

static size_t smallest_column(const num *row, size_t width)
{
    size_t best = 0;
    for (size_t j = 1; j < width; j++)
        if (row[j] != 0 && (best == 0 || !num_less(num_abs(row[best]), num_abs(row[j]))))
            best = j;
    return best;
}

/* Euclid's algorithm on the columns, until the last equality has a unit coefficient. */
static bool solve_last_equality(loom_ctx *ctx, struct system *system)
{
    const size_t width = system->width;
    num *row = system->equalities.at[system->equalities.n - 1];
    const num gcd = row_gcd(ctx, row + 1, width - 1);
    if (gcd == 0 ? row[0] != 0 : gcd != 1 && num_mod(ctx, row[0], gcd) != 0)
        return false;
    if (gcd > 1)
        row_divide(ctx, row, gcd, width);

    size_t pivot = smallest_column(row, width);
    for (; pivot != 0 && num_abs(row[pivot]) != 1; pivot = smallest_column(row, width)) {
        for (size_t j = 0; j < width; j++) {
            if (j == pivot || row[j] == 0)
                continue;
            const num rest = num_centred_mod(ctx, row[j], num_abs(row[pivot]));
            const num factor = num_floor_div(ctx, num_sub(ctx, rest, row[j]), row[pivot]);
            if (factor != 0)
                system_add_column(ctx, system, j, factor, pivot);
        }
    }
    system->equalities.n--;
    if (pivot == 0)
        return true;
    const num sign = -row[pivot];
    for (size_t j = 0; j < width; j++)
        if (j != pivot && row[j] != 0)
            system_add_column(ctx, system, j, sign * row[j], pivot);
    system_add_column(ctx, system, pivot, -1, pivot);
    return true;
}

enum row_state { ROW_FALSE, ROW_TRUE, ROW_OPEN };

static enum row_state tighten(loom_ctx *ctx, num *row, size_t width)
{
    const num gcd = row_gcd(ctx, row + 1, width - 1);
    if (gcd == 0)
        return row[0] < 0 ? ROW_FALSE : ROW_TRUE;
    if (gcd != 1)
        row_divide(ctx, row, gcd, width);
    return ROW_OPEN;
}

/* Equal for parallel rows, and seldom otherwise. */
static num fingerprint(const num *row, size_t width)
{
    uint64_t sum = 0;
    for (size_t j = 1; j < width; j++)
        sum = 1000003 * sum + (uint64_t)row[j];
    return (num)((sum < -sum ? sum : -sum) >> 1 | 1);
}

/* 1 if the coefficients are equal, -1 if they are opposite, otherwise 0. */
static int direction(const num *a, const num *b, size_t width)
{
    size_t j = 1;
    while (a[j] == 0 && b[j] == 0)
        j++;
    const int sign = a[j] == b[j] ? 1 : -1;
    for (; j < width; j++)
        if (a[j] != sign * b[j])
            return 0;
    return sign;
}

/* Adds an inequality, merging it with parallel ones. */
static bool insert(loom_ctx *ctx, struct system *system, num *row)
{
    const enum row_state state = tighten(ctx, row, system->width);
    if (state != ROW_OPEN)
        return state == ROW_TRUE;
    row_list *rows = &system->inequalities;
    bool is_new = true;
    row[FINGERPRINT] = fingerprint(row, system->width);
    for (size_t i = 0; i < rows->n; i++) {
        num *other = rows->at[i];
        if (other[FINGERPRINT] == 0)
            other[FINGERPRINT] = fingerprint(other, system->width);
        if (other[FINGERPRINT] != row[FINGERPRINT])
            continue;
        const int sign = direction(row, other, system->width);
        if (sign > 0) {
            other[0] = num_min(other[0], row[0]);
            is_new = false;
        } else if (sign < 0) {
            const num slack = num_add(ctx, row[0], other[0]);
            if (slack < 0)
                return false;
            if (slack == 0)
                LIST_PUSH(ctx, system->equalities, row_copy(ctx, row, system->width));
        }
    }
    if (is_new)
        LIST_PUSH(ctx, *rows, row);
    return true;
}

bool system_solve_equalities(loom_ctx *ctx, struct system *system)
{
    while (system->equalities.n > 0) {
        while (system->equalities.n > 0)
            if (!solve_last_equality(ctx, system))
                return false;
        const size_t n = system->inequalities.n;
        system->inequalities.n = 0;
        for (size_t i = 0; i < n; i++)
            if (!insert(ctx, system, system->inequalities.at[i]))
                return false;
    }
    return true;
}

/* The rows that bound one unknown from below and from above. */
struct bounds {
    num **lower, **upper;
    size_t n_lower, n_upper;
};

/* Whether an integer lies between each pair of bounds whenever a rational number does. */
static bool is_exact(loom_ctx *ctx, const struct bounds *bounds, size_t column, size_t width)
{
    for (size_t l = 0; l < bounds->n_lower; l++) {
        const num *lower = bounds->lower[l];
        for (size_t u = 0; u < bounds->n_upper && lower[column] != 1; u++) {
            const num *upper = bounds->upper[u];
            if (upper[column] == -1)
                continue;
            if (direction(lower, upper, width) >= 0 ||
                num_less(num_add(ctx, lower[0], upper[0]), num_add(ctx, lower[column], -1)))
                return false;
        }
    }
    return true;
}

static bool eliminate(loom_ctx *ctx, struct system *system, const struct bounds *bounds,
                      size_t column)
{
    row_list *rows = &system->inequalities;
    size_t kept = 0;
    for (size_t i = 0; i < rows->n; i++)
        if (rows->at[i][column] == 0)
            rows->at[kept++] = rows->at[i];
    rows->n = kept;
    ctx_spend(ctx, 1 + bounds->n_lower * bounds->n_upper);
    for (size_t l = 0; l < bounds->n_lower; l++) {
        for (size_t u = 0; u < bounds->n_upper; u++) {
            const num *lower = bounds->lower[l];
            const num *upper = bounds->upper[u];
            num *row = system_row(ctx, NULL, system->width);
            row_combine(ctx, row, -upper[column], lower, lower[column], upper, system->width);
            if (!insert(ctx, system, row))
                return false;
        }
    }
    return true;
}

bool system_reduce(loom_ctx *ctx, struct system *system)
{
    if (!system_solve_equalities(ctx, system))
        return false;
    if (!(ctx->shortcuts & SHORTCUT_ELIMINATE))
        return true;
    /* No elimination adds more than two rows. */
    const size_t room = system->inequalities.n + 2 * system->width;
    struct bounds bounds = {SCRATCH(ctx, num *, room), SCRATCH(ctx, num *, room), 0, 0};
    size_t column = 0;
    for (size_t idle = 1; idle < system->width && system->inequalities.n > 0; idle++) {
        column = (column > 1 ? column : system->width) - 1;
        if (system->objective && system->objective[column] != 0)
            continue;
        bounds.n_lower = bounds.n_upper = 0;
        for (size_t i = 0; i < system->inequalities.n; i++) {
            num *row = system->inequalities.at[i];
            bounds.lower[bounds.n_lower] = bounds.upper[bounds.n_upper] = row;
            bounds.n_lower += row[column] > 0;
            bounds.n_upper += row[column] < 0;
        }
        const size_t removed = bounds.n_lower + bounds.n_upper;
        if (removed == 0 || bounds.n_lower * bounds.n_upper > removed + 2 ||
            !is_exact(ctx, &bounds, column, system->width))
            continue;
        if (!eliminate(ctx, system, &bounds, column) || !system_solve_equalities(ctx, system))
            return false;
        idle = 0;
    }
    return true;
}

void system_compact(struct system *system)
{
    const row_list rows = system->inequalities;
    size_t width = 1;
    for (size_t j = 1; j < system->width; j++) {
        num used = system->objective ? system->objective[j] : 0;
        for (size_t i = 0; i < rows.n; i++)
            used |= rows.at[i][width] = rows.at[i][j];
        if (system->objective)
            system->objective[width] = system->objective[j];
        width += used != 0;
    }
    system->width = width;
}
