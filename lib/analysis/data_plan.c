#include "analysis/data_plan.h"

#include <polyloom/range.h>

#include "analysis/footprint.h"
#include "analysis/plan_expr.h"
#include "ast/ranges.h"
#include "gen/known.h"
#include "set/project.h"

enum {
    LONG_ARGUMENT_BITS = 56,
    MAX_COUNT_PIECES = 4,
    SLACK_DIVISOR = 10, /* a block moves whole if its gaps add no more than a tenth */
    SMALL_STRIDE = 16   /* up to this, gaps within a row cost less than a copy for each element */
};

static loom_ast_expr *times(loom_ast_expr *a, loom_ast_expr *b)
{
    return plan_binary(loom_ast_expr_op_mul, a, b);
}

static loom_ast_expr *plus(loom_ast_expr *a, loom_ast_expr *b)
{
    return plan_binary(loom_ast_expr_op_add, a, b);
}

static bool is_full(loom_ctx *ctx, const struct argument *array, const struct axis *axis,
                    size_t position)
{
    return axis->stride == 1 && pieces_agree(ctx, axis->low, pieces_constant(ctx, 0)) &&
           pieces_agree(ctx, axis_end(ctx, axis), array_extent(ctx, array, position));
}

static void find_runs(loom_ctx *ctx, struct array_plan *plan, const struct axis *axes)
{
    const size_t last = plan->array->rank - 1;
    const bool has_rows = plan->array->has_row_pointers;
    size_t k = 0;
    while (k < last && !has_rows && pieces_agree(ctx, axes[k].low, axes[k].high))
        k++;
    plan->block_axis = k;
    k = last;
    while (k > plan->block_axis && !has_rows && is_full(ctx, plan->array, &axes[k], k))
        k--;
    plan->run_axis = axes[k].stride == 1 ? k : k + 1;
}

/* A long is wider than an int, even if the parameter width says otherwise. */
static struct scope scope_of(loom_ctx *ctx, const struct signature *signature)
{
    struct scope scope = {.generated.hull = conj_universe(ctx), .params = signature->params};
    const num limit = num_from_int(ctx, INT64_C(1) << (LONG_ARGUMENT_BITS - 1));
    const struct conj *bounds = conj_universe(ctx);
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->rank > 0 || argument->type != TYPE_LONG)
            continue;
        const struct aff value = aff_var(ctx, param_var(ctx, argument->id));
        bounds = conj_add(ctx, bounds, con_ge(aff_shift(ctx, value, limit)));
        bounds = conj_add(ctx, bounds, con_ge(aff_shift(ctx, aff_neg(value), limit)));
    }
    if (loom_options_get_ast_parameter_width(ctx) <= NARROW_BITS)
        known_add_context(ctx, &scope, set_from_conj(ctx, bounds));
    return scope;
}

static struct axis_plan write_axis(loom_ctx *ctx, const struct scope *scope,
                                   const struct axis *axis)
{
    struct axis_plan plan = {.offset = plan_function_or_0(ctx, scope, axis->low),
                             .stride = plan_number(ctx, axis->stride)};
    /* Each pair of cases for the ends may be a case for the count. */
    const bool is_simple = axis->low.n * axis->high.n <= MAX_COUNT_PIECES;
    plan.span = is_simple
                    ? plan_function_or_0(ctx, scope, axis_count(ctx, axis, 1))
                    : plan_binary(loom_ast_expr_op_sub,
                                  plan_function_or_0(ctx, scope, axis_end(ctx, axis)), plan.offset);
    if (axis->stride == 1)
        plan.count = plan.span;
    else if (is_simple)
        plan.count = plan_function_or_0(ctx, scope, axis_count(ctx, axis, axis->stride));
    else
        plan.count = plan_binary(loom_ast_expr_op_pdiv_q,
                                 plus(plan.span, plan_number(ctx, num_sub(ctx, axis->stride, 1))),
                                 plan.stride);
    return plan;
}

static const struct axis_plan *write_axes(loom_ctx *ctx, const struct signature *signature,
                                          const struct argument *array, const struct axis *axes)
{
    const struct scope scope = scope_of(ctx, signature);
    struct axis_plan *plans = STORE(ctx, struct axis_plan, array->rank);
    for (size_t k = 0; k < array->rank; k++) {
        plans[k] = write_axis(ctx, &scope, &axes[k]);
        if (array->sizes[k])
            plans[k].extent = plan_function(ctx, &scope, array_extent(ctx, array, k));
    }
    return plans;
}

void plan_measure(loom_ctx *ctx, struct array_plan *plan)
{
    const struct argument *array = plan->array;
    const struct axis_plan *axes = plan->axes;
    loom_ast_expr *n_elements = axes[0].count;
    plan->first = axes[0].offset;
    plan->length = axes[plan->block_axis].span;
    for (size_t k = 1; k < array->rank; k++) {
        n_elements = times(k <= plan->block_axis ? plan_number(ctx, 1) : n_elements, axes[k].count);
        if (array->has_row_pointers)
            continue;
        plan->first = times(plan->first, axes[k].extent);
        if (k <= plan->block_axis)
            plan->first = plus(plan->first, axes[k].offset);
        else
            plan->length = times(plan->length, axes[k].extent);
    }
    if (plan_is_contiguous(plan) || array->has_row_pointers) {
        plan->moves_whole = plan_number(ctx, !array->has_row_pointers);
        plan->n_moved = array->has_row_pointers ? n_elements : plan->length;
        return;
    }
    /* Gaps can only come back from the device if they went there. */
    loom_ast_expr *limit = n_elements;
    loom_ast_expr *stride = axes[array->rank - 1].stride;
    if (plan->copies_in)
        limit = plus(!stride->big && stride->small <= SMALL_STRIDE ? times(limit, stride) : limit,
                     plan_binary(loom_ast_expr_op_pdiv_q, limit,
                                 plan_number(ctx, num_from_int(ctx, SLACK_DIVISOR))));
    plan->moves_whole = plan_binary(loom_ast_expr_op_le, plan->length, limit);
    if (plan->moves_whole->type == loom_ast_expr_int) {
        plan->n_moved = plan->moves_whole->small ? plan->length : n_elements;
        return;
    }
    loom_ast_expr *cases[] = {loom_ast_expr_copy(plan->moves_whole),
                              loom_ast_expr_copy(plan->length), loom_ast_expr_copy(n_elements)};
    plan->n_moved = plan_keep(ctx, loom_ast_expr_alloc_op(ctx, loom_ast_expr_op_cond, 3, cases));
}

static bool covers(loom_ctx *ctx, const struct set *elements, const struct section *section)
{
    const struct set *covered = set_project(ctx, elements, LEVEL_LOCAL + (uint32_t)section->rank);
    return set_is_subset(ctx, section_points(ctx, section), set_simplify(ctx, covered));
}

static bool is_gathered(const loom_kernel *kernel, const struct argument *array)
{
    for (size_t s = 0; s < kernel->n_statements; s++)
        for (size_t i = 0; i < kernel->statements[s].n_operands; i++) {
            const struct operand *operand = &kernel->statements[s].operands[i];
            if (operand->array == array && operand_is_opaque(operand, 0))
                return true;
        }
    return false;
}

static struct array_plan plan_array(loom_ctx *ctx, const loom_kernel *kernel, timetable runs,
                                    const struct argument *array)
{
    const struct set *read = footprint(ctx, kernel, kernel->instances, array, USE_READ);
    const struct set *written = footprint(ctx, kernel, kernel->instances, array, USE_WRITE);
    const struct set *touched = set_union(ctx, read, written);
    struct section section;
    if (!section_around(ctx, touched, array->rank, array_shape(ctx, array), &section))
        place_fail(ctx, kernel->schedule->place,
                   is_gathered(kernel, array)
                       ? "it is not known how much of '%.40s' the device needs, since a subscript "
                         "is not affine; declare it as an array with a size"
                       : "the kernel touches infinitely many elements of '%.40s'",
                   array->id->name);

    struct array_plan plan = {&kernel->signature, array, .is_touched = section.where->n > 0};
    if (plan.is_touched && array->memory == MEMORY_HOST) {
        plan.copies_out = !set_is_empty(ctx, written);
        plan.copies_in = !plan.copies_out || !covers(ctx, written, &section) ||
                         footprint_is_live(ctx, kernel, runs, array);
    }
    find_runs(ctx, &plan, section.axes);
    plan.axes = write_axes(ctx, &kernel->signature, array, section.axes);
    plan_measure(ctx, &plan);
    return plan;
}

struct data_plan data_plan_make(loom_ctx *ctx, const loom_kernel *kernel)
{
    const struct signature *signature = &kernel->signature;
    const timetable runs = timetable_make(ctx, kernel->schedule);
    struct array_plan *arrays = STORE(ctx, struct array_plan, signature->n);
    size_t n = 0;
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].rank > 0)
            arrays[n++] = plan_array(ctx, kernel, runs, &signature->arguments[i]);
    return (struct data_plan){n, arrays};
}

enum loom_map_type plan_map_type(const struct array_plan *plan)
{
    if (plan->is_touched && plan->array->memory == MEMORY_PRESENT)
        return loom_map_present;
    if (plan->copies_in)
        return plan->copies_out ? loom_map_tofrom : loom_map_to;
    return plan->copies_out ? loom_map_from : loom_map_none;
}
