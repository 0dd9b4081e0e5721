#include "optimize/farkas.h"

#include "set/extremum.h"

/* The unknowns are locals: the coefficients of all statements, then the multipliers. */
struct program {
    const struct cluster *cluster;
    struct params params;
    size_t *firsts; /* for each statement: its coordinates, the parameters, then a constant */
    size_t n_unknowns;
    con_list cons;
};

/* The coefficient of var, or the constant if that is NULL, in terms of the unknowns. */
struct balance {
    const struct var *var;
    struct aff sum;
};

typedef LIST(struct balance) balance_list;

static struct aff unknown(loom_ctx *ctx, size_t position)
{
    return aff_var(ctx, var_local(ctx, position));
}

static struct aff new_unknown(loom_ctx *ctx, struct program *program, bool is_signed)
{
    if (program->n_unknowns >= LEVEL_END - LEVEL_LOCAL)
        ctx_fail(ctx, loom_error_limit, "the search for a schedule needs too many unknowns");
    const struct aff made = unknown(ctx, program->n_unknowns++);
    if (!is_signed)
        LIST_PUSH(ctx, program->cons, con_ge(made));
    return made;
}

static void add_term(loom_ctx *ctx, balance_list *balances, const struct var *var, num factor,
                     struct aff value)
{
    size_t i = 0;
    while (i < balances->n && balances->at[i].var != var)
        i++;
    if (i == balances->n)
        LIST_PUSH(ctx, *balances, (struct balance){var, aff_constant(ctx, 0)});
    balances->at[i].sum = aff_combine(ctx, 1, balances->at[i].sum, factor, value);
}

static void subtract_multiple(loom_ctx *ctx, struct program *program, balance_list *balances,
                              struct con con)
{
    const struct aff multiplier = new_unknown(ctx, program, con.modulus == CON_EQ);
    add_term(ctx, balances, NULL, -con.aff.constant, multiplier);
    for (size_t i = 0; i < con.aff.form->n; i++)
        add_term(ctx, balances, con.aff.form->terms[i].var, -con.aff.form->terms[i].coef,
                 multiplier);
}

/* The variable that a statement's coefficient at this position goes with; NULL for the constant. */
static const struct var *variable_at(loom_ctx *ctx, const struct program *program, size_t n,
                                     size_t position, size_t first)
{
    if (position < n)
        return var_local(ctx, first + position);
    return position - n < program->params.n ? program->params.vars[position - n] : NULL;
}

/* Demands that the distance is at least the unknown that it returns. */
static struct aff add_edge(loom_ctx *ctx, struct program *program, const struct edge *edge)
{
    const struct vertex *vertices = program->cluster->vertices;
    balance_list balances = {0};
    for (int is_sink = 0; is_sink < 2; is_sink++) {
        const size_t v = is_sink ? edge->sink : edge->source;
        const size_t n = vertices[v].tuple->n;
        const size_t first = is_sink ? vertices[edge->source].tuple->n : 0;
        for (size_t k = 0; k <= n + program->params.n; k++)
            add_term(ctx, &balances, variable_at(ctx, program, n, k, first), is_sink ? 1 : -1,
                     unknown(ctx, program->firsts[v] + k));
    }
    const struct aff least = new_unknown(ctx, program, false);
    add_term(ctx, &balances, NULL, -1, least);
    for (size_t i = 0; i < edge->pairs->n; i++)
        if (edge->pairs->cons[i].modulus <= CON_EQ)
            subtract_multiple(ctx, program, &balances, edge->pairs->cons[i]);
    /* The list grows by what is inside the floors. */
    for (size_t i = 0; i < balances.n; i++) {
        const struct var *var = balances.at[i].var;
        if (!var || !var->divisor)
            continue;
        const struct aff rest =
            aff_combine(ctx, 1, var->numerator, -var->divisor, aff_var(ctx, var));
        const struct aff room = aff_shift(ctx, aff_neg(rest), num_sub(ctx, var->divisor, 1));
        subtract_multiple(ctx, program, &balances, con_ge(rest));
        subtract_multiple(ctx, program, &balances, con_ge(room));
    }
    for (size_t i = 0; i < balances.n; i++)
        LIST_PUSH(ctx, program->cons, (balances.at[i].var ? con_eq : con_ge)(balances.at[i].sum));
    return least;
}

static struct row read_row(loom_ctx *ctx, const struct program *program, const num *values)
{
    const struct cluster *cluster = program->cluster;
    const struct row row = row_make(ctx, cluster);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const size_t n = cluster->vertices[v].tuple->n;
        for (size_t k = 0; k <= n + program->params.n; k++) {
            const struct var *var = variable_at(ctx, program, n, k, 0);
            row.values[v] = aff_combine(ctx, 1, row.values[v], values[program->firsts[v] + k],
                                        var ? aff_var(ctx, var) : aff_constant(ctx, 1));
        }
    }
    return row;
}

struct row farkas_carrying_row(loom_ctx *ctx, const struct cluster *cluster, struct params params)
{
    struct program program = {cluster, params, .firsts = SCRATCH(ctx, size_t, cluster->n_vertices)};
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        program.firsts[v] = program.n_unknowns;
        for (size_t k = 0; k <= cluster->vertices[v].tuple->n + params.n; k++)
            new_unknown(ctx, &program, true);
    }
    const size_t n_coefficients = program.n_unknowns;
    struct aff *leasts = SCRATCH(ctx, struct aff, cluster->edges.n);
    for (size_t e = 0; e < cluster->edges.n; e++)
        leasts[e] = add_edge(ctx, &program, &cluster->edges.at[e]);

    const struct conj *valid = conj_make(ctx, program.cons.at, program.cons.n);
    const struct conj *carrying = valid;
    for (size_t e = 0; e < cluster->edges.n; e++) {
        const struct conj *more = conj_add(ctx, carrying, con_ge(aff_shift(ctx, leasts[e], -1)));
        carrying = conj_is_empty(ctx, more) ? carrying : more;
    }
    num *values = SCRATCH(ctx, num, n_coefficients);
    if (carrying == valid ||
        !set_sample(ctx, set_from_conj(ctx, carrying),
                    aff_variables(ctx, LEVEL_LOCAL, n_coefficients), n_coefficients, values))
        ctx_fail(ctx, loom_error_invalid,
                 "no affine schedule respects the dependences from '%s' to '%s'; they may form a "
                 "cycle",
                 tuple_name(cluster->vertices[cluster->edges.at[0].source].tuple),
                 tuple_name(cluster->vertices[cluster->edges.at[0].sink].tuple));
    return read_row(ctx, &program, values);
}
