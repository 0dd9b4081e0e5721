/* The functions of <math.h>, by their names for doubles, and the division of doubles. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include "emit/spirv/emitter.h"
#include "map/names.h"

static const struct instruction {
    const char *name;
    enum OpenCLstd_Entrypoints kernel;
    enum GLSLstd450 shader; /* 0 if there is none */
    bool shader_takes_doubles;
} instructions[] = {
    {"sqrt", OpenCLstd_Sqrt, GLSLstd450Sqrt, true},
    {"fabs", OpenCLstd_Fabs, GLSLstd450FAbs, true},
    {"fmin", OpenCLstd_Fmin, GLSLstd450NMin, true},
    {"fmax", OpenCLstd_Fmax, GLSLstd450NMax, true},
    {"floor", OpenCLstd_Floor, GLSLstd450Floor, true},
    {"ceil", OpenCLstd_Ceil, GLSLstd450Ceil, true},
    {"trunc", OpenCLstd_Trunc, GLSLstd450Trunc, true},
    {"rint", OpenCLstd_Rint, GLSLstd450RoundEven, true},
    {"round", OpenCLstd_Round, GLSLstd450Round, true},
    {"fma", OpenCLstd_Fma, GLSLstd450Fma, true},
    {"ldexp", OpenCLstd_Ldexp, GLSLstd450Ldexp, true},
    {"abs", OpenCLstd_SAbs, GLSLstd450SAbs, true},
    {"exp", OpenCLstd_Exp, GLSLstd450Exp, false},
    {"log", OpenCLstd_Log, GLSLstd450Log, false},
    {"pow", OpenCLstd_Pow, GLSLstd450Pow, false},
    {"exp2", OpenCLstd_Exp2, GLSLstd450Exp2, false},
    {"log2", OpenCLstd_Log2, GLSLstd450Log2, false},
    {"sin", OpenCLstd_Sin, GLSLstd450Sin, false},
    {"cos", OpenCLstd_Cos, GLSLstd450Cos, false},
    {"tan", OpenCLstd_Tan, GLSLstd450Tan, false},
    {"asin", OpenCLstd_Asin, GLSLstd450Asin, false},
    {"acos", OpenCLstd_Acos, GLSLstd450Acos, false},
    {"atan", OpenCLstd_Atan, GLSLstd450Atan, false},
    {"atan2", OpenCLstd_Atan2, GLSLstd450Atan2, false},
    {"sinh", OpenCLstd_Sinh, GLSLstd450Sinh, false},
    {"cosh", OpenCLstd_Cosh, GLSLstd450Cosh, false},
    {"tanh", OpenCLstd_Tanh, GLSLstd450Tanh, false},
    {"asinh", OpenCLstd_Asinh, GLSLstd450Asinh, false},
    {"acosh", OpenCLstd_Acosh, GLSLstd450Acosh, false},
    {"atanh", OpenCLstd_Atanh, GLSLstd450Atanh, false},
    {"expm1", .kernel = OpenCLstd_Expm1},
    {"log10", .kernel = OpenCLstd_Log10},
    {"log1p", .kernel = OpenCLstd_Log1p},
    {"logb", .kernel = OpenCLstd_Logb},
    {"ilogb", .kernel = OpenCLstd_Ilogb},
    {"cbrt", .kernel = OpenCLstd_Cbrt},
    {"erf", .kernel = OpenCLstd_Erf},
    {"erfc", .kernel = OpenCLstd_Erfc},
    {"lgamma", .kernel = OpenCLstd_Lgamma},
    {"tgamma", .kernel = OpenCLstd_Tgamma},
    {"hypot", .kernel = OpenCLstd_Hypot},
    {"fmod", .kernel = OpenCLstd_Fmod},
    {"remainder", .kernel = OpenCLstd_Remainder},
    {"copysign", .kernel = OpenCLstd_Copysign},
    {"nextafter", .kernel = OpenCLstd_Nextafter},
    {"fdim", .kernel = OpenCLstd_Fdim},
};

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

/* A shader's own rounding may take halves either way. */
static struct value emit_shader_round(struct emitter *e, struct value x)
{
    const struct value whole = emit_unary(e, GLSLstd450Trunc, x);
    const struct value rest = emit_unary(e, GLSLstd450FAbs, emit_binary(e, SpvOpFSub, x, whole));
    const struct value away = emit_binary(e, SpvOpFAdd, whole, emit_unary(e, GLSLstd450FSign, x));
    return emit_select(e, emit_compared(e, SpvOpFOrdGreaterThanEqual, rest, 0.5), away, whole);
}

/*
 * Vulkan promises doubles only the precision of floats. Where guess * factor misses product by
 * more than rounding explains, two steps of Newton's method mend that; elsewhere guess stays.
 * For a square root, factor is guess itself.
 */
static struct value emit_refined(struct emitter *e, struct value guess, struct value factor,
                                 struct value product)
{
    struct spirv_function *f = &e->entry.function;
    const bool is_root = factor.id == guess.id;
    const struct value size = emit_unary(e, GLSLstd450FAbs, product);
    struct value miss =
        emit_binary(e, SpvOpFSub, product, emit_binary(e, SpvOpFMul, guess, factor));
    const struct value share = emit_unary(e, GLSLstd450FAbs, miss);
    spirv_id is_off = emit_compared(e, SpvOpFOrdGreaterThan, share, 0x1p-1022);
    for (int side = 0; side < 2; side++) {
        const struct value limit = emit_binary(
            e, SpvOpFMul, size, emit_real_constant(e, TYPE_DOUBLE, side ? 0x1p-10 : 0x1p-50));
        is_off = emit_test(
            e, SpvOpLogicalAnd, is_off,
            emit_test(e, side ? SpvOpFOrdLessThan : SpvOpFOrdGreaterThan, share.id, limit.id));
    }
    struct selection selection = selection_open(f, is_off, true);
    const struct value slope = is_root ? emit_binary(e, SpvOpFAdd, guess, guess) : factor;
    struct value better = emit_binary(e, SpvOpFAdd, guess, emit_binary(e, SpvOpFDiv, miss, slope));
    miss = emit_binary(e, SpvOpFSub, product,
                       emit_binary(e, SpvOpFMul, better, is_root ? better : factor));
    better = emit_binary(e, SpvOpFAdd, better, emit_binary(e, SpvOpFDiv, miss, slope));
    selection_else(f, &selection);
    return (struct value){
        selection_join(f, &selection, emit_type(e, TYPE_DOUBLE), better.id, guess.id), TYPE_DOUBLE};
}

struct value emit_real_quotient(struct emitter *e, struct value a, struct value b)
{
    const struct value quotient = emit_binary(e, SpvOpFDiv, a, b);
    return e->target->is_kernel || a.type != TYPE_DOUBLE ? quotient
                                                         : emit_refined(e, quotient, b, a);
}

/* A Boolean; 0 if the name is not that of such a test. */
static spirv_id emit_class(struct emitter *e, const char *name, struct value x)
{
    if (strcmp(name, "isnan") == 0)
        return emit(e, SpvOpIsNan, emit_bool_type(e), WORDS(x.id));
    if (strcmp(name, "isinf") == 0)
        return emit(e, SpvOpIsInf, emit_bool_type(e), WORDS(x.id));
    if (strcmp(name, "isfinite") != 0)
        return 0;
    const spirv_id is_odd =
        emit_test(e, SpvOpLogicalOr, emit_class(e, "isnan", x), emit_class(e, "isinf", x));
    return emit(e, SpvOpLogicalNot, emit_bool_type(e), WORDS(is_odd));
}

struct value emit_math(struct emitter *e, const struct typed *call, const struct value *args)
{
    const spirv_id test = emit_class(e, call->text, args[0]);
    if (test)
        return emit_zero_or_one(e, test, TYPE_INT);
    const struct instruction *found = NULL;
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
        found = strcmp(instructions[i].name, call->text) == 0 ? &instructions[i] : found;
    const bool is_shader = !e->target->is_kernel;
    if (!found || (is_shader && !found->shader))
        emitter_refuse(e, loom_error_invalid,
                       text_format(e->ctx, "needs %s, which %s lacks", call->text,
                                   target_instruction_set(e->target)));
    if (is_shader && call->type == TYPE_DOUBLE && !found->shader_takes_doubles)
        emitter_refuse(e, loom_error_invalid,
                       text_format(e->ctx, "needs a double %s, but GLSL.std.450 has only %sf",
                                   found->name, found->name));
    if (is_shader && found->shader == GLSLstd450Pow)
        return emit_shader_power(e, args[0], args[1]);
    if (is_shader && found->shader == GLSLstd450Round)
        return emit_shader_round(e, args[0]);
    word_list operands = {0};
    put_words(e->ctx, &operands,
              WORDS(module_instruction_set(&e->module),
                    is_shader ? (uint32_t)found->shader : (uint32_t)found->kernel));
    for (size_t i = 0; i < call->n; i++)
        LIST_PUSH(e->ctx, operands, args[i].id);
    const struct value result = {
        emit(e, SpvOpExtInst, emit_type(e, call->type), LIST_WORDS(operands)), call->type};
    const bool is_root = is_shader && found->shader == GLSLstd450Sqrt && call->type == TYPE_DOUBLE;
    return is_root ? emit_refined(e, result, result, args[0]) : result;
}
