/* Expressions from sets and functions, at the place of a build. */
#include "api/build_call.h"
#include "gen/condition.h"
#include "gen/piecewise.h"

static loom_ast_expr *finish(loom_ctx *ctx, const struct build_args *args,
                             const struct draft *draft)
{
    return draft_finish(ctx, args->build->scope.known, draft);
}

static void *write_set(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    const struct scope *scope = &args->build->scope;
    const struct set *set = build_pull(ctx, args->build, relation_of_set(ctx, args->input));
    return finish(ctx, data, draft_condition(ctx, scope, facts_gist(ctx, scope->generated, set)));
}

loom_ast_expr *loom_ast_build_expr_from_set(loom_ast_build *build, loom_set *set)
{
    loom_ast_expr *expr = set ? build_call(build, HOLD(build), set->ctx, set, write_set) : NULL;
    loom_set_free(set);
    return expr;
}

/* One draft for each output. */
static const struct draft **write_outputs(loom_ctx *ctx, const struct build_args *args)
{
    const struct mapping *mapping = mapping_of(ctx, args->input);
    const size_t n = tuple_size(mapping->out);
    const struct draft **outputs = SCRATCH(ctx, const struct draft *, n);
    if (mapping->n > 1)
        ctx_fail(ctx, loom_error_invalid, "the function has more than one input tuple");
    if (mapping->n == 1)
        build_check_space(ctx, args->build, mapping->parts[0].in, (struct place){0});
    for (size_t i = 0; i < n; i++) {
        if (mapping->n == 0 || mapping->parts[0].functions[i].n == 0)
            ctx_fail(ctx, loom_error_invalid, "the function is not defined anywhere");
        outputs[i] = draft_function(ctx, &args->build->scope, &mapping->parts[0].functions[i]);
    }
    return outputs;
}

static void *write_value(loom_ctx *ctx, const void *data)
{
    const struct mapping *mapping = mapping_of(ctx, ((const struct build_args *)data)->input);
    if (tuple_size(mapping->out) != 1)
        ctx_fail(ctx, loom_error_invalid, "expected a function with one output, but it has %zu",
                 tuple_size(mapping->out));
    return finish(ctx, data, write_outputs(ctx, data)[0]);
}

static const struct draft *name_of(loom_ctx *ctx, const struct tuple *tuple)
{
    return draft_id(ctx, tuple && tuple->id ? tuple->id : id_in_store(ctx, "", 0));
}

static const struct draft *apply(loom_ctx *ctx, enum loom_ast_expr_op_type op,
                                 const struct draft *head, const struct draft **args, size_t n)
{
    const struct draft **parts = SCRATCH(ctx, const struct draft *, n + 1);
    parts[0] = head;
    for (size_t i = 0; i < n; i++)
        parts[i + 1] = args[i];
    return draft_op(ctx, op, parts, n + 1);
}

/* An element of the tuple's array, which is a field of owner if that is set. */
static const struct draft *access(loom_ctx *ctx, const struct draft *owner,
                                  const struct tuple *tuple, const struct draft **indices)
{
    if (tuple && tuple->domain)
        return access(ctx, access(ctx, owner, tuple->domain, indices), tuple->range,
                      indices + tuple->domain->n);
    const struct draft *array =
        draft_binary(ctx, loom_ast_expr_op_member, owner, name_of(ctx, tuple));
    if (owner && tuple_size(tuple) == 0)
        return array;
    return apply(ctx, loom_ast_expr_op_access, array, indices, tuple_size(tuple));
}

static void *write_access(loom_ctx *ctx, const void *data)
{
    const struct mapping *mapping = mapping_of(ctx, ((const struct build_args *)data)->input);
    return finish(ctx, data, access(ctx, NULL, mapping->out, write_outputs(ctx, data)));
}

static void *write_call(loom_ctx *ctx, const void *data)
{
    const struct mapping *mapping = mapping_of(ctx, ((const struct build_args *)data)->input);
    return finish(ctx, data,
                  apply(ctx, loom_ast_expr_op_call, name_of(ctx, mapping->out),
                        write_outputs(ctx, data), tuple_size(mapping->out)));
}

static loom_ast_expr *from_function(const loom_ast_build *build, loom_pw_aff *function,
                                    void *(*write)(loom_ctx *ctx, const void *data))
{
    loom_ast_expr *expr =
        function ? build_call(build, HOLD(build), function->ctx, function, write) : NULL;
    loom_pw_aff_free(function);
    return expr;
}

loom_ast_expr *loom_ast_build_expr_from_pw_aff(loom_ast_build *build, loom_pw_aff *function)
{
    return from_function(build, function, write_value);
}

loom_ast_expr *loom_ast_build_access_from_pw_multi_aff(loom_ast_build *build, loom_pw_aff *function)
{
    return from_function(build, function, write_access);
}

loom_ast_expr *loom_ast_build_access_from_multi_pw_aff(loom_ast_build *build, loom_pw_aff *function)
{
    return from_function(build, function, write_access);
}

loom_ast_expr *loom_ast_build_call_from_pw_multi_aff(loom_ast_build *build, loom_pw_aff *function)
{
    return from_function(build, function, write_call);
}

loom_ast_expr *loom_ast_build_call_from_multi_pw_aff(loom_ast_build *build, loom_pw_aff *function)
{
    return from_function(build, function, write_call);
}
