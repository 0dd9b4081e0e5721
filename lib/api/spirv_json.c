/* A program as JSON. doc/spirv.md describes the format. All names here are C identifiers. */
#include <stdlib.h>

#include "emit/spirv/program.h"
#include "text/printer.h"

/* Each of these writes the text before, which ends in a key, and then a value. */

static void put_name(loom_printer *p, const char *before, const char *name)
{
    put_text(p, before);
    put_char(p, '"');
    put_text(p, name);
    put_char(p, '"');
}

static void put_number(loom_printer *p, const char *before, size_t number)
{
    put_text(p, before);
    put_int(p, (int64_t)number);
}

static void put_flag(loom_printer *p, const char *before, bool flag)
{
    put_text(p, before);
    put_text(p, flag ? "true" : "false");
}

/* Takes json. */
static void put_json(loom_printer *p, const char *before, char *json)
{
    p->failed |= !json;
    put_text(p, before);
    put_text(p, json ? json : "");
    free(json);
}

static void put_array(loom_printer *p, const loom_spirv_program *program, size_t number)
{
    const struct array_plan *plan = &program->plan.arrays[number];
    put_name(p, number ? ",{\"name\":" : "{\"name\":", plan->array->id->name);
    put_name(p, ",\"type\":", type_name(plan->array->type));
    if (!program->target->is_physical)
        put_number(p, ",\"binding\":", FIRST_ARRAY_BINDING + number);
    put_flag(p, ",\"copy_in\":", plan->copies_in);
    put_flag(p, ",\"copy_out\":", plan->copies_out);
    put_text(p, ",\"section\":[");
    for (size_t k = 0; k < plan->array->rank; k++) {
        const struct axis_plan *axis = &plan->axes[k];
        put_json(p, k ? ",{\"offset\":" : "{\"offset\":", loom_ast_expr_to_json(axis->offset));
        put_json(p, ",\"count\":", loom_ast_expr_to_json(axis->count));
        put_json(p, ",\"stride\":", loom_ast_expr_to_json(axis->stride));
        put_char(p, '}');
    }
    put_text(p, "]}");
}

static void put_entry_point(loom_printer *p, const loom_spirv_program *program,
                            const struct entry_point *entry)
{
    put_name(p, entry->number ? ",{\"name\":" : "{\"name\":", entry->name);
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        put_number(p, axis ? "," : ",\"group_size\":[", (size_t)entry->group_size[axis]);
    put_text(p, "],\"inputs\":[");
    for (size_t i = 0; i < entry->n_inputs; i++) {
        const struct input *input = &entry->inputs[i];
        put_text(p, i ? ",{" : "{");
        if (input->value) {
            put_name(p, "\"type\":", type_name(input->type));
            put_json(p, ",\"value\":", loom_ast_expr_to_json(input->value));
        } else {
            put_name(p, "\"array\":", program->plan.arrays[input->array].array->id->name);
        }
        if (!program->target->is_kernel)
            put_number(p, ",\"offset\":", i * INPUT_BYTES);
        put_char(p, '}');
    }
    put_text(p, "]}");
}

char *loom_spirv_program_to_json(loom_spirv_program *program)
{
    loom_printer *p = program ? loom_printer_to_str(program->kernel->ctx) : NULL;
    if (!p)
        return NULL;
    put_name(p, "{\"function\":", program->kernel->signature.name->name);
    put_name(p, ",\"api\":", target_api(program->target));
    put_number(p, ",\"api_version\":", (size_t)program->target->api_version);
    put_number(p, ",\"parameter_bits\":", (size_t)program->parameter_width);
    if (!program->target->is_kernel)
        put_number(p, ",\"input_binding\":", INPUT_BINDING);
    put_text(p, ",\"arrays\":[");
    for (size_t i = 0; i < program->plan.n; i++)
        put_array(p, program, i);
    put_text(p, "],\"entry_points\":[");
    for (size_t i = 0; i < program->n_entry_points; i++)
        put_entry_point(p, program, program->entry_points[i]);
    put_json(p, "],\"host\":", loom_ast_node_to_json(program->host));
    put_char(p, '}');
    return printer_into_text(printer_finish(p));
}
