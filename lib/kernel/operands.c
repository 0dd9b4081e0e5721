#include "kernel/operands.h"

#include "kernel/affine.h"
#include "schedule/algebra.h"

struct derivation {
    const struct statement *statement;
    struct params params;
    size_t assignment;
    LIST(struct operand) operands;
};

/* The instances that may evaluate something, and whether data has a say in that. */
struct reach {
    const struct set *set;
    bool is_conditional;
};

static const struct typed *visit(loom_ctx *ctx, struct derivation *derivation,
                                 const struct typed *expr, struct reach reach);

/* Of the values of the n expressions. Marks those that are not affine, and takes 0 for them. */
static const struct mapping *mapping_of(loom_ctx *ctx, const struct derivation *derivation,
                                        loom_id *name, const struct typed *const *exprs, size_t n,
                                        bool *is_opaque)
{
    const struct statement *statement = derivation->statement;
    const struct piece zero = {set_universe(ctx), aff_constant(ctx, 0)};
    fraction_list fractions = {0};
    for (size_t k = 0; k < n; k++) {
        const struct affine affine = affine_value(ctx, exprs[k]);
        is_opaque[k] = affine.culprit != NULL;
        const struct function function = {statement->tuple, is_opaque[k] ? 1 : affine.pieces.n,
                                          is_opaque[k] ? &zero : affine.pieces.at, NULL};
        fractions_add(ctx, &fractions, &function, k);
    }
    if (n == 0)
        fractions_add(ctx, &fractions, &(const struct function){statement->tuple, 1, &zero, NULL},
                      0);
    return mapping_make(ctx, tuple_flat(ctx, name, n), fractions, derivation->params,
                        statement->place);
}

/* These are kept out of the recursion, whose frames should stay small. */

__attribute__((noinline)) static const struct typed *
add_coordinate(loom_ctx *ctx, struct derivation *derivation, const struct typed *expr)
{
    struct typed node = *expr;
    node.operand = derivation->operands.n;
    LIST_PUSH(ctx, derivation->operands,
              (struct operand){.mapping = mapping_of(ctx, derivation, NULL, &expr, 1, &(bool){0})});
    return typed_make(ctx, node);
}

__attribute__((noinline)) static const struct typed *add_element(loom_ctx *ctx,
                                                                 struct derivation *derivation,
                                                                 const struct typed *expr,
                                                                 struct reach reach)
{
    bool *is_opaque = STORE(ctx, bool, expr->n);
    struct operand operand = {
        expr->argument,
        mapping_of(ctx, derivation, expr->argument->id, expr->args, expr->n, is_opaque),
        .is_read = true, .is_conditional = reach.is_conditional,
        .assignment = derivation->assignment};
    const joint_list pieces = mapping_part_pieces(ctx, &operand.mapping->parts[0], expr->n);
    for (size_t i = 0; i < pieces.n; i++)
        pieces.at[i] = (struct joint_piece){
            set_intersect(ctx, pieces.at[i].domain, reach.set),
            store_copy(ctx, pieces.at[i].values, expr->n * sizeof(struct aff))};
    operand.n_pieces = pieces.n;
    operand.pieces = STORE_LIST(ctx, pieces);

    const struct typed **subscripts = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t k = 0; k < expr->n; k++) {
        subscripts[k] = is_opaque[k] ? visit(ctx, derivation, expr->args[k], reach) : expr->args[k];
        operand.is_opaque = is_opaque[k] ? is_opaque : operand.is_opaque;
    }
    struct typed node = *expr;
    node.args = subscripts;
    node.operand = derivation->operands.n;
    LIST_PUSH(ctx, derivation->operands, operand);
    return typed_make(ctx, node);
}

__attribute__((noinline)) static struct reach narrow(loom_ctx *ctx, struct reach reach,
                                                     const struct typed *condition, bool on_failure)
{
    const struct outcomes outcomes = affine_outcomes(ctx, condition);
    const struct set *set =
        set_intersect(ctx, reach.set, on_failure ? outcomes.fails : outcomes.holds);
    return (struct reach){set_simplify(ctx, set), reach.is_conditional || outcomes.blame.culprit};
}

/* Adds the operands of expr, and returns it with their numbers. */
static const struct typed *visit(loom_ctx *ctx, struct derivation *derivation,
                                 const struct typed *expr, struct reach reach)
{
    if (expr->op == OP_COORDINATE)
        return add_coordinate(ctx, derivation, expr);
    if (expr->op == OP_ELEMENT)
        return add_element(ctx, derivation, expr, reach);
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t i = 0; i < expr->n; i++)
        args[i] = visit(ctx, derivation, expr->args[i],
                        i > 0 && expr->op >= OP_AND
                            ? narrow(ctx, reach, expr->args[0], expr->op == OP_OR || i == 2)
                            : reach);
    return typed_with_args(ctx, expr, args);
}

void operands_derive(loom_ctx *ctx, struct statement *statement, struct params params)
{
    struct derivation derivation = {.statement = statement, .params = params};
    struct assignment *assignments =
        store_copy(ctx, statement->assignments, statement->n_assignments * sizeof *assignments);
    for (; derivation.assignment < statement->n_assignments; derivation.assignment++) {
        struct assignment *assignment = &assignments[derivation.assignment];
        struct reach reach = {set_universe(ctx), false};
        if (assignment->condition) {
            assignment->condition = visit(ctx, &derivation, assignment->condition, reach);
            reach = narrow(ctx, reach, assignment->condition, false);
        }
        assignment->target = visit(ctx, &derivation, assignment->target, reach);
        assignment->value = visit(ctx, &derivation, assignment->value, reach);
        struct operand *target = &derivation.operands.at[assignment->target->operand];
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): visit has added the target */
        target->is_written = true;
        target->is_read = assignment->is_compound || target->is_conditional || target->is_opaque;
    }
    statement->assignments = assignments;
    statement->n_operands = derivation.operands.n;
    statement->operands = STORE_LIST(ctx, derivation.operands);
}

void operand_add_accesses(loom_ctx *ctx, part_list *parts, const struct tuple *statement,
                          const struct operand *operand)
{
    const struct tuple *element = operand->mapping->out;
    for (size_t i = 0; i < operand->n_pieces; i++) {
        const struct joint_piece piece = operand->pieces[i];
        const struct aff *subscripts =
            aff_variables(ctx, LEVEL_LOCAL + (uint32_t)statement->n, element->n);
        const struct set *set =
            where_same_element(ctx, piece.domain, (const struct operand *[]){operand, operand},
                               piece.values, subscripts);
        LIST_PUSH(ctx, *parts, (struct relation_part){statement, element, set});
    }
}

const struct relation *kernel_accesses(loom_ctx *ctx, const loom_kernel *kernel, enum use use)
{
    part_list parts = {0};
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        for (size_t i = 0; i < statement->n_operands; i++) {
            const struct operand *operand = &statement->operands[i];
            if (use == USE_WRITE ? operand->is_written : operand->is_read)
                operand_add_accesses(ctx, &parts, statement->tuple, operand);
        }
    }
    return relation_intersect_domain(
        ctx, relation_make(ctx, parts.at, parts.n, kernel->signature.params), kernel->instances);
}
