#include "kernel/extent.h"

#include "kernel/builder.h"
#include "schedule/algebra.h"
#include "set/project.h"
#include "set/simplify.h"

const struct typed *typed_extremum(loom_ctx *ctx, enum typed_op op, const struct typed *a,
                                   const struct typed *b)
{
    if (!a || typed_is_same(a, b))
        return b;
    const struct typed *args[] = {typed_binary(ctx, op, a, b), a, b};
    return typed_apply(ctx, OP_CHOICE, args, 3, 0);
}

/* With the negative terms on the right. */
static const struct typed *typed_from_con(loom_ctx *ctx, const struct signature *signature,
                                          struct con con)
{
    if (con.modulus > 0) {
        const struct typed *modulus =
            typed_from_aff(ctx, signature, aff_constant(ctx, con.modulus));
        return typed_binary(
            ctx, OP_EQ, typed_binary(ctx, OP_REM, typed_from_aff(ctx, signature, con.aff), modulus),
            typed_integer(ctx, 0));
    }
    struct aff left = {con.aff.form, 0};
    for (size_t i = 0; i < con.aff.form->n; i++)
        if (con.aff.form->terms[i].coef < 0)
            left = aff_without(ctx, left, con.aff.form->terms[i].var);
    return typed_binary(ctx, con.modulus == CON_EQ ? OP_EQ : OP_GE,
                        typed_from_aff(ctx, signature, left),
                        typed_from_aff(ctx, signature, aff_sub(ctx, left, con.aff)));
}

const struct typed *typed_from_set(loom_ctx *ctx, const struct signature *signature,
                                   const struct set *set)
{
    const struct typed *any = typed_integer(ctx, 0);
    for (size_t i = 0; i < set->n; i++) {
        const struct typed *all = typed_integer(ctx, 1);
        for (size_t k = 0; k < set->parts[i]->n; k++) {
            const struct typed *test = typed_from_con(ctx, signature, set->parts[i]->cons[k]);
            all = k ? typed_binary(ctx, OP_AND, all, test) : test;
        }
        any = i ? typed_binary(ctx, OP_OR, any, all) : all;
    }
    return any;
}

/* Adds plain bounds on the subscript, which is the first local. */
static void add_shadows(loom_ctx *ctx, conj_list *shadows, const struct set *instances,
                        const struct operand *operand, size_t axis)
{
    const size_t n = operand->mapping->parts[0].in->n;
    const struct aff subscript = aff_var(ctx, var_local(ctx, n));
    for (size_t i = 0; i < operand->n_pieces; i++) {
        const struct set *set = set_intersect(ctx, instances, operand->pieces[i].domain);
        set = where_equal(ctx, set, &subscript, &operand->pieces[i].values[axis], 1);
        set = locals_swap(ctx, set, n, 1);
        for (size_t k = 0; k < set->n; k++)
            LIST_PUSH(
                ctx, *shadows,
                conj_shadow(ctx, conj_project(ctx, set->parts[k], LEVEL_LOCAL + 1), LEVEL_LOCAL));
    }
}

static struct stretch stretch_of(loom_ctx *ctx, const struct signature *signature,
                                 const struct conj *shadow)
{
    const struct var *subscript = var_local(ctx, 0);
    struct stretch stretch = {.where = conj_outside(ctx, shadow, LEVEL_LOCAL)};
    for (size_t i = 0; i < shadow->n; i++) {
        const struct con con = shadow->cons[i];
        const num coef = form_coef(con.aff.form, subscript);
        if (coef == 0 || con.modulus > 0 || form_has_in_floor(con.aff.form, subscript))
            continue;
        const struct aff rest =
            aff_scale(ctx, aff_without(ctx, con.aff, subscript), coef > 0 ? -1 : 1);
        const struct typed *bound = typed_from_aff(
            ctx, signature, (coef > 0 ? aff_ceil : aff_floor)(ctx, rest, num_abs(coef)));
        if (coef > 0 || con.modulus == CON_EQ)
            stretch.first = typed_extremum(ctx, OP_GT, stretch.first, bound);
        if (coef < 0 || con.modulus == CON_EQ)
            stretch.last = typed_extremum(ctx, OP_LT, stretch.last, bound);
    }
    return stretch;
}

struct stretches array_stretches(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct argument *array, size_t axis)
{
    struct stretches stretches = {0};
    conj_list shadows = {0};
    bool is_whole = false;
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        const struct set *instances = relation_find(kernel->instances, NULL, statement->tuple);
        for (size_t i = 0; instances && i < statement->n_operands; i++) {
            const struct operand *operand = &statement->operands[i];
            if (operand->array != array)
                continue;
            stretches.is_written |= operand->is_written;
            if (!operand_is_opaque(operand, axis))
                add_shadows(ctx, &shadows, instances, operand, axis);
            else if (array->sizes[axis])
                is_whole = true;
            else
                stretches.is_open = true;
        }
    }
    if (is_whole) {
        const struct typed *last =
            typed_binary(ctx, OP_SUB, array->sizes[axis], typed_integer(ctx, 1));
        LIST_PUSH(ctx, stretches.list,
                  (struct stretch){typed_integer(ctx, 0), last, conj_universe(ctx)});
    }
    /* The conditions on the parameters would keep stretches apart that are otherwise alike. */
    for (size_t i = 0; !array->has_row_pointers && i < shadows.n; i++)
        if (!shadows.at[i]->is_false)
            shadows.at[i] = conj_inside(ctx, shadows.at[i], LEVEL_LOCAL);
    const struct set *merged = set_simplify(ctx, set_make(ctx, shadows.at, shadows.n));
    for (size_t i = 0; i < merged->n; i++) {
        const struct stretch stretch =
            stretch_of(ctx, &kernel->signature, conj_shadow(ctx, merged->parts[i], LEVEL_LOCAL));
        if (stretch.first && stretch.last)
            LIST_PUSH(ctx, stretches.list, stretch);
        else
            stretches.is_open = true;
    }
    return stretches;
}
