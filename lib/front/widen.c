#include "front/widen.h"

#include "kernel/builder.h"
#include "set/coalesce.h"
#include "set/project.h"

static num power_of_2(loom_ctx *ctx, size_t exponent)
{
    num power = 1;
    for (; exponent > 0; exponent--)
        power = num_add(ctx, power, power);
    return power;
}

/* The constraints that keep value within the type, or within a signed one of max_bits. */
static const struct conj *within(loom_ctx *ctx, struct aff value, enum scalar_type type,
                                 size_t max_bits)
{
    const size_t bits = type == TYPE_BOOL ? 1 : 8 * type_bytes(type) - !type_is_unsigned(type);
    const num end = power_of_2(ctx, bits < max_bits ? bits : max_bits - 1);
    const bool has_negatives = !type_is_unsigned(type) && type != TYPE_CHAR;
    const struct con cons[] = {con_ge(aff_shift(ctx, value, has_negatives ? end : 0)),
                               con_ge(aff_shift(ctx, aff_neg(aff_shift(ctx, value, 1)), end))};
    return conj_make(ctx, cons, 2);
}

const struct set *where_outside(loom_ctx *ctx, struct affine value, enum scalar_type type)
{
    const struct set *outside = set_empty(ctx);
    for (size_t i = 0; i < value.pieces.n; i++) {
        const struct piece piece = value.pieces.at[i];
        const struct set *inside = set_from_conj(ctx, within(ctx, piece.value, type, 64));
        outside = set_union(ctx, outside, set_subtract(ctx, piece.domain, inside));
    }
    return outside;
}

struct widening {
    const struct set *wraps;
    struct affine failure; /* has a culprit if a value that is not affine may wrap around */
};

static const struct typed *widen_node(loom_ctx *ctx, struct widening *widening,
                                      const struct typed *expr, size_t bytes,
                                      const struct set *reach);

static bool is_abs(const struct typed *expr)
{
    const char *header =
        expr->op == OP_CALL && expr->n == 1 ? library_callee(expr->text).header : NULL;
    return header && strcmp(header, "stdlib.h") == 0;
}

static const struct typed *widen_leaf(loom_ctx *ctx, const struct typed *expr)
{
    struct typed node = *expr;
    if (expr->op == OP_COORDINATE) {
        node.type = TYPE_LONG;
        return expr->type == TYPE_LONG ? expr : typed_make(ctx, node);
    }
    if (!type_is_unsigned(expr->type))
        return typed_cast(ctx, expr, expr->type);
    return expr->op == OP_CONSTANT ? typed_integer(ctx, expr->value)
                                   : typed_cast(ctx, expr, TYPE_LONG);
}

/* The low bytes of the result of these depend only on the low bytes of the operand. */
static bool is_modular(enum typed_op op, size_t position)
{
    return op == OP_NEGATE || op == OP_COMPLEMENT || op == OP_MUL || op == OP_ADD || op == OP_SUB ||
           (op == OP_SHIFT_LEFT && position == 0) || (op == OP_CHOICE && position > 0);
}

__attribute__((noinline)) static const struct typed *
rebuild(loom_ctx *ctx, const struct typed *expr, const struct typed **args)
{
    if (expr->op == OP_CALL) {
        const struct typed *parts[] = {typed_binary(ctx, OP_LT, args[0], typed_integer(ctx, 0)),
                                       typed_binary(ctx, OP_SUB, typed_integer(ctx, 0), args[0]),
                                       args[0]};
        return typed_apply(ctx, OP_CHOICE, parts, 3, expr->offset);
    }
    const bool is_arithmetic = expr->op != OP_NOT && expr->op < OP_LT;
    if (is_arithmetic && expr->type != TYPE_INT && args[0]->type <= TYPE_INT &&
        (expr->n != 2 || typed_is_shift(expr->op) || args[1]->type <= TYPE_INT))
        args[0] = typed_cast(ctx, args[0], TYPE_LONG);
    if (expr->op == OP_COMPLEMENT)
        return typed_binary(ctx, OP_SUB, typed_integer(ctx, -1), args[0]);
    return typed_apply(ctx, expr->op, args, expr->n, expr->offset);
}

__attribute__((noinline)) static void require_range(loom_ctx *ctx, struct widening *widening,
                                                    const struct typed *value,
                                                    enum scalar_type type, const struct set *reach)
{
    const struct affine affine = affine_value(ctx, value);
    if (affine.culprit)
        widening->failure = affine;
    else
        widening->wraps = set_union(ctx, widening->wraps,
                                    set_intersect(ctx, reach, where_outside(ctx, affine, type)));
}

/* What is not taken apart keeps its own arithmetic. */
static bool is_atom(const struct typed *expr)
{
    if (expr->op < OP_FLOOR_DIV)
        return !is_abs(expr);
    for (size_t i = 0; i < expr->n; i++)
        if (!type_is_integer(expr->args[i]->type))
            return true;
    return expr->type == TYPE_BOOL ||
           (!is_modular(expr->op, 0) && expr->op > OP_CAST && typed_has(expr, OP_ELEMENT, NULL));
}

static const struct typed *widen_node(loom_ctx *ctx, struct widening *widening,
                                      const struct typed *expr, size_t bytes,
                                      const struct set *reach)
{
    const bool is_conversion = expr->op == OP_CAST || expr->op == OP_CONVERT;
    const bool is_leaf = is_atom(expr);
    const bool may_wrap = is_leaf         ? expr->op == OP_CONSTANT && expr->value < 0
                          : is_conversion ? !type_holds(expr->type, expr->args[0]->type)
                                          : type_is_unsigned(expr->type) && is_modular(expr->op, 0);
    const bool needs_range = may_wrap && type_bytes(expr->type) < bytes;
    bytes = needs_range ? type_bytes(expr->type) : bytes;
    const struct typed *result = NULL;
    if (is_leaf) {
        result = widen_leaf(ctx, expr);
    } else if (is_conversion) {
        result = widen_node(ctx, widening, expr->args[0], bytes, reach);
    } else {
        const struct typed *args[] = {expr, expr, expr};
        for (size_t i = 0; i < expr->n; i++)
            args[i] = widen_node(
                ctx, widening, expr->args[i], is_modular(expr->op, i) ? bytes : ALL_BYTES,
                i > 0 && expr->op >= OP_AND
                    ? affine_narrow(ctx, reach, args[0], expr->op == OP_OR || i == 2)
                    : reach);
        result = rebuild(ctx, expr, args);
    }
    if (needs_range)
        require_range(ctx, widening, result, expr->type, reach);
    return result;
}

struct widened widen(loom_ctx *ctx, const struct typed *expr, size_t bytes)
{
    struct widening widening = {.wraps = set_empty(ctx)};
    if (type_is_integer(expr->type))
        expr = widen_node(ctx, &widening, expr, bytes, set_universe(ctx));
    if (widening.failure.culprit)
        return (struct widened){NULL, NULL, widening.failure.culprit, widening.failure.cause};
    const bool is_condition = expr->op == OP_NOT || (expr->op >= OP_LT && expr->op <= OP_OR);
    const struct affine affine =
        is_condition ? affine_outcomes(ctx, expr).blame : affine_value(ctx, expr);
    return (struct widened){expr, widening.wraps, affine.culprit, affine.cause};
}

struct assumptions assumptions_start(loom_ctx *ctx, const struct signature *signature,
                                     int long_bits)
{
    con_list cons = {0};
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (argument->rank > 0 || !type_is_integer(argument->type))
            continue;
        /* A plain char may have either sign. */
        const struct conj *range =
            within(ctx, aff_var(ctx, param_var(ctx, argument->id)),
                   argument->type == TYPE_CHAR ? TYPE_SHORT : argument->type, (size_t)long_bits);
        for (size_t k = 0; k < range->n; k++)
            LIST_PUSH(ctx, cons, range->cons[k]);
    }
    return (struct assumptions){signature, conj_make(ctx, cons.at, cons.n), set_universe(ctx)};
}

/* The points of set that the assumptions allow, without bounds on parameters that play no part. */
static const struct set *allowed(loom_ctx *ctx, const struct assumptions *assumptions,
                                 const struct set *set)
{
    set = set_intersect(ctx, set, assumptions->made);
    con_list cons = {0};
    for (size_t k = 0; k < assumptions->types->n; k++)
        if (set_involves(set, form_top(assumptions->types->cons[k].aff.form).var))
            LIST_PUSH(ctx, cons, assumptions->types->cons[k]);
    return set_restrict(ctx, set, conj_make(ctx, cons.at, cons.n));
}

bool assumptions_exclude(loom_ctx *ctx, const struct assumptions *assumptions,
                         const struct set *bad)
{
    return bad->n == 0 || set_is_empty(ctx, allowed(ctx, assumptions, bad));
}

/* Where the parameters of set are not tiny. */
static const struct conj *sizable(loom_ctx *ctx, struct params params, const struct set *set)
{
    enum { SMALLEST_SIZE = 4 };
    const struct conj *conj = conj_universe(ctx);
    for (size_t k = 0; k < params.n; k++)
        if (set_involves(set, params.vars[k]))
            conj = conj_add(ctx, conj,
                            con_ge(aff_shift(ctx, aff_var(ctx, params.vars[k]), -SMALLEST_SIZE)));
    return conj;
}

bool assumptions_add(loom_ctx *ctx, struct assumptions *assumptions, const struct set *domain,
                     const struct set *bad)
{
    conj_list failures = {0};
    bad = set_intersect(ctx, domain, bad);
    for (size_t i = 0; i < bad->n; i++)
        if (!assumptions_exclude(ctx, assumptions, set_from_conj(ctx, bad->parts[i])))
            LIST_PUSH(ctx, failures, bad->parts[i]);
    if (failures.n == 0)
        return true;
    /* Giving up the values for which nothing runs makes the assumption simpler. */
    const struct set *runs = set_project(ctx, domain, LEVEL_LOCAL);
    const struct conj *context =
        conj_intersect(ctx, set_hull(ctx, runs, conj_universe(ctx)), assumptions->types);
    const struct set *fails = set_project(ctx, set_make(ctx, failures.at, failures.n), LEVEL_LOCAL);
    const struct set *good = set_complement(ctx, set_gist(ctx, fails, context));
    const struct set *usual =
        set_restrict(ctx, runs, sizable(ctx, assumptions->signature->params, good));
    if (assumptions_exclude(ctx, assumptions, usual))
        usual = runs;
    if (assumptions_exclude(ctx, assumptions, set_intersect(ctx, usual, good)))
        return false;
    assumptions->made = set_simplify(ctx, set_intersect(ctx, assumptions->made, good));
    return true;
}

void assumptions_force(loom_ctx *ctx, struct assumptions *assumptions, const struct set *bad)
{
    assumptions->made =
        set_simplify(ctx, set_subtract(ctx, assumptions->made, set_project(ctx, bad, LEVEL_LOCAL)));
}

void assume_bounded(const struct typed *expr)
{
    /* The signature is not finished yet. */
    if (expr->op == OP_SCALAR && type_is_integer(expr->type))
        ((struct argument *)expr->argument)->is_bounded = true;
    for (size_t i = 0; i < expr->n; i++)
        assume_bounded(expr->args[i]);
}
