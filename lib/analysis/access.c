#include "analysis/access.h"

#include "kernel/shape.h"
#include "schedule/algebra.h"
#include "set/project.h"

static size_t number_of(const loom_kernel *kernel, const struct argument *variable)
{
    if (variable->origin != ORIGIN_LOCAL)
        return (size_t)(variable - kernel->signature.arguments);
    size_t position = 0;
    while (kernel->locals[position] != variable)
        position++;
    return kernel->signature.n + position;
}

/* The size of an argument binds nobody, but that of a local does. */
static struct aff any_subscript(loom_ctx *ctx, struct run *run, const struct argument *array,
                                size_t axis)
{
    const struct aff x = aff_var(ctx, var_local(ctx, run->n_locals++));
    if (array->origin == ORIGIN_LOCAL)
        run->set = set_intersect(
            ctx, set_intersect(ctx, run->set, set_from_con(ctx, con_ge(x))),
            where_at_most(ctx, aff_shift(ctx, x, 1), array_extent(ctx, array, axis), 1));
    return x;
}

static bool touches_same(const struct access *a, const struct access *b)
{
    bool is_same = a->operand->assignment == b->operand->assignment &&
                   a->reduction == b->reduction && !a->operand->is_opaque &&
                   !b->operand->is_opaque && set_is_plain_equal(a->run.set, b->run.set);
    for (size_t k = 0; is_same && k < a->operand->array->rank; k++)
        is_same = aff_equal(a->subscripts[k], b->subscripts[k]);
    return is_same;
}

static void add_access(loom_ctx *ctx, access_list *list, struct access access,
                       struct joint_piece piece)
{
    const struct argument *array = access.operand->array;
    const struct instance instance = access.run.instance;
    const struct subst subst =
        subst_levels(LEVEL_LOCAL, instance.statement->n, instance.coordinates);
    access.run.set = set_intersect(ctx, access.run.set, set_substitute(ctx, piece.domain, subst));
    if (access.operand->n_pieces > 1 && set_is_empty(ctx, access.run.set))
        return;
    struct aff *subscripts = SCRATCH(ctx, struct aff, array->rank);
    for (size_t k = 0; k < array->rank; k++)
        subscripts[k] = operand_is_opaque(access.operand, k)
                            ? any_subscript(ctx, &access.run, array, k)
                            : aff_substitute(ctx, piece.values[k], subst);
    access.subscripts = subscripts;
    for (size_t i = list->n; i-- > 0 && list->at[i].run_number == access.run_number;)
        if (touches_same(&list->at[i], &access)) {
            list->at[i].is_read |= access.is_read;
            list->at[i].is_written |= access.is_written;
            return;
        }
    LIST_PUSH(ctx, *list, access);
}

/* For each argument and local, by number; the variable is NULL unless it is written. */
static struct usage *written_variables(loom_ctx *ctx, const loom_kernel *kernel)
{
    const size_t n = kernel->signature.n + kernel->n_locals;
    struct usage *all = SCRATCH(ctx, struct usage, n);
    for (size_t i = 0; i < n; i++)
        all[i] = (struct usage){0};
    for (size_t s = 0; s < kernel->n_statements; s++)
        for (size_t i = 0; i < kernel->statements[s].n_assignments; i++) {
            const struct argument *variable = kernel->statements[s].assignments[i].target->argument;
            all[number_of(kernel, variable)].variable = variable;
        }
    return all;
}

usage_list usages_of(loom_ctx *ctx, const loom_kernel *kernel, timetable runs)
{
    struct usage *all = written_variables(ctx, kernel);
    for (size_t r = 0; r < runs.n; r++) {
        const struct statement *statement = kernel_statement(kernel, runs.at[r].instance.statement);
        const enum reduction *reductions = reductions_of(ctx, kernel, statement);
        for (size_t i = 0; i < statement->n_operands; i++) {
            const struct operand *operand = &statement->operands[i];
            if (!operand->array)
                continue;
            struct usage *usage = &all[number_of(kernel, operand->array)];
            const struct access access = {statement,           operand,       operand->is_read,
                                          operand->is_written, reductions[i], r,
                                          .run = runs.at[r]};
            for (size_t j = 0; usage->variable && j < operand->n_pieces; j++)
                add_access(ctx, &usage->accesses, access, operand->pieces[j]);
        }
    }
    usage_list usages = {0};
    for (size_t i = 0; i < kernel->signature.n + kernel->n_locals; i++)
        if (all[i].accesses.n > 0)
            LIST_PUSH(ctx, usages, all[i]);
    return usages;
}

const struct usage *usage_find(usage_list usages, const struct argument *variable)
{
    for (size_t i = 0; i < usages.n; i++)
        if (usages.at[i].variable == variable)
            return &usages.at[i];
    return NULL;
}

struct access access_move(loom_ctx *ctx, struct access access, size_t *first)
{
    const size_t rank = access.operand->array->rank;
    const struct subst subst =
        subst_levels(LEVEL_LOCAL, access.run.n_locals,
                     aff_variables(ctx, LEVEL_LOCAL + (uint32_t)*first, access.run.n_locals));
    struct aff *subscripts = SCRATCH(ctx, struct aff, rank);
    for (size_t k = 0; k < rank; k++)
        subscripts[k] = aff_substitute(ctx, access.subscripts[k], subst);
    access.subscripts = subscripts;
    access.run = run_move(ctx, access.run, first);
    return access;
}

struct meeting accesses_meet(loom_ctx *ctx, const struct access *first, const struct access *second)
{
    const size_t rank = first->operand->array->rank;
    ctx_spend(ctx, 1);
    size_t n_locals = first->run.n_locals;
    const struct access moved = access_move(ctx, *second, &n_locals);
    const struct set *both = set_intersect(ctx, first->run.set, moved.run.set);
    return (struct meeting){{*first, moved},
                            where_equal(ctx, both, first->subscripts, moved.subscripts, rank)};
}

const struct set *meeting_pairs(loom_ctx *ctx, const struct meeting *meeting, size_t first_end)
{
    const struct instance a = meeting->ends[0].run.instance;
    const struct instance b = meeting->ends[1].run.instance;
    const size_t n = a.statement->n + b.statement->n;
    const struct set *set = meeting->set;
    const size_t n_locals = meeting->ends[1].run.n_locals;
    if (n_locals > n) {
        const struct aff *coordinates = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n_locals, n);
        set = where_equal(ctx, set, a.coordinates, coordinates, a.statement->n);
        set = where_equal(ctx, set, b.coordinates, coordinates + a.statement->n, b.statement->n);
        set = set_project(ctx, locals_swap(ctx, set, n_locals, n), LEVEL_LOCAL + (uint32_t)n);
    }
    return first_end == 0 ? set : locals_swap(ctx, set, a.statement->n, b.statement->n);
}
