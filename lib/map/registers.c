/* What a thread keeps for itself: its copies of locals, and elements that it uses again. */
#include "kernel/builder.h"
#include "kernel/shape.h"
#include "map/assembly.h"

struct expansion {
    const struct argument *local, *copies;
    const struct strand *strand;
};

/* The subscripts for the points come last, the innermost of their loops at the very end. */
static const struct typed *expand(loom_ctx *ctx, const struct typed *expr, void *data)
{
    const struct expansion *expansion = data;
    if (expr->op != OP_ELEMENT || expr->argument != expansion->local)
        return expr;
    const size_t rank = expansion->copies->rank;
    const struct typed **subscripts = SCRATCH(ctx, const struct typed *, rank);
    for (size_t k = 0; k < rank; k++)
        subscripts[k] =
            k < expr->n ? expr->args[k]
                        : typed_coordinate(ctx, expansion->strand->points[rank - 1 - k].coordinate);
    return typed_variable(ctx, expansion->copies, subscripts);
}

/* It has the local's name, and takes its place in the launch. */
static const struct argument *copies_of(struct assembly *a, const struct argument *local,
                                        const struct strand *strand)
{
    loom_ctx *ctx = a->ctx;
    for (size_t i = 0; i < a->variables.n; i++)
        if (a->variables.at[i].variable->id == local->id)
            return a->variables.at[i].variable;
    struct argument copies = *local;
    copies.rank += strand->n_points;
    const struct typed **sizes = STORE(ctx, const struct typed *, copies.rank);
    for (size_t k = 0; k < copies.rank; k++) {
        int64_t size = 0;
        if (k < local->rank)
            num_to_int(array_extent(ctx, local, k).at[0].value.constant, &size);
        else
            size = strand->points[copies.rank - 1 - k].count;
        sizes[k] = typed_integer(ctx, size > 0 ? size : 1);
    }
    copies.sizes = sizes;
    LIST_PUSH(ctx, a->variables,
              (struct device_variable){store_copy(ctx, &copies, sizeof copies), false});
    assembly_note(a, text_format(ctx, "%s is private", local->id->name));
    return a->variables.at[a->variables.n - 1].variable;
}

void registers_expand_locals(struct assembly *a, struct strand *strand)
{
    for (size_t i = 0; i < a->kernel->n_locals; i++) {
        const struct argument *local = a->kernel->locals[i];
        bool is_used = false;
        for (size_t k = 0; k < strand->statement->n_operands; k++)
            is_used |= strand->statement->operands[k].array == local;
        if (!is_used || a->is_buffer[i])
            continue;
        struct expansion expansion = {local, copies_of(a, local, strand), strand};
        strand->statement =
            assembly_derive(a, statement_rewrite(a->ctx, *strand->statement, expand, &expansion));
    }
}

static bool is_same_element(const struct assembly *a, const struct operand *x,
                            const struct operand *y)
{
    bool same = x->array == y->array && assembly_is_plain(a, y);
    for (size_t k = 0; same && k < x->array->rank; k++)
        same = aff_equal(x->pieces[0].values[k], y->pieces[0].values[k]);
    return same;
}

/* The operands of one statement that are one element. */
struct use {
    const struct operand *first;
    const struct set *read, *written; /* by which instances */
    LIST(struct point_loop) points;   /* those along which it changes */
};

static bool is_fixed_by(loom_ctx *ctx, const struct strand *strand, const struct operand *operand,
                        const bool *is_free)
{
    struct affs given = {0};
    for (size_t k = 0; k < strand->n_points; k++)
        if (!is_free[k])
            given =
                affs_add(ctx, given, aff_var(ctx, var_local(ctx, strand->points[k].coordinate)));
    for (size_t k = 0; k < operand->array->rank; k++)
        if (strand_extent(ctx, strand, given, operand->pieces[0].values[k]) > 1)
            return false;
    return true;
}

static bool is_undisturbed(const struct assembly *a, const struct phase *phase,
                           const struct strand *strand, const struct use *use)
{
    for (size_t i = 0; i < phase->strands.n; i++) {
        const struct strand *other = &phase->strands.at[i];
        for (size_t k = 0; k < other->statement->n_operands; k++) {
            const struct operand *operand = &other->statement->operands[k];
            if (operand->array == use->first->array &&
                (operand->is_written || use->written->n > 0) &&
                !(other == strand && is_same_element(a, use->first, operand)) &&
                strands_meet(a->ctx, strand, use->first, other, operand))
                return false;
        }
    }
    return true;
}

/* Returns whether a register saves loads, or lets all loads of a block come before its stores. */
static bool describe(const struct assembly *a, const struct phase *phase,
                     const struct strand *strand, struct use *use)
{
    loom_ctx *ctx = a->ctx;
    const struct statement *statement = strand->statement;
    use->read = use->written = set_empty(ctx);
    for (size_t i = 0; i < statement->n_operands; i++) {
        const struct operand *operand = &statement->operands[i];
        if (!is_same_element(a, use->first, operand))
            continue;
        use->read =
            operand->is_read ? set_union(ctx, use->read, operand->pieces[0].domain) : use->read;
        use->written = operand->is_written ? set_union(ctx, use->written, operand->pieces[0].domain)
                                           : use->written;
    }
    bool *is_free = memset(SCRATCH(ctx, bool, strand->n_points), 0, strand->n_points);
    if (!is_fixed_by(ctx, strand, use->first, is_free))
        return false;
    for (size_t k = 0; k < strand->n_points; k++) {
        is_free[k] = true;
        is_free[k] = use->written->n == 0 && is_fixed_by(ctx, strand, use->first, is_free);
        if (!is_free[k])
            LIST_PUSH(ctx, use->points, strand->points[k]);
    }
    bool is_written = false;
    for (size_t i = 0; i < statement->n_operands; i++)
        is_written |=
            statement->operands[i].is_written && statement->operands[i].array == use->first->array;
    const bool pays = strand->order.n > 0 || use->points.n < strand->n_points ||
                      (is_written && use->read->n > 0 && strand->n_points > 0);
    return pays && is_undisturbed(a, phase, strand, use);
}

/* The points of the use as subscripts, in the order of those of an expanded local. */
static struct affs register_subscripts(loom_ctx *ctx, const struct point_loop *points, size_t n)
{
    struct affs subscripts = {0};
    for (size_t k = n; k-- > 0;)
        subscripts = affs_add(ctx, subscripts, aff_var(ctx, var_local(ctx, points[k].coordinate)));
    return subscripts;
}

/* A load or a store. Its coordinates are the subscripts in the array, and then in the register. */
static void add_move(struct assembly *a, struct strand strand, const struct use *use,
                     const struct argument *own, bool is_load, strand_list *moves)
{
    loom_ctx *ctx = a->ctx;
    const size_t rank = use->first->array->rank;
    const size_t n = use->points.n;
    strand.domain = set_intersect(ctx, strand.domain, is_load ? use->read : use->written);
    if (strand.domain->n == 0)
        return;
    const struct affs values =
        affs_join(ctx, operand_subscripts(use->first), register_subscripts(ctx, use->points.at, n));
    const struct typed *far = assembly_element(a, use->first->array, affs_of_locals(ctx, 0, rank));
    const struct typed *near = assembly_element(a, own, affs_of_locals(ctx, rank, n));
    const struct assignment assignment =
        assignment_plain(ctx, is_load ? near : far, is_load ? far : near);
    struct strand move =
        assembly_strand(a, rank + n, strand_values(ctx, &strand, values), &assignment);
    struct point_loop *points = SCRATCH(ctx, struct point_loop, n);
    for (size_t k = 0; k < n; k++)
        points[k] =
            (struct point_loop){use->points.at[k].name, use->points.at[k].count, rank + n - 1 - k};
    move.n_points = n;
    move.points = points;
    move.order = affs_add_int(ctx, (struct affs){0}, (int64_t)moves->n);
    LIST_PUSH(ctx, *moves, move);
}

void registers_promote(struct assembly *a, const struct phase *phase, strand_list *loads,
                       strand_list *stores)
{
    loom_ctx *ctx = a->ctx;
    /* The statements change only at the end, since each use is checked against all of them. */
    const struct typed ***replacements = SCRATCH(ctx, const struct typed **, phase->strands.n);
    for (size_t i = 0; i < phase->strands.n; i++) {
        const struct strand *strand = &phase->strands.at[i];
        const struct statement *statement = strand->statement;
        replacements[i] = assembly_no_replacements(a, strand);
        for (size_t k = 0; k < statement->n_operands; k++) {
            struct use use = {.first = &statement->operands[k]};
            if (replacements[i][k] || !assembly_is_plain(a, use.first) ||
                !describe(a, phase, strand, &use))
                continue;
            int64_t *sizes = SCRATCH(ctx, int64_t, use.points.n);
            for (size_t p = 0; p < use.points.n; p++)
                sizes[p] = use.points.at[use.points.n - 1 - p].count;
            const struct argument *own =
                assembly_variable(a, use.first->array, "_own", use.points.n, sizes, false);
            add_move(a, *strand, &use, own, true, loads);
            add_move(a, *strand, &use, own, false, stores);
            for (size_t other = k; other < statement->n_operands; other++)
                if (is_same_element(a, use.first, &statement->operands[other]))
                    replacements[i][other] = assembly_element(
                        a, own, register_subscripts(ctx, use.points.at, use.points.n));
            assembly_note(a, text_format(ctx, "%s keeps elements of %s in registers", own->id->name,
                                         use.first->array->id->name));
        }
    }
    for (size_t i = 0; i < phase->strands.n; i++)
        assembly_replace(a, &phase->strands.at[i], replacements[i]);
}
