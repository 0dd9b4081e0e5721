#include "kernel/extent.h"

#include "kernel/affine.h"
#include "kernel/builder.h"
#include "schedule/algebra.h"
#include "set/project.h"
#include "set/simplify.h"

/* The smaller of the two for OP_LT, and the larger for OP_GT. a may be NULL. */
static const struct typed *typed_extremum(loom_ctx *ctx, enum typed_op op, const struct typed *a,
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

/* Adds plain bounds on value, which becomes the first local, for instances with n coordinates. */
static void add_shadow(loom_ctx *ctx, conj_list *shadows, const struct set *instances, size_t n,
                       struct aff value)
{
    const struct aff subscript = aff_var(ctx, var_local(ctx, n));
    const struct set *set =
        locals_swap(ctx, where_equal(ctx, instances, &subscript, &value, 1), n, 1);
    for (size_t k = 0; k < set->n; k++)
        LIST_PUSH(ctx, *shadows,
                  conj_shadow(ctx, conj_project(ctx, set->parts[k], LEVEL_LOCAL + 1), LEVEL_LOCAL));
}

static void add_shadows(loom_ctx *ctx, conj_list *shadows, const struct set *instances,
                        const struct operand *operand, size_t axis)
{
    for (size_t i = 0; i < operand->n_pieces; i++)
        add_shadow(ctx, shadows, set_intersect(ctx, instances, operand->pieces[i].domain),
                   operand->mapping->parts[0].in->n, operand->pieces[i].values[axis]);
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

static const struct typed *find_element(const struct statement *statement, const struct typed *expr,
                                        const struct operand *operand)
{
    const struct typed *found =
        expr && expr->op == OP_ELEMENT && &statement->operands[expr->operand] == operand ? expr
                                                                                         : NULL;
    for (size_t i = 0; expr && !found && i < expr->n; i++)
        found = find_element(statement, expr->args[i], operand);
    return found;
}

/* In a kernel from a C function, such a cast gives an iterator its own type. */
static const struct typed *drop_cast(loom_ctx *ctx, const struct typed *expr, void *unused)
{
    (void)ctx;
    (void)unused;
    return expr->op == OP_CAST && expr->args[0]->op == OP_COORDINATE ? expr->args[0] : expr;
}

static bool is_never_negative(loom_ctx *ctx, const struct typed *expr, const struct set *instances)
{
    if (type_is_unsigned(expr->type))
        return true;
    const struct typed *test =
        typed_binary(ctx, OP_LT, typed_rewrite(ctx, expr, drop_cast, NULL), typed_integer(ctx, 0));
    return set_is_empty(ctx, affine_narrow(ctx, instances, test, false));
}

/* Of a subscript that is not affine, by its type, a mask or a remainder. first is NULL if unknown.
 */
static struct stretch range_of(loom_ctx *ctx, const struct typed *expr, const struct set *instances)
{
    struct stretch range = {typed_integer(ctx, 0), .where = conj_universe(ctx)};
    const struct typed *right = expr->n == 2 ? expr->args[1] : NULL;
    const bool is_invariant =
        right && !affine_value(ctx, right).culprit && !typed_has(right, OP_COORDINATE, NULL);
    if (type_is_unsigned(expr->type) && expr->type < TYPE_INT) {
        range.last = typed_integer(ctx, (INT64_C(1) << 8 * type_bytes(expr->type)) - 1);
    } else if ((expr->op == OP_CONVERT || expr->op == OP_CAST) &&
               type_is_integer(expr->args[0]->type) &&
               type_holds(expr->type, expr->args[0]->type)) {
        return range_of(ctx, expr->args[0], instances);
    } else if (expr->op == OP_BIT_AND && is_invariant && !typed_has(right, OP_SCALAR, NULL) &&
               is_never_negative(ctx, right, instances)) {
        range.last = typed_cast(ctx, right, TYPE_LONG);
    } else if (expr->op == OP_REM && is_invariant) {
        const struct typed *divisor = typed_cast(ctx, right, TYPE_LONG);
        const struct typed *size =
            typed_extremum(ctx, OP_GT, divisor, typed_binary(ctx, OP_SUB, range.first, divisor));
        range.last = typed_binary(ctx, OP_SUB, size, typed_integer(ctx, 1));
        if (!is_never_negative(ctx, expr->args[0], instances))
            range.first = typed_binary(ctx, OP_SUB, range.first, range.last);
    } else {
        range.first = NULL;
    }
    return range;
}

/* How many assignments write the variable; the last of them is noted. */
static size_t find_writers(const loom_kernel *kernel, const struct argument *variable,
                           const struct statement **statement, const struct assignment **assignment)
{
    size_t n = 0;
    for (size_t s = 0; s < kernel->n_statements; s++)
        for (size_t i = 0; i < kernel->statements[s].n_assignments; i++)
            if (kernel->statements[s].assignments[i].target->argument == variable) {
                *statement = &kernel->statements[s];
                *assignment = &kernel->statements[s].assignments[i];
                n++;
            }
    return n;
}

/* As in T[index[i]], also by way of a local. Its table is NULL for any other subscript. */
static struct lookup lookup_of(loom_ctx *ctx, const loom_kernel *kernel,
                               const struct statement *statement, const struct typed *expr,
                               bool follows_local)
{
    while (
        (expr->op == OP_CONVERT || expr->op == OP_CAST) && type_is_integer(expr->args[0]->type) &&
        (type_holds(expr->type, expr->args[0]->type) || type_bytes(expr->type) == sizeof(int64_t)))
        expr = expr->args[0];
    if (expr->op != OP_ELEMENT)
        return (struct lookup){0};
    const struct operand *operand = &statement->operands[expr->operand];
    const struct statement *writer = NULL;
    const struct assignment *write = NULL;
    const size_t n_writers = find_writers(kernel, expr->argument, &writer, &write);
    if (follows_local && n_writers == 1 && expr->n == 0 && !write->is_compound)
        return lookup_of(ctx, kernel, writer, write->value, false);
    const struct set *instances = relation_find(kernel->instances, NULL, statement->tuple);
    if (n_writers > 0 || !instances || operand->is_conditional || operand->is_opaque ||
        expr->argument->has_row_pointers || expr->argument->origin == ORIGIN_LOCAL)
        return (struct lookup){0};
    const size_t n = statement->tuple->n;
    const struct set *pairs = set_empty(ctx);
    for (size_t i = 0; i < operand->n_pieces; i++)
        pairs = set_union(ctx, pairs,
                          where_equal(ctx, set_intersect(ctx, instances, operand->pieces[i].domain),
                                      aff_variables(ctx, LEVEL_LOCAL + (uint32_t)n, expr->n),
                                      operand->pieces[i].values, expr->n));
    return (struct lookup){expr->argument,
                           set_simplify(ctx, set_project(ctx, locals_swap(ctx, pairs, n, expr->n),
                                                         LEVEL_LOCAL + (uint32_t)expr->n))};
}

static void add_stretch(loom_ctx *ctx, struct stretches *stretches, struct stretch stretch)
{
    bool is_new = stretch.first && stretch.last;
    stretches->is_open |= !is_new;
    for (size_t i = 0; is_new && i < stretches->list.n; i++) {
        const struct stretch old = stretches->list.at[i];
        is_new = old.where != stretch.where || !typed_is_same(old.first, stretch.first) ||
                 !typed_is_same(old.last, stretch.last);
    }
    if (is_new)
        LIST_PUSH(ctx, stretches->list, stretch);
}

static void add_opaque(loom_ctx *ctx, const loom_kernel *kernel, struct stretches *stretches,
                       const struct statement *statement, const struct operand *operand,
                       size_t axis)
{
    const struct typed *size = operand->array->sizes[axis];
    if (size) {
        const struct typed *last = typed_binary(ctx, OP_SUB, size, typed_integer(ctx, 1));
        add_stretch(ctx, stretches,
                    (struct stretch){typed_integer(ctx, 0), last, conj_universe(ctx)});
        return;
    }
    const struct assignment *assignment = &statement->assignments[operand->assignment];
    const struct typed *parts[] = {assignment->target, assignment->value, assignment->condition};
    const struct typed *element = NULL;
    for (size_t k = 0; !element && k < 3; k++)
        element = find_element(statement, parts[k], operand);
    const struct typed *subscript = element ? element->args[axis] : NULL;
    const struct stretch range =
        subscript
            ? range_of(ctx, subscript, relation_find(kernel->instances, NULL, statement->tuple))
            : (struct stretch){0};
    const bool may_look = subscript && !range.first && !operand->array->has_row_pointers;
    const struct lookup lookup =
        may_look ? lookup_of(ctx, kernel, statement, subscript, true) : (struct lookup){0};
    if (may_look && !lookup.table) {
        LIST_PUSH(ctx, stretches->formulas,
                  (struct formula){subscript,
                                   relation_find(kernel->instances, NULL, statement->tuple),
                                   statement->tuple->n});
        return;
    }
    if (!lookup.table) {
        add_stretch(ctx, stretches, range);
        return;
    }
    for (size_t i = 0; i < stretches->lookups.n; i++)
        if (stretches->lookups.at[i].table == lookup.table &&
            set_is_plain_equal(stretches->lookups.at[i].elements, lookup.elements))
            return;
    LIST_PUSH(ctx, stretches->lookups, lookup);
}

static void add_merged(loom_ctx *ctx, const struct signature *signature,
                       struct stretches *stretches, conj_list shadows, bool keeps_conditions)
{
    /* The conditions on the parameters would keep stretches apart that are otherwise alike. */
    for (size_t i = 0; !keeps_conditions && i < shadows.n; i++)
        if (!shadows.at[i]->is_false)
            shadows.at[i] = conj_inside(ctx, shadows.at[i], LEVEL_LOCAL);
    const struct set *merged = set_simplify(ctx, set_make(ctx, shadows.at, shadows.n));
    for (size_t i = 0; i < merged->n; i++)
        add_stretch(ctx, stretches,
                    stretch_of(ctx, signature, conj_shadow(ctx, merged->parts[i], LEVEL_LOCAL)));
}

struct stretches array_stretches(loom_ctx *ctx, const loom_kernel *kernel,
                                 const struct argument *array, size_t axis)
{
    struct stretches stretches = {0};
    conj_list shadows = {0};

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
            else
                add_opaque(ctx, kernel, &stretches, statement, operand, axis);
        }
    }
    add_merged(ctx, &kernel->signature, &stretches, shadows, array->has_row_pointers);
    return stretches;
}

struct stretch formula_stretch(loom_ctx *ctx, const struct signature *signature,
                               struct formula formula)
{
    const struct affine value = affine_value(ctx, formula.expr);
    if (value.culprit)
        return range_of(ctx, formula.expr, formula.instances);
    conj_list shadows = {0};
    for (size_t i = 0; i < value.pieces.n; i++)
        add_shadow(ctx, &shadows, set_intersect(ctx, formula.instances, value.pieces.at[i].domain),
                   formula.n_coordinates, value.pieces.at[i].value);
    struct stretches stretches = {0};
    add_merged(ctx, signature, &stretches, shadows, false);
    if (stretches.is_open)
        return (struct stretch){0};
    return (struct stretch){stretches_end(ctx, stretches, OP_LT),
                            stretches_end(ctx, stretches, OP_GT), conj_universe(ctx)};
}

/* Each extremum repeats its operands, so they form a balanced tree. */
static const struct typed *extremum_of(loom_ctx *ctx, enum typed_op op,
                                       const struct typed *const *exprs, size_t n)
{
    if (n == 1)
        return exprs[0];
    return typed_extremum(ctx, op, extremum_of(ctx, op, exprs, n / 2),
                          extremum_of(ctx, op, exprs + n / 2, n - n / 2));
}

const struct typed *stretches_end(loom_ctx *ctx, struct stretches stretches, enum typed_op op)
{
    LIST(const struct typed *) ends = {0};
    for (size_t i = 0; i < stretches.list.n; i++) {
        const struct typed *end =
            op == OP_LT ? stretches.list.at[i].first : stretches.list.at[i].last;
        size_t k = 0;
        for (; k < ends.n; k++) {
            /* Of two that differ by a constant, the further one stays. */
            const struct affine lead =
                affine_value(ctx, typed_binary(ctx, OP_SUB, end, ends.at[k]));
            if (lead.culprit || lead.pieces.n != 1 || !aff_is_constant(lead.pieces.at[0].value))
                continue;
            ends.at[k] = (lead.pieces.at[0].value.constant < 0) == (op == OP_LT) ? end : ends.at[k];
            break;
        }
        if (k == ends.n)
            LIST_PUSH(ctx, ends, end);
    }
    return ends.n ? extremum_of(ctx, op, ends.at, ends.n) : typed_integer(ctx, 0);
}
