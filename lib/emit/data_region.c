/*
 * Every subarray in a directive is contiguous: clang and GCC accept others, and then copy the
 * wrong elements. So a section with gaps gets room for its block, and moves by updates.
 */
#include "emit/data_region.h"

#include <stdio.h>

#include "analysis/plan_expr.h"
#include "map/nest.h"
#include "text/c_expr.h"
#include "text/c_name.h"

enum { INDENT = 2, SUFFIX_BYTES = 32 };

/* As in A_count0, with as many more underscores as keep it apart from the arguments. */
static loom_ast_expr *local_name(loom_ctx *ctx, const struct array_plan *plan, const char *role,
                                 size_t axis)
{
    const loom_id *array = plan->array->id;
    const size_t room = array->length + SUFFIX_BYTES;
    char *text = SCRATCH(ctx, char, room + plan->signature->n);
    size_t length = (size_t)snprintf(text, room, "%s_%s%zu", array->name, role, axis);
    while (signature_find(plan->signature, id_in_store(ctx, text, length)))
        text[length++] = '_';
    const struct interval range = interval_of_width(PLAN_BITS);
    loom_ast_expr *name = loom_ast_expr_from_id(loom_id_copy(id_in_store(ctx, text, length)));
    return plan_keep(ctx, expr_set_range(name, &range, false));
}

/* Puts a local in place of *value, unless that is as short as a name. */
static void name_value(loom_ctx *ctx, struct data_region *region, const struct array_plan *plan,
                       const char *role, size_t axis, loom_ast_expr **value)
{
    if ((*value)->n_args == 0)
        return;
    loom_ast_expr *name = local_name(ctx, plan, role, axis);
    LIST_PUSH(ctx, region->locals, (struct local){name, *value});
    *value = name;
}

static bool moves_by_updates(const struct array_plan *plan)
{
    return plan->array->memory == MEMORY_HOST && !plan_is_contiguous(plan);
}

static struct mapped_array map_array(loom_ctx *ctx, struct data_region *region,
                                     struct array_plan plan)
{
    const size_t rank = plan.array->rank;
    struct axis_plan *axes = SCRATCH(ctx, struct axis_plan, rank);
    struct sweep *sweeps = SCRATCH(ctx, struct sweep, rank);
    if (rank == 0)
        return (struct mapped_array){plan, sweeps};
    const bool is_updated = moves_by_updates(&plan);
    for (size_t k = 0; k < rank && plan.array->memory != MEMORY_DEVICE; k++) {
        struct axis_plan *axis = &axes[k];
        *axis = plan.axes[k];
        const bool is_dense = axis->span == axis->count;
        if (k <= (is_updated ? plan.run_axis : plan.block_axis))
            name_value(ctx, region, &plan, "offset", k, &axis->offset);
        if (k == plan.block_axis)
            name_value(ctx, region, &plan, is_dense ? "count" : "span", k, &axis->span);
        if (k == plan.block_axis && is_dense)
            axis->count = axis->span;
        else if (k >= plan.block_axis && is_updated)
            name_value(ctx, region, &plan, "count", k, &axis->count);
        loom_ast_expr *counter = local_name(ctx, &plan, "i", k);
        loom_ast_expr *distance = plan_binary(loom_ast_expr_op_mul, axis->stride, counter);
        sweeps[k] =
            (struct sweep){counter, plan_binary(loom_ast_expr_op_add, axis->offset, distance)};
    }
    if (plan.array->memory != MEMORY_DEVICE) {
        plan.axes = axes;
        plan_measure(ctx, &plan);
    }
    return (struct mapped_array){plan, sweeps};
}

struct data_region data_region_make(loom_ctx *ctx, struct data_plan plan, bool is_openacc)
{
    struct data_region region = {.is_openacc = is_openacc};
    for (size_t i = 0; i < plan.n; i++)
        if (plan.arrays[i].is_touched)
            LIST_PUSH(ctx, region.arrays, map_array(ctx, &region, plan.arrays[i]));
    return region;
}

static void put_either(loom_printer *p, const struct data_region *region, const char *openmp,
                       const char *openacc)
{
    put_text(p, region->is_openacc ? openacc : openmp);
}

void put_pragma(loom_printer *p, const struct data_region *region, const char *openmp,
                const char *openacc)
{
    put_indent(p);
    put_either(p, region, "#pragma omp ", "#pragma acc ");
    put_either(p, region, openmp, openacc);
}

static void put_bound(loom_printer *p, const loom_ast_expr *bound)
{
    const bool has_colon =
        bound->op == loom_ast_expr_op_select || bound->op == loom_ast_expr_op_cond;
    put_text(p, has_colon ? "(" : "");
    put_c_expr(p, bound);
    put_text(p, has_colon ? ")" : "");
}

void put_range(loom_printer *p, const loom_ast_expr *offset, const loom_ast_expr *count)
{
    put_text(p, offset ? "[" : "[0");
    if (offset)
        put_bound(p, offset);
    put_text(p, count ? ":" : ":1");
    if (count)
        put_bound(p, count);
    put_char(p, ']');
}

/* The name, and one subscript for each of the first n axes. */
static void put_prefix(loom_printer *p, const struct mapped_array *mapped, size_t n)
{
    const struct array_plan *plan = &mapped->plan;
    put_c_name(p, plan->array->id);
    for (size_t k = 0; k < n; k++) {
        put_char(p, '[');
        put_c_expr(p, k < plan->block_axis ? plan->axes[k].offset : mapped->sweeps[k].subscript);
        put_char(p, ']');
    }
}

/* A range on one axis, with all of the axes after it. */
static void put_subarray(loom_printer *p, const struct mapped_array *mapped, size_t axis,
                         const loom_ast_expr *offset, const loom_ast_expr *count)
{
    const struct argument *array = mapped->plan.array;
    put_prefix(p, mapped, axis);
    put_range(p, offset, count);
    for (size_t k = axis + 1; k < array->rank && !array->has_row_pointers; k++)
        put_range(p, NULL, mapped->plan.axes[k].extent);
}

static void put_block(loom_printer *p, const struct mapped_array *mapped)
{
    const size_t k = mapped->plan.block_axis;
    if (mapped->plan.array->rank == 0)
        put_prefix(p, mapped, 0);
    else
        put_subarray(p, mapped, k, mapped->plan.axes[k].offset, mapped->plan.axes[k].span);
}

static void put_run(loom_printer *p, const struct mapped_array *mapped)
{
    const size_t k = mapped->plan.run_axis;
    if (k < mapped->plan.array->rank)
        put_subarray(p, mapped, k, mapped->plan.axes[k].offset, mapped->plan.axes[k].count);
    else
        put_subarray(p, mapped, k - 1, mapped->sweeps[k - 1].subscript, NULL);
}

/* On a line of its own. opening ends with a parenthesis or a blank. */
static void put_clause(loom_printer *p, const struct data_region *region,
                       const struct mapped_array *mapped, const char *opening)
{
    put_text(p, " \\\n");
    put_indent(p);
    put_text(p, "    ");
    if (mapped->plan.array->memory == MEMORY_DEVICE) {
        put_either(p, region, "is_device_ptr(", "deviceptr(");
        put_prefix(p, mapped, 0);
    } else {
        put_text(p, opening);
        put_block(p, mapped);
    }
    put_char(p, ')');
}

void put_construct_clauses(loom_printer *p, const struct data_region *region,
                           const loom_ast_node *node)
{
    for (size_t i = 0; i < region->arrays.n; i++)
        if (nest_mentions(node, region->arrays.at[i].plan.array->id))
            put_clause(p, region, &region->arrays.at[i],
                       region->is_openacc ? "present(" : "map(alloc: ");
    put_char(p, '\n');
}

static const char *data_clause(const struct data_region *region, const struct array_plan *plan)
{
    static const char openmp[][16] = {"map(alloc: ", "map(to: ", "map(from: ", "map(tofrom: "};
    static const char openacc[][16] = {"create(", "copyin(", "copyout(", "copy(", "present("};
    const enum loom_map_type type = moves_by_updates(plan) ? loom_map_none : plan_map_type(plan);
    if (region->is_openacc)
        return openacc[type];
    if (type != loom_map_present)
        return openmp[type];
    /* OpenMP has no such clause before 5.1, but it copies nothing that is present. */
    if (plan->array->has_row_pointers)
        return openmp[loom_map_none];
    return openmp[plan->array->is_const ? loom_map_to : loom_map_tofrom];
}

void open_brace(loom_printer *p)
{
    put_text(p, "{\n");
    p->indent += INDENT;
}

void close_brace(loom_printer *p, const char *rest)
{
    p->indent -= INDENT;
    put_indent(p);
    put_char(p, '}');
    put_text(p, rest);
}

static void open_sweep(loom_printer *p, const struct mapped_array *mapped, size_t axis)
{
    const loom_id *counter = mapped->sweeps[axis].counter->id;
    put_indent(p);
    put_text(p, "for (int64_t ");
    put_c_name(p, counter);
    put_text(p, " = 0; ");
    put_c_name(p, counter);
    put_text(p, " < ");
    put_c_expr(p, mapped->plan.axes[axis].count);
    put_text(p, "; ");
    put_c_name(p, counter);
    put_text(p, " += 1) ");
    open_brace(p);
}

static void start_update(loom_printer *p, const struct data_region *region, bool is_inward)
{
    put_pragma(p, region, is_inward ? "target update to(" : "target update from(",
               is_inward ? "update device(" : "update self(");
}

static void put_runs(loom_printer *p, const struct data_region *region,
                     const struct mapped_array *mapped, bool is_inward)
{
    const struct array_plan *plan = &mapped->plan;
    for (size_t k = plan->block_axis; k < plan->run_axis; k++)
        open_sweep(p, mapped, k);
    start_update(p, region, is_inward);
    put_run(p, mapped);
    put_text(p, ")\n");
    for (size_t k = plan->block_axis; k < plan->run_axis; k++)
        close_brace(p, "\n");
}

static void put_whole(loom_printer *p, const struct data_region *region,
                      const struct mapped_array *mapped, bool is_inward)
{
    start_update(p, region, is_inward);
    put_block(p, mapped);
    put_text(p, ")\n");
}

static void put_updates(loom_printer *p, const struct data_region *region,
                        const struct mapped_array *mapped, bool is_inward)
{
    const struct array_plan *plan = &mapped->plan;
    if (!moves_by_updates(plan) || !(is_inward ? plan->copies_in : plan->copies_out))
        return;
    if (plan->moves_whole->type == loom_ast_expr_int) {
        (plan->moves_whole->small ? put_whole : put_runs)(p, region, mapped, is_inward);
        return;
    }
    put_indent(p);
    put_text(p, "if (");
    put_c_expr(p, plan->axes[plan->block_axis].count);
    put_text(p, " > 0 && ");
    put_c_expr(p, plan->moves_whole);
    put_text(p, ") ");
    open_brace(p);
    put_whole(p, region, mapped, is_inward);
    close_brace(p, " else ");
    open_brace(p);
    put_runs(p, region, mapped, is_inward);
    close_brace(p, "\n");
}

/* GCC does not attach a row by itself. */
static void put_attachment(loom_printer *p, const struct data_region *region,
                           const struct mapped_array *mapped, const char *opening)
{
    if (!region->is_openacc)
        return;
    put_pragma(p, region, "", opening);
    put_prefix(p, mapped, 1);
    put_text(p, ")\n");
}

/* A row gets room from its start on, since OpenACC attaches a pointer only to what it points to. */
static void put_rows(loom_printer *p, const struct data_region *region,
                     const struct mapped_array *mapped, bool is_entry)
{
    if (!mapped->plan.array->has_row_pointers || !moves_by_updates(&mapped->plan))
        return;
    open_sweep(p, mapped, 0);
    if (!is_entry)
        put_attachment(p, region, mapped, "exit data detach(");
    put_pragma(p, region,
               is_entry ? "target enter data map(alloc: " : "target exit data map(release: ",
               is_entry ? "enter data create(" : "exit data delete(");
    put_subarray(p, mapped, 1, NULL, mapped->plan.axes[1].extent);
    put_text(p, ")\n");
    if (is_entry)
        put_attachment(p, region, mapped, "enter data attach(");
    close_brace(p, "\n");
}

void put_region_start(loom_printer *p, const struct data_region *region)
{
    for (size_t i = 0; i < region->locals.n; i++) {
        put_indent(p);
        put_text(p, "const int64_t ");
        put_c_name(p, region->locals.at[i].name->id);
        put_text(p, " = ");
        put_c_expr(p, region->locals.at[i].value);
        put_text(p, ";\n");
    }
    bool has_directive = false;
    for (size_t i = 0; i < region->arrays.n; i++) {
        const struct mapped_array *mapped = &region->arrays.at[i];
        if (!region->is_openacc && mapped->plan.array->memory == MEMORY_DEVICE)
            continue;
        if (!has_directive)
            put_pragma(p, region, "target data", "data");
        has_directive = true;
        put_clause(p, region, mapped, data_clause(region, &mapped->plan));
    }
    put_text(p, has_directive ? "\n" : "");
    put_indent(p);
    open_brace(p);
    for (size_t i = 0; i < region->arrays.n; i++) {
        put_rows(p, region, &region->arrays.at[i], true);
        put_updates(p, region, &region->arrays.at[i], true);
    }
}

void put_region_end(loom_printer *p, const struct data_region *region)
{
    for (size_t i = 0; i < region->arrays.n; i++) {
        put_updates(p, region, &region->arrays.at[i], false);
        put_rows(p, region, &region->arrays.at[i], false);
    }
    close_brace(p, "\n");
}
