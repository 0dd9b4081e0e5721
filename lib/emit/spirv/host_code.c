/*
 * A program as a C file. As for the other targets, the function with the given prototype calls a
 * static one, in which the printer may escape names.
 */
#include <stdio.h>

#include "emit/c_file.h"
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
    static const char *const members[N_TYPES] = {[TYPE_INT] = "{.i = (int32_t)(",
                                                 [TYPE_LONG] = "{.l = (",
                                                 [TYPE_FLOAT] = "{.f = (",
                                                 [TYPE_DOUBLE] = "{.d = ("};
    put_char(p, '{');
    put_item(p, input->value ? (int64_t)type_bytes(input->type) : 0);
    put_text(p, input->value ? members[input->type] : "{.i = (");
    if (input->value)
        put_c_expr(p, input->value);
    else
        put_int(p, (int64_t)input->array);
    put_text(p, ")}}");
}

static void put_inputs(loom_printer *p, const struct entry_point *entry)
{
    put_item(p, (int64_t)entry->n_inputs);
    put_text(p, entry->n_inputs ? "(const struct loom_run_input[]){" : "0");
    for (size_t i = 0; i < entry->n_inputs; i++) {
        put_text(p, i ? ",\n" : "\n");
        put_indent(p);
        put_text(p, "    ");
        put_input(p, &entry->inputs[i]);
    }
    put_text(p, entry->n_inputs ? "}" : "");
}

static loom_printer *print_dispatch(loom_printer *p, loom_ast_print_options *options,
                                    loom_ast_node *node, void *program)
{
    const struct entry_point *entry = dispatched_entry_point(node);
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
    put_inputs(p, entry);
    put_text(p, "});\n");
    return printer_finish(p);
}

static void put_section(loom_printer *p, const struct array_plan *plan)
{
    put_text(p, "    {");
    put_c_name(p, plan->array->id);
    put_text(p, ", ");
    put_item(p, (int64_t)type_bytes(plan->array->type));
    put_text(p, plan->copies_in ? "loom_run_copy_in" : "0");
    put_text(p, plan->copies_out ? " | loom_run_copy_out" : "");
    put_text(p, plan->array->has_row_pointers ? " | loom_run_row_pointers, " : ", ");
    put_item(p, (int64_t)plan->array->rank);
    put_text(p, "(const struct loom_run_axis[]){");
    for (size_t k = 0; k < plan->array->rank; k++) {
        const struct axis_plan *axis = &plan->axes[k];
        const loom_ast_expr *const parts[] = {axis->offset, axis->count, axis->stride,
                                              axis->extent};
        put_text(p, k ? ",\n      " : "\n      ");
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            put_text(p, i ? ", " : "{");
            if (parts[i])
                put_c_expr(p, parts[i]);
            else
                put_char(p, '0');
        }
        put_char(p, '}');
    }
    put_text(p, "}},\n");
}

/* Comes before the sections are worked out, which might overflow. */
static void put_checks(loom_printer *p, const loom_spirv_program *program)
{
    const struct signature *signature = &program->kernel->signature;
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->rank)
            continue;
        if (program_limits(program, argument)) {
            put_text(p, "  if (!");
            put_call(p, program, "accepts");
            put_char(p, '"');
            put_c_name(p, argument->id);
            put_text(p, "\", ");
            put_c_name(p, argument->id);
            put_text(p, ", ");
            put_int(p, program->parameter_width);
            put_text(p, "))\n    return;\n");
        } else if (!nest_mentions(program->host, argument->id)) {
            put_text(p, "  (void)");
            put_c_name(p, argument->id);
            put_text(p, ";\n");
        }
    }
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
    put_checks(p, program);
    put_text(p, program->plan.n ? "  const struct loom_run_section loom_sections[] = {\n" : "");
    for (size_t i = 0; i < program->plan.n; i++)
        put_section(p, &program->plan.arrays[i]);
    put_text(p, program->plan.n ? "  };\n  " : "  ");
    put_call(p, program, "begin");
    put_text(p, program->plan.n ? "&loom_module, loom_sections);\n" : "&loom_module, 0);\n");
    loom_ast_print_options *hooks = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(ctx), print_dispatch, (void *)program);
    p = loom_ast_node_print(program->host, loom_printer_indent(printer_finish(p), 2), hooks);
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
    put_item(p, (int64_t)program->n_entry_points);
    put_item(p, (int64_t)program->plan.n);
    put_int(p, program->target->api_version);
    put_text(p, "};\n");
}

static void put_inner_head(loom_printer *p, const struct signature *signature, const loom_id *name)
{
    put_text(p, "\nstatic void ");
    put_text(p, name->name);
    put_text(p, signature->n ? "(" : "(void");
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        put_text(p, i ? ", " : "");
        put_text(p, argument->rank                    ? "const void *"
                    : type_is_integer(argument->type) ? "int64_t "
                    : argument->type == TYPE_FLOAT    ? "float "
                                                      : "double ");
        put_c_name(p, argument->id);
    }
    put_text(p, ")\n{\n");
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
    put_inner_head(p, signature, inner);
    put_module(p, program);
    put_text(p, program->host_code);
    put_text(p, "}\n\n");
    put_c_outer_function(p, signature, inner);
    return printer_into_text(printer_finish(p));
}
