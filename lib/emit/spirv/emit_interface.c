/*
 * How an entry point gets its inputs, its arrays and its place in the grid. A kernel has
 * parameters, and a shader has a uniform block.
 */
#include "emit/spirv/emitter.h"
#include "map/names.h"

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

spirv_id emit_shared_variable(struct emitter *e, spirv_id type)
{
    const spirv_id variable = module_new_id(&e->module);
    module_variable(&e->module, variable, SpvStorageClassWorkgroup, type);
    use_resource(e, variable);
    return variable;
}

struct value emit_builtin(struct emitter *e, enum builtin builtin, size_t axis)
{
    static const SpvBuiltIn names[N_BUILTINS] = {[BUILTIN_THREAD] = SpvBuiltInGlobalInvocationId,
                                                 [BUILTIN_THREADS] = SpvBuiltInGlobalSize,
                                                 [BUILTIN_GROUP] = SpvBuiltInWorkgroupId,
                                                 [BUILTIN_GROUPS] = SpvBuiltInNumWorkgroups,
                                                 [BUILTIN_IN_GROUP] = SpvBuiltInLocalInvocationId};
    struct module *m = &e->module;
    const enum scalar_type type =
        e->target->is_kernel && e->target->pointer_bits == 64 ? TYPE_LONG : TYPE_INT;
    const spirv_id element = emit_type(e, type);
    const spirv_id vector = module_type(m, SpvOpTypeVector, WORDS(element, GRID_AXES));
    spirv_id *variable = &e->builtins[builtin];
    if (!*variable) {
        *variable = module_new_id(m);
        module_variable(m, *variable, SpvStorageClassInput, vector);
        module_decorate(m, WORDS(*variable, SpvDecorationBuiltIn, names[builtin]));
    }
    add_to_interface(e, *variable);
    const spirv_id all = emit(e, SpvOpLoad, vector, WORDS(*variable));
    return (struct value){emit(e, SpvOpCompositeExtract, element, WORDS(all, (uint32_t)axis)),
                          type};
}

struct value emit_grid_size(struct emitter *e, size_t axis)
{
    if (e->target->is_kernel)
        return emit_builtin(e, BUILTIN_THREADS, axis);
    return emit_binary(e, SpvOpIMul, emit_builtin(e, BUILTIN_GROUPS, axis),
                       emit_integer_constant(e, TYPE_INT, e->entry.launch->group_size[axis]));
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
                                            .layout.stride = type_bytes(type) == sizeof(int64_t)
                                                                 ? sizeof(int64_t)
                                                                 : sizeof(int32_t)});
    const bool is_uniform = array_storage(e->target) == SpvStorageClassUniform;
    return block_type(e, WORDS(elements),
                      is_uniform ? SpvDecorationBufferBlock : SpvDecorationBlock);
}

static spirv_id buffer_variable(struct emitter *e, size_t array)
{
    const struct array_plan *plan = &e->program->plan.arrays[array];
    spirv_id *variable = &e->buffers[array];
    if (!*variable) {
        *variable = module_new_id(&e->module);
        define_resource(e, *variable, array_storage(e->target), buffer_type(e, plan->array->type),
                        FIRST_ARRAY_BINDING + array);
        if (plan->array->is_const)
            module_decorate(&e->module, WORDS(*variable, SpvDecorationNonWritable));
    }
    use_resource(e, *variable);
    return *variable;
}

spirv_id emit_element(struct emitter *e, const loom_id *array, struct value index)
{
    const struct input *input = e->entry.launch->inputs;
    while (input->name != array)
        input++;
    const spirv_id pointer =
        module_pointer(&e->module, array_storage(e->target), emit_stored_type(e, input->type));
    if (e->target->is_kernel)
        return emit(e, SpvOpInBoundsPtrAccessChain, pointer,
                    WORDS(emit_name(e, array).id, index.id));
    const spirv_id buffer =
        e->target->is_physical ? emit_name(e, array).id : buffer_variable(e, input->array);
    return emit(e, SpvOpAccessChain, pointer,
                WORDS(buffer, emit_integer_constant(e, TYPE_INT, 0).id, index.id));
}

static spirv_id input_type(struct emitter *e, const struct input *input)
{
    /* Narrower arguments may let the values of the host's loops fit. */
    if (input->value && input->type == TYPE_LONG &&
        !signature_find(&e->program->kernel->signature, input->name))
        emitter_type_for(e, interval_of_width(WIDE_BITS));
    if (input->value)
        return emit_type(e, input->type);
    if (target_has_buffer_addresses(e->target) && e->target->version < 15 &&
        !target_allows(e->target, loom_spirv_extension, PHYSICAL_BUFFER_EXTENSION))
        emitter_refuse(e, loom_error_invalid,
                       "needs buffer addresses, but the target has neither SPIR-V 1.5 nor "
                       "the extension " PHYSICAL_BUFFER_EXTENSION);
    return module_pointer(&e->module, array_storage(e->target),
                          e->target->is_kernel ? emit_stored_type(e, input->type)
                                               : buffer_type(e, input->type));
}

static spirv_id load_uniform(struct emitter *e, spirv_id block, spirv_id type, size_t position)
{
    struct spirv_function *f = &e->entry.function;
    const spirv_id member = emit_integer_constant(e, TYPE_INT, (int64_t)position).id;
    const spirv_id pointer = function_append(
        f, &f->body, SpvOpAccessChain, module_pointer(&e->module, SpvStorageClassUniform, type),
        WORDS(block, member));
    return function_append(f, &f->body, SpvOpLoad, type, WORDS(pointer));
}

void emit_entry_start(struct emitter *e, const struct launch *launch)
{
    const bool is_kernel = e->target->is_kernel;
    e->node = launch->body;
    e->entry = (struct entry_state){function_start(&e->module), launch,
                                    .variables = SCRATCH(e->ctx, spirv_id, launch->n_variables)};
    memset(e->entry.variables, 0, launch->n_variables * sizeof(spirv_id));
    const size_t n = target_count_inputs(e->target, launch);
    const size_t most = !is_kernel               ? MAX_SHADER_INPUTS
                        : e->target->is_embedded ? MAX_EMBEDDED_INPUTS
                                                 : MAX_KERNEL_INPUTS;
    if (n > most)
        emitter_refuse(
            e, loom_error_limit,
            text_format(e->ctx, "needs more than the %zu inputs of an entry point", most));
    word_list types = {0};
    for (size_t i = 0; i < n; i++)
        LIST_PUSH(e->ctx, types, input_type(e, &launch->inputs[i]));
    const spirv_id block = !is_kernel && n > 0 ? module_new_id(&e->module) : 0;
    if (block) {
        define_resource(e, block, SpvStorageClassUniform,
                        block_type(e, LIST_WORDS(types), SpvDecorationBlock), INPUT_BINDING);
        use_resource(e, block);
    }
    for (size_t i = 0; i < n; i++) {
        const struct input *input = &launch->inputs[i];
        const spirv_id id = is_kernel ? function_parameter(&e->entry.function, types.at[i])
                                      : load_uniform(e, block, types.at[i], i);
        if (is_kernel && !input->value)
            module_decorate(&e->module, WORDS(id, SpvDecorationFuncParamAttr,
                                              SpvFunctionParameterAttributeNoAlias));
        emit_bind(e, input->name, (struct value){id, input->type});
    }
}

void emit_entry_finish(struct emitter *e)
{
    const struct launch *launch = e->entry.launch;
    const int *size = launch->group_size;
    const spirv_id id = e->entry.function.id;
    module_entry_point(&e->module, id, launch->name, LIST_WORDS(e->entry.interface));
    if (e->target->is_kernel)
        put_instruction(e->ctx, &e->module.modes, SpvOpExecutionMode,
                        WORDS(id, SpvExecutionModeContractionOff), NO_WORDS);
    if (!e->target->is_kernel || launch->is_cooperative)
        put_instruction(e->ctx, &e->module.modes, SpvOpExecutionMode,
                        WORDS(id, SpvExecutionModeLocalSize),
                        WORDS((uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]));
    function_finish(&e->entry.function);
}
