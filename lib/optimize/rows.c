#include "optimize/rows.h"

#include <string.h>

enum {
    UNBOUNDED = -MAX_SHIFT,
    NOT_KNOWN = INT8_MAX,
    MAX_SKEW = 8,        /* the sum of the factors */
    MAX_SKEWED_ROWS = 4, /* only the first rows of a band serve to skew */
    MAX_LEADERS = 8,
    TRIES_PER_STATEMENT = 24,
    UNDECIDED = -1
};

/* A choice is 0 for a constant, 2 c + 1 for the coordinate c, and 2 c + 2 for its negation. */
static int choice_lead(int choice)
{
    return choice ? (choice - 1) / 2 : NO_LEAD;
}

static int choice_negated(int choice)
{
    return choice ? choice + (choice % 2 ? 1 : -1) : 0;
}

static struct aff choice_value(loom_ctx *ctx, int choice, size_t first)
{
    if (!choice)
        return aff_constant(ctx, 0);
    const struct aff value = aff_var(ctx, var_local(ctx, first + (size_t)choice_lead(choice)));
    return choice % 2 ? value : aff_neg(value);
}

struct search {
    const struct cluster *cluster;
    bool may_skew, must_carry;
    index_list *incident; /* for each statement, its edges */
    signed char **known;  /* for each edge and pair of choices, the least distance */
    uint64_t *free;       /* for each statement, the coordinates that no row scans yet */
    band_rows rows;
    LIST(int *) row_least; /* for each row and edge */
    /* Of the row that is being looked for. */
    index_list order;
    int *choices, *shifts;
    size_t tries;
};

static size_t count_choices(const struct search *search, size_t v)
{
    return 2 * search->cluster->vertices[v].tuple->n + 1;
}

static int least_for(loom_ctx *ctx, struct search *search, size_t e, int source, int sink)
{
    const struct edge *edge = &search->cluster->edges.at[e];
    const size_t width = count_choices(search, edge->sink);
    if (!search->known[e]) {
        const size_t n = width * count_choices(search, edge->source);
        search->known[e] = memset(SCRATCH(ctx, signed char, n), NOT_KNOWN, n);
    }
    signed char *known = &search->known[e][(size_t)source * width + (size_t)sink];
    if (*known == NOT_KNOWN) {
        const size_t n = search->cluster->vertices[edge->source].tuple->n;
        const struct aff distance =
            aff_sub(ctx, choice_value(ctx, sink, n), choice_value(ctx, source, 0));
        *known = (signed char)edge_least(ctx, edge, distance, MAX_SHIFT);
    }
    return *known;
}

static int least_chosen(loom_ctx *ctx, struct search *search, size_t e)
{
    const struct edge *edge = &search->cluster->edges.at[e];
    return least_for(ctx, search, e, search->choices[edge->source], search->choices[edge->sink]);
}

static int greatest_chosen(loom_ctx *ctx, struct search *search, size_t e)
{
    const struct edge *edge = &search->cluster->edges.at[e];
    return -least_for(ctx, search, e, choice_negated(search->choices[edge->source]),
                      choice_negated(search->choices[edge->sink]));
}

static int least_skewed(loom_ctx *ctx, struct search *search, size_t e, const int *skews)
{
    int least = least_chosen(ctx, search, e);
    for (size_t k = 0; k < search->rows.n && k < MAX_SKEWED_ROWS; k++)
        least += skews[k] * search->row_least.at[k][e];
    return least;
}

/* The least shifts under which no distance is negative. False if a cycle rules them out. */
static bool find_shifts(loom_ctx *ctx, struct search *search, const int *skews)
{
    const struct cluster *cluster = search->cluster;
    memset(search->shifts, 0, cluster->n_vertices * sizeof *search->shifts);
    for (size_t round = 0; round <= cluster->members.n; round++) {
        bool moved = false;
        ctx_spend(ctx, 1 + cluster->edges.n / 16);
        for (size_t e = 0; e < cluster->edges.n; e++) {
            const struct edge *edge = &cluster->edges.at[e];
            const int needed = search->shifts[edge->source] - least_skewed(ctx, search, e, skews);
            if (needed <= search->shifts[edge->sink])
                continue;
            if (edge->source == edge->sink || needed > MAX_SHIFT)
                return false;
            search->shifts[edge->sink] = needed;
            moved = true;
        }
        if (!moved)
            return true;
    }
    return false;
}

/* Tries each way to spread total over the skews from position on. */
static bool find_skews(loom_ctx *ctx, struct search *search, int *skews, size_t position, int total)
{
    if (position == search->rows.n || position == MAX_SKEWED_ROWS)
        return total == 0 && find_shifts(ctx, search, skews);
    for (skews[position] = total; skews[position] >= 0; skews[position]--)
        if (find_skews(ctx, search, skews, position + 1, total - skews[position]))
            return true;
    return false;
}

static bool carries(loom_ctx *ctx, struct search *search)
{
    for (size_t e = 0; e < search->cluster->edges.n; e++) {
        const struct edge *edge = &search->cluster->edges.at[e];
        const int shift = search->shifts[edge->sink] - search->shifts[edge->source];
        if (greatest_chosen(ctx, search, e) + shift > 0)
            return true;
    }
    return false;
}

static void add_row(loom_ctx *ctx, struct search *search, const int *skews)
{
    const struct cluster *cluster = search->cluster;
    struct row row = row_make(ctx, cluster);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        row.values[v] = aff_shift(ctx, choice_value(ctx, search->choices[v], 0), search->shifts[v]);
        row.leads[v] = choice_lead(search->choices[v]);
        if (row.leads[v] != NO_LEAD)
            search->free[v] &= ~coordinate_bit((size_t)row.leads[v]);
    }
    for (size_t k = 0; k < search->rows.n && k < MAX_SKEWED_ROWS; k++)
        if (skews[k])
            row = row_skew(ctx, cluster, row, skews[k], search->rows.at[k]);
    int *least = SCRATCH(ctx, int, cluster->edges.n);
    for (size_t e = 0; e < cluster->edges.n; e++) {
        const struct edge *edge = &cluster->edges.at[e];
        least[e] = least_skewed(ctx, search, e, skews) + search->shifts[edge->sink] -
                   search->shifts[edge->source];
    }
    LIST_PUSH(ctx, search->rows, row);
    LIST_PUSH(ctx, search->row_least, least);
}

static bool complete_row(loom_ctx *ctx, struct search *search)
{
    int skews[MAX_SKEWED_ROWS] = {0};
    for (int total = 0; total <= (search->may_skew ? MAX_SKEW : 0); total++)
        if (find_skews(ctx, search, skews, 0, total)) {
            if (search->must_carry && !carries(ctx, search))
                return false;
            add_row(ctx, search, skews);
            return true;
        }
    return false;
}

static bool is_decided(const struct search *search, size_t e)
{
    const struct edge *edge = &search->cluster->edges.at[e];
    return search->choices[edge->source] != UNDECIDED && search->choices[edge->sink] != UNDECIDED;
}

static bool is_bounded(loom_ctx *ctx, struct search *search, size_t v)
{
    const index_list edges = search->incident[v];
    for (size_t i = 0; i < edges.n; i++)
        if (is_decided(search, edges.at[i]) && least_chosen(ctx, search, edges.at[i]) == UNBOUNDED)
            return false;
    return true;
}

/* Lower is better: short distances to the neighbours, then a coordinate that no row has yet. */
static size_t penalty(loom_ctx *ctx, struct search *search, size_t v)
{
    const index_list edges = search->incident[v];
    const int lead = choice_lead(search->choices[v]);
    size_t sum = lead == NO_LEAD || !(search->free[v] & coordinate_bit((size_t)lead));
    for (size_t i = 0; i < edges.n; i++) {
        const struct edge *edge = &search->cluster->edges.at[edges.at[i]];
        if (edge->source != edge->sink && is_decided(search, edges.at[i]) &&
            greatest_chosen(ctx, search, edges.at[i]) == MAX_SHIFT)
            sum += 2;
    }
    return sum;
}

static bool choose_from(loom_ctx *ctx, struct search *search, size_t position)
{
    if (position >= search->order.n)
        return complete_row(ctx, search);
    const size_t v = search->order.at[position];
    const size_t n = count_choices(search, v);
    size_t *penalties = SCRATCH(ctx, size_t, n);
    for (size_t choice = 0; choice < n; choice++) {
        search->choices[v] = (int)choice;
        penalties[choice] = is_bounded(ctx, search, v) ? penalty(ctx, search, v) : SIZE_MAX;
    }
    while (search->tries > 0) {
        size_t best = 0;
        for (size_t choice = 1; choice < n; choice++)
            best = penalties[choice] < penalties[best] ? choice : best;
        if (penalties[best] == SIZE_MAX)
            break;
        penalties[best] = SIZE_MAX;
        search->tries--;
        search->choices[v] = (int)best;
        if (choose_from(ctx, search, position + 1))
            return true;
    }
    search->choices[v] = UNDECIDED;
    return false;
}

/* Breadth first from the leader, so that each choice meets its neighbours early. */
static void order_from(loom_ctx *ctx, struct search *search, size_t leader)
{
    const struct cluster *cluster = search->cluster;
    bool *seen = memset(SCRATCH(ctx, bool, cluster->n_vertices), 0, cluster->n_vertices);
    search->order = (index_list){0};
    for (size_t i = 0, done = 0; i <= cluster->members.n; i++) {
        const size_t start = i ? cluster->members.at[i - 1] : leader;
        if (!seen[start])
            LIST_PUSH(ctx, search->order, start);
        for (seen[start] = true; done < search->order.n; done++) {
            const size_t v = search->order.at[done];
            for (size_t k = 0; k < search->incident[v].n; k++) {
                const struct edge *edge = &cluster->edges.at[search->incident[v].at[k]];
                const size_t other = edge->source == v ? edge->sink : edge->source;
                if (!seen[other])
                    LIST_PUSH(ctx, search->order, other);
                seen[other] = true;
            }
        }
    }
}

/* Adds a row in which the leader, who is first in the order, has one of the coordinates. */
static bool find_row(loom_ctx *ctx, struct search *search, size_t leader, uint64_t coordinates)
{
    for (int choice = 1; (size_t)choice < count_choices(search, leader); choice++) {
        if (!(coordinates & coordinate_bit((size_t)choice_lead(choice))))
            continue;
        for (size_t i = 0; i < search->order.n; i++)
            search->choices[search->order.at[i]] = UNDECIDED;
        search->choices[leader] = choice;
        search->tries = search->order.n + TRIES_PER_STATEMENT * count_choices(search, leader);
        if (is_bounded(ctx, search, leader) && choose_from(ctx, search, 1))
            return true;
    }
    return false;
}

static struct search search_start(loom_ctx *ctx, const struct cluster *cluster, bool may_skew)
{
    const size_t n = cluster->n_vertices;
    const struct search search = {cluster,
                                  may_skew,
                                  .incident = SCRATCH(ctx, index_list, n),
                                  .known = SCRATCH(ctx, signed char *, cluster->edges.n),
                                  .free = SCRATCH(ctx, uint64_t, n),
                                  .choices = SCRATCH(ctx, int, n),
                                  .shifts = SCRATCH(ctx, int, n)};
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        search.incident[v] = (index_list){0};
        search.free[v] = vertex_free(&cluster->vertices[v]);
    }
    for (size_t e = 0; e < cluster->edges.n; e++) {
        const struct edge *edge = &cluster->edges.at[e];
        search.known[e] = NULL;
        LIST_PUSH(ctx, search.incident[edge->source], e);
        if (edge->sink != edge->source)
            LIST_PUSH(ctx, search.incident[edge->sink], e);
    }
    return search;
}

/* The statements with the most free coordinates. */
static index_list find_leaders(loom_ctx *ctx, const struct search *search)
{
    index_list leaders = {0};
    const index_list members = search->cluster->members;
    for (size_t depth = MAX_COORDINATES + 1; depth-- > 0;)
        for (size_t i = 0; i < members.n && leaders.n < MAX_LEADERS; i++)
            if (count_bits(search->free[members.at[i]]) == depth)
                LIST_PUSH(ctx, leaders, members.at[i]);
    return leaders;
}

band_rows rows_find(loom_ctx *ctx, const struct cluster *cluster, bool may_skew)
{
    struct search search = search_start(ctx, cluster, may_skew);
    const index_list leaders = find_leaders(ctx, &search);
    for (size_t i = 0; i < leaders.n && search.rows.n == 0; i++) {
        order_from(ctx, &search, leaders.at[i]);
        while (find_row(ctx, &search, leaders.at[i], search.free[leaders.at[i]]))
            continue;
    }
    search.must_carry = true;
    for (size_t i = 0; i < leaders.n && search.rows.n == 0 && cluster->edges.n; i++) {
        order_from(ctx, &search, leaders.at[i]);
        find_row(ctx, &search, leaders.at[i], UINT64_MAX);
    }
    return search.rows;
}
