#include "analysis/footprint.h"

#include "analysis/precedence.h"
#include "set/project.h"

static bool is_use(const struct operand *operand, const struct argument *array, enum use use)
{
    return operand->array == array && (use == USE_WRITE ? operand->is_written : operand->is_read);
}

/* Where the instance touches, by the operand at position, the element that the first locals name.
 */
static const struct set *where_touched(loom_ctx *ctx, const struct statement *statement,
                                       size_t position, const struct aff *coordinates)
{
    const struct operand *operand = &statement->operands[position];
    const size_t rank = operand->array->rank;
    const struct subst subst = subst_levels(LEVEL_LOCAL, statement->tuple->n, coordinates);
    struct aff *subscripts = SCRATCH(ctx, struct aff, rank);
    const struct set *set = set_empty(ctx);
    for (size_t i = 0; i < operand->n_pieces; i++) {
        const struct joint_piece piece = operand->pieces[i];
        for (size_t k = 0; k < rank; k++)
            subscripts[k] = aff_substitute(ctx, piece.values[k], subst);
        set = set_union(ctx, set,
                        where_same_element(ctx, set_substitute(ctx, piece.domain, subst),
                                           (const struct operand *[]){operand, operand}, subscripts,
                                           aff_variables(ctx, LEVEL_LOCAL, rank)));
    }
    return operand->is_conditional || operand->is_opaque
               ? set_intersect(ctx, set, array_shape(ctx, operand->array))
               : set;
}

/* Pairs of an element and an instance of part, whose coordinates are the locals from first on. */
static const struct set *uses_by(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct relation_part *part, size_t first,
                                 const struct argument *array, enum use use)
{
    const struct statement *statement = kernel_statement(kernel, part->out);
    const size_t n = part->out->n;
    const struct aff *coordinates = aff_variables(ctx, LEVEL_LOCAL + (uint32_t)first, n);
    const struct set *set = set_empty(ctx);
    for (size_t i = 0; statement && i < statement->n_operands; i++)
        if (is_use(&statement->operands[i], array, use))
            set = set_union(ctx, set, where_touched(ctx, statement, i, coordinates));
    return set_intersect(ctx, set,
                         set_substitute(ctx, part->set, subst_levels(LEVEL_LOCAL, n, coordinates)));
}

const struct set *footprint(loom_ctx *ctx, const loom_kernel *kernel,
                            const struct relation *instances, const struct argument *array,
                            enum use use)
{
    const struct set *elements = set_empty(ctx);
    for (size_t i = 0; i < instances->n; i++)
        elements = set_union(ctx, elements,
                             uses_by(ctx, kernel, &instances->parts[i], array->rank, array, use));
    return elements;
}

/* The part of reads, a set of elements and executions of reader, that writer does not precede. */
static const struct set *not_preceded(loom_ctx *ctx, const loom_kernel *kernel,
                                      const struct set *reads, const struct run *reader,
                                      struct run writer, const struct argument *array)
{
    size_t n_locals = reader->n_locals;
    writer = run_move(ctx, writer, &n_locals);
    const struct statement *statement = kernel_statement(kernel, writer.instance.statement);
    for (size_t i = 0; i < statement->n_operands && reads->n > 0; i++) {
        if (!is_use(&statement->operands[i], array, USE_WRITE))
            continue;
        const struct set *writes = set_intersect(
            ctx, writer.set, where_touched(ctx, statement, i, writer.instance.coordinates));
        const struct set *earlier =
            where_before(ctx, set_intersect(ctx, writes, reads), &writer, reader);
        earlier = set_project(ctx, earlier, LEVEL_LOCAL + (uint32_t)reader->n_locals);
        reads = set_simplify(ctx, set_subtract(ctx, reads, earlier));
    }
    return reads;
}

static bool reads_first(loom_ctx *ctx, const loom_kernel *kernel, timetable runs, struct run reader,
                        size_t position)
{
    const struct statement *statement = kernel_statement(kernel, reader.instance.statement);
    const struct argument *array = statement->operands[position].array;
    size_t n_locals = array->rank;
    reader = run_move(ctx, reader, &n_locals);
    const struct aff *coordinates = reader.instance.coordinates;
    const struct set *reads =
        set_intersect(ctx, reader.set, where_touched(ctx, statement, position, coordinates));
    for (size_t i = statement->operands[position].assignment; i-- > 0;) {
        const struct typed *target = statement->assignments[i].target;
        if (target->argument == array)
            reads = set_subtract(ctx, reads,
                                 where_touched(ctx, statement, target->operand, coordinates));
    }
    for (size_t i = 0; i < runs.n; i++)
        reads = not_preceded(ctx, kernel, reads, &reader, runs.at[i], array);
    return !set_is_empty(ctx, reads);
}

bool footprint_is_live(loom_ctx *ctx, const loom_kernel *kernel, timetable runs,
                       const struct argument *array)
{
    for (size_t r = 0; r < runs.n; r++) {
        const struct statement *statement = kernel_statement(kernel, runs.at[r].instance.statement);
        for (size_t i = 0; i < statement->n_operands; i++)
            if (is_use(&statement->operands[i], array, USE_READ) &&
                reads_first(ctx, kernel, runs, runs.at[r], i))
                return true;
    }
    return false;
}
