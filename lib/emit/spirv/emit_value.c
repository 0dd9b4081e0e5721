/* Numbers and Booleans, with C's types. */
#include <limits.h>

#include "emit/spirv/emitter.h"

static const struct statement *first_statement(const loom_ast_node *node)
{
    const struct statement *found = node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = first_statement(node->children[i]);
    return found;
}

void emitter_refuse(const struct emitter *e, enum loom_error error, const char *text)
{
    const struct statement *statement = first_statement(e->node);
    if (!statement)
        ctx_fail(e->ctx, error, "the kernel %s", text);
    ctx_error(e->ctx, error, "the statement '%.40s' %s", tuple_name(statement->tuple), text);
    place_unwind(e->ctx, statement->place);
}

/* An integer of less than 32 bits is held in 32, with its value. */
static int bits_of(enum scalar_type type)
{
    return type_bytes(type) == sizeof(int64_t) ? WIDE_BITS : NARROW_BITS;
}

/* A plain char is as on the machine that runs the generator. */
static bool lacks_sign(enum scalar_type type)
{
    return type_is_unsigned(type) || type == TYPE_BOOL || (type == TYPE_CHAR && CHAR_MIN == 0);
}

spirv_id emit_type(struct emitter *e, enum scalar_type type)
{
    if (type_is_integer(type) && bits_of(type) == WIDE_BITS &&
        !target_allows(e->target, loom_spirv_capability, "Int64"))
        emitter_refuse(e, loom_error_invalid,
                       "needs 64-bit integers, but the target lacks the capability Int64");
    if (type == TYPE_DOUBLE && !target_allows(e->target, loom_spirv_capability, "Float64"))
        emitter_refuse(e, loom_error_invalid,
                       "needs doubles, but the target lacks the capability Float64");
    return module_number_type(&e->module, type_is_integer(type) ? SpvOpTypeInt : SpvOpTypeFloat,
                              bits_of(type));
}

spirv_id emit_bool_type(struct emitter *e)
{
    return module_type(&e->module, SpvOpTypeBool, NO_WORDS);
}

struct value emit_integer_constant(struct emitter *e, enum scalar_type type, int64_t value)
{
    return (struct value){module_constant(&e->module, emit_type(e, type), (uint64_t)value), type};
}

struct value emit_real_constant(struct emitter *e, enum scalar_type type, double value)
{
    const union {
        float value;
        uint32_t bits;
    } narrow = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const uint64_t bits = type == TYPE_FLOAT ? narrow.bits : wide.bits;
    return (struct value){module_constant(&e->module, emit_type(e, type), bits), type};
}

struct value emit_narrowed(struct emitter *e, struct value value)
{
    const int unused = NARROW_BITS - CHAR_BIT * (int)type_bytes(value.type);
    if (unused <= 0)
        return value;
    if (lacks_sign(value.type))
        return emit_binary(e, SpvOpBitwiseAnd, value,
                           emit_integer_constant(e, TYPE_INT, UINT32_MAX >> unused));
    const struct value shift = emit_integer_constant(e, TYPE_INT, unused);
    return emit_binary(e, SpvOpShiftRightArithmetic,
                       emit_binary(e, SpvOpShiftLeftLogical, value, shift), shift);
}

struct value emit_conversion(struct emitter *e, struct value value, enum scalar_type type)
{
    if (value.type == type)
        return value;
    if (type == TYPE_BOOL)
        return emit_zero_or_one(e, emit_is_nonzero(e, value), type);
    SpvOp op = SpvOpFConvert;
    if (type_is_integer(value.type) && type_is_integer(type))
        op = bits_of(value.type) == bits_of(type) ? SpvOpNop
             : lacks_sign(value.type)             ? SpvOpUConvert
                                                  : SpvOpSConvert;
    else if (type_is_integer(value.type))
        op = lacks_sign(value.type) ? SpvOpConvertUToF : SpvOpConvertSToF;
    else if (type_is_integer(type))
        op = lacks_sign(type_promoted(type)) ? SpvOpConvertFToU : SpvOpConvertFToS;
    return emit_narrowed(
        e, (struct value){
               op == SpvOpNop ? value.id : emit(e, op, emit_type(e, type), WORDS(value.id)), type});
}

struct value emit_binary(struct emitter *e, SpvOp op, struct value a, struct value b)
{
    return (struct value){emit(e, op, emit_type(e, a.type), WORDS(a.id, b.id)), a.type};
}

struct value emit_remainder(struct emitter *e, struct value a, struct value b)
{
    const struct value multiple = emit_binary(e, SpvOpIMul, emit_binary(e, SpvOpSDiv, a, b), b);
    return emit_binary(e, SpvOpISub, a, multiple);
}

struct value emit_floor_quotient(struct emitter *e, struct value a, struct value b)
{
    const struct value quotient = emit_binary(e, SpvOpSDiv, a, b);
    const spirv_id is_too_high =
        emit_test(e, SpvOpSLessThan, a.id, emit_binary(e, SpvOpIMul, quotient, b).id);
    return emit_binary(e, SpvOpISub, quotient, emit_zero_or_one(e, is_too_high, a.type));
}

struct value emit_select(struct emitter *e, spirv_id condition, struct value a, struct value b)
{
    return (struct value){emit(e, SpvOpSelect, emit_type(e, a.type), WORDS(condition, a.id, b.id)),
                          a.type};
}

spirv_id emit_test(struct emitter *e, SpvOp op, spirv_id a, spirv_id b)
{
    return emit(e, op, emit_bool_type(e), WORDS(a, b));
}

spirv_id emit_is_nonzero(struct emitter *e, struct value value)
{
    /* A zero of any type has no bit set. */
    const struct value zero = emit_integer_constant(e, value.type, 0);
    return emit_test(e, type_is_integer(value.type) ? SpvOpINotEqual : SpvOpFUnordNotEqual,
                     value.id, zero.id);
}

struct value emit_zero_or_one(struct emitter *e, spirv_id condition, enum scalar_type type)
{
    const struct value one = emit_integer_constant(e, type, 1);
    return emit_select(e, condition, one, emit_integer_constant(e, type, 0));
}
