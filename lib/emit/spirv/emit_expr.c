/*
 * The expressions of the AST. Sums and products wrap in SPIR-V, so they are right in any type that
 * holds their result. Only the operands of comparisons and divisions must fit by themselves. No
 * operator can trap, so all arguments are evaluated, and those that do not count may be wrong.
 */
#include "emit/spirv/emitter.h"

struct measured emitter_measure(struct emitter *e, const loom_ast_expr *expr)
{
    const struct measured measured = ranges_measure(e->ranges, expr);
    if (e->ranges->failed)
        ctx_unwind(e->ctx);
    return measured;
}

struct interval emitter_range(const struct emitter *e, struct measured expr)
{
    return e->ranges->notes.at[expr.note].range;
}

enum scalar_type emitter_type_for(const struct emitter *e, struct interval range)
{
    if (interval_fits(range, NARROW_BITS))
        return TYPE_INT;
    if (!interval_fits(range, WIDE_BITS))
        emitter_refuse(e, loom_error_overflow, "has loops or subscripts that may overflow 64 bits");
    if (!target_allows(e->target, loom_spirv_capability, "Int64"))
        emitter_refuse(e, loom_error_overflow,
                       "needs 64-bit integers for its loops or subscripts, but the target lacks "
                       "the capability Int64");
    return TYPE_LONG;
}

static struct measured arg(const struct emitter *e, struct measured expr, unsigned position)
{
    return measured_arg(e->ranges, expr, position);
}

static enum scalar_type type_for_args(const struct emitter *e, struct measured expr)
{
    struct interval all = interval_point(0);
    for (unsigned i = 0; i < expr.expr->n_args; i++)
        all = interval_hull(all, emitter_range(e, arg(e, expr, i)));
    return emitter_type_for(e, all);
}

struct value emit_name(struct emitter *e, const loom_id *name)
{
    for (size_t i = e->entry.names.n; i-- > 0;)
        if (e->entry.names.at[i].name == name)
            return e->entry.names.at[i].value;
    ctx_fail(e->ctx, loom_error_internal, "a launch has no input '%s'", name->name);
}

/* The logarithm of a constant power of two, or -1. */
static int shift_for(const loom_ast_expr *divisor)
{
    const bool is_power = divisor->type == loom_ast_expr_int && !divisor->big &&
                          divisor->small > 0 && !(divisor->small & (divisor->small - 1));
    return is_power ? __builtin_ctzll((uint64_t)divisor->small) : -1;
}

static struct value emit_division(struct emitter *e, struct measured expr)
{
    const enum loom_ast_expr_op_type op = expr.expr->op;
    const enum scalar_type type = type_for_args(e, expr);
    const struct value a = emit_integer(e, arg(e, expr, 0), type);
    const int shift = shift_for(expr.expr->args[1]);
    if (shift >= 0 && (op == loom_ast_expr_op_pdiv_r || op == loom_ast_expr_op_zdiv_r))
        return emit_binary(e, SpvOpBitwiseAnd, a,
                           emit_integer_constant(e, type, expr.expr->args[1]->small - 1));
    if (shift >= 0)
        return emit_binary(e, SpvOpShiftRightArithmetic, a, emit_integer_constant(e, type, shift));
    const struct value b = emit_integer(e, arg(e, expr, 1), type);
    if (op == loom_ast_expr_op_pdiv_q || op == loom_ast_expr_op_pdiv_r)
        return emit_binary(e, op == loom_ast_expr_op_pdiv_q ? SpvOpUDiv : SpvOpUMod, a, b);
    if (op == loom_ast_expr_op_zdiv_r)
        return emit_remainder(e, a, b);
    return op == loom_ast_expr_op_div ? emit_binary(e, SpvOpSDiv, a, b)
                                      : emit_floor_quotient(e, a, b);
}

static struct value emit_extremum(struct emitter *e, struct measured expr, SpvOp is_better)
{
    const enum scalar_type type = type_for_args(e, expr);
    struct value best = emit_integer(e, arg(e, expr, 0), type);
    for (unsigned i = 1; i < expr.expr->n_args; i++) {
        const struct value next = emit_integer(e, arg(e, expr, i), type);
        best = emit_select(e, emit_test(e, is_better, next.id, best.id), next, best);
    }
    return best;
}

static struct value emit_wrapping(struct emitter *e, struct measured expr, SpvOp op,
                                  enum scalar_type type)
{
    const unsigned n = expr.expr->n_args;
    const struct value a =
        n == 1 ? emit_integer_constant(e, type, 0) : emit_integer(e, arg(e, expr, 0), type);
    return emit_binary(e, op, a, emit_integer(e, arg(e, expr, n - 1), type));
}

static struct value emit_choice(struct emitter *e, struct measured expr, enum scalar_type type)
{
    const spirv_id condition = emit_condition(e, arg(e, expr, 0));
    const struct value first = emit_integer(e, arg(e, expr, 1), type);
    return emit_select(e, condition, first, emit_integer(e, arg(e, expr, 2), type));
}

/* The result may have another type, if that is exact. */
static struct value emit_operation(struct emitter *e, struct measured expr, enum scalar_type type)
{
    switch (expr.expr->op) {
    case loom_ast_expr_op_error:
        return emit_name(e, expr.expr->id);
    case loom_ast_expr_op_add:
        return emit_wrapping(e, expr, SpvOpIAdd, type);
    case loom_ast_expr_op_minus:
    case loom_ast_expr_op_sub:
        return emit_wrapping(e, expr, SpvOpISub, type);
    case loom_ast_expr_op_mul:
        return emit_wrapping(e, expr, SpvOpIMul, type);
    case loom_ast_expr_op_div:
    case loom_ast_expr_op_fdiv_q:
    case loom_ast_expr_op_pdiv_q:
    case loom_ast_expr_op_pdiv_r:
    case loom_ast_expr_op_zdiv_r:
        return emit_division(e, expr);
    case loom_ast_expr_op_min:
        return emit_extremum(e, expr, SpvOpSLessThan);
    case loom_ast_expr_op_max:
        return emit_extremum(e, expr, SpvOpSGreaterThan);
    case loom_ast_expr_op_cond:
    case loom_ast_expr_op_select:
        return emit_choice(e, expr, type);
    default:
        return emit_zero_or_one(e, emit_condition(e, expr), type);
    }
}

struct value emit_integer(struct emitter *e, struct measured expr, enum scalar_type type)
{
    if (expr.expr->big)
        emitter_refuse(e, loom_error_overflow, "has a constant that does not fit 64 bits");
    if (expr.expr->type == loom_ast_expr_int)
        return emit_integer_constant(e, type, expr.expr->small);
    const bool is_narrow = interval_fits(emitter_range(e, expr), NARROW_BITS);
    return emit_conversion(e, emit_operation(e, expr, is_narrow ? TYPE_INT : type), type);
}

spirv_id emit_condition(struct emitter *e, struct measured expr)
{
    static const SpvOp tests[N_OPERATORS] = {
        [loom_ast_expr_op_and] = SpvOpLogicalAnd, [loom_ast_expr_op_and_then] = SpvOpLogicalAnd,
        [loom_ast_expr_op_or] = SpvOpLogicalOr,   [loom_ast_expr_op_or_else] = SpvOpLogicalOr,
        [loom_ast_expr_op_eq] = SpvOpIEqual,      [loom_ast_expr_op_le] = SpvOpSLessThanEqual,
        [loom_ast_expr_op_lt] = SpvOpSLessThan,   [loom_ast_expr_op_ge] = SpvOpSGreaterThanEqual,
        [loom_ast_expr_op_gt] = SpvOpSGreaterThan};
    const enum loom_ast_expr_op_type op = expr.expr->op;
    if (op >= loom_ast_expr_op_call)
        ctx_fail(e->ctx, loom_error_internal, "a loop depends on data");
    if (expr.expr->type != loom_ast_expr_op || !tests[op])
        return emit_is_nonzero(e,
                               emit_integer(e, expr, emitter_type_for(e, emitter_range(e, expr))));
    spirv_id sides[2];
    for (unsigned i = 0; i < 2; i++)
        sides[i] = operator_compares(op)
                       ? emit_integer(e, arg(e, expr, i), type_for_args(e, expr)).id
                       : emit_condition(e, arg(e, expr, i));
    return emit_test(e, tests[op], sides[0], sides[1]);
}
