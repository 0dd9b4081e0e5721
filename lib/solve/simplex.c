#include "solve/simplex.h"

#include <string.h>

enum { DENOMINATOR, CONSTANT, COEFS };
#define NONE SIZE_MAX
/* Rows are put in lowest terms only when their denominator passes this. */
#define LARGE_DENOMINATOR 255

static size_t row_width(const struct tableau *tableau)
{
    return COEFS + tableau->n_unknowns;
}

static bool is_free(const struct tableau *tableau, size_t variable)
{
    return variable < tableau->n_unknowns || variable == NONE;
}

struct tableau tableau_from_system(loom_ctx *ctx, const struct system *system)
{
    const size_t n = system->width - 1;
    const size_t n_rows = system->inequalities.n;
    struct tableau tableau = {n,
                              n + n_rows,
                              SCRATCH(ctx, size_t, n),
                              {SCRATCH(ctx, struct tableau_row, n_rows + 1), n_rows, n_rows + 1}};
    for (size_t j = 0; j < n; j++)
        tableau.columns[j] = j;
    for (size_t i = 0; i < n_rows; i++) {
        num *entries = SCRATCH(ctx, num, COEFS + n);
        entries[DENOMINATOR] = 1;
        memcpy(entries + CONSTANT, system->inequalities.at[i], system->width * sizeof(num));
        tableau.rows.at[i] = (struct tableau_row){entries, n + i};
    }
    return tableau;
}

struct tableau tableau_copy(loom_ctx *ctx, const struct tableau *tableau)
{
    struct tableau copy = *tableau;
    copy.columns = SCRATCH(ctx, size_t, copy.n_unknowns);
    memcpy(copy.columns, tableau->columns, copy.n_unknowns * sizeof(size_t));
    copy.rows.capacity = copy.rows.n + 1;
    copy.rows.at = SCRATCH(ctx, struct tableau_row, copy.rows.capacity);
    for (size_t i = 0; i < copy.rows.n; i++) {
        copy.rows.at[i] = tableau->rows.at[i];
        copy.rows.at[i].entries = row_copy(ctx, copy.rows.at[i].entries, row_width(tableau));
    }
    return copy;
}

static void lowest_terms(loom_ctx *ctx, num *entries, size_t width)
{
    if (entries[DENOMINATOR] <= LARGE_DENOMINATOR)
        return;
    const num gcd = row_gcd(ctx, entries, width);
    if (gcd != 1)
        row_divide(ctx, entries, gcd, width);
}

/* Adds factor times the variable that source defines to the numerator of target. */
static void add_multiple(loom_ctx *ctx, num *target, num factor, const num *source, size_t width)
{
    num scale = source[DENOMINATOR];
    if (scale != 1) {
        const num gcd = num_gcd(ctx, scale, factor);
        scale = num_floor_div(ctx, scale, gcd);
        factor = num_floor_div(ctx, factor, gcd);
        target[DENOMINATOR] = num_mul(ctx, target[DENOMINATOR], scale);
    }
    row_combine(ctx, target + CONSTANT, scale, target + CONSTANT, factor, source + CONSTANT,
                width - CONSTANT);
    if (scale != 1)
        lowest_terms(ctx, target, width);
}

static void pivot(loom_ctx *ctx, struct tableau *tableau, size_t row, size_t column)
{
    const size_t width = row_width(tableau);
    const size_t at = COEFS + column;
    num *solved = tableau->rows.at[row].entries;
    ctx_spend(ctx, 1 + tableau->rows.n * width / 64);

    const num coef = solved[at];
    solved[at] = -solved[DENOMINATOR];
    solved[DENOMINATOR] = num_abs(coef);
    if (coef > 0)
        row_negate(solved + CONSTANT, width - CONSTANT);
    lowest_terms(ctx, solved, width);

    for (size_t i = 0; i < tableau->rows.n; i++) {
        num *entries = tableau->rows.at[i].entries;
        const num factor = entries[at];
        if (i == row || factor == 0)
            continue;
        entries[at] = 0;
        add_multiple(ctx, entries, factor, solved, width);
    }
    const size_t entering = tableau->columns[column];
    tableau->columns[column] = tableau->rows.at[row].variable;
    tableau->rows.at[row].variable = entering;
}

static void append(loom_ctx *ctx, struct tableau *tableau, const num *row, size_t variable)
{
    const size_t width = row_width(tableau);
    num *entries = row_zero(ctx, width);
    entries[DENOMINATOR] = 1;
    entries[CONSTANT] = row[0];
    for (size_t j = 0; j < tableau->n_unknowns; j++)
        if (tableau->columns[j] < tableau->n_unknowns)
            entries[COEFS + j] = row[1 + tableau->columns[j]];
    for (size_t i = 0; i < tableau->rows.n; i++) {
        const struct tableau_row basic = tableau->rows.at[i];
        if (basic.variable >= tableau->n_unknowns || row[1 + basic.variable] == 0)
            continue;
        const num factor = num_mul(ctx, row[1 + basic.variable], entries[DENOMINATOR]);
        add_multiple(ctx, entries, factor, basic.entries, width);
    }
    LIST_PUSH(ctx, tableau->rows, {entries, variable});
}

void tableau_constrain(loom_ctx *ctx, struct tableau *tableau, const num *row)
{
    append(ctx, tableau, row, tableau->n_variables++);
}

/* A column that can move the row in the direction of sign. */
static size_t moving_column(const struct tableau *tableau, const num *entries, num sign)
{
    size_t best = NONE;
    for (size_t j = 0; j < tableau->n_unknowns; j++) {
        const num coef = sign * entries[COEFS + j];
        const size_t variable = tableau->columns[j];
        if (coef == 0 || (coef < 0 && !is_free(tableau, variable)))
            continue;
        if (is_free(tableau, variable) && num_abs(coef) == 1)
            return j;
        if (best == NONE || variable < tableau->columns[best])
            best = j;
    }
    return best;
}

/* Whether row a is a better one to repair than b: the more violated, or by Bland's rule the first.
 */
static bool goes_first(const struct tableau_row *a, const struct tableau_row *b, bool is_careful)
{
    if (is_careful)
        return a->variable < b->variable;
    return num_to_double(a->entries[CONSTANT]) * num_to_double(b->entries[DENOMINATOR]) <
           num_to_double(b->entries[CONSTANT]) * num_to_double(a->entries[DENOMINATOR]);
}

bool tableau_make_feasible(loom_ctx *ctx, struct tableau *tableau)
{
    for (size_t pivots = 0;; pivots++) {
        const struct tableau_row *rows = tableau->rows.at;
        const bool is_careful = pivots > 2 * tableau->n_unknowns + 8;
        size_t violated = NONE;
        size_t column = NONE;
        for (size_t i = 0; i < tableau->rows.n; i++) {
            if (rows[i].entries[CONSTANT] >= 0 || is_free(tableau, rows[i].variable))
                continue;
            const size_t candidate = moving_column(tableau, rows[i].entries, 1);
            if (candidate == NONE)
                return false;
            if (violated == NONE || goes_first(&rows[i], &rows[violated], is_careful)) {
                violated = i;
                column = candidate;
            }
        }
        if (violated == NONE)
            return true;
        pivot(ctx, tableau, violated, column);
    }
}

/* The constraint that first becomes tight when a column moves in the direction of sign. */
static size_t blocking_row(loom_ctx *ctx, const struct tableau *tableau, size_t column, num sign)
{
    const struct tableau_row *rows = tableau->rows.at;
    const size_t at = COEFS + column;
    size_t best = NONE;
    for (size_t i = 0; i < tableau->rows.n; i++) {
        if (sign * rows[i].entries[at] >= 0 || is_free(tableau, rows[i].variable))
            continue;
        if (best != NONE) {
            const num *a = rows[i].entries;
            const num *b = rows[best].entries;
            const num later =
                num_combine(ctx, a[CONSTANT], num_abs(b[at]), -b[CONSTANT], num_abs(a[at]));
            if (later > 0 || (later == 0 && rows[i].variable > rows[best].variable))
                continue;
        }
        best = i;
    }
    return best;
}

bool tableau_minimize(loom_ctx *ctx, struct tableau *tableau, const num *row, num *minimum)
{
    append(ctx, tableau, row, NONE);
    const num *objective = tableau->rows.at[tableau->rows.n - 1].entries;
    size_t column = NONE;
    while ((column = moving_column(tableau, objective, -1)) != NONE) {
        const num sign = objective[COEFS + column] > 0 ? -1 : 1;
        const size_t blocking = blocking_row(ctx, tableau, column, sign);
        if (blocking == NONE)
            break;
        pivot(ctx, tableau, blocking, column);
    }
    tableau->rows.n--;
    *minimum = num_ceil_div(ctx, objective[CONSTANT], objective[DENOMINATOR]);
    return column == NONE;
}

bool tableau_find_fraction(loom_ctx *ctx, const struct tableau *tableau, size_t *unknown,
                           num *floor)
{
    /* The largest denominator marks the coarsest unknown, such as the quotient of a floor. */
    num largest = 1;
    for (size_t i = 0; i < tableau->rows.n; i++) {
        const struct tableau_row row = tableau->rows.at[i];
        const num denominator = row.entries[DENOMINATOR];
        if (row.variable >= tableau->n_unknowns || !num_less(largest, denominator))
            continue;
        const num reduced =
            num_floor_div(ctx, denominator, num_gcd(ctx, denominator, row.entries[CONSTANT]));
        if (!num_less(largest, reduced))
            continue;
        largest = reduced;
        *unknown = row.variable;
        *floor = num_floor_div(ctx, row.entries[CONSTANT], denominator);
    }
    return largest != 1;
}
