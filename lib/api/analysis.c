/* The public calls that analyse kernels and schedules. */
#include "analysis/dependence.h"
#include "api/handles.h"
#include "kernel/operands.h"
#include "schedule/algebra.h"
#include "schedule/naming.h"

static void *to_map(loom_ctx *ctx, const void *schedule)
{
    const struct tree *root = tree_of(ctx, schedule);
    tree_check_shape(ctx, root, NULL);
    const timetable runs = timetable_make(ctx, root);
    size_t length = 0;
    for (size_t i = 0; i < runs.n; i++)
        length = runs.at[i].n_moments > length ? runs.at[i].n_moments : length;
    const struct relation *times =
        timetable_times(ctx, runs, relation_params(root->relation), length);
    naming_list names = {0};
    namings_add(ctx, &names, root->relation, ROLE_NONE, ROLE_INPUT);
    return wrap_union_map(ctx, relation_named(ctx, times, names));
}

loom_union_map *loom_schedule_to_map(loom_schedule *schedule)
{
    return handle_call(loom_schedule_get_ctx(schedule), HOLD(schedule), to_map, schedule);
}

struct dependence_args {
    const loom_kernel *kernel;
    unsigned kinds;
};

static void *get_dependences(loom_ctx *ctx, const void *data)
{
    const struct dependence_args *args = data;
    const unsigned by_memory = loom_dependence_flow | loom_dependence_anti | loom_dependence_output;
    if (args->kinds & ~(by_memory | loom_dependence_value))
        ctx_fail(ctx, loom_error_invalid, "%u is not a sum of kinds of dependence", args->kinds);
    const dependence_list none = {0};
    const dependence_list all = args->kinds & by_memory ? dependences_of(ctx, args->kernel) : none;
    const dependence_list values =
        args->kinds & loom_dependence_value ? flow_of(ctx, args->kernel) : none;
    return wrap_union_map(
        ctx,
        relation_simplify(
            ctx, relation_union(ctx, dependences_relation(ctx, args->kernel, all, args->kinds),
                                dependences_relation(ctx, args->kernel, values, DEPENDENCE_FLOW))));
}

loom_union_map *loom_kernel_get_dependences(loom_kernel *kernel, unsigned kinds)
{
    return handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), get_dependences,
                       &(const struct dependence_args){kernel, kinds});
}

static void *get_reductions(loom_ctx *ctx, const void *data)
{
    const loom_kernel *kernel = data;
    part_list parts = {0};
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        const enum reduction *reductions = reductions_of(ctx, kernel, statement);
        for (size_t i = 0; i < statement->n_operands; i++)
            if (reductions[i] != REDUCTION_NONE && statement->operands[i].is_written)
                operand_add_accesses(ctx, &parts, statement->tuple, &statement->operands[i]);
    }
    return wrap_union_map(ctx,
                          relation_intersect_domain(
                              ctx, relation_make(ctx, parts.at, parts.n, kernel->signature.params),
                              kernel->instances));
}

loom_union_map *loom_kernel_get_reductions(loom_kernel *kernel)
{
    return handle_call(loom_kernel_get_ctx(kernel), HOLD(kernel), get_reductions, kernel);
}

struct private_args {
    const loom_kernel *kernel;
    const char *name;
    size_t depth;
};

static void find_private_depth(loom_ctx *ctx, void *data)
{
    struct private_args *args = data;
    const loom_id *name =
        id_in_store(ctx, args->name ? args->name : "", args->name ? strlen(args->name) : 0);
    const struct argument *variable = kernel_variable(args->kernel, name);
    if (!variable)
        ctx_fail(ctx, loom_error_invalid, "the kernel has no variable '%.40s'", name->name);
    const struct usage *usage = usage_find(
        usages_of(ctx, args->kernel, timetable_make(ctx, args->kernel->schedule)), variable);
    args->depth = usage ? private_depth(ctx, usage) : 0;
}

loom_size loom_kernel_get_private_depth(loom_kernel *kernel, const char *variable)
{
    struct private_args args = {kernel, variable, 0};
    return kernel && ctx_try_on(kernel->ctx, HOLD(kernel), find_private_depth, &args)
               ? (loom_size)args.depth
               : -1;
}
