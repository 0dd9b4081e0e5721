/*
 * Loads and stores. A shader keeps integers of 8 and 16 bits packed in the words of its buffers,
 * which every device can do. Everywhere but in buffers they have 32 bits.
 */
#include "emit/spirv/emitter.h"

enum { WORD_BYTES = 4, BYTE_BITS = 8 };

static bool is_narrow(enum scalar_type type)
{
    return type_bytes(type) < WORD_BYTES;
}

spirv_id emit_stored_type(struct emitter *e, enum scalar_type type)
{
    return is_narrow(type) && e->target->is_kernel
               ? module_number_type(&e->module, SpvOpTypeInt, BYTE_BITS * (int)type_bytes(type))
               : emit_type(e, type);
}

static struct value constant(struct emitter *e, int64_t value)
{
    return emit_integer_constant(e, TYPE_INT, value);
}

struct address emit_buffer_address(struct emitter *e, const struct argument *array,
                                   struct value index)
{
    struct address address = {.type = array->type, .is_in_buffer = true};
    if (is_narrow(array->type) && !e->target->is_kernel) {
        const int64_t in_word = WORD_BYTES / (int64_t)type_bytes(array->type);
        const struct value place = emit_binary(
            e, SpvOpBitwiseAnd, emit_conversion(e, index, TYPE_INT), constant(e, in_word - 1));
        address.shift =
            emit_binary(e, SpvOpIMul, place, constant(e, BYTE_BITS * WORD_BYTES / in_word));
        index = emit_binary(e, SpvOpUDiv, index, emit_integer_constant(e, index.type, in_word));
    }
    address.pointer = emit_element(e, array->id, index);
    return address;
}

struct address emit_variable_address(struct emitter *e, size_t number, struct value index)
{
    const struct device_variable *declared = &e->entry.launch->variables[number];
    const struct argument *variable = declared->variable;
    const SpvStorageClass storage =
        declared->is_shared ? SpvStorageClassWorkgroup : SpvStorageClassFunction;
    const spirv_id element = emit_type(e, variable->type);
    spirv_id *id = &e->entry.variables[number];
    if (!*id) {
        int64_t count = 1;
        for (size_t k = 0; k < variable->rank; k++)
            count *= variable->sizes[k]->value;
        const spirv_id type = variable->rank ? module_type(&e->module, SpvOpTypeArray,
                                                           WORDS(element, constant(e, count).id))
                                             : element;
        *id = declared->is_shared ? emit_shared_variable(e, type)
                                  : function_variable(&e->entry.function, type);
    }
    const spirv_id pointer =
        variable->rank ? emit(e, SpvOpInBoundsAccessChain,
                              module_pointer(&e->module, storage, element), WORDS(*id, index.id))
                       : *id;
    return (struct address){pointer, .type = variable->type};
}

/* The operands of a load or a store. Only pointers into buffers need to be told their alignment. */
static struct words with_alignment(struct emitter *e, struct address address, struct words operands)
{
    word_list all = {0};
    put_words(e->ctx, &all, operands);
    if (address.is_in_buffer)
        put_words(e->ctx, &all,
                  WORDS(SpvMemoryAccessAlignedMask,
                        address.shift.id ? WORD_BYTES : (uint32_t)type_bytes(address.type)));
    return LIST_WORDS(all);
}

struct value emit_load(struct emitter *e, struct address address)
{
    struct spirv_function *f = &e->entry.function;
    const spirv_id type =
        address.is_in_buffer ? emit_stored_type(e, address.type) : emit_type(e, address.type);
    struct value value = {function_append(f, &f->body, SpvOpLoad, type,
                                          with_alignment(e, address, WORDS(address.pointer))),
                          address.type};
    if (!address.is_in_buffer || !is_narrow(address.type))
        return value;
    value.id = address.shift.id ? emit_binary(e, SpvOpShiftRightLogical, value, address.shift).id
                                : emit(e, SpvOpUConvert, emit_type(e, TYPE_INT), WORDS(value.id));
    return emit_narrowed(e, value);
}

/* Other threads may be writing the rest of the word. */
static void store_in_word(struct emitter *e, struct address address, struct value value)
{
    struct spirv_function *f = &e->entry.function;
    const struct value ones = constant(e, (INT64_C(1) << BYTE_BITS * type_bytes(address.type)) - 1);
    const struct value mask = emit_binary(e, SpvOpShiftLeftLogical, ones, address.shift);
    const spirv_id type = emit_type(e, TYPE_INT);
    const struct value word = {function_append(f, &f->body, SpvOpLoad, type,
                                               with_alignment(e, address, WORDS(address.pointer))),
                               TYPE_INT};
    const struct value wanted = emit_binary(e, SpvOpShiftLeftLogical, value, address.shift);
    const struct value change =
        emit_binary(e, SpvOpBitwiseAnd, emit_binary(e, SpvOpBitwiseXor, word, wanted), mask);
    function_append(f, &f->body, SpvOpAtomicXor, type,
                    WORDS(address.pointer, constant(e, SpvScopeDevice).id,
                          constant(e, SpvMemorySemanticsMaskNone).id, change.id));
}

void emit_store(struct emitter *e, struct address address, struct value value)
{
    if (address.shift.id) {
        store_in_word(e, address, value);
        return;
    }
    if (address.is_in_buffer && is_narrow(address.type))
        value.id = emit(e, SpvOpUConvert, emit_stored_type(e, address.type), WORDS(value.id));
    function_do(&e->entry.function, SpvOpStore,
                with_alignment(e, address, WORDS(address.pointer, value.id)));
}
