/*
 * A program as a C file. As for the other targets, the function with the given prototype calls a
 * static one, in which the printer may escape names.
 */
#include <stdio.h>

#include "emit/c_file.h"
#include "emit/host.h"
#include "emit/spirv/program.h"
#include "text/c_expr.h"
#include "text/c_name.h"

enum { WORDS_PER_LINE = 8 };

/* Writes the start of a call of the target's runtime library. */
static void put_call(loom_printer *p, const loom_spirv_program *program, const char *name)
{
    put_text(p, "loom_");
    put_text(p, target_api(program->target));
    put_char(p, '_');
    put_text(p, name);
    put_char(p, '(');
}

static void put_item(loom_printer *p, int64_t value)
{
    put_int(p, value);
    put_text(p, ", ");
}

static void put_input(loom_printer *p, const struct input *input)
{
    const char *member = input->type == TYPE_FLOAT                    ? "{.f = ("
                         : input->type == TYPE_DOUBLE                 ? "{.d = ("
                         : type_bytes(input->type) == sizeof(int64_t) ? "{.l = ("
                                                                      : "{.i = (int32_t)(";
    put_char(p, '{');
    put_item(p, input->value ? (int64_t)type_bytes(input->type) : 0);
    put_text(p, input->value ? member : "{.i = (");
    if (input->value)
        put_c_expr(p, input->value);
    else
        put_int(p, (int64_t)input->array);
    put_text(p, ")}}");
}

static void put_inputs(loom_printer *p, const struct launch *entry, size_t n)
{
    put_item(p, (int64_t)n);
    put_text(p, n ? "(const struct loom_run_input[]){" : "0");
    for (size_t i = 0; i < n; i++) {
        put_text(p, i ? ",\n" : "\n");
        put_indent(p);
        put_text(p, "    ");
        put_input(p, &entry->inputs[i]);
    }
    put_text(p, n ? "}" : "");
}

static loom_printer *print_dispatch(loom_printer *p, loom_ast_print_options *options,
                                    loom_ast_node *node, void *program)
{
    const struct launch *entry = launch_of_call(node);
    loom_ast_print_options_free(options);
    put_indent(p);
    put_call(p, program, "dispatch");
    put_text(p, "&(const struct loom_run_dispatch){\n");
    put_indent(p);
    put_text(p, "  ");
    put_item(p, (int64_t)entry->number);
    for (size_t axis = 0; axis < GRID_AXES; axis++) {
        put_text(p, axis ? ", " : "{");
        put_int(p, entry->group_size[axis]);
    }
    for (size_t axis = 0; axis < GRID_AXES; axis++) {
        put_text(p, axis ? ", " : "}, {");
        put_c_expr(p, node->expr->args[1 + axis]);
    }
    put_text(p, "}, ");
    put_inputs(p, entry, target_count_inputs(((const loom_spirv_program *)program)->target, entry));
    put_text(p, "});\n");
    return printer_finish(p);
}

static void put_section(loom_printer *p, const struct array_plan *plan)
{
    put_text(p, "    {");
    if (plan->array->origin == ORIGIN_LOCAL)
        put_char(p, '0');
    else
        put_c_name(p, plan->array->id);
    put_text(p, ", ");
    put_item(p, (int64_t)type_bytes(plan->array->type));
    put_text(p, plan->copies_in ? "loom_run_copy_in" : "0");
    put_text(p, plan->copies_out ? " | loom_run_copy_out" : "");
    put_text(p, plan->array->has_row_pointers ? " | loom_run_row_pointers, " : ", ");
    put_item(p, (int64_t)plan->array->rank);
    put_text(p, plan->array->rank ? "(const struct loom_run_axis[]){" : "0");
    put_host_axes(p, plan);
    put_text(p, plan->array->rank ? "}},\n" : "},\n");
}

char *host_statements(const loom_spirv_program *program)
{
    loom_ctx *ctx = program->kernel->ctx;
    /* Unlike macros, functions do not double the text at each level. */
    loom_printer *p = loom_printer_to_str(ctx);
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_min, "loom_run_min");
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_max, "loom_run_max");
    p = loom_ast_expr_op_type_set_print_name(p, loom_ast_expr_op_fdiv_q, "loom_run_floord");
    if (!p)
        return NULL;
    p->ranges.is_all_wide = true;
    const struct data_plan plan = program->device.plan;
    put_host_checks(p, &program->device,
                    program->opencl_c ? "loom_opencl_accepts" : "loom_vulkan_accepts");
    put_text(p, plan.n ? "  const struct loom_run_section loom_sections[] = {\n" : "");
    for (size_t i = 0; i < plan.n; i++)
        put_section(p, &plan.arrays[i]);
    put_text(p, plan.n ? "  };\n  " : "  ");
    put_call(p, program, program->opencl_c ? "begin_v2" : "begin");
    put_text(p, program->opencl_c ? "&loom_module, loom_source, " : "&loom_module, ");
    put_text(p, plan.n ? "loom_sections);\n" : "0);\n");
    loom_ast_print_options *hooks = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(ctx), print_dispatch, (void *)program);
    p = loom_ast_node_print(program->device.host, loom_printer_indent(printer_finish(p), 2), hooks);
    if (!p)
        return NULL;
    put_text(p, "  ");
    put_call(p, program, "end");
    put_text(p, ");\n");
    return printer_into_text(printer_finish(p));
}

static void put_module(loom_printer *p, const loom_spirv_program *program)
{
    put_text(p, "  static const unsigned loom_words[] = {");
    for (size_t i = 0; i < program->module.n; i++) {
        char word[sizeof " 0x12345678,"];
        snprintf(word, sizeof word, " 0x%08x,", (unsigned)program->module.at[i]);
        put_text(p, i % WORDS_PER_LINE ? "" : "\n   ");
        put_text(p, word);
    }
    put_text(p, "\n  };\n  static const struct loom_run_module loom_module = {loom_words, ");
    put_item(p, (int64_t)program->module.n);
    put_item(p, (int64_t)program->device.n_launches);
    put_item(p, (int64_t)program->device.plan.n);
    put_int(p, program->target->api_version);
    put_text(p, "};\n");
}

/* A string for each line, since C limits their length. */
static void put_opencl_c(loom_printer *p, const char *text)
{
    put_text(p, "  static const char *const loom_source[] = {\n");
    while (*text) {
        put_text(p, "    \"");
        for (; *text && *text != '\n'; text++) {
            put_text(p,
                     *text == '"' || *text == '\\' || (*text == '?' && text[1] == '?') ? "\\" : "");
            put_char(p, *text);
        }
        put_text(p, "\\n\",\n");
        text += *text == '\n';
    }
    put_text(p, "    0\n  };\n");
}

char *program_source(loom_ctx *ctx, const loom_spirv_program *program)
{
    const struct signature *signature = &program->kernel->signature;
    const loom_id *inner = c_inner_name(ctx, signature);
    loom_printer *p =
        loom_printer_print_str(loom_printer_to_str(ctx), "#include <polyloom/runtime.h>\n");
    if (!p)
        return NULL;
    put_c_include(p, signature);
    put_host_head(p, signature, inner);
    put_module(p, program);
    if (program->opencl_c)
        put_opencl_c(p, program->opencl_c);
    put_text(p, program->host_code);
    put_text(p, "}\n\n");
    put_c_outer_function(p, signature, inner);
    return printer_into_text(printer_finish(p));
}
