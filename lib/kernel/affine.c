#include "kernel/affine.h"

#include "base/limits.h"

static struct affine blame(const struct typed *culprit, const char *cause)
{
    return (struct affine){.culprit = culprit, .cause = cause};
}

static void add_piece(loom_ctx *ctx, struct affine *affine, const struct set *domain,
                      struct aff value)
{
    if (set_is_plain_universe(domain) || !set_is_empty(ctx, domain))
        LIST_PUSH(ctx, affine->pieces, (struct piece){domain, value});
}

static struct affine everywhere(loom_ctx *ctx, struct aff value)
{
    struct affine affine = {0};
    add_piece(ctx, &affine, set_universe(ctx), value);
    return affine;
}

static const struct set *where(loom_ctx *ctx, const struct set *domain, struct con con)
{
    return set_intersect(ctx, domain, set_from_con(ctx, con));
}

/* C rounds toward zero: down for a dividend that is not negative, and otherwise up. */
static void add_division(loom_ctx *ctx, struct affine *affine, enum typed_op op,
                         struct piece dividend, num divisor)
{
    for (num sign = 1; sign >= -1; sign -= 2) {
        const struct aff magnitude = aff_scale(ctx, dividend.value, sign);
        const struct aff value = op == OP_DIV ? aff_floor(ctx, magnitude, num_abs(divisor))
                                              : aff_mod(ctx, magnitude, num_abs(divisor));
        add_piece(ctx, affine,
                  where(ctx, dividend.domain, con_ge(aff_shift(ctx, magnitude, sign < 0 ? -1 : 0))),
                  aff_scale(ctx, value, op == OP_DIV && divisor < 0 ? -sign : sign));
    }
}

/* A shift by a constant multiplies or divides, and a mask of the low bits takes a remainder. */
static bool add_bits(loom_ctx *ctx, struct affine *affine, enum typed_op op, struct piece a,
                     struct aff b)
{
    enum { MAX_SHIFT = 61 };
    const int64_t limit = op == OP_BIT_AND ? (INT64_C(1) << MAX_SHIFT) - 1 : MAX_SHIFT;
    int64_t bits = 0;
    if (!aff_is_constant(b) || !num_to_int(b.constant, &bits) || bits < 0 || bits > limit)
        return false;
    if (op == OP_BIT_AND && (bits & (bits + 1)) == 0)
        add_piece(ctx, affine, a.domain, aff_mod(ctx, a.value, num_from_int(ctx, bits + 1)));
    else if (typed_is_shift(op))
        add_piece(ctx, affine, a.domain,
                  (op == OP_SHIFT_LEFT ? aff_scale : aff_floor)(
                      ctx, a.value, num_from_int(ctx, INT64_C(1) << bits)));
    else
        return false;
    return true;
}

/* Returns what keeps the result from being affine, or NULL. */
static const char *add_result(loom_ctx *ctx, struct affine *affine, enum typed_op op,
                              struct piece a, struct piece b)
{
    a.domain = set_intersect(ctx, a.domain, b.domain);
    if (op == OP_FLOOR_DIV) {
        add_piece(ctx, affine, a.domain, aff_floor(ctx, a.value, b.value.constant));
    } else if (op >= OP_SHIFT_LEFT) {
        if (!add_bits(ctx, affine, op, a, b.value))
            return "works on bits";
    } else if (op == OP_DIV || op == OP_REM) {
        if (!aff_is_constant(b.value) || b.value.constant == 0)
            return aff_is_constant(b.value) ? "divides by zero" : "divides by a variable";
        add_division(ctx, affine, op, a, b.value.constant);
    } else if (op != OP_MUL) {
        add_piece(ctx, affine, a.domain,
                  aff_combine(ctx, 1, a.value, op == OP_ADD ? 1 : -1, b.value));
    } else if (aff_is_constant(a.value)) {
        add_piece(ctx, affine, a.domain, aff_scale(ctx, b.value, a.value.constant));
    } else if (aff_is_constant(b.value)) {
        add_piece(ctx, affine, a.domain, aff_scale(ctx, a.value, b.value.constant));
    } else {
        return "multiplies two variables";
    }
    return affine->pieces.n > LIMIT_SUBSCRIPT_CASES ? "exceeds the limit of 256 cases" : NULL;
}

/* Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static struct affine combine(loom_ctx *ctx, const struct typed *expr,
                                                       enum typed_op op, const struct affine *a,
                                                       const struct affine *b)
{
    if (a->culprit || b->culprit)
        return a->culprit ? *a : *b;
    struct affine result = {0};
    for (size_t i = 0; i < a->pieces.n; i++)
        for (size_t j = 0; j < b->pieces.n; j++) {
            const char *cause = add_result(ctx, &result, op, a->pieces.at[i], b->pieces.at[j]);
            if (cause)
                return blame(expr, cause);
        }
    return result;
}

static struct affine arithmetic(loom_ctx *ctx, const struct typed *expr, enum typed_op op)
{
    const struct affine a =
        expr->n == 2 ? affine_value(ctx, expr->args[0]) : everywhere(ctx, aff_constant(ctx, 0));
    const struct affine b = affine_value(ctx, expr->args[expr->n - 1]);
    return combine(ctx, expr, op, &a, &b);
}

/* Of ?:, or of a condition that is used as 1 or 0. */
__attribute__((noinline)) static struct affine choose(loom_ctx *ctx, const struct typed *expr)
{
    const bool is_choice = expr->op == OP_CHOICE;
    const struct outcomes outcomes = affine_outcomes(ctx, is_choice ? expr->args[0] : expr);
    struct affine result = outcomes.blame;
    for (size_t k = 0; k < 2 && !result.culprit; k++) {
        const struct affine branch = is_choice ? affine_value(ctx, expr->args[1 + k])
                                               : everywhere(ctx, aff_constant(ctx, k == 0));
        if (branch.culprit)
            return branch;
        for (size_t i = 0; i < branch.pieces.n; i++)
            add_piece(
                ctx, &result,
                set_intersect(ctx, k ? outcomes.fails : outcomes.holds, branch.pieces.at[i].domain),
                branch.pieces.at[i].value);
    }
    return result;
}

__attribute__((noinline)) static struct affine leaf(loom_ctx *ctx, const struct typed *expr)
{
    if (expr->op == OP_ELEMENT)
        return blame(expr, expr->n ? "reads an array" : "reads a variable");
    if (expr->op == OP_CONSTANT && expr->value < 0)
        return blame(expr, "does not fit a long");
    if (expr->op == OP_CONSTANT)
        return everywhere(ctx, aff_constant(ctx, num_from_int(ctx, expr->value)));
    return everywhere(ctx, aff_var(ctx, expr->op == OP_SCALAR ? param_var(ctx, expr->argument->id)
                                                              : var_local(ctx, expr->position)));
}

/* A parameter is its argument as a long, also if that is unsigned. */
static bool keeps_value(const struct typed *conversion)
{
    const struct typed *from = conversion->args[0];
    return !type_is_integer(from->type) || type_holds(conversion->type, from->type) ||
           (from->op == OP_SCALAR && type_holds(conversion->type, TYPE_LONG));
}

struct affine affine_value(loom_ctx *ctx, const struct typed *expr)
{
    ctx_spend(ctx, 1);
    if (!type_is_integer(expr->type))
        return blame(expr, "has a floating-point value");
    if (expr->op <= OP_ELEMENT)
        return leaf(ctx, expr);
    if (expr->op == OP_CAST || expr->op == OP_CONVERT)
        return keeps_value(expr) ? affine_value(ctx, expr->args[0])
                                 : blame(expr, "converts to a type that may not hold the value");
    if (expr->op == OP_NOT || expr->op >= OP_LT)
        return choose(ctx, expr);
    if (expr->op == OP_CALL)
        return blame(expr, "calls a function");
    if (expr->op == OP_COMPLEMENT)
        return blame(expr, "works on bits");
    if (type_is_unsigned(expr->type))
        return blame(expr, "has unsigned arithmetic, which wraps around");
    return arithmetic(ctx, expr, expr->op == OP_NEGATE ? OP_SUB : expr->op);
}

/* Of "value op 0". */
__attribute__((noinline)) static struct outcomes compare(loom_ctx *ctx, enum typed_op op,
                                                         const struct affine *value)
{
    if (value->culprit)
        return (struct outcomes){set_universe(ctx), set_universe(ctx), *value};
    const struct set *holds = set_empty(ctx);
    const struct set *fails = holds;
    for (size_t i = 0; i < value->pieces.n; i++) {
        const struct piece piece = value->pieces.at[i];
        /* >= is the opposite of <, and so on. */
        const struct aff excess = op == OP_LE || op == OP_GT ? aff_neg(piece.value) : piece.value;
        const struct set *part =
            set_from_con(ctx, op == OP_EQ || op == OP_NE ? con_eq(excess) : con_ge(excess));
        holds = set_union(ctx, holds, set_intersect(ctx, piece.domain, part));
        fails = set_union(ctx, fails, set_subtract(ctx, piece.domain, part));
    }
    const bool is_opposite = op == OP_LT || op == OP_GT || op == OP_NE;
    return (struct outcomes){.holds = is_opposite ? fails : holds,
                             .fails = is_opposite ? holds : fails};
}

static struct outcomes opposite(struct outcomes outcomes)
{
    return (struct outcomes){outcomes.fails, outcomes.holds, outcomes.blame};
}

__attribute__((noinline)) static void connect(loom_ctx *ctx, const struct typed *expr,
                                              struct outcomes *first)
{
    const struct outcomes second = affine_outcomes(ctx, expr->args[1]);
    const bool is_and = expr->op == OP_AND;
    first->holds = (is_and ? set_intersect : set_union)(ctx, first->holds, second.holds);
    first->fails = (is_and ? set_union : set_intersect)(ctx, first->fails, second.fails);
    if (!first->blame.culprit)
        first->blame = second.blame;
}

struct outcomes affine_outcomes(loom_ctx *ctx, const struct typed *condition)
{
    if (condition->op == OP_NOT)
        return opposite(affine_outcomes(ctx, condition->args[0]));
    if (condition->op == OP_AND || condition->op == OP_OR) {
        struct outcomes outcomes = affine_outcomes(ctx, condition->args[0]);
        connect(ctx, condition, &outcomes);
        return outcomes;
    }
    const bool is_comparison = condition->op >= OP_LT && condition->op <= OP_NE;
    /* As a parameter, a large unsigned long is negative. */
    const bool is_unsigned = is_comparison && type_is_unsigned(condition->args[0]->type) &&
                             !type_holds(TYPE_LONG, condition->args[0]->type);
    const struct affine value = is_unsigned     ? blame(condition, "compares unsigned numbers")
                                : is_comparison ? arithmetic(ctx, condition, OP_SUB)
                                                : affine_value(ctx, condition);
    return compare(ctx, is_comparison ? condition->op : OP_NE, &value);
}

const struct set *affine_narrow(loom_ctx *ctx, const struct set *set, const struct typed *condition,
                                bool on_failure)
{
    const struct outcomes outcomes = affine_outcomes(ctx, condition);
    return set_intersect(ctx, set, on_failure ? outcomes.fails : outcomes.holds);
}
