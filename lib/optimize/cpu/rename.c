#include "optimize/cpu/rename.h"

#include "analysis/dataflow.h"
#include "kernel/builder.h"

/* Statements point to an earlier one with which they share values, or to themselves. */
static size_t find_first(const size_t *links, size_t v)
{
    while (links[v] != v)
        v = links[v];
    return v;
}

static size_t *link_statements(loom_ctx *ctx, const loom_kernel *kernel, const struct usage *usage)
{
    size_t *links = SCRATCH(ctx, size_t, kernel->n_statements);
    for (size_t v = 0; v < kernel->n_statements; v++)
        links[v] = v;
    const struct dataflow dataflow = dataflow_of(ctx, usage, FLOW_BY_DEPTH);
    for (size_t i = 0; i < dataflow.flows.n; i++) {
        const struct access *ends = dataflow.flows.at[i].meeting.ends;
        const size_t a = find_first(links, (size_t)(ends[0].statement - kernel->statements));
        const size_t b = find_first(links, (size_t)(ends[1].statement - kernel->statements));
        links[a > b ? a : b] = a > b ? b : a;
    }
    return links;
}

static const struct typed *replace(loom_ctx *ctx, const struct typed *expr, void *user)
{
    const struct argument *const *pair = user;
    return expr->op == OP_ELEMENT && expr->argument == pair[0]
               ? typed_variable(ctx, pair[1], expr->args)
               : expr;
}

static void rename_local(struct builder *builder, const loom_kernel *kernel,
                         const struct usage *usage)
{
    loom_ctx *ctx = builder->ctx;
    const struct argument *local = usage->variable;
    const size_t *links = link_statements(ctx, kernel, usage);
    const struct argument **names = SCRATCH(ctx, const struct argument *, kernel->n_statements);
    memset(names, 0, kernel->n_statements * sizeof *names);
    for (size_t i = 0; i < usage->accesses.n; i++) {
        const size_t v = (size_t)(usage->accesses.at[i].statement - kernel->statements);
        const struct argument **name = &names[find_first(links, v)];
        if (!*name)
            *name = i ? builder_add_local(builder, builder_fresh_name(builder, local->id->name),
                                          local->type, local->rank, local->sizes)
                      : local;
        const struct argument *pair[] = {local, *name};
        if (*name != local)
            builder_set_statement(builder,
                                  statement_rewrite(ctx, builder->statements.at[v], replace, pair));
    }
}

const loom_kernel *rename_locals(loom_ctx *ctx, const loom_kernel *kernel)
{
    if (kernel->n_locals == 0)
        return kernel;
    struct builder builder = builder_from(ctx, kernel);
    const usage_list usages = usages_of(ctx, kernel, timetable_make(ctx, kernel->schedule));
    for (size_t i = 0; i < usages.n; i++)
        if (usages.at[i].variable->origin == ORIGIN_LOCAL)
            rename_local(&builder, kernel, &usages.at[i]);
    return builder.locals.n > kernel->n_locals ? builder_finish(&builder, kernel->schedule)
                                               : kernel;
}
