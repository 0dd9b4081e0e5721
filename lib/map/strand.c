#include "map/strand.h"

#include "kernel/builder.h"
#include "schedule/algebra.h"
#include "set/extremum.h"

struct affs affs_join(loom_ctx *ctx, struct affs a, struct affs b)
{
    struct aff *all = SCRATCH(ctx, struct aff, a.n + b.n);
    for (size_t i = 0; i < a.n + b.n; i++)
        all[i] = i < a.n ? a.at[i] : b.at[i - a.n];
    return (struct affs){a.n + b.n, all};
}

struct affs affs_add(loom_ctx *ctx, struct affs a, struct aff last)
{
    return affs_join(ctx, a, (struct affs){1, &last});
}

struct affs affs_add_int(loom_ctx *ctx, struct affs a, int64_t last)
{
    return affs_add(ctx, a, aff_constant(ctx, num_from_int(ctx, last)));
}

struct affs affs_of_locals(loom_ctx *ctx, size_t first, size_t n)
{
    return (struct affs){n, aff_variables(ctx, LEVEL_LOCAL + (uint32_t)first, n)};
}

/* The coordinates of a run's instance are the last of its locals. */
static const struct typed *shift_coordinate(loom_ctx *ctx, const struct typed *expr, void *shift)
{
    if (expr->op != OP_COORDINATE)
        return expr;
    struct typed node = *expr;
    node.position += *(const size_t *)shift;
    return typed_make(ctx, node);
}

static struct statement statement_of_run(struct builder *builder, const loom_kernel *kernel,
                                         const struct run *run)
{
    loom_ctx *ctx = builder->ctx;
    struct statement statement = *kernel_statement(kernel, run->instance.statement);
    size_t shift = run->n_locals - statement.tuple->n;
    loom_id *name = statement.tuple->id;
    if (shift > 0) {
        statement = statement_rewrite(ctx, statement, shift_coordinate, &shift);
        statement.names = NULL;
    }
    if (kernel_statement(&builder->kernel, tuple_flat(ctx, name, run->n_locals)))
        name = builder_fresh_name(builder, tuple_name(statement.tuple));
    statement.tuple = tuple_flat(ctx, name, run->n_locals);
    return statement;
}

timetable strands_flatten(loom_ctx *ctx, const loom_kernel *kernel, loom_kernel *flat)
{
    const timetable runs = timetable_make(ctx, kernel->schedule);
    struct builder builder = builder_from(ctx, kernel);
    builder.statements.n = builder.kernel.n_statements = 0;
    for (size_t i = 0; i < runs.n; i++) {
        struct run *run = &runs.at[i];
        const struct statement statement = statement_of_run(&builder, kernel, run);
        builder_set_statement(&builder, statement);
        const struct aff *locals = affs_of_locals(ctx, 0, run->n_locals).at;
        struct moment *moments = SCRATCH(ctx, struct moment, run->n_moments + 1 + run->n_locals);
        size_t n = 0;
        for (; n < run->n_moments; n++) {
            moments[n] = run->moments[n];
            moments[n].kind = moments[n].kind == MOMENT_SET ? MOMENT_SEQUENCE : moments[n].kind;
        }
        moments[n++] = (struct moment){.kind = MOMENT_SEQUENCE,
                                       .value = aff_constant(ctx, num_from_int(ctx, (int64_t)i))};
        for (size_t k = 0; k < run->n_locals; k++)
            moments[n++] = (struct moment){.kind = MOMENT_MEMBER, .value = locals[k]};
        run->instance = (struct instance){statement.tuple, locals};
        run->n_moments = n;
        run->moments = moments;
    }
    *flat = builder.kernel;
    return runs;
}

struct aff strand_order_at(loom_ctx *ctx, const struct strand *strand, size_t position)
{
    return position < strand->order.n ? strand->order.at[position] : aff_constant(ctx, 0);
}

bool strands_are_sequenced(strand_list strands, size_t position)
{
    for (size_t i = 0; i < strands.n; i++)
        if (position < strands.at[i].order.n && !aff_is_constant(strands.at[i].order.at[position]))
            return false;
    return true;
}

strand_list strands_take_first(loom_ctx *ctx, strand_list *strands, size_t position)
{
    num least = strand_order_at(ctx, &strands->at[0], position).constant;
    for (size_t i = 1; i < strands->n; i++) {
        const num value = strand_order_at(ctx, &strands->at[i], position).constant;
        least = num_min(value, least);
    }
    strand_list first = {0};
    strand_list rest = {0};
    for (size_t i = 0; i < strands->n; i++)
        if (strand_order_at(ctx, &strands->at[i], position).constant == least)
            LIST_PUSH(ctx, first, strands->at[i]);
        else
            LIST_PUSH(ctx, rest, strands->at[i]);
    *strands = rest;
    return first;
}

static const struct set *pairs_of(loom_ctx *ctx, const struct strand *a, struct affs given_a,
                                  const struct strand *b, struct affs given_b)
{
    const size_t n = strand_rank(a);
    struct aff *raised = SCRATCH(ctx, struct aff, given_b.n);
    for (size_t k = 0; k < given_b.n; k++)
        raised[k] = aff_raise(ctx, given_b.at[k], strand_rank(b), n);
    return where_equal(ctx, set_intersect(ctx, a->domain, locals_raise(ctx, b->domain, n)),
                       given_a.at, raised, given_a.n);
}

const struct set *strand_pairs(loom_ctx *ctx, const struct strand *strand, struct affs given)
{
    return pairs_of(ctx, strand, given, strand, given);
}

int64_t strand_extent(loom_ctx *ctx, const struct strand *strand, struct affs given,
                      struct aff value)
{
    const size_t n = strand_rank(strand);
    num least = 0;
    int64_t distance = 0;
    const enum extent extent =
        set_minimum(ctx, strand_pairs(ctx, strand, given),
                    aff_sub(ctx, value, aff_raise(ctx, value, n, n)), &least);
    if (extent == EXTENT_EMPTY)
        return 1;
    return extent == EXTENT_FINITE && num_to_int(-least, &distance) && distance < INT32_MAX
               ? distance + 1
               : INT64_MAX;
}

/* Whether all have one value at the position, where they agree on the axes and the order so far. */
static bool is_determined(loom_ctx *ctx, strand_list strands, size_t position)
{
    for (size_t i = 0; i < strands.n * strands.n; i++) {
        const struct strand *a = &strands.at[i / strands.n];
        const struct strand *b = &strands.at[i % strands.n];
        const struct aff later =
            aff_raise(ctx, strand_order_at(ctx, b, position), strand_rank(b), strand_rank(a));
        const struct aff lead = aff_sub(ctx, later, strand_order_at(ctx, a, position));
        const struct set *pairs =
            pairs_of(ctx, a, affs_join(ctx, a->axes, (struct affs){position, a->order.at}), b,
                     affs_join(ctx, b->axes, (struct affs){position, b->order.at}));
        if (!set_is_empty(ctx, set_intersect(ctx, pairs,
                                             set_from_con(ctx, con_ge(aff_shift(ctx, lead, -1))))))
            return false;
    }
    return true;
}

static void tidy(loom_ctx *ctx, strand_list strands, size_t position, strand_list *out)
{
    while (strands.n > 0 && position < strands.at[0].order.n) {
        const bool is_sequence = strands_are_sequenced(strands, position);
        strand_list rest = strands;
        if (is_sequence && strands_take_first(ctx, &rest, position).n < strands.n) {
            while (strands.n > 0)
                tidy(ctx, strands_take_first(ctx, &strands, position), position + 1, out);
            return;
        }
        if (!is_sequence && !is_determined(ctx, strands, position)) {
            position++;
            continue;
        }
        for (size_t i = 0; i < strands.n; i++) {
            const struct affs order = strands.at[i].order;
            strands.at[i].order =
                affs_join(ctx, (struct affs){position, order.at}, affs_from(order, position + 1));
        }
    }
    for (size_t i = 0; i < strands.n; i++)
        LIST_PUSH(ctx, *out, strands.at[i]);
}

strand_list strands_tidy(loom_ctx *ctx, strand_list strands)
{
    strand_list copy = {0};
    strand_list out = {0};
    for (size_t i = 0; i < strands.n; i++)
        LIST_PUSH(ctx, copy, strands.at[i]);
    tidy(ctx, copy, 0, &out);
    return out;
}

const struct set *strand_image(loom_ctx *ctx, const struct strand *strand, struct affs values)
{
    struct aff *raised = SCRATCH(ctx, struct aff, values.n);
    for (size_t k = 0; k < values.n; k++)
        raised[k] = aff_raise(ctx, values.at[k], strand_rank(strand), values.n);
    return where_equal(ctx, locals_raise(ctx, strand->domain, values.n), raised,
                       affs_of_locals(ctx, 0, values.n).at, values.n);
}

const char *strand_name_of(const struct strand *strand, struct aff value, const char *fallback)
{
    if (value.form->n != 1)
        return fallback;
    const struct var *var = value.form->terms[0].var;
    if (var->divisor || var->level < LEVEL_LOCAL)
        return fallback;
    return strand->statement->names[var->level - LEVEL_LOCAL].iterator->name;
}

bool strands_meet(loom_ctx *ctx, const struct strand *a, const struct operand *of_a,
                  const struct strand *b, const struct operand *of_b)
{
    const size_t n = strand_rank(a);
    const size_t rank = of_a->array->rank;
    const struct set *both = pairs_of(ctx, a, (struct affs){0}, b, (struct affs){0});
    struct aff *raised = SCRATCH(ctx, struct aff, rank);
    for (size_t i = 0; i < of_a->n_pieces * of_b->n_pieces; i++) {
        const struct joint_piece x = of_a->pieces[i / of_b->n_pieces];
        const struct joint_piece y = of_b->pieces[i % of_b->n_pieces];
        for (size_t k = 0; k < rank; k++)
            raised[k] = aff_raise(ctx, y.values[k], strand_rank(b), n);
        const struct set *reached =
            set_intersect(ctx, set_intersect(ctx, both, x.domain), locals_raise(ctx, y.domain, n));
        if (!set_is_empty(ctx,
                          where_same_element(ctx, reached, (const struct operand *[]){of_a, of_b},
                                             x.values, raised)))
            return true;
    }
    return false;
}
