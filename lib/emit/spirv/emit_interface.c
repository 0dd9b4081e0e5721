/*
 * How an entry point gets its inputs, its arrays and its place in the grid. A kernel has
 * parameters, and a shader has a uniform block. Both grow as the code asks for inputs.
 */
#include <stdio.h>

#include "emit/spirv/emitter.h"

/* What every device takes: 16 KiB of uniforms; 1024 bytes of parameters, or 256 if embedded. */
enum { MAX_SHADER_INPUTS = 2048, MAX_KERNEL_INPUTS = 128, MAX_EMBEDDED_INPUTS = 32 };

static void add_to_interface(struct emitter *e, spirv_id variable)
{
    for (size_t i = 0; i < e->entry.interface.n; i++)
        if (e->entry.interface.at[i] == variable)
            return;
    LIST_PUSH(e->ctx, e->entry.interface, variable);
}

static void use_resource(struct emitter *e, spirv_id variable)
{
    if (e->target->version >= 14)
        add_to_interface(e, variable);
}

static void define_resource(struct emitter *e, spirv_id variable, SpvStorageClass storage,
                            spirv_id block, size_t binding)
{
    module_variable(&e->module, variable, storage, block);
    module_decorate(&e->module, WORDS(variable, SpvDecorationDescriptorSet, 0));
    module_decorate(&e->module, WORDS(variable, SpvDecorationBinding, (uint32_t)binding));
}

static spirv_id block_type(struct emitter *e, struct words members, SpvDecoration decoration)
{
    return module_add(&e->module, (struct key){.op = SpvOpTypeStruct,
                                               .operands = members,
                                               .layout = {INPUT_BYTES, decoration}});
}

void emit_entry_start(struct emitter *e, struct grid grid)
{
    e->node = grid.root;
    e->entry = (struct entry_state){.function = function_start(&e->module), .grid = grid};
}

const struct entry_point *emit_entry_finish(struct emitter *e, size_t number)
{
    struct entry_state *state = &e->entry;
    char name[32];
    const int length = snprintf(name, sizeof name, "dispatch_%zu", number);
    struct entry_point entry = {.number = number,
                                .name = store_copy(e->ctx, name, (size_t)length + 1),
                                .n_inputs = state->inputs.n,
                                .inputs = STORE_LIST(e->ctx, state->inputs)};
    uint32_t group[GRID_AXES];
    for (size_t axis = 0; axis < GRID_AXES; axis++)
        group[axis] = (uint32_t)(entry.group_size[axis] = grid_group_size(&state->grid, axis));
    if (state->input_block) {
        const spirv_id block = block_type(e, LIST_WORDS(state->input_types), SpvDecorationBlock);
        define_resource(e, state->input_block, SpvStorageClassUniform, block, INPUT_BINDING);
        use_resource(e, state->input_block);
    }
    const spirv_id id = state->function.id;
    module_entry_point(&e->module, id, name, LIST_WORDS(state->interface));
    if (e->target->is_kernel)
        put_instruction(e->ctx, &e->module.modes, SpvOpExecutionMode,
                        WORDS(id, SpvExecutionModeContractionOff), NO_WORDS);
    else
        put_instruction(e->ctx, &e->module.modes, SpvOpExecutionMode,
                        WORDS(id, SpvExecutionModeLocalSize), (struct words){GRID_AXES, group});
    function_finish(&state->function);
    return store_copy(e->ctx, &entry, sizeof entry);
}

static spirv_id load_uniform(struct emitter *e, spirv_id type, size_t position)
{
    struct spirv_function *f = &e->entry.function;
    if (!e->entry.input_block)
        e->entry.input_block = module_new_id(&e->module);
    const spirv_id member = emit_integer_constant(e, TYPE_INT, (int64_t)position).id;
    const spirv_id pointer = function_append(
        f, &f->prologue, SpvOpAccessChain, module_pointer(&e->module, SpvStorageClassUniform, type),
        WORDS(e->entry.input_block, member));
    return function_append(f, &f->prologue, SpvOpLoad, type, WORDS(pointer));
}

static bool is_same_input(const struct input *a, const struct input *b)
{
    if (!a->value || !b->value)
        return a->value == b->value && a->array == b->array;
    return a->type == b->type && loom_ast_expr_is_equal(a->value, b->value) == loom_bool_true;
}

static spirv_id receive(struct emitter *e, struct input input, spirv_id type)
{
    struct entry_state *state = &e->entry;
    for (size_t i = 0; i < state->inputs.n; i++)
        if (is_same_input(&state->inputs.at[i], &input))
            return state->input_values.at[i];
    const size_t most = !e->target->is_kernel    ? MAX_SHADER_INPUTS
                        : e->target->is_embedded ? MAX_EMBEDDED_INPUTS
                                                 : MAX_KERNEL_INPUTS;
    if (state->inputs.n == most) {
        char text[96];
        snprintf(text, sizeof text, "needs more than the %zu inputs of an entry point", most);
        emitter_refuse(e, loom_error_limit, text);
    }
    const spirv_id id = e->target->is_kernel ? function_parameter(&state->function, type)
                                             : load_uniform(e, type, state->inputs.n);
    if (e->target->is_kernel && !input.value)
        module_decorate(&e->module, WORDS(id, SpvDecorationFuncParamAttr,
                                          SpvFunctionParameterAttributeNoAlias));
    LIST_PUSH(e->ctx, state->inputs, input);
    LIST_PUSH(e->ctx, state->input_types, type);
    LIST_PUSH(e->ctx, state->input_values, id);
    return id;
}

struct value emit_input(struct emitter *e, loom_ast_expr *value, enum scalar_type type)
{
    return (struct value){receive(e, (struct input){value, type, 0}, emit_type(e, type)), type};
}

struct value emit_builtin(struct emitter *e, enum builtin builtin, size_t axis)
{
    struct module *m = &e->module;
    const bool is_kernel = e->target->is_kernel;
    const enum scalar_type type = is_kernel && e->target->pointer_bits == 64 ? TYPE_LONG : TYPE_INT;
    const spirv_id element = emit_type(e, type);
    const spirv_id vector = module_type(m, SpvOpTypeVector, WORDS(element, GRID_AXES));
    spirv_id *variable = &e->builtins[builtin];
    if (!*variable) {
        const SpvBuiltIn size = is_kernel ? SpvBuiltInGlobalSize : SpvBuiltInNumWorkgroups;
        *variable = module_new_id(m);
        module_variable(m, *variable, SpvStorageClassInput, vector);
        module_decorate(m, WORDS(*variable, SpvDecorationBuiltIn,
                                 builtin == BUILTIN_SIZE ? size : SpvBuiltInGlobalInvocationId));
    }
    add_to_interface(e, *variable);
    const spirv_id all = emit(e, SpvOpLoad, vector, WORDS(*variable));
    const struct value value = {emit(e, SpvOpCompositeExtract, element, WORDS(all, (uint32_t)axis)),
                                type};
    if (is_kernel || builtin != BUILTIN_SIZE)
        return value;
    return emit_binary(e, SpvOpIMul, value,
                       emit_integer_constant(e, type, grid_group_size(&e->entry.grid, axis)));
}

static SpvStorageClass array_storage(const loom_spirv_target *target)
{
    if (target->is_physical)
        return target->is_kernel ? SpvStorageClassCrossWorkgroup
                                 : SpvStorageClassPhysicalStorageBuffer;
    return target->version >= 13 ? SpvStorageClassStorageBuffer : SpvStorageClassUniform;
}

static spirv_id buffer_type(struct emitter *e, enum scalar_type type)
{
    const spirv_id elements =
        module_add(&e->module, (struct key){.op = SpvOpTypeRuntimeArray,
                                            .operands = WORDS(emit_type(e, type)),
                                            .layout.stride = (uint32_t)type_bytes(type)});
    const bool is_uniform = array_storage(e->target) == SpvStorageClassUniform;
    return block_type(e, WORDS(elements),
                      is_uniform ? SpvDecorationBufferBlock : SpvDecorationBlock);
}

static spirv_id buffer_variable(struct emitter *e, size_t array)
{
    const struct array_plan *plan = &e->plan.arrays[array];
    spirv_id *variable = &e->buffers[array];
    if (!*variable) {
        *variable = module_new_id(&e->module);
        define_resource(e, *variable, array_storage(e->target), buffer_type(e, plan->array->type),
                        FIRST_ARRAY_BINDING + array);
        module_decorate(&e->module, WORDS(*variable, SpvDecorationRestrict));
        if (plan->array->is_const)
            module_decorate(&e->module, WORDS(*variable, SpvDecorationNonWritable));
    }
    use_resource(e, *variable);
    return *variable;
}

spirv_id emit_element(struct emitter *e, size_t array, struct value index)
{
    const enum scalar_type type = e->plan.arrays[array].array->type;
    const SpvStorageClass storage = array_storage(e->target);
    const spirv_id pointer = module_pointer(&e->module, storage, emit_type(e, type));
    const struct input address = {.array = array};
    if (target_has_buffer_addresses(e->target) && e->target->version < 15 &&
        !target_allows(e->target, loom_spirv_extension, PHYSICAL_BUFFER_EXTENSION))
        emitter_refuse(e, loom_error_invalid,
                       "needs buffer addresses, but the target has neither SPIR-V 1.5 nor "
                       "the extension " PHYSICAL_BUFFER_EXTENSION);
    if (e->target->is_kernel)
        return emit(e, SpvOpInBoundsPtrAccessChain, pointer,
                    WORDS(receive(e, address, pointer), index.id));
    const spirv_id buffer =
        e->target->is_physical
            ? receive(e, address, module_pointer(&e->module, storage, buffer_type(e, type)))
            : buffer_variable(e, array);
    return emit(e, SpvOpAccessChain, pointer,
                WORDS(buffer, emit_integer_constant(e, TYPE_INT, 0).id, index.id));
}

struct value emit_load(struct emitter *e, spirv_id pointer, enum scalar_type type)
{
    struct spirv_function *f = &e->entry.function;
    const struct words operands =
        WORDS(pointer, SpvMemoryAccessAlignedMask, (uint32_t)type_bytes(type));
    return (struct value){function_append(f, &f->body, SpvOpLoad, emit_type(e, type), operands),
                          type};
}

void emit_store(struct emitter *e, spirv_id pointer, struct value value)
{
    function_do(
        &e->entry.function, SpvOpStore,
        WORDS(pointer, value.id, SpvMemoryAccessAlignedMask, (uint32_t)type_bytes(value.type)));
}
