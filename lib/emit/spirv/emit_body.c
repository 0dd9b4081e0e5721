/* Statement bodies, with the meaning that they have in C. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "emit/spirv/emitter.h"

static const struct {
    SpvOp with_sign, without_sign, real;
} operators[N_TYPED_OPS] = {
    [OP_NEGATE] = {SpvOpSNegate, SpvOpSNegate, SpvOpFNegate},
    [OP_COMPLEMENT] = {SpvOpNot, SpvOpNot, SpvOpNop},
    [OP_MUL] = {SpvOpIMul, SpvOpIMul, SpvOpFMul},
    [OP_DIV] = {SpvOpSDiv, SpvOpUDiv, SpvOpFDiv},
    [OP_REM] = {SpvOpSRem, SpvOpUMod, SpvOpNop},
    [OP_ADD] = {SpvOpIAdd, SpvOpIAdd, SpvOpFAdd},
    [OP_SUB] = {SpvOpISub, SpvOpISub, SpvOpFSub},
    [OP_SHIFT_LEFT] = {SpvOpShiftLeftLogical, SpvOpShiftLeftLogical, SpvOpNop},
    [OP_SHIFT_RIGHT] = {SpvOpShiftRightArithmetic, SpvOpShiftRightLogical, SpvOpNop},
    [OP_BIT_AND] = {SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpNop},
    [OP_BIT_XOR] = {SpvOpBitwiseXor, SpvOpBitwiseXor, SpvOpNop},
    [OP_BIT_OR] = {SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpNop},
    [OP_LT] = {SpvOpSLessThan, SpvOpULessThan, SpvOpFOrdLessThan},
    [OP_LE] = {SpvOpSLessThanEqual, SpvOpULessThanEqual, SpvOpFOrdLessThanEqual},
    [OP_GT] = {SpvOpSGreaterThan, SpvOpUGreaterThan, SpvOpFOrdGreaterThan},
    [OP_GE] = {SpvOpSGreaterThanEqual, SpvOpUGreaterThanEqual, SpvOpFOrdGreaterThanEqual},
    [OP_EQ] = {SpvOpIEqual, SpvOpIEqual, SpvOpFOrdEqual},
    [OP_NE] = {SpvOpINotEqual, SpvOpINotEqual, SpvOpFUnordNotEqual}};

static struct value emit_typed(struct emitter *e, const struct typed *expr);

static SpvOp opcode(enum typed_op op, enum scalar_type type)
{
    if (!type_is_integer(type))
        return operators[op].real;
    return type_is_unsigned(type) ? operators[op].without_sign : operators[op].with_sign;
}

static double real_value(loom_ctx *ctx, const struct typed *constant)
{
    if (strncmp(constant->text, "HUGE_VAL", strlen("HUGE_VAL")) == 0)
        return INFINITY;
    /* The client's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        ctx_fail(ctx, loom_error_alloc, "out of memory");
    const double value = constant->type == TYPE_FLOAT ? strtof_l(constant->text, NULL, plain)
                                                      : strtod_l(constant->text, NULL, plain);
    freelocale(plain);
    return value;
}

/* Constants and coordinates skip their own type where they can, as the target may lack it. */
static struct value emit_as(struct emitter *e, const struct typed *expr, enum scalar_type type)
{
    if (expr->op == OP_COORDINATE) {
        const struct measured value = emitter_measure(e, nest_operand(e->node, expr));
        const bool wraps = type == TYPE_INT || type == TYPE_UINT;
        const enum scalar_type exact =
            wraps ? TYPE_INT : emitter_type_for(e, emitter_range(e, value));
        return emit_conversion(e, emit_integer(e, value, exact), type);
    }
    if (expr->op != OP_CONSTANT)
        return emit_conversion(e, emit_typed(e, expr), type);
    if (!type_is_integer(expr->type)) {
        const enum scalar_type real = type_is_integer(type) ? expr->type : type;
        return emit_conversion(e, emit_real_constant(e, real, real_value(e->ctx, expr)), type);
    }
    if (type_is_integer(type) && type_bytes(type) >= sizeof(int32_t))
        return emit_integer_constant(e, type, expr->value);
    if (type_is_integer(type) || type_is_unsigned(expr->type))
        return emit_conversion(e, emit_integer_constant(e, expr->type, expr->value), type);
    return emit_real_constant(e, type,
                              type == TYPE_FLOAT ? (float)expr->value : (double)expr->value);
}

static spirv_id emit_truth(struct emitter *e, const struct typed *expr)
{
    struct spirv_function *f = &e->entry.function;
    if (expr->op == OP_NOT) {
        const spirv_id truth = emit_truth(e, expr->args[0]);
        return emit(e, SpvOpLogicalNot, emit_bool_type(e), WORDS(truth));
    }
    if (expr->op >= OP_LT && expr->op <= OP_NE) {
        const struct value a = emit_typed(e, expr->args[0]);
        return emit_test(e, opcode(expr->op, a.type), a.id, emit_typed(e, expr->args[1]).id);
    }
    if (expr->op != OP_AND && expr->op != OP_OR)
        return emit_is_nonzero(e, emit_typed(e, expr));
    /* The second argument may read an element that is not there. */
    const spirv_id first = emit_truth(e, expr->args[0]);
    struct selection selection = selection_open(f, first, true);
    const spirv_id if_true = expr->op == OP_AND ? emit_truth(e, expr->args[1]) : first;
    selection_else(f, &selection);
    const spirv_id if_false = expr->op == OP_OR ? emit_truth(e, expr->args[1]) : first;
    return selection_join(f, &selection, emit_bool_type(e), if_true, if_false);
}

static struct value emit_choice(struct emitter *e, const struct typed *expr)
{
    struct spirv_function *f = &e->entry.function;
    struct selection selection = selection_open(f, emit_truth(e, expr->args[0]), true);
    const spirv_id first = emit_typed(e, expr->args[1]).id;
    selection_else(f, &selection);
    const spirv_id second = emit_typed(e, expr->args[2]).id;
    return (struct value){selection_join(f, &selection, emit_type(e, expr->type), first, second),
                          expr->type};
}

__attribute__((noinline)) static struct value emit_call(struct emitter *e, const struct typed *expr)
{
    struct value *args = SCRATCH(e->ctx, struct value, expr->n);
    for (size_t i = 0; i < expr->n; i++)
        args[i] = emit_typed(e, expr->args[i]);
    return emit_math(e, expr, args);
}

static struct value emit_operator(struct emitter *e, enum typed_op op, struct value a,
                                  struct value b)
{
    const SpvOp code = opcode(op, a.type);
    if (code == SpvOpSRem)
        return emit_remainder(e, a, b);
    if (code == SpvOpFDiv)
        return emit_real_quotient(e, a, b);
    return emit_binary(e, code, a, typed_is_shift(op) ? emit_conversion(e, b, a.type) : b);
}

static struct value emit_arithmetic(struct emitter *e, const struct typed *expr)
{
    const struct value a = emit_typed(e, expr->args[0]);
    if (expr->n == 1)
        return (struct value){emit(e, opcode(expr->op, a.type), emit_type(e, a.type), WORDS(a.id)),
                              a.type};
    const struct value b = emit_typed(e, expr->args[1]);
    if (expr->op != OP_FLOOR_DIV)
        return emit_operator(e, expr->op, a, b);
    return emit_floor_quotient(e, a, b);
}

static struct address emit_address(struct emitter *e, const struct typed *element)
{
    const struct launch *launch = e->entry.launch;
    size_t number = 0;
    while (number < launch->n_variables &&
           launch->variables[number].variable->id != element->argument->id)
        number++;
    if (number == launch->n_variables)
        return emit_buffer_address(e, element->argument, emit_typed(e, element->args[0]));
    const struct operand *operand = &nest_statement(e->node)->operands[element->operand];
    struct value index = {0};
    for (size_t k = 0; k < element->n; k++) {
        const struct value subscript =
            operand_is_opaque(operand, k)
                ? emit_as(e, element->args[k], TYPE_INT)
                : emit_integer(e, emitter_measure(e, nest_operand(e->node, element)->args[1 + k]),
                               TYPE_INT);
        if (k > 0)
            index =
                emit_binary(e, SpvOpIMul, index,
                            emit_integer_constant(e, TYPE_INT, element->argument->sizes[k]->value));
        index = k > 0 ? emit_binary(e, SpvOpIAdd, index, subscript) : subscript;
    }
    return emit_variable_address(e, number, index);
}

static struct value emit_typed(struct emitter *e, const struct typed *expr)
{
    switch (expr->op) {
    case OP_CONSTANT:
    case OP_COORDINATE:
        return emit_as(e, expr, expr->type);
    case OP_CONVERT:
    case OP_CAST:
        return emit_as(e, expr->args[0], expr->type);
    case OP_SCALAR:
        return emit_conversion(e, emit_name(e, expr->argument->id), expr->type);
    case OP_ELEMENT:
        return emit_load(e, emit_address(e, expr));
    case OP_CALL:
        return emit_call(e, expr);
    case OP_CHOICE:
        return emit_choice(e, expr);
    default:
        return expr->op == OP_NOT || expr->op >= OP_LT
                   ? emit_zero_or_one(e, emit_truth(e, expr), expr->type)
                   : emit_arithmetic(e, expr);
    }
}

static void emit_assignment(struct emitter *e, const struct assignment *assignment)
{
    const enum scalar_type type = assignment->target->type;
    const struct address address = emit_address(e, assignment->target);
    struct value value = emit_typed(e, assignment->value);
    if (assignment->is_compound) {
        const enum scalar_type computed =
            typed_is_shift(assignment->op) ? type_promoted(type) : value.type;
        value = emit_operator(e, assignment->op,
                              emit_conversion(e, emit_load(e, address), computed), value);
    }
    emit_store(e, address, emit_conversion(e, value, type));
}

void emit_body(struct emitter *e, const loom_ast_node *user)
{
    struct spirv_function *f = &e->entry.function;
    const struct statement *statement = nest_statement(user);
    f->may_contract = statement->may_contract;
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        struct selection selection = {0};
        if (assignment->condition)
            selection = selection_open(f, emit_truth(e, assignment->condition), false);
        emit_assignment(e, assignment);
        if (assignment->condition)
            selection_close(f, &selection);
    }
}
