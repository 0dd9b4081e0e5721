#include "kernel/builder.h"

#include <stdio.h>

#include "kernel/operands.h"
#include "kernel/schedule.h"

static void show_lists(struct builder *builder)
{
    builder->kernel.n_locals = builder->locals.n;
    builder->kernel.locals = builder->locals.at;
    builder->kernel.n_statements = builder->statements.n;
    builder->kernel.statements = builder->statements.at;
}

struct builder builder_start(loom_ctx *ctx, struct signature signature)
{
    return (struct builder){ctx, .kernel = {ctx, .signature = signature}};
}

struct builder builder_from(loom_ctx *ctx, const loom_kernel *kernel)
{
    struct builder builder = {ctx, .kernel = *kernel};
    for (size_t i = 0; i < kernel->n_locals; i++)
        LIST_PUSH(ctx, builder.locals, kernel->locals[i]);
    for (size_t i = 0; i < kernel->n_statements; i++)
        LIST_PUSH(ctx, builder.statements, kernel->statements[i]);
    show_lists(&builder);
    return builder;
}

const struct argument *builder_find(const struct builder *builder, const loom_id *name)
{
    return kernel_variable(&builder->kernel, name);
}

static bool is_taken(const struct builder *builder, const loom_id *name)
{
    bool found = builder_find(builder, name) || name == builder->kernel.signature.name ||
                 kernel_callee(&builder->kernel, name->name).name;
    for (size_t i = 0; !found && i < builder->statements.n; i++) {
        const struct statement *statement = &builder->statements.at[i];
        found = statement->tuple->id == name;
        for (size_t k = 0; !found && k < statement->tuple->n; k++)
            found = statement->names[k].iterator == name;
    }
    return found;
}

loom_id *builder_fresh_name(const struct builder *builder, const char *hint)
{
    loom_ctx *ctx = builder->ctx;
    const size_t room = strlen(hint) + sizeof "_18446744073709551615";
    char *text = SCRATCH(ctx, char, room);
    loom_id *name = id_in_store(ctx, hint, strlen(hint));
    for (size_t number = 2; is_taken(builder, name); number++)
        name = id_in_store(ctx, text, (size_t)snprintf(text, room, "%s_%zu", hint, number));
    return name;
}

const struct argument *builder_add_local(struct builder *builder, loom_id *name,
                                         enum scalar_type type, size_t rank,
                                         const struct typed *const *sizes)
{
    loom_ctx *ctx = builder->ctx;
    const struct argument local = {name, type, .rank = rank,
                                   .sizes = store_copy(ctx, sizes, rank * sizeof *sizes),
                                   .origin = ORIGIN_LOCAL};
    LIST_PUSH(ctx, builder->locals, store_copy(ctx, &local, sizeof local));
    show_lists(builder);
    return builder->locals.at[builder->locals.n - 1];
}

void builder_remove_local(struct builder *builder, size_t position)
{
    memmove(builder->locals.at + position, builder->locals.at + position + 1,
            (--builder->locals.n - position) * sizeof *builder->locals.at);
    show_lists(builder);
}

static const struct loop_name *numbered_names(const struct builder *builder, size_t n)
{
    struct loop_name *names = STORE(builder->ctx, struct loop_name, n);
    for (size_t k = 0, number = 0; k < n; k++)
        do {
            char text[sizeof "i18446744073709551615"];
            const int length = snprintf(text, sizeof text, "i%zu", number++);
            names[k] = (struct loop_name){id_in_store(builder->ctx, text, (size_t)length), NULL};
        } while (builder_find(builder, names[k].iterator));
    return names;
}

void builder_set_statement(struct builder *builder, struct statement statement)
{
    loom_ctx *ctx = builder->ctx;
    const size_t n = statement.tuple->n;
    statement.names = statement.names
                          ? store_copy(ctx, statement.names, n * sizeof *statement.names)
                          : numbered_names(builder, n);
    operands_derive(ctx, &statement, builder->kernel.signature.params);
    const struct statement *former = kernel_statement(&builder->kernel, statement.tuple);
    if (former)
        builder->statements.at[former - builder->statements.at] = statement;
    else
        LIST_PUSH(ctx, builder->statements, statement);
    show_lists(builder);
}

loom_kernel *builder_finish(struct builder *builder, const struct tree *schedule)
{
    loom_ctx *ctx = builder->ctx;
    loom_kernel *kernel = store_copy(ctx, &builder->kernel, sizeof *kernel);
    kernel->locals = STORE_LIST(ctx, builder->locals);
    kernel->statements = STORE_LIST(ctx, builder->statements);
    kernel_adopt(ctx, kernel, schedule);
    return kernel;
}

struct assignment assignment_plain(loom_ctx *ctx, const struct typed *target,
                                   const struct typed *value)
{
    return (struct assignment){.target = target, .value = typed_convert(ctx, value, target->type)};
}

struct assignment assignment_compound(loom_ctx *ctx, const struct typed *target, enum typed_op op,
                                      const struct typed *value)
{
    const enum scalar_type type =
        typed_is_shift(op) ? type_promoted(value->type) : type_common(target->type, value->type);
    return (struct assignment){target, typed_convert(ctx, value, type), .is_compound = true,
                               .op = op};
}

const struct typed *assignment_result(loom_ctx *ctx, struct assignment assignment)
{
    if (!assignment.is_compound)
        return assignment.value;
    return typed_convert(ctx, typed_binary(ctx, assignment.op, assignment.target, assignment.value),
                         assignment.target->type);
}

const struct typed *typed_variable(loom_ctx *ctx, const struct argument *variable,
                                   const struct typed *const *subscripts)
{
    const bool is_element = variable->rank > 0 || variable->origin == ORIGIN_LOCAL;
    return typed_make(ctx, (struct typed){is_element ? OP_ELEMENT : OP_SCALAR, variable->type,
                                          .argument = variable, .n = variable->rank,
                                          .args = subscripts});
}

const struct typed *typed_coordinate(loom_ctx *ctx, size_t position)
{
    return typed_make(ctx, (struct typed){OP_COORDINATE, TYPE_LONG, .position = position});
}

static const struct typed *typed_number(loom_ctx *ctx, num value)
{
    int64_t small = 0;
    if (!num_to_int(value, &small))
        ctx_fail(ctx, loom_error_overflow, "a constant in a subscript needs more than 64 bits");
    return typed_integer(ctx, small);
}

static const struct typed *typed_from_var(loom_ctx *ctx, const struct signature *signature,
                                          const struct var *var)
{
    if (var->divisor) {
        const struct typed *args[] = {typed_from_aff(ctx, signature, var->numerator),
                                      typed_number(ctx, var->divisor)};
        return typed_apply(ctx, OP_FLOOR_DIV, args, 2, 0);
    }
    if (var->level >= LEVEL_LOCAL)
        return typed_coordinate(ctx, var->level - LEVEL_LOCAL);
    const struct typed *scalar =
        typed_variable(ctx, signature_find(signature, param_id(ctx, var)), NULL);
    if (!type_is_unsigned(scalar->type))
        return typed_convert(ctx, scalar, TYPE_LONG);
    return typed_make(ctx, (struct typed){OP_CAST, TYPE_LONG, .n = 1, .args = &scalar});
}

const struct typed *typed_from_aff(loom_ctx *ctx, const struct signature *signature, struct aff aff)
{
    const struct typed *sum = NULL;
    for (size_t i = 0; i < aff.form->n; i++) {
        const num coef = aff.form->terms[i].coef;
        const num factor = sum ? num_abs(coef) : coef;
        const struct typed *term = typed_from_var(ctx, signature, aff.form->terms[i].var);
        if (factor != 1)
            term = factor == -1 ? typed_apply(ctx, OP_NEGATE, &term, 1, 0)
                                : typed_binary(ctx, OP_MUL, typed_number(ctx, factor), term);
        sum = sum ? typed_binary(ctx, coef < 0 ? OP_SUB : OP_ADD, sum, term) : term;
    }
    if (!sum || aff.constant == 0)
        return sum ? sum : typed_number(ctx, aff.constant);
    return typed_binary(ctx, aff.constant < 0 ? OP_SUB : OP_ADD, sum,
                        typed_number(ctx, num_abs(aff.constant)));
}

struct statement statement_rewrite(loom_ctx *ctx, struct statement statement,
                                   typed_rewriter *rewrite, void *user)
{
    struct assignment *assignments = SCRATCH(ctx, struct assignment, statement.n_assignments);
    for (size_t i = 0; i < statement.n_assignments; i++) {
        assignments[i] = statement.assignments[i];
        assignments[i].target = typed_rewrite(ctx, assignments[i].target, rewrite, user);
        assignments[i].value = typed_rewrite(ctx, assignments[i].value, rewrite, user);
        if (assignments[i].condition)
            assignments[i].condition = typed_rewrite(ctx, assignments[i].condition, rewrite, user);
    }
    statement.assignments = assignments;
    return statement;
}
