#include "kernel/schedule.h"

#include "kernel/timetable.h"

static void check_params(loom_ctx *ctx, const loom_kernel *kernel, const struct tree *node)
{
    const struct params known = kernel->signature.params;
    struct params all = node->band ? params_merge(ctx, known, node->band->params) : known;
    if (node->relation)
        all = params_merge(ctx, all, relation_params(node->relation));
    if (all.n > known.n)
        place_fail(ctx, node->place, "the parameter '%s' is not an integer argument of '%s'",
                   param_name(ctx, all.vars[known.n]), kernel->signature.name->name);
    for (size_t i = 0; i < node->n_children; i++)
        check_params(ctx, kernel, node->children[i]);
}

static _Noreturn void fail_without_body(loom_ctx *ctx, const loom_kernel *kernel,
                                        const struct run *run)
{
    const struct tuple *wanted = run->instance.statement;
    for (size_t i = 0; i < kernel->n_statements; i++) {
        const struct statement *given = &kernel->statements[i];
        if (given->tuple->id == wanted->id && given->tuple->n != wanted->n)
            place_fail(ctx, given->place,
                       "the statement '%s' has dimension %zu here, but %zu in the schedule",
                       tuple_name(wanted), given->tuple->n, wanted->n);
    }
    place_fail(ctx, run->place, "the statement '%s' has no body", tuple_name(wanted));
}

void kernel_adopt(loom_ctx *ctx, loom_kernel *kernel, const struct tree *root)
{
    const struct params params = kernel->signature.params;
    check_params(ctx, kernel, root);
    tree_check_shape(ctx, root, relation_make(ctx, NULL, 0, params));
    const timetable runs = timetable_make(ctx, root);
    for (size_t i = 0; i < runs.n; i++)
        if (!kernel_statement(kernel, runs.at[i].instance.statement))
            fail_without_body(ctx, kernel, &runs.at[i]);
    kernel->schedule = root;
    kernel->instances = timetable_instances(ctx, runs, params);
}
