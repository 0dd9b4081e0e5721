#include "optimize/cpu/expand.h"

#include "kernel/builder.h"
#include "optimize/cpu/layout.h"
#include "schedule/algebra.h"

/* A longer axis of a temporary counts like one whose size is a parameter. */
enum { MAX_SHORT_AXIS = 2048 };

/* SIZE_MAX if the cluster has none. */
static size_t first_user(const struct temporary *temporary, const struct cluster *cluster)
{
    for (size_t i = 0; i < temporary->users.n; i++)
        if (cluster_has(cluster, temporary->users.at[i]))
            return temporary->users.at[i];
    return SIZE_MAX;
}

/* Whether all that touches one copy falls in one iteration of the loop. */
static bool holds_lifetimes(loom_ctx *ctx, const struct temporary *temporary,
                            const struct step *loop, size_t first)
{
    const struct aff value = loop->row.values[first];
    for (size_t i = 0; i < temporary->users.n; i++) {
        const size_t v = temporary->users.at[i];
        if (cluster_has(&loop->cluster, v) && !aff_equal(loop->row.values[v], value))
            return false;
    }
    const size_t n = loop->cluster.vertices[first].tuple->n;
    return !(form_coordinates(ctx, value.form, n) & ~first_coordinates(temporary->depth));
}

static bool crosses(loom_ctx *ctx, const struct edge *edge, const struct cluster *from,
                    const struct cluster *to)
{
    if (!cluster_has(from, edge->source) || !cluster_has(to, edge->sink))
        return false;
    const struct vertex *source = &from->vertices[edge->source];
    const struct set *sinks = locals_raise(ctx, to->vertices[edge->sink].domain, source->tuple->n);
    return !set_is_empty(ctx,
                         set_intersect(ctx, set_restrict(ctx, source->domain, edge->pairs), sinks));
}

static bool lives_across(loom_ctx *ctx, const struct temporary *temporary, const struct step *step)
{
    for (size_t i = 0; i < step->children.n; i++) {
        const struct cluster *from = &step->children.at[i]->cluster;
        if (first_user(temporary, from) == SIZE_MAX)
            continue;
        for (size_t j = i + 1; j < step->children.n; j++)
            for (size_t e = 0; e < temporary->edges.n; e++)
                if (crosses(ctx, &temporary->edges.at[e], from, &step->children.at[j]->cluster))
                    return true;
    }
    return false;
}

/* What each coordinate needs so far. One that is whole needs an element for each of its values. */
struct needs {
    struct extent *extents;
    bool *is_whole;
};

static void add_needs(loom_ctx *ctx, const struct temporary *temporary, const struct level *level,
                      size_t v, struct needs needs)
{
    for (size_t c = 0; c < temporary->depth; c++) {
        const struct level *best = narrowest_level(level, v, c);
        const struct extent own = best ? extent_in_level(ctx, best, v) : (struct extent){0};
        const struct extent known = needs.extents[c];
        needs.is_whole[c] |=
            !best || (own.size.form && known.size.form && !aff_equal(own.index, known.index));
        if (own.size.form)
            needs.extents[c] = own;
    }
}

/* Goes down for as long as each lifetime stays within one way. */
static void find_needs(loom_ctx *ctx, const struct temporary *temporary, const struct step *step,
                       struct needs needs)
{
    const size_t first = first_user(temporary, &step->cluster);
    if (first == SIZE_MAX)
        return;
    if (step->kind == STEP_LEAF || lives_across(ctx, temporary, step) ||
        (step->kind == STEP_LOOP && !holds_lifetimes(ctx, temporary, step, first))) {
        add_needs(ctx, temporary, step->cluster.outer, first, needs);
        return;
    }
    for (size_t i = 0; i < step->children.n; i++)
        find_needs(ctx, temporary, step->children.at[i], needs);
}

struct expansion {
    const struct argument *narrow, *wide;
    struct layout layout; /* the subscripts are only the added ones */
};

static const struct typed *widen(loom_ctx *ctx, const struct typed *expr, void *user)
{
    const struct expansion *expansion = user;
    if (expr->op != OP_ELEMENT || expr->argument != expansion->narrow)
        return expr;
    const struct typed **subscripts = SCRATCH(ctx, const struct typed *, expansion->wide->rank);
    for (size_t k = 0; k < expansion->wide->rank; k++)
        subscripts[k] = k < expr->n ? expr->args[k] : expansion->layout.subscripts.at[k - expr->n];
    return typed_variable(ctx, expansion->wide, subscripts);
}

static struct layout plan_layout(loom_ctx *ctx, const struct model *model,
                                 const struct temporary *temporary, const struct step *root)
{
    const size_t depth = temporary->depth;
    const struct needs needs = {SCRATCH(ctx, struct extent, depth), SCRATCH(ctx, bool, depth)};
    memset(needs.extents, 0, depth * sizeof *needs.extents);
    memset(needs.is_whole, 0, depth);
    find_needs(ctx, temporary, root, needs);
    for (size_t c = 0; c < depth; c++)
        if (needs.is_whole[c])
            needs.extents[c] = extent_of_coordinate(ctx, model, temporary->users, c);
    int last = NO_LEAD;
    size_t deepest = 0;
    for (size_t i = 0; i < temporary->users.n; i++) {
        const size_t v = temporary->users.at[i];
        if (model->all.vertices[v].tuple->n > deepest) {
            deepest = model->all.vertices[v].tuple->n;
            last = model->profiles[v].vector_coordinate;
        }
    }
    struct layout layout = {0};
    for (size_t k = 0; k < temporary->variable->rank; k++)
        LIST_PUSH(ctx, layout.sizes, temporary->variable->sizes[k]);
    layout_extend(ctx, model, &layout, needs.extents, depth, last);
    return layout;
}

/* So that a temporary does not grow faster with the sizes than the data does. */
static void check_growth(loom_ctx *ctx, const struct model *model,
                         const struct expansion *expansion)
{
    const struct signature *signature = &model->kernel->signature;
    size_t rank = 1;
    for (size_t i = 0; i < signature->n; i++)
        rank = signature->arguments[i].rank > rank ? signature->arguments[i].rank : rank;
    size_t n_long = 0;
    for (size_t k = 0; k < expansion->layout.sizes.n; k++)
        n_long += !size_is_at_most(expansion->layout.sizes.at[k], MAX_SHORT_AXIS);
    if (n_long > rank)
        ctx_fail(ctx, loom_error_limit, "'%s' would need more memory than the arrays",
                 expansion->narrow->id->name);
}

const loom_kernel *expand_temporaries(loom_ctx *ctx, struct model *model, const struct step *root)
{
    struct builder builder = builder_from(ctx, model->kernel);
    bool has_changed = false;
    for (size_t t = 0; t < model->temporaries.n; t++) {
        const struct temporary *temporary = model->temporaries.at[t];
        struct expansion expansion = {temporary->variable,
                                      .layout = plan_layout(ctx, model, temporary, root)};
        if (expansion.layout.subscripts.n == 0)
            continue;
        check_growth(ctx, model, &expansion);
        struct argument *wide = store_copy(ctx, expansion.narrow, sizeof *wide);
        wide->rank = expansion.layout.sizes.n;
        wide->sizes = STORE_LIST(ctx, expansion.layout.sizes);
        expansion.wide = wide;
        for (size_t i = 0; i < builder.locals.n; i++)
            if (builder.locals.at[i] == expansion.narrow)
                builder.locals.at[i] = wide;
        for (size_t i = 0; i < temporary->users.n; i++) {
            const struct statement user = builder.statements.at[temporary->users.at[i]];
            builder_set_statement(&builder, statement_rewrite(ctx, user, widen, &expansion));
        }
        model_note(ctx, model, temporary->users.at[0],
                   "%s is expanded, since several iterations now use it at once", wide->id->name);
        has_changed = true;
    }
    return has_changed ? builder_finish(&builder, model->kernel->schedule) : model->kernel;
}
