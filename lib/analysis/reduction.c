#include "analysis/reduction.h"

#include "kernel/shape.h"

enum { MAX_THREAD_ELEMENTS = 4096 };

static bool is_conversion(const struct typed *expr)
{
    return expr->op == OP_CONVERT || expr->op == OP_CAST;
}

/* Integers that are at least as wide as the target wrap around in the same way in any order. */
static bool keeps_bits(const struct typed *target, enum scalar_type type)
{
    return type_is_integer(type) == type_is_integer(target->type) && type != TYPE_BOOL &&
           type_bytes(type) >= type_bytes(target->type);
}

static enum reduction of_operator(enum typed_op op)
{
    static const enum reduction reductions[N_TYPED_OPS] = {
        [OP_ADD] = REDUCTION_SUM,     [OP_SUB] = REDUCTION_SUM,     [OP_MUL] = REDUCTION_PRODUCT,
        [OP_BIT_AND] = REDUCTION_AND, [OP_BIT_XOR] = REDUCTION_XOR, [OP_BIT_OR] = REDUCTION_OR};
    return reductions[op];
}

/* The target as one term of expr, as in a + target - b. NULL if it is none. */
static const struct typed *find_term(const struct typed *expr, const struct typed *target,
                                     enum reduction reduction)
{
    if (typed_is_same(expr, target))
        return expr;
    if (!keeps_bits(target, expr->type) ||
        !(is_conversion(expr) || of_operator(expr->op) == reduction))
        return NULL;
    const struct typed *term = find_term(expr->args[0], target, reduction);
    return term || expr->n == 1 || expr->op == OP_SUB ? term
                                                      : find_term(expr->args[1], target, reduction);
}

/* Without the conversions that keep every value. */
static const struct typed *unconverted(const struct typed *expr)
{
    while (is_conversion(expr) &&
           (type_is_integer(expr->type) ? type_is_integer(expr->args[0]->type) &&
                                              type_holds(expr->type, expr->args[0]->type)
                                        : expr->args[0]->type == TYPE_FLOAT))
        expr = expr->args[0];
    return expr;
}

/* An update, and the places besides the target at which it reads the running value. */
struct update {
    enum reduction reduction;
    const struct typed *reads[2];
};

/* The target becomes candidate where test holds or, if is_opposite, where it fails. */
static struct update as_extremum(const struct typed *target, const struct typed *test,
                                 const struct typed *candidate, bool is_opposite)
{
    if (test->op < OP_LT || test->op > OP_GE)
        return (struct update){0};
    candidate = unconverted(candidate);
    const bool fits =
        type_is_integer(target->type)
            ? type_is_integer(candidate->type) && type_holds(target->type, candidate->type)
            : !type_is_integer(candidate->type) && candidate->type <= target->type;
    for (size_t side = 0; fits && side < 2; side++) {
        const struct typed *running = unconverted(test->args[side]);
        const bool is_less = (test->op <= OP_LE) ^ (side == 1) ^ is_opposite;
        if (typed_is_same(running, target) &&
            typed_is_same(unconverted(test->args[1 - side]), candidate))
            return (struct update){is_less ? REDUCTION_MAXIMUM : REDUCTION_MINIMUM, {running}};
    }
    return (struct update){0};
}

static struct update as_choice(const struct typed *target, const struct typed *choice)
{
    for (size_t kept = 1; kept <= 2; kept++) {
        const struct typed *running = unconverted(choice->args[kept]);
        if (!typed_is_same(running, target))
            continue;
        struct update update =
            as_extremum(target, choice->args[0], choice->args[3 - kept], kept == 1);
        update.reads[1] = running;
        return update;
    }
    return (struct update){0};
}

static struct update as_call(const struct typed *target, const struct typed *call)
{
    const bool is_maximum = !strcmp(call->text, "fmax") || !strcmp(call->text, "fmaxf");
    const bool is_minimum = !strcmp(call->text, "fmin") || !strcmp(call->text, "fminf");
    for (size_t i = 0; (is_maximum || is_minimum) && keeps_bits(target, call->type) && i < call->n;
         i++)
        if (typed_is_same(unconverted(call->args[i]), target))
            return (struct update){is_maximum ? REDUCTION_MAXIMUM : REDUCTION_MINIMUM,
                                   {unconverted(call->args[i])}};
    return (struct update){0};
}

static struct update as_update(const struct assignment *assignment)
{
    const struct typed *target = assignment->target;
    const struct typed *value = assignment->value;
    if (assignment->is_compound)
        return (struct update){.reduction = keeps_bits(target, value->type)
                                                ? of_operator(assignment->op)
                                                : REDUCTION_NONE};
    if (value->op == OP_CONVERT || (value->op == OP_CAST && !assignment->condition))
        value = value->args[0];
    const struct update guarded = assignment->condition
                                      ? as_extremum(target, assignment->condition, value, false)
                                      : (struct update){0};
    if (guarded.reduction)
        return guarded;
    if (value->op == OP_CHOICE || value->op == OP_CALL)
        return (value->op == OP_CALL ? as_call : as_choice)(target, value);
    const enum reduction reduction = of_operator(value->op);
    const struct typed *term = reduction ? find_term(value, target, reduction) : NULL;
    return (struct update){term ? reduction : REDUCTION_NONE, {term}};
}

const enum reduction *reductions_of(loom_ctx *ctx, const loom_kernel *kernel,
                                    const struct statement *statement)
{
    enum reduction *reductions = SCRATCH(ctx, enum reduction, statement->n_operands);
    for (size_t i = 0; i < statement->n_operands; i++)
        reductions[i] = REDUCTION_NONE;
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct typed *target = statement->assignments[i].target;
        if (target->type == TYPE_BOOL || !(type_is_integer(target->type) || kernel->reassociates))
            continue;
        const struct update update = as_update(&statement->assignments[i]);
        reductions[target->operand] = update.reduction;
        for (size_t k = 0; k < 2; k++)
            if (update.reads[k])
                reductions[update.reads[k]->operand] = update.reduction;
    }
    return reductions;
}

bool reduction_fits_thread(loom_ctx *ctx, const struct argument *variable)
{
    const int64_t count = array_constant_count(ctx, variable);
    return count > 0 && count <= MAX_THREAD_ELEMENTS && !variable->has_row_pointers;
}
