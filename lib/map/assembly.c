#include "map/assembly.h"

#include "kernel/builder.h"
#include "kernel/operands.h"
#include "set/project.h"

bool assembly_is_buffer(const struct assembly *a, const struct argument *variable)
{
    for (size_t i = 0; i < a->kernel->n_locals; i++)
        if (a->kernel->locals[i] == variable)
            return a->is_buffer[i];
    return variable && variable->origin != ORIGIN_LOCAL;
}

bool assembly_is_plain(const struct assembly *a, const struct operand *operand)
{
    return assembly_is_buffer(a, operand->array) && operand->n_pieces == 1 && !operand->is_opaque &&
           !operand->is_conditional;
}

bool assembly_may_change(const struct assembly *a, strand_list strands, const struct strand *strand,
                         const struct operand *operand)
{
    for (size_t i = 0; i < strands.n; i++)
        for (size_t k = 0; k < strands.at[i].statement->n_operands; k++) {
            const struct operand *other = &strands.at[i].statement->operands[k];
            if (other->is_written && other->array == operand->array &&
                strands_meet(a->ctx, strand, operand, &strands.at[i], other))
                return true;
        }
    return false;
}

struct aff assembly_digit(struct assembly *a, int divisor, int modulus, const char *stem)
{
    if (modulus == 1)
        return aff_constant(a->ctx, 0);
    for (size_t i = 0; i < a->digits.n; i++)
        if (a->digits.at[i].divisor == divisor && a->digits.at[i].modulus == modulus)
            return aff_var(a->ctx, param_var(a->ctx, a->digits.at[i].name));
    const struct aff number = names_add_number(a->ctx, &a->names, stem, "_thread");
    LIST_PUSH(a->ctx, a->digits, (struct digit){name_of_number(a->ctx, number), divisor, modulus});
    return number;
}

const struct argument *assembly_variable(struct assembly *a, const struct argument *model,
                                         const char *suffix, size_t rank, const int64_t *sizes,
                                         bool is_shared)
{
    loom_ctx *ctx = a->ctx;
    const struct typed **extents = STORE(ctx, const struct typed *, rank);
    int64_t bytes = bytes_held(model->type);
    for (size_t k = 0; k < rank; k++) {
        extents[k] = typed_integer(ctx, sizes[k]);
        bytes *= sizes[k];
    }
    const struct argument made = {names_add(ctx, &a->names, model->id->name, suffix), model->type,
                                  .rank = rank, .sizes = extents, .origin = ORIGIN_LOCAL};
    const struct argument *variable = store_copy(ctx, &made, sizeof made);
    LIST_PUSH(ctx, a->variables, (struct device_variable){variable, is_shared});
    a->shared_bytes += is_shared ? bytes : 0;
    return variable;
}

const struct typed *assembly_element(const struct assembly *a, const struct argument *variable,
                                     struct affs subscripts)
{
    const struct typed **args = SCRATCH(a->ctx, const struct typed *, subscripts.n);
    for (size_t k = 0; k < subscripts.n; k++)
        args[k] = names_typed(a->ctx, &a->names, subscripts.at[k]);
    return typed_variable(a->ctx, variable, args);
}

const struct statement *assembly_derive(const struct assembly *a, struct statement statement)
{
    operands_derive(a->ctx, &statement, a->kernel->signature.params);
    return store_copy(a->ctx, &statement, sizeof statement);
}

struct strand assembly_strand(struct assembly *a, size_t n, const struct set *domain,
                              const struct assignment *assignment)
{
    /* Messages about it speak of the statement that it serves. */
    const struct statement *served = strands_deepest(a->whole)->statement;
    loom_id *name = id_in_store(a->ctx, served->tuple->id->name, served->tuple->id->length);
    const struct tuple *serial =
        tuple_flat(a->ctx, names_add(a->ctx, &a->names, "loom_helper", ""), 0);
    const struct statement statement = {
        tuple_nested(a->ctx, name, serial, tuple_flat(a->ctx, NULL, n)), served->place,
        .n_assignments = assignment != NULL, .assignments = assignment};
    return (struct strand){assembly_derive(a, statement), .domain = domain};
}

void assembly_add(struct assembly *a, struct affs prefix, struct strand strand)
{
    strand.order = affs_join(a->ctx, prefix, strand.order);
    LIST_PUSH(a->ctx, a->out, strand);
}

struct aff assembly_widen(const struct assembly *a, struct strand *strand)
{
    const size_t n = strand_rank(strand);
    struct statement statement = *strand->statement;
    statement.tuple =
        tuple_nested(a->ctx, statement.tuple->id, statement.tuple, tuple_flat(a->ctx, NULL, 1));
    strand->statement = assembly_derive(a, statement);
    return aff_var(a->ctx, var_local(a->ctx, n));
}

static const struct typed *replace(loom_ctx *ctx, const struct typed *expr, void *replacements)
{
    (void)ctx;
    const struct typed *other =
        expr->op == OP_ELEMENT ? ((const struct typed **)replacements)[expr->operand] : NULL;
    return other ? other : expr;
}

void assembly_replace(const struct assembly *a, struct strand *strand,
                      const struct typed *const *replacements)
{
    strand->statement = assembly_derive(
        a, statement_rewrite(a->ctx, *strand->statement, replace, (void *)replacements));
}

const struct typed **assembly_no_replacements(const struct assembly *a, const struct strand *strand)
{
    const size_t n = strand->statement->n_operands;
    return memset(SCRATCH(a->ctx, const struct typed *, n), 0, n * sizeof(const struct typed *));
}

void assembly_note(struct assembly *a, const char *line)
{
    a->notes = text_format(a->ctx, "%s  %s\n", a->notes, line);
}

const struct set *where_within(loom_ctx *ctx, const struct set *set, struct aff value,
                               struct aff low, int64_t count)
{
    const struct aff offset = aff_sub(ctx, value, low);
    const struct con ends[] = {
        con_ge(offset), con_ge(aff_shift(ctx, aff_neg(offset), num_from_int(ctx, count - 1)))};
    return set_restrict(ctx, set, conj_make(ctx, ends, 2));
}

const struct set *strand_values(loom_ctx *ctx, const struct strand *strand, struct affs values)
{
    return set_simplify(
        ctx, set_project(ctx, strand_image(ctx, strand, values), LEVEL_LOCAL + (uint32_t)values.n));
}
