#include "kernel/operands.h"

#include "kernel/affine.h"
#include "schedule/algebra.h"

struct derivation {
    const struct statement *statement;
    struct params params;
    struct operand *operands;
};

static const struct mapping *mapping_of(loom_ctx *ctx, const struct derivation *derivation,
                                        loom_id *name, const struct typed *const *exprs, size_t n)
{
    const struct statement *statement = derivation->statement;
    fraction_list fractions = {0};
    for (size_t k = 0; k < n; k++) {
        const struct affine affine = affine_value(ctx, exprs[k]);
        const struct function function = {statement->tuple, affine.pieces.n, affine.pieces.at,
                                          NULL};
        fractions_add(ctx, &fractions, &function, k);
    }
    return mapping_make(ctx, tuple_flat(ctx, name, n), fractions, derivation->params,
                        statement->place);
}

/* Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static void note(loom_ctx *ctx, const struct derivation *derivation,
                                           const struct typed *expr, const struct set *reached)
{
    struct operand *operand = &derivation->operands[expr->operand];
    if (expr->op == OP_COORDINATE) {
        *operand = (struct operand){.mapping = mapping_of(ctx, derivation, NULL, &expr, 1)};
        return;
    }
    const struct mapping *mapping =
        mapping_of(ctx, derivation, expr->argument->id, expr->args, expr->n);
    const joint_list pieces = mapping_part_pieces(ctx, &mapping->parts[0], expr->n);
    for (size_t i = 0; i < pieces.n; i++)
        pieces.at[i] = (struct joint_piece){
            set_intersect(ctx, pieces.at[i].domain, reached),
            store_copy(ctx, pieces.at[i].values, expr->n * sizeof(struct aff))};
    *operand = (struct operand){expr->argument, mapping, .is_read = true, .n_pieces = pieces.n,
                                .pieces = STORE_LIST(ctx, pieces)};
}

/* Where the argument at position, which is not the first, may be evaluated. */
__attribute__((noinline)) static const struct set *
narrow(loom_ctx *ctx, const struct typed *expr, size_t position, const struct set *reached)
{
    const struct outcomes outcomes = affine_outcomes(ctx, expr->args[0]);
    const bool on_failure = expr->op == OP_OR || position == 2;
    return set_simplify(ctx,
                        set_intersect(ctx, reached, on_failure ? outcomes.fails : outcomes.holds));
}

static void visit(loom_ctx *ctx, const struct derivation *derivation, const struct typed *expr,
                  const struct set *reached)
{
    if (expr->op == OP_ELEMENT || expr->op == OP_COORDINATE) {
        note(ctx, derivation, expr, reached);
        return;
    }
    for (size_t i = 0; i < expr->n; i++)
        visit(ctx, derivation, expr->args[i],
              i > 0 && expr->op >= OP_AND ? narrow(ctx, expr, i, reached) : reached);
}

const struct operand *operands_derive(loom_ctx *ctx, const struct statement *statement,
                                      struct params params)
{
    const struct derivation derivation = {statement, params,
                                          STORE(ctx, struct operand, statement->n_operands)};
    for (size_t i = 0; i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        visit(ctx, &derivation, assignment->target, set_universe(ctx));
        visit(ctx, &derivation, assignment->value, set_universe(ctx));
        struct operand *target = &derivation.operands[assignment->target->operand];
        target->is_written = true;
        target->is_read = assignment->is_compound;
    }
    return derivation.operands;
}

static void add_accesses(loom_ctx *ctx, part_list *parts, const struct tuple *statement,
                         const struct operand *operand)
{
    const struct tuple *element = operand->mapping->out;
    for (size_t i = 0; i < operand->n_pieces; i++) {
        const struct joint_piece piece = operand->pieces[i];
        const struct aff *subscripts =
            aff_variables(ctx, LEVEL_LOCAL + (uint32_t)statement->n, element->n);
        const struct set *set =
            where_equal(ctx, piece.domain, piece.values, subscripts, element->n);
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
                add_accesses(ctx, &parts, statement->tuple, operand);
        }
    }
    return relation_intersect_domain(
        ctx, relation_make(ctx, parts.at, parts.n, kernel->signature.params), kernel->instances);
}
