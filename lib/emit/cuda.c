#include "emit/cuda.h"

#include "emit/c_body.h"
#include "emit/c_file.h"
#include "emit/data_region.h"
#include "emit/device_c.h"
#include "emit/host.h"
#include "emit/offload.h"
#include "map/names.h"
#include "map/widths.h"
#include "text/c_expr.h"
#include "text/c_name.h"

enum { MAX_THREADS_ALONG_Z = 64 };

struct cuda_file {
    const loom_kernel *kernel;
    unsigned flags;
    bool is_serial;
    struct device_program program;
    const char *prefix; /* of the names of the device's functions */
};

static void put_argument(loom_printer *p, const struct device_program *program,
                         const struct input *input)
{
    put_char(p, '(');
    put_text(p, type_name(portable_type(input->type)));
    if (input->value) {
        put_text(p, input->value->n_args ? ")(" : ")");
        put_c_expr(p, input->value);
        put_text(p, input->value->n_args ? ")" : "");
    } else if (program->plan.arrays[input->array].array->memory == MEMORY_DEVICE) {
        put_text(p, " *)");
        put_c_name(p, input->name);
    } else {
        put_text(p, " *)loom_call.buffer(");
        put_int(p, (int64_t)input->array);
        put_char(p, ')');
    }
}

static loom_printer *print_launch(loom_printer *p, loom_ast_print_options *options,
                                  loom_ast_node *node, void *data)
{
    const struct cuda_file *file = data;
    const struct launch *launch = launch_of_call(node);
    loom_ast_print_options_free(options);
    put_indent(p);
    open_brace(p);
    put_indent(p);
    for (size_t along = 0; along < GRID_AXES; along++) {
        put_text(p, along ? ", loom_cuda_1::groups(" : "const dim3 loom_grid(loom_cuda_1::groups(");
        put_c_expr(p, node->expr->args[1 + along]);
        put_text(p, ", ");
        put_int(p, launch->group_size[along]);
        put_char(p, ')');
    }
    for (size_t along = 0; along < GRID_AXES; along++) {
        put_text(p, along ? ", " : "), loom_group(");
        put_int(p, launch->group_size[along]);
    }
    put_text(p, ");\n");
    put_indent(p);
    put_text(p, file->prefix);
    put_int(p, (int64_t)launch->number);
    put_text(p, "<<<loom_grid, loom_group>>>(");
    for (size_t i = 0; i < launch->n_inputs; i++) {
        put_text(p, i ? ", " : "");
        put_argument(p, &file->program, &launch->inputs[i]);
    }
    put_text(p, ");\n");
    put_indent(p);
    put_text(p, "if (!loom_call.launched())\n");
    put_indent(p);
    put_text(p, "  return;\n");
    close_brace(p, "\n");
    return printer_finish(p);
}

static void put_section(loom_printer *p, const struct array_plan *plan)
{
    if (plan->array->memory == MEMORY_DEVICE) {
        put_text(p, "    {nullptr, 0, 0, {}},\n");
        return;
    }
    put_text(p, "    {");
    if (plan->array->origin == ORIGIN_LOCAL)
        put_text(p, "nullptr");
    else
        put_c_name(p, plan->array->id);
    put_text(p, ", ");
    put_int(p, (int64_t)type_bytes(plan->array->type));
    put_text(p, plan->copies_in ? ", loom_cuda_1::COPY_IN" : ", 0");
    put_text(p, plan->copies_out ? " | loom_cuda_1::COPY_OUT" : "");
    put_text(p, plan->array->has_row_pointers ? " | loom_cuda_1::ROW_POINTERS, {" : ", {");
    put_host_axes(p, plan);
    put_text(p, "}},\n");
}

/* C++ has no arrays of variable size, so each array is a pointer to its first element. */
static void put_outer_function(loom_printer *p, const struct signature *signature,
                               const loom_id *inner)
{
    put_text(p, "\nextern \"C\" void ");
    put_text(p, signature->name->name);
    const char *separator = "(";
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->value)
            continue;
        put_text(p, separator);
        put_text(p, argument->is_const && argument->rank ? "const " : "");
        put_text(p, type_name(argument->type));
        put_text(p, argument->has_row_pointers ? " **" : argument->rank ? " *" : " ");
        put_c_name(p, argument->id);
        separator = ", ";
    }
    put_text(p, *separator == '(' ? "(void)\n{\n  " : ")\n{\n  ");
    put_text(p, inner->name);
    put_char(p, '(');
    for (size_t i = 0; i < signature->n; i++) {
        put_text(p, i ? ", " : "");
        if (signature->arguments[i].value)
            put_c_typed(p, signature->arguments[i].value, NULL);
        else
            put_c_name(p, signature->arguments[i].id);
    }
    put_text(p, ");\n}\n");
}

static loom_printer *print_host(loom_printer *p, struct cuda_file *file, const loom_id *inner)
{
    const struct device_program *program = &file->program;
    if (!p)
        return NULL;
    p->ranges.is_all_wide = true;
    put_host_head(p, &program->kernel->signature, inner);
    put_host_checks(p, program, "loom_cuda_1::accepts");
    put_text(p, "  loom_cuda_1::call loom_call;\n  if (!loom_call.begin({\n");
    for (size_t i = 0; i < program->plan.n; i++)
        put_section(p, &program->plan.arrays[i]);
    put_text(p, "  }))\n    return;\n");
    loom_ast_print_options *hooks = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(p->ctx), print_launch, file);
    p = loom_ast_node_print(program->host, loom_printer_indent(printer_finish(p), 2), hooks);
    p = loom_printer_print_str(loom_printer_indent(p, -2), "  loom_call.end();\n}\n");
    if (p)
        put_outer_function(p, &program->kernel->signature, inner);
    return printer_finish(p);
}

static void *write_file(loom_ctx *ctx, const void *request)
{
    struct cuda_file file = *(const struct cuda_file *)request;
    if (file.flags & ~(unsigned)loom_source_explain)
        ctx_fail(ctx, loom_error_invalid, "%u is not a sum of known flags", file.flags);
    host_check_arrays(ctx, file.kernel, "CUDA", true);
    file.program = device_program_make(
        ctx, file.kernel, (struct device_traits){true, true, true, TYPE_LONG, file.is_serial});
    for (size_t i = 0; i < file.program.n_launches; i++)
        if (file.program.launches[i]->group_size[2] > MAX_THREADS_ALONG_Z)
            ctx_fail(ctx, loom_error_invalid, "in CUDA, a group has at most %d threads along z",
                     MAX_THREADS_ALONG_Z);
    file.prefix = text_format(ctx, "loom_%s_dispatch_", file.kernel->signature.name->name);
    const loom_id *inner = c_inner_name(ctx, &file.kernel->signature);

    loom_printer *p = loom_printer_print_str(
        device_printer(ctx),
        "// Compile with nvcc. Add -fmad=false to get the same bits as from plain C.\n");
    if (p && (file.flags & loom_source_explain) && file.kernel->notes)
        put_comment_lines(p, file.kernel->notes);
    p = print_offload_macros(loom_printer_print_str(p, cuda_support));
    for (size_t i = 0; i < file.program.n_launches; i++)
        p = print_device_function(p, DIALECT_CUDA, &file.program, file.program.launches[i],
                                  file.prefix);
    return printer_into_text(print_host(p, &file, inner));
}

char *cuda_write(const loom_kernel *kernel, unsigned flags)
{
    struct cuda_file file = {.kernel = kernel, .flags = flags};
    return device_call(kernel, device_options(kernel->ctx), signature_width(&kernel->signature), 0,
                       write_file, &file, &file.is_serial);
}
