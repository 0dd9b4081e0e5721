/* Each launch is one construct, whose grid is a box of collapsed loops. */
#include "emit/offload.h"

#include "emit/c_body.h"
#include "emit/c_locals.h"
#include "emit/device_c.h"
#include "text/c_expr.h"
#include "text/c_name.h"

struct offload offload_make(loom_ctx *ctx, const loom_kernel *kernel, bool is_openacc,
                            bool explains, bool is_serial)
{
    struct offload offload = {
        device_program_make(ctx, kernel,
                            (struct device_traits){.folds_axes = true, .is_serial = is_serial}),
        .explains = explains};
    const struct data_plan plan = offload.program.plan;
    offload.region = data_region_make(ctx, plan, is_openacc);
    for (size_t i = 0; i < plan.n; i++) {
        const struct argument *array = plan.arrays[i].array;
        if (array->origin == ORIGIN_LOCAL)
            LIST_PUSH(ctx, offload.locals, array);
        if (array->origin == ORIGIN_LOCAL && array->rank > 0)
            LIST_PUSH(ctx, offload.on_heap, array);
    }
    return offload;
}

loom_printer *print_offload_macros(loom_printer *p)
{
    p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_min, p);
    p = loom_ast_expr_op_type_print_macro(loom_ast_expr_op_max, p);
    return loom_ast_expr_op_type_print_macro(loom_ast_expr_op_fdiv_q, p);
}

loom_printer *print_offload_preamble(loom_printer *p, const struct offload *offload)
{
    if (p && offload->on_heap.n > 0)
        put_heap_functions(p);
    return print_offload_macros(p);
}

static bool is_host_iterator(const struct offload *offload, const struct input *input)
{
    return input->value && !signature_find(&offload->program.kernel->signature, input->name);
}

static void put_number_clause(loom_printer *p, const char *opening, int64_t number)
{
    put_text(p, opening);
    put_int(p, number);
    put_char(p, ')');
}

static void put_directive(loom_printer *p, const struct offload *offload,
                          const struct launch *launch)
{
    const struct data_region *region = &offload->region;
    if (launch->n_axes == 0)
        put_pragma(p, region, "target", "parallel num_gangs(1)");
    else
        put_pragma(p, region, "target teams distribute parallel for", "parallel loop gang vector");
    /* clang warns that it cannot vectorize collapsed loops. */
    if (!region->is_openacc && launch->n_axes == 1 && launch->body->type == loom_ast_node_user)
        put_text(p, " simd");
    if (launch->n_axes > 1)
        put_number_clause(p, " collapse(", (int64_t)launch->n_axes);
    if (launch->n_axes > 0 && offload->program.kernel->device.group[0])
        put_number_clause(p, region->is_openacc ? " vector_length(" : " thread_limit(",
                          (int64_t)launch->group_size[0] * launch->group_size[1] *
                              launch->group_size[2]);
    /* Unless told otherwise, GCC copies these back after each construct. */
    for (size_t i = 0; region->is_openacc && i < launch->n_inputs; i++)
        if (is_host_iterator(offload, &launch->inputs[i])) {
            put_text(p, " firstprivate(");
            put_c_name(p, launch->inputs[i].name);
            put_char(p, ')');
        }
    put_construct_clauses(p, region, launch->body);
}

static void put_grid_loop(loom_printer *p, const struct grid_axis *axis)
{
    put_indent(p);
    put_text(p, "for (int64_t ");
    put_c_name(p, axis->name);
    put_text(p, " = ");
    put_c_expr(p, axis->low);
    put_text(p, "; ");
    put_c_name(p, axis->name);
    put_text(p, axis->end->n_args > 2 ? " < (" : " < ");
    put_c_expr(p, axis->end);
    put_text(p, axis->end->n_args > 2 ? "); " : "; ");
    put_c_name(p, axis->name);
    put_text(p, " += 1)\n");
}

static loom_printer *print_statement(loom_printer *p, loom_ast_print_options *options,
                                     loom_ast_node *node, void *unused)
{
    (void)unused;
    loom_ast_print_options_free(options);
    put_c_body(p, node);
    return printer_finish(p);
}

static loom_printer *print_launch(loom_printer *p, loom_ast_print_options *options,
                                  loom_ast_node *node, void *data)
{
    const struct offload *offload = data;
    const struct launch *launch = launch_of_call(node);
    loom_ast_print_options_free(options);
    put_indent(p);
    open_brace(p);
    if (offload->explains)
        put_comment_lines(p, launch->notes);
    for (size_t i = 0; i < launch->n_inputs; i++)
        if (is_host_iterator(offload, &launch->inputs[i])) {
            put_indent(p);
            put_text(p, "const int64_t ");
            put_c_name(p, launch->inputs[i].name);
            put_text(p, " = ");
            put_c_expr(p, launch->inputs[i].value);
            put_text(p, ";\n");
        }
    put_directive(p, offload, launch);
    for (size_t k = launch->n_axes; k-- > 0;)
        put_grid_loop(p, &launch->axes[k]);
    put_indent(p);
    open_brace(p);
    put_device_variables(p, launch, "");
    loom_ast_print_options *hooks = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(p->ctx), print_statement, NULL);
    p = loom_ast_node_print(launch->body, printer_finish(p), hooks);
    for (size_t i = 0; p && i < 2; i++)
        close_brace(p, "\n");
    return printer_finish(p);
}

loom_printer *print_offload(loom_printer *p, struct offload *offload)
{
    if (!p)
        return NULL;
    loom_ast_node *host = offload->program.host;
    put_locals(p, offload->locals, offload->on_heap, host);
    put_region_start(p, &offload->region);
    p = loom_ast_node_print(host, p,
                            loom_ast_print_options_set_print_user(
                                loom_ast_print_options_alloc(host->ctx), print_launch, offload));
    if (p) {
        put_region_end(p, &offload->region);
        put_locals_end(p, offload->locals, offload->on_heap);
    }
    return printer_finish(p);
}
