/* What a launch gets from the host, and how it finds an element in a buffer. */
#include "analysis/plan_expr.h"
#include "ast/ranges.h"
#include "kernel/builder.h"
#include "map/assembly.h"

/* The whole array as it is declared. */
static const struct axis_plan *declared_axes(loom_ctx *ctx, const loom_kernel *kernel,
                                             const struct argument *array)
{
    const struct scope scope = {.generated.hull = conj_universe(ctx),
                                .params = kernel->signature.params};
    struct axis_plan *axes = STORE(ctx, struct axis_plan, array->rank);
    for (size_t k = 0; k < array->rank; k++) {
        loom_ast_expr *extent =
            array->sizes[k] ? plan_function(ctx, &scope, array_extent(ctx, array, k)) : NULL;
        if (extent && array->origin == ORIGIN_LOCAL &&
            (extent->type != loom_ast_expr_int || extent->small < 1))
            extent = plan_binary(loom_ast_expr_op_max, extent, plan_number(ctx, 1));
        axes[k] =
            (struct axis_plan){plan_number(ctx, 0), extent, plan_number(ctx, 1), extent, extent};
    }
    return axes;
}

struct data_plan plan_with_locals(loom_ctx *ctx, const loom_kernel *kernel, const bool *is_buffer)
{
    const struct data_plan plan = data_plan_make(ctx, kernel);
    LIST(struct array_plan) arrays = {0};
    for (size_t i = 0; i < plan.n; i++) {
        LIST_PUSH(ctx, arrays, plan.arrays[i]);
        if (plan.arrays[i].array->memory == MEMORY_DEVICE)
            arrays.at[i].axes = declared_axes(ctx, kernel, plan.arrays[i].array);
    }
    for (size_t i = 0; i < kernel->n_locals; i++)
        if (is_buffer[i])
            LIST_PUSH(ctx, arrays,
                      (struct array_plan){&kernel->signature, kernel->locals[i], .is_touched = true,
                                          .axes = declared_axes(ctx, kernel, kernel->locals[i])});
    return (struct data_plan){arrays.n, STORE_LIST(ctx, arrays)};
}

struct flattening {
    struct assembly *a;
    struct bindings *bindings;
    LIST(struct operand) operands;
};

/* A number that the host works out. */
static const struct typed *planned(const struct flattening *f, loom_ast_expr *value,
                                   const struct argument *array, const char *role, size_t axis)
{
    loom_ctx *ctx = f->a->ctx;
    const enum scalar_type type = f->bindings->traits.index_type;
    if (value->type == loom_ast_expr_int && !value->big)
        return typed_convert(ctx, typed_integer(ctx, value->small), type);
    struct argument scalar = {value->type == loom_ast_expr_id ? value->id : NULL, .type = type};
    for (size_t i = 0; !scalar.id && i < f->bindings->all.n; i++) {
        const struct input *known = &f->bindings->all.at[i];
        if (known->value && loom_ast_expr_is_equal(known->value, value) == loom_bool_true)
            scalar.id = known->name;
    }
    if (!scalar.id) {
        scalar.id =
            names_add(ctx, &f->a->names, array->id->name, text_format(ctx, "_%s%zu", role, axis));
        LIST_PUSH(ctx, f->bindings->all, (struct input){scalar.id, type, .value = value});
    }
    return typed_variable(ctx, store_copy(ctx, &scalar, sizeof scalar), NULL);
}

/* A count is 0 only where nothing is touched, and there nobody asks for it. */
static loom_ast_expr *where_positive(loom_ast_expr *count)
{
    const bool is_choice =
        count->op == loom_ast_expr_op_select || count->op == loom_ast_expr_op_cond;
    if (count->op == loom_ast_expr_op_max && count->n_args == 2 && expr_is_int(count->args[1], 0))
        return count->args[0];
    return is_choice && expr_is_int(count->args[2], 0) ? count->args[1] : count;
}

/* The position of a subscript within the section. */
static const struct typed *position_of(struct flattening *f, const struct typed *element,
                                       const struct axis_plan *axis, size_t k)
{
    loom_ctx *ctx = f->a->ctx;
    const enum scalar_type type = f->bindings->traits.index_type;
    const struct operand operand = f->operands.at[element->operand];
    struct typed subscript = {OP_CAST, type, .n = 1, .args = &element->args[k]};
    if (!operand_is_opaque(&operand, k)) {
        subscript = (struct typed){OP_COORDINATE, type, .operand = f->operands.n};
        LIST_PUSH(ctx, f->operands,
                  (struct operand){.mapping = mapping_member(ctx, operand.mapping, k)});
    }
    const struct typed *position = typed_make(ctx, subscript);
    if (!expr_is_int(axis->offset, 0))
        position = typed_binary(ctx, OP_SUB, position,
                                planned(f, axis->offset, element->argument, "offset", k));
    if (!expr_is_int(axis->stride, 1))
        position = typed_binary(ctx, OP_DIV, position,
                                planned(f, axis->stride, element->argument, "stride", k));
    return position;
}

static const struct typed *flatten(loom_ctx *ctx, const struct typed *expr, void *data)
{
    static const bool is_opaque[] = {true};
    struct flattening *f = data;
    if (expr->op != OP_ELEMENT || !assembly_is_buffer(f->a, expr->argument))
        return expr;
    const struct array_plan *plan = f->bindings->plan.arrays;
    while (plan->array != expr->argument)
        plan++;
    const struct typed *index =
        typed_convert(ctx, typed_integer(ctx, 0), f->bindings->traits.index_type);
    for (size_t k = 0; k < expr->n; k++) {
        const struct typed *position = position_of(f, expr, &plan->axes[k], k);
        index = k == 0 ? position
                       : typed_binary(ctx, OP_ADD,
                                      typed_binary(ctx, OP_MUL, index,
                                                   planned(f, where_positive(plan->axes[k].count),
                                                           expr->argument, "count", k)),
                                      position);
    }
    struct operand *operand = &f->operands.at[expr->operand];
    const struct piece zero = {set_universe(ctx), aff_constant(ctx, 0)};
    fraction_list fractions = {0};
    fractions_add(ctx, &fractions,
                  &(const struct function){operand->mapping->parts[0].in, 1, &zero, NULL}, 0);
    operand->mapping = mapping_make(ctx, tuple_flat(ctx, expr->argument->id, 1), fractions,
                                    operand->mapping->params, (struct place){0});
    operand->is_opaque = is_opaque;
    struct typed flat = *expr;
    flat.n = 1;
    flat.args = &index;
    return typed_make(ctx, flat);
}

void inputs_flatten(struct assembly *a, struct bindings *bindings, struct strand *strand)
{
    struct flattening f = {.a = a, .bindings = bindings};
    for (size_t i = 0; i < strand->statement->n_operands; i++)
        LIST_PUSH(a->ctx, f.operands, strand->statement->operands[i]);
    struct statement statement = statement_rewrite(a->ctx, *strand->statement, flatten, &f);
    statement.n_operands = f.operands.n;
    statement.operands = f.operands.at;
    strand->statement = store_copy(a->ctx, &statement, sizeof statement);
}

static bool typed_uses(const struct statement *statement, const struct typed *expr,
                       const loom_id *id)
{
    bool found = expr && expr->op == OP_SCALAR && expr->argument->id == id;
    for (size_t i = 0; expr && !found && i < expr->n; i++)
        if (expr->op != OP_ELEMENT || operand_is_opaque(&statement->operands[expr->operand], i))
            found = typed_uses(statement, expr->args[i], id);
    return found;
}

/* Whether a body reads the scalar, or writes the array. */
static bool bodies_use(const loom_ast_node *node, const loom_id *id)
{
    const struct statement *statement =
        node->type == loom_ast_node_user ? nest_statement(node) : NULL;
    bool found = false;
    for (size_t i = 0; statement && !found && i < statement->n_assignments; i++) {
        const struct assignment *assignment = &statement->assignments[i];
        found = assignment->target->argument->id == id ||
                typed_uses(statement, assignment->target, id) ||
                typed_uses(statement, assignment->value, id) ||
                typed_uses(statement, assignment->condition, id);
    }
    for (size_t i = 0; !found && i < node->n_children; i++)
        found = bodies_use(node->children[i], id);
    return found;
}

static bool loops_use(const struct launch *launch, const loom_id *id)
{
    bool found = nest_mentions(launch->body, id);
    for (size_t k = 0; !found && k < launch->n_axes; k++)
        found = expr_mentions(launch->axes[k].low, id) || expr_mentions(launch->axes[k].count, id);
    return found;
}

void inputs_choose(const struct assembly *a, const struct bindings *bindings, struct launch *launch,
                   bool *is_in_loops)
{
    loom_ctx *ctx = a->ctx;
    const struct signature *signature = &a->kernel->signature;
    LIST(struct input) inputs = {0};
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *scalar = &signature->arguments[i];
        const bool in_loops = scalar->rank == 0 && loops_use(launch, scalar->id);
        if (scalar->rank > 0 || (!in_loops && !bodies_use(launch->body, scalar->id)))
            continue;
        is_in_loops[i] |= in_loops;
        const enum scalar_type type = !in_loops ? type_promoted(scalar->type)
                                      : ctx->options.parameter_width > NARROW_BITS ? TYPE_LONG
                                                                                   : TYPE_INT;
        LIST_PUSH(ctx, inputs,
                  (struct input){
                      scalar->id, type,
                      .value = plan_keep(ctx, loom_ast_expr_from_id(loom_id_copy(scalar->id)))});
    }
    for (size_t i = 0; i < bindings->all.n; i++)
        if (loops_use(launch, bindings->all.at[i].name) ||
            bodies_use(launch->body, bindings->all.at[i].name))
            LIST_PUSH(ctx, inputs, bindings->all.at[i]);
    for (size_t i = 0; i < bindings->plan.n; i++) {
        const struct argument *array = bindings->plan.arrays[i].array;
        if (nest_mentions(launch->body, array->id))
            LIST_PUSH(ctx, inputs,
                      (struct input){array->id, array->type, NULL, i,
                                     bodies_use(launch->body, array->id)});
    }
    launch->n_inputs = inputs.n;
    launch->inputs = inputs.at;
}
