#include "api/data_plan.h"

#include <polyloom/range.h>

#include "analysis/plan_expr.h"
#include "api/handles.h"
#include "emit/c_array.h"

enum { POINTER_BYTES = 8 };

static void release_printer(void *p)
{
    loom_printer_free(p);
}

static const char *declared_type(loom_ctx *ctx, const struct argument *array)
{
    loom_printer *p = ctx_defer(ctx, loom_printer_to_str(ctx), release_printer);
    put_array_declaration(p, array, "");
    put_char(p, '\0');
    if (p->failed)
        ctx_unwind(ctx);
    return store_copy(ctx, p->text, p->length);
}

static loom_ast_expr *block_begin(loom_ctx *ctx, const struct array_plan *plan, loom_ast_expr *base)
{
    const size_t n = plan->array->has_row_pointers ? 1 : plan->array->rank;
    loom_ast_expr *zero = plan_number(ctx, 0);
    loom_ast_expr_list *subscripts = loom_ast_expr_list_alloc(ctx, (int)n);
    for (size_t k = 0; k < n; k++)
        subscripts = loom_ast_expr_list_add(
            subscripts, loom_ast_expr_copy(k <= plan->block_axis ? plan->axes[k].offset : zero));
    return plan_keep(
        ctx, loom_ast_expr_address_of(loom_ast_expr_access(loom_ast_expr_copy(base), subscripts)));
}

static loom_ast_expr *in_bytes(loom_ctx *ctx, loom_ast_expr *count, num each)
{
    return plan_binary(loom_ast_expr_op_mul, plan_number(ctx, each), count);
}

static void set_values(loom_ctx *ctx, const struct array_plan *plan, loom_ast_expr **values)
{
    const struct argument *array = plan->array;
    const num each = (num)type_bytes(array->type);
    const bool attaches = array->has_row_pointers && array->memory == MEMORY_HOST;
    values[loom_array_base] = plan_keep(ctx, loom_ast_expr_from_id(loom_id_copy(array->id)));
    values[loom_array_begin] = block_begin(ctx, plan, values[loom_array_base]);
    values[loom_array_size] =
        in_bytes(ctx, plan->length, array->has_row_pointers ? POINTER_BYTES : each);
    values[loom_array_moves_whole] = plan->moves_whole;
    values[loom_array_bytes_to] =
        plan_binary(loom_ast_expr_op_add, in_bytes(ctx, plan->n_moved, plan->copies_in ? each : 0),
                    in_bytes(ctx, plan->axes[0].count, attaches ? POINTER_BYTES : 0));
    values[loom_array_bytes_from] = in_bytes(ctx, plan->n_moved, plan->copies_out ? each : 0);
}

static struct plan_entry make_entry(loom_ctx *ctx, const struct array_plan *plan)
{
    const struct argument *array = plan->array;
    struct dimension_entry *dimensions = STORE(ctx, struct dimension_entry, array->rank);
    for (size_t k = 0; k < array->rank; k++) {
        const struct axis_plan axis = plan->axes[k];
        loom_ast_expr *end = plan_binary(loom_ast_expr_op_add, axis.offset, axis.span);
        dimensions[k] = (struct dimension_entry){
            {axis.offset, plan_binary(loom_ast_expr_op_sub, end, plan_number(ctx, 1)), axis.count,
             axis.stride, axis.extent ? axis.extent : plan_number(ctx, -1)}};
    }
    struct plan_entry entry = {
        array,
        {plan->signature->name->name, array->id->name, declared_type(ctx, array),
         type_name(array->type)},
        plan_map_type(plan),
        (plan_is_contiguous(plan) ? loom_array_contiguous : 0) |
            (array->memory == MEMORY_DEVICE ? loom_array_device_pointer : 0) |
            (array->has_row_pointers ? loom_array_attach : 0),
        .dimensions = dimensions};
    set_values(ctx, plan, entry.values);
    return entry;
}

static loom_data_plan *wrap_entries(loom_ctx *ctx, const struct plan_entry *entries, size_t n)
{
    loom_data_plan *plan = STORE(ctx, loom_data_plan, 1);
    *plan = (loom_data_plan){.ctx = ctx, .n = n, .entries = entries};
    return loom_data_plan_copy(plan);
}

static void *make_plan(loom_ctx *ctx, const void *kernel)
{
    const struct data_plan plan = data_plan_make(ctx, kernel);
    struct plan_entry *entries = STORE(ctx, struct plan_entry, plan.n);
    for (size_t i = 0; i < plan.n; i++)
        entries[i] = make_entry(ctx, &plan.arrays[i]);
    return wrap_entries(ctx, entries, plan.n);
}

loom_data_plan *loom_kernel_get_data_plan(loom_kernel *kernel)
{
    return kernel ? ctx_call_with(kernel->ctx, &kernel->hold, plan_options(kernel->ctx), make_plan,
                                  kernel)
                  : NULL;
}

static void *concatenate(loom_ctx *ctx, const void *data)
{
    const loom_data_plan *const *plans = data;
    ctx_store_keep(ctx, &plans[1]->hold);
    LIST(struct plan_entry) entries = {0};
    for (size_t k = 0; k < 2; k++)
        for (size_t i = 0; i < plans[k]->n; i++)
            LIST_PUSH(ctx, entries, plans[k]->entries[i]);
    return wrap_entries(ctx, STORE_LIST(ctx, entries), entries.n);
}

loom_data_plan *loom_data_plan_append(loom_data_plan *a, loom_data_plan *b)
{
    loom_ctx *ctx = handle_shared_ctx(loom_data_plan_get_ctx(a), loom_data_plan_get_ctx(b));
    loom_data_plan *both = handle_call(ctx, HOLD(a), concatenate, (const loom_data_plan *[]){a, b});
    loom_data_plan_free(a);
    loom_data_plan_free(b);
    return both;
}

DEFINE_REFERENCES(data_plan)

loom_size loom_data_plan_size(loom_data_plan *plan)
{
    return plan ? (loom_size)plan->n : -1;
}

static bool is_below(const loom_data_plan *plan, const char *what, int position, size_t n)
{
    if (position >= 0 && (size_t)position < n)
        return true;
    ctx_error(plan->ctx, loom_error_invalid, "there is no %s %d, as there are only %zu", what,
              position, n);
    return false;
}

static const struct plan_entry *entry_at(const loom_data_plan *plan, int array)
{
    return plan && is_below(plan, "array", array, plan->n) ? &plan->entries[array] : NULL;
}

const char *loom_data_plan_get_text(loom_data_plan *plan, int array, enum loom_array_text which)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry && is_below(plan, "text", (int)which, N_ARRAY_TEXTS) ? entry->texts[which] : NULL;
}

enum loom_map_type loom_data_plan_get_map_type(loom_data_plan *plan, int array)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry ? entry->map_type : loom_map_error;
}

int loom_data_plan_get_flags(loom_data_plan *plan, int array)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry ? entry->flags : -1;
}

loom_ast_expr *loom_data_plan_get_value(loom_data_plan *plan, int array,
                                        enum loom_array_value which)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry && is_below(plan, "value", (int)which, N_ARRAY_VALUES)
               ? loom_ast_expr_copy(entry->values[which])
               : NULL;
}

loom_size loom_data_plan_get_rank(loom_data_plan *plan, int array)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry ? (loom_size)entry->array->rank : -1;
}

loom_ast_expr *loom_data_plan_get_bound(loom_data_plan *plan, int array, int dimension,
                                        enum loom_bound which)
{
    const struct plan_entry *entry = entry_at(plan, array);
    return entry && is_below(plan, "dimension", dimension, entry->array->rank) &&
                   is_below(plan, "bound", (int)which, N_BOUNDS)
               ? loom_ast_expr_copy(entry->dimensions[dimension].bounds[which])
               : NULL;
}
