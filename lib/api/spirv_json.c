/* A program as JSON. doc/spirv.md describes the format. */
#include "emit/spirv/program.h"
#include "text/json.h"

static void put_array(loom_printer *p, const loom_spirv_program *program, size_t number)
{
    const struct array_plan *plan = &program->device.plan.arrays[number];
    json_open(p, NULL, '{');
    json_string(p, "name", plan->array->id->name);
    json_string(p, "type", type_name(plan->array->type));
    if (!program->target->is_physical)
        json_int(p, "binding", (int64_t)(FIRST_ARRAY_BINDING + number));
    json_bool(p, "copy_in", plan->copies_in);
    json_bool(p, "copy_out", plan->copies_out);
    json_open(p, "section", '[');
    for (size_t k = 0; k < plan->array->rank; k++) {
        const struct axis_plan *axis = &plan->axes[k];
        json_open(p, NULL, '{');
        json_expr(p, "offset", axis->offset);
        json_expr(p, "count", axis->count);
        json_expr(p, "stride", axis->stride);
        put_char(p, '}');
    }
    put_text(p, "]}");
}

static void put_entry_point(loom_printer *p, const loom_spirv_program *program,
                            const struct launch *entry)
{
    json_open(p, NULL, '{');
    json_string(p, "name", entry->name);
    json_open(p, "group_size", '[');
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        json_int(p, NULL, entry->group_size[axis]);
    put_char(p, ']');
    json_bool(p, "needs_group_size", entry->is_cooperative);
    json_open(p, "inputs", '[');
    for (size_t i = 0; i < target_count_inputs(program->target, entry); i++) {
        const struct input *input = &entry->inputs[i];
        json_open(p, NULL, '{');
        if (input->value) {
            json_string(p, "type", type_name(input->type));
            json_expr(p, "value", input->value);
        } else {
            json_string(p, "array", program->device.plan.arrays[input->array].array->id->name);
        }
        if (!program->target->is_kernel)
            json_int(p, "offset", (int64_t)(i * INPUT_BYTES));
        put_char(p, '}');
    }
    put_text(p, "]}");
}

char *loom_spirv_program_to_json(loom_spirv_program *program)
{
    loom_printer *p = program ? loom_printer_to_str(program->kernel->ctx) : NULL;
    if (!p)
        return NULL;
    json_open(p, NULL, '{');
    json_string(p, "function", program->kernel->signature.name->name);
    json_string(p, "api", target_api(program->target));
    json_int(p, "api_version", program->target->api_version);
    json_int(p, "parameter_bits", program->device.parameter_width);
    if (!program->target->is_kernel)
        json_int(p, "input_binding", INPUT_BINDING);
    json_open(p, "arrays", '[');
    for (size_t i = 0; i < program->device.plan.n; i++)
        put_array(p, program, i);
    put_char(p, ']');
    json_open(p, "entry_points", '[');
    for (size_t i = 0; i < program->device.n_launches; i++)
        put_entry_point(p, program, program->device.launches[i]);
    put_char(p, ']');
    json_node(p, "host", program->device.host);
    put_char(p, '}');
    return printer_into_text(printer_finish(p));
}
