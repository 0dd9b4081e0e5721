/*
 * Several threads share one reduction. Each reduces every parts-th iteration into a register, and
 * the first of them combines those through shared memory. It alone runs the other phases.
 */
#include "kernel/builder.h"
#include "map/assembly.h"

bool reduction_can_split(const struct assembly *a, const struct phase *phase)
{
    const struct strand *strand = phase->strands.at;
    const struct statement *statement = strand->statement;
    if (phase->strands.n != 1 || phase->long_loop == NO_LOOP || statement->n_assignments != 1)
        return false;
    const enum reduction *kinds = reductions_of(a->ctx, a->kernel, statement);
    const struct operand *target = &statement->operands[statement->assignments->target->operand];
    if (kinds[target - statement->operands] == REDUCTION_NONE ||
        moves_within_thread(a->ctx, strand, target) ||
        (target->is_conditional && target->array->rank > 0 &&
         target->array->origin == ORIGIN_LOCAL))
        return false;
    for (size_t i = 0; i < statement->n_operands; i++) {
        const struct operand *operand = &statement->operands[i];
        if (operand->array && kinds[i] == REDUCTION_NONE &&
            (!assembly_is_buffer(a, operand->array) ||
             assembly_may_change(a, a->whole, strand, operand)))
            return false;
    }
    return true;
}

static struct assignment combination(loom_ctx *ctx, enum reduction kind, const struct typed *sum,
                                     const struct typed *part)
{
    static const enum typed_op operators[] = {
        [REDUCTION_SUM] = OP_ADD,    [REDUCTION_PRODUCT] = OP_MUL, [REDUCTION_MINIMUM] = OP_LT,
        [REDUCTION_MAXIMUM] = OP_GT, [REDUCTION_AND] = OP_BIT_AND, [REDUCTION_XOR] = OP_BIT_XOR,
        [REDUCTION_OR] = OP_BIT_OR};
    if (kind != REDUCTION_MINIMUM && kind != REDUCTION_MAXIMUM)
        return assignment_compound(ctx, sum, operators[kind], part);
    /* fmin and fmax leave a NaN only in the parts that met no number. */
    const struct typed *is_better = typed_binary(ctx, operators[kind], part, sum);
    if (!type_is_integer(sum->type))
        is_better = typed_binary(ctx, OP_OR, is_better, typed_binary(ctx, OP_NE, sum, sum));
    return assignment_plain(
        ctx, sum,
        typed_apply(ctx, OP_CHOICE, (const struct typed *[]){is_better, part, sum}, 3, 0));
}

/* The steps of the phase, in order. */
struct steps {
    struct assembly *a;
    struct affs prefix;
    int64_t n;
};

static void add_strand(struct steps *steps, struct strand strand)
{
    assembly_add(steps->a, affs_add_int(steps->a->ctx, steps->prefix, steps->n++), strand);
}

static void add_step(struct steps *steps, size_t n, const struct set *domain,
                     struct assignment assignment)
{
    struct strand strand = assembly_strand(steps->a, n, domain, &assignment);
    strand.order = affs_of_locals(steps->a->ctx, 0, n);
    add_strand(steps, strand);
}

static void add_barrier(struct steps *steps)
{
    add_strand(steps, assembly_strand(steps->a, 0, set_universe(steps->a->ctx), NULL));
}

static void add_own_share(struct steps *steps, struct strand strand, size_t loop,
                          const struct typed *sum)
{
    struct assembly *a = steps->a;
    loom_ctx *ctx = a->ctx;
    const enum reduction *kinds = reductions_of(ctx, a->kernel, strand.statement);
    const struct typed **replacements = assembly_no_replacements(a, &strand);
    for (size_t i = 0; i < strand.statement->n_operands; i++)
        replacements[i] = kinds[i] == REDUCTION_NONE ? NULL : sum;
    assembly_replace(a, &strand, replacements);
    const struct aff round = assembly_widen(a, &strand);
    strand.domain =
        where_within(ctx, strand.domain, strand.order.at[loop],
                     aff_combine(ctx, num_from_int(ctx, a->parts), round, 1, a->part), 1);
    strand.order = affs_join(ctx, affs_add(ctx, (struct affs){loop, strand.order.at}, round),
                             affs_from(strand.order, loop + 1));
    add_strand(steps, strand);
}

void reduction_split(struct assembly *a, struct strand strand, size_t loop, struct affs prefix)
{
    loom_ctx *ctx = a->ctx;
    const size_t position = strand.statement->assignments->target->operand;
    const struct operand *target = &strand.statement->operands[position];
    const enum reduction kind = reductions_of(ctx, a->kernel, strand.statement)[position];
    const struct argument *array = target->array;
    const struct aff zero = aff_constant(ctx, 0);
    struct aff row = zero;
    for (size_t k = a->n_axes; k-- > 0;)
        row = aff_combine(ctx, num_from_int(ctx, a->tilings[k].threads), row, 1,
                          a->tilings[k].thread);
    const struct argument *parts = assembly_variable(
        a, array, "_parts", 2, (const int64_t[]){a->group_threads / a->parts, a->parts | 1}, true);
    const struct typed *sum =
        typed_variable(ctx, assembly_variable(a, array, "_own", 0, NULL, false), NULL);
    const struct typed *result = assembly_element(a, array, affs_of_locals(ctx, 0, array->rank));
    const struct typed *own =
        assembly_element(a, parts, (struct affs){2, (const struct aff[]){row, a->part}});
    const struct set *active = strand_values(ctx, &strand, (struct affs){0});
    const struct set *element = where_within(
        ctx, strand_values(ctx, &strand, operand_subscripts(target)), a->part, zero, 1);

    struct steps steps = {a, prefix, 0};
    /* Where an operand may count twice, each part starts from the running value. */
    const bool is_idempotent =
        kind != REDUCTION_SUM && kind != REDUCTION_PRODUCT && kind != REDUCTION_XOR;
    const struct typed *start = typed_integer(ctx, kind == REDUCTION_PRODUCT);
    if (is_idempotent) {
        start = assembly_element(a, parts, (struct affs){2, (const struct aff[]){row, zero}});
        add_step(&steps, array->rank, element, assignment_plain(ctx, start, result));
        add_barrier(&steps);
    }
    add_step(&steps, 0, active, assignment_plain(ctx, sum, start));
    add_own_share(&steps, strand, loop, sum);
    const struct aff one = aff_constant(ctx, 1);
    add_step(&steps, 0, where_within(ctx, active, a->part, one, a->parts - 1),
             assignment_plain(ctx, own, sum));
    add_barrier(&steps);
    const struct aff other = aff_var(ctx, var_local(ctx, 0));
    add_step(
        &steps, 1,
        where_within(ctx, where_within(ctx, active, a->part, zero, 1), other, one, a->parts - 1),
        combination(
            ctx, kind, sum,
            assembly_element(a, parts, (struct affs){2, (const struct aff[]){row, other}})));
    add_step(&steps, array->rank, element,
             is_idempotent ? assignment_plain(ctx, result, sum)
                           : combination(ctx, kind, result, sum));
    add_barrier(&steps);
    assembly_note(
        a, text_format(ctx, "%d threads share each reduction into %s", a->parts, array->id->name));
}
