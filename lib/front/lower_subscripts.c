#include "front/lower.h"
#include "front/parse.h"

/* The function evaluates the expression even where the original would not get to it. */
static const struct typed *avoid_trap(loom_ctx *ctx, const struct typed *expr, void *unused)
{
    (void)unused;
    if ((expr->op != OP_DIV && expr->op != OP_REM) || !type_is_integer(expr->type) ||
        !typed_has(expr->args[1], OP_SCALAR, NULL))
        return expr;
    const struct typed *args[] = {typed_truth(ctx, expr->args[1]), expr, typed_integer(ctx, 0)};
    return typed_apply(ctx, OP_CHOICE, args, 3, expr->offset);
}

static const struct typed *derive(struct lowering *lowering, const struct typed *expr)
{
    struct builder *builder = lowering->parser->builder;
    loom_ctx *ctx = builder->ctx;
    struct signature *signature = &builder->kernel.signature;
    const struct typed *value = typed_rewrite(ctx, expr, avoid_trap, NULL);
    for (size_t i = signature->n - lowering->n_derived; i < signature->n; i++)
        if (typed_is_same(signature->arguments[i].value, value))
            return typed_variable(ctx, &signature->arguments[i], NULL);
    if (lowering->n_derived == MAX_DERIVED)
        return expr;
    lowering->n_derived++;
    const struct argument *added = signature_add(
        ctx, signature,
        (struct argument){builder_fresh_name(builder, "amount"), expr->type, .value = value});
    lowering->assumptions.types = assumptions_start(ctx, signature, BOUNDED_BITS).types;
    return typed_variable(ctx, added, NULL);
}

/* As n / 2, which rounds toward 0. The length of a row must be one affine expression. */
static bool is_piecewise_size(loom_ctx *ctx, const struct typed *expr)
{
    if (typed_has(expr, OP_ELEMENT, NULL) || typed_has(expr, OP_COORDINATE, NULL))
        return false;
    const struct widened wide = widen(ctx, expr, ALL_BYTES);
    return !wide.culprit && affine_value(ctx, wide.expr).pieces.n > 1;
}

const struct typed *name_invariants(struct lowering *lowering, const struct typed *expr,
                                    bool names_products)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    if (!type_is_integer(expr->type) || expr->op <= OP_ELEMENT)
        return expr;
    const bool is_invariant =
        !typed_has(expr, OP_ELEMENT, NULL) && !typed_has(expr, OP_COORDINATE, NULL);
    const bool is_linear = expr->op == OP_ADD || expr->op == OP_SUB ||
                           (expr->op == OP_MUL && !names_products) ||
                           (expr->op == OP_CONVERT && type_is_integer(expr->args[0]->type));
    if (is_invariant && !is_linear)
        return widen(ctx, expr, ALL_BYTES).culprit ? derive(lowering, expr) : expr;
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t i = 0; i < expr->n; i++) {
        args[i] = name_invariants(lowering, expr->args[i], names_products);
        if (expr->op == OP_MUL && !names_products && is_piecewise_size(ctx, args[i]) &&
            (typed_has(expr->args[!i], OP_COORDINATE, NULL) ||
             typed_has(expr->args[!i], OP_SCALAR, NULL)))
            args[i] = derive(lowering, args[i]);
    }
    return typed_with_args(ctx, expr, args);
}

static const struct typed *settle_subscript(struct lowering *lowering, const struct typed *expr,
                                            const struct set *reach)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    const struct widened wide = widen(ctx, expr, ADDRESS_BYTES);
    if (wide.culprit || !assumptions_add(ctx, &lowering->assumptions, reach, wide.wraps))
        return settle(lowering, expr, reach);
    assume_bounded(wide.expr);
    return wide.expr;
}

/* An affine condition tells where the accesses under it take place. */
static const struct typed *settle_condition(struct lowering *lowering, const struct typed *expr,
                                            const struct set *reach)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    if (typed_has(expr, OP_ELEMENT, NULL) || !typed_has(expr, OP_COORDINATE, NULL))
        return settle(lowering, expr, reach);
    const struct widened wide = widen(ctx, expr, ALL_BYTES);
    if (wide.culprit ||
        !assumptions_exclude(ctx, &lowering->assumptions, set_intersect(ctx, reach, wide.wraps)))
        return settle(lowering, expr, reach);
    assume_bounded(wide.expr);
    return wide.expr;
}

/* An element has no value of its own, so that field is free for this. */
enum { SETTLED = 1 };

/* Settles the elements in a subscript, and leaves the arithmetic around them. */
static const struct typed *settle_elements(struct lowering *lowering, const struct typed *expr,
                                           const struct set *reach)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    if (expr->op == OP_ELEMENT)
        return settle(lowering, expr, reach);
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t i = 0; i < expr->n; i++)
        args[i] = settle_elements(lowering, expr->args[i], reach);
    return typed_with_args(ctx, expr, args);
}

static const struct typed *settle_element(struct lowering *lowering, const struct typed *expr,
                                          const struct set *reach)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    if (expr->value == SETTLED)
        return expr;
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    const struct typed *subscript = NULL;
    for (size_t k = 0; k < expr->n; k++) {
        subscript = settle_elements(lowering, expr->args[k], reach);
        args[k] = settle_subscript(lowering, subscript, reach);
    }
    /* A copy of its own, which may yet get more subscripts. */
    struct typed *element = store_copy(ctx, typed_with_args(ctx, expr, args), sizeof *element);
    element->value = SETTLED;
    if (expr->n == 1)
        LIST_PUSH(ctx, lowering->flat_accesses, (struct flat_access){element, subscript, reach});
    return element;
}

const struct typed *settle(struct lowering *lowering, const struct typed *expr,
                           const struct set *reach)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    if (expr->op == OP_ELEMENT)
        return settle_element(lowering, expr, reach);
    if (expr->op == OP_COORDINATE)
        return typed_cast(ctx, typed_coordinate(ctx, expr->position), expr->type);
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t i = 0; i < expr->n; i++) {
        const bool is_condition = expr->op == OP_NOT || expr->op == OP_AND || expr->op == OP_OR ||
                                  (expr->op == OP_CHOICE && i == 0);
        const struct set *part =
            i > 0 && expr->op >= OP_AND
                ? affine_narrow(ctx, reach, args[0], expr->op == OP_OR || i == 2)
                : reach;
        args[i] = (is_condition ? settle_condition : settle)(lowering, expr->args[i], part);
    }
    return typed_with_args(ctx, expr, args);
}

void lower_subscripts(struct lowering *lowering)
{
    loom_ctx *ctx = lowering->parser->lexer.ctx;
    for (size_t i = 0; i < lowering->items.n; i++) {
        const struct item *item = &lowering->items.at[i];
        for (size_t k = 0; k < item->assignments.n; k++) {
            struct assignment *assignment = &item->assignments.at[k];
            const struct set *reach = item->domain;
            if (assignment->condition) {
                assignment->condition = settle_condition(lowering, assignment->condition, reach);
                reach = affine_narrow(ctx, reach, assignment->condition, false);
            }
            assignment->target = settle(lowering, assignment->target, reach);
            assignment->value = settle(lowering, assignment->value, reach);
        }
    }
    const struct signature *signature = lowering->parser->signature;
    for (size_t i = 0; i < signature->n; i++)
        if (signature->arguments[i].rank == 1 && !signature->arguments[i].is_reference)
            delinearize(lowering, (struct argument *)&signature->arguments[i]);
}
