/* Statement bodies, with the meaning that they have in C. */
#include <locale.h>
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/plan_expr.h"
#include "emit/spirv/emitter.h"

static const struct {
    SpvOp integer, real;
} operators[N_TYPED_OPS] = {[OP_NEGATE] = {SpvOpSNegate, SpvOpFNegate},
                            [OP_MUL] = {SpvOpIMul, SpvOpFMul},
                            [OP_DIV] = {SpvOpSDiv, SpvOpFDiv},
                            [OP_ADD] = {SpvOpIAdd, SpvOpFAdd},
                            [OP_SUB] = {SpvOpISub, SpvOpFSub},
                            [OP_LT] = {SpvOpSLessThan, SpvOpFOrdLessThan},
                            [OP_LE] = {SpvOpSLessThanEqual, SpvOpFOrdLessThanEqual},
                            [OP_GT] = {SpvOpSGreaterThan, SpvOpFOrdGreaterThan},
                            [OP_GE] = {SpvOpSGreaterThanEqual, SpvOpFOrdGreaterThanEqual},
                            [OP_EQ] = {SpvOpIEqual, SpvOpFOrdEqual},
                            [OP_NE] = {SpvOpINotEqual, SpvOpFUnordNotEqual}};

/* A name also stands for its float form. */
static const struct instruction {
    const char *name;
    enum GLSLstd450 shader;
    enum OpenCLstd_Entrypoints kernel;
    bool shader_takes_doubles;
} instructions[] = {
    {"sqrt", GLSLstd450Sqrt, OpenCLstd_Sqrt, true}, {"fabs", GLSLstd450FAbs, OpenCLstd_Fabs, true},
    {"exp", GLSLstd450Exp, OpenCLstd_Exp, false},   {"log", GLSLstd450Log, OpenCLstd_Log, false},
    {"pow", GLSLstd450Pow, OpenCLstd_Pow, false},   {"fmin", GLSLstd450NMin, OpenCLstd_Fmin, true},
    {"fmax", GLSLstd450NMax, OpenCLstd_Fmax, true}};

static struct value emit_typed(struct emitter *e, const struct typed *expr);

static SpvOp opcode(enum typed_op op, enum scalar_type type)
{
    return type_is_integer(type) ? operators[op].integer : operators[op].real;
}

static double real_value(loom_ctx *ctx, const struct typed *constant)
{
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
        const enum scalar_type exact = emitter_type_for(e, emitter_range(e, value));
        return emit_conversion(e, emit_integer(e, value, exact), type);
    }
    if (expr->op != OP_CONSTANT)
        return emit_conversion(e, emit_typed(e, expr), type);
    if (!type_is_integer(expr->type)) {
        const enum scalar_type real = type_is_integer(type) ? expr->type : type;
        return emit_conversion(e, emit_real_constant(e, real, real_value(e->ctx, expr)), type);
    }
    if (type_is_integer(type))
        return emit_integer_constant(e, type, expr->value);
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

/* b.id is 0 if there is one argument. */
static struct value emit_extended(struct emitter *e, uint32_t number, struct value a,
                                  struct value b)
{
    const uint32_t operands[] = {module_instruction_set(&e->module), number, a.id, b.id};
    const struct words words = {b.id ? 4 : 3, operands};
    return (struct value){emit(e, SpvOpExtInst, emit_type(e, a.type), words), a.type};
}

static struct value emit_unary(struct emitter *e, uint32_t number, struct value a)
{
    return emit_extended(e, number, a, (struct value){0});
}

static spirv_id emit_compared(struct emitter *e, SpvOp op, struct value a, double b)
{
    return emit_test(e, op, a.id, emit_real_constant(e, a.type, b).id);
}

static struct value emit_override(struct emitter *e, spirv_id condition, double special,
                                  struct value usual)
{
    return emit_select(e, condition, emit_real_constant(e, usual.type, special), usual);
}

static spirv_id emit_is_fraction(struct emitter *e, struct value a)
{
    return emit_test(e, SpvOpFUnordNotEqual, emit_unary(e, GLSLstd450Floor, a).id, a.id);
}

/* A shader's own power is undefined for a negative base, and for most powers of zero. */
static struct value emit_shader_power(struct emitter *e, struct value x, struct value y)
{
    const struct value size = emit_unary(e, GLSLstd450FAbs, x);
    const struct value zero = emit_real_constant(e, x.type, 0);
    const struct value of_zero =
        emit_override(e, emit_compared(e, SpvOpFOrdLessThan, y, 0), INFINITY, zero);
    struct value power = emit_extended(e, GLSLstd450Pow, size, y);
    power = emit_select(e, emit_compared(e, SpvOpFOrdEqual, size, 0), of_zero, power);
    power = emit_override(e, emit_compared(e, SpvOpFOrdEqual, size, 1), 1, power);

    const struct value half = emit_binary(e, SpvOpFMul, y, emit_real_constant(e, y.type, 0.5));
    struct value of_negative = emit_binary(e, SpvOpFSub, zero, power);
    of_negative = emit_select(e, emit_is_fraction(e, half), of_negative, power);
    of_negative = emit_override(e, emit_is_fraction(e, y), NAN, of_negative);
    power = emit_select(e, emit_compared(e, SpvOpFOrdLessThan, x, 0), of_negative, power);
    return emit_override(e, emit_compared(e, SpvOpFOrdEqual, y, 0), 1, power);
}

static struct value emit_call(struct emitter *e, const struct typed *expr)
{
    const struct instruction *found = instructions;
    while (strncmp(found->name, expr->text, strlen(found->name)) != 0 ||
           strlen(expr->text) != strlen(found->name) + (expr->type == TYPE_FLOAT))
        if (++found == instructions + sizeof instructions / sizeof *instructions)
            emitter_refuse(e, loom_error_invalid, "calls a function that SPIR-V lacks");
    if (!e->target->is_kernel && expr->type == TYPE_DOUBLE && !found->shader_takes_doubles) {
        char text[96];
        snprintf(text, sizeof text, "needs a double %s, but GLSL.std.450 has only %sf", found->name,
                 found->name);
        emitter_refuse(e, loom_error_invalid, text);
    }
    const struct value a = emit_typed(e, expr->args[0]);
    const struct value b = expr->n > 1 ? emit_typed(e, expr->args[1]) : (struct value){0};
    if (e->target->is_kernel)
        return emit_extended(e, found->kernel, a, b);
    return found->shader == GLSLstd450Pow ? emit_shader_power(e, a, b)
                                          : emit_extended(e, found->shader, a, b);
}

static struct value emit_arithmetic(struct emitter *e, const struct typed *expr)
{
    const SpvOp op = opcode(expr->op, expr->type);
    const struct value a = emit_typed(e, expr->args[0]);
    if (expr->op == OP_NEGATE)
        return (struct value){emit(e, op, emit_type(e, a.type), WORDS(a.id)), a.type};
    const struct value b = emit_typed(e, expr->args[1]);
    return expr->op == OP_REM ? emit_remainder(e, a, b) : emit_binary(e, op, a, b);
}

static spirv_id emit_address(struct emitter *e, const struct typed *element)
{
    return emit_access(e, nest_operand(e->node, element), element->argument);
}

static struct value emit_scalar(struct emitter *e, const struct argument *scalar)
{
    loom_ast_expr *name = loom_ast_expr_from_id(loom_id_copy(scalar->id));
    return emit_input(e, plan_keep(e->ctx, name), scalar->type);
}

static struct value emit_typed(struct emitter *e, const struct typed *expr)
{
    if (expr->op == OP_COMPLEMENT || (expr->op >= OP_SHIFT_LEFT && expr->op <= OP_BIT_OR))
        emitter_refuse(e, loom_error_invalid, "has a bit operator, which this target lacks");
    switch (expr->op) {
    case OP_CONSTANT:
    case OP_COORDINATE:
        return emit_as(e, expr, expr->type);
    case OP_CONVERT:
    case OP_CAST:
        return emit_as(e, expr->args[0], expr->type);
    case OP_SCALAR:
        return emit_scalar(e, expr->argument);
    case OP_ELEMENT:
        return emit_load(e, emit_address(e, expr), expr->type);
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

void emit_body(struct emitter *e, const loom_ast_node *user)
{
    const struct statement *statement = nest_statement(user);
    for (size_t i = 0; i < statement->n_operands; i++) {
        const struct operand *operand = &statement->operands[i];
        if (operand->is_opaque || (operand->array && operand->array->origin == ORIGIN_LOCAL))
            emitter_refuse(e, loom_error_invalid,
                           "has a local or a computed subscript, which this target lacks");
    }
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        if (assignment->condition || (assignment->is_compound && !opcode(assignment->op, TYPE_INT)))
            emitter_refuse(e, loom_error_invalid, "has an assignment that this target lacks");
        const enum scalar_type type = assignment->target->type;
        const spirv_id address = emit_address(e, assignment->target);
        struct value value = emit_typed(e, assignment->value);
        if (assignment->is_compound) {
            const struct value former = emit_conversion(e, emit_load(e, address, type), value.type);
            value = emit_binary(e, opcode(assignment->op, value.type), former, value);
        }
        emit_store(e, address, emit_conversion(e, value, type));
    }
}
