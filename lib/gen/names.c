#include "gen/names.h"

#include <stdio.h>
#include <string.h>

static void note(loom_ctx *ctx, struct names *names, loom_id *id)
{
    const char *name = id ? loom_id_get_name(id) : NULL;
    if (name && name[0] == 'c' && name[1] >= '0' && name[1] <= '9')
        LIST_PUSH(ctx, names->taken, name);
}

static void note_params(loom_ctx *ctx, struct names *names, struct params params)
{
    for (size_t i = 0; i < params.n; i++)
        note(ctx, names, param_id(ctx, params.vars[i]));
}

static void note_inside(loom_ctx *ctx, struct names *names, plan_list plans)
{
    for (size_t i = 0; i < plans.n; i++) {
        const struct plan *plan = plans.at[i];
        if (plan->kind == PLAN_ASSUME)
            note_params(ctx, names, plan->assumed.params);
        for (size_t j = 0; plan->children.n == 0 && j < plan->instances.n; j++)
            note(ctx, names, plan->instances.at[j].statement->id);
        note_inside(ctx, names, plan->children);
    }
}

static void release_id(void *id)
{
    loom_id_free(id);
}

static loom_id *given_at(loom_ctx *ctx, const struct names *names, size_t position)
{
    return ctx_defer(ctx, loom_id_list_get_at(names->given, (int)position), release_id);
}

static size_t count_given(const struct names *names)
{
    return names->given ? (size_t)loom_id_list_size(names->given) : 0;
}

struct names names_make(loom_ctx *ctx, const loom_ast_build *build, struct params params,
                        plan_list plans)
{
    const size_t n = var_count_dims(ctx);
    struct names names = {.given = build->iterators,
                          .first_given = build->first_iterator,
                          .chosen = SCRATCH(ctx, loom_id *, n)};
    for (size_t i = 0; i < n; i++)
        names.chosen[i] = NULL;
    note_params(ctx, &names, params);
    for (size_t i = 0; i < count_given(&names); i++)
        note(ctx, &names, given_at(ctx, &names, i));
    for (const struct open_loop *loop = build->scope.loops; loop; loop = loop->outer)
        note(ctx, &names, loop->iterator);
    note_inside(ctx, &names, plans);
    return names;
}

static bool is_taken(const struct names *names, const char *name)
{
    for (size_t i = 0; i < names->taken.n; i++)
        if (strcmp(names->taken.at[i], name) == 0)
            return true;
    return false;
}

loom_id *names_iterator(loom_ctx *ctx, struct names *names, size_t depth)
{
    if (!names->chosen[depth] && depth - names->first_given < count_given(names))
        names->chosen[depth] =
            id_keep_in_store(ctx, given_at(ctx, names, depth - names->first_given));
    if (!names->chosen[depth]) {
        char name[48];
        int length = snprintf(name, sizeof name, "c%zu", depth);
        for (size_t variant = 0; is_taken(names, name); variant++)
            length = snprintf(name, sizeof name, "c%zu_%zu", depth, variant);
        names->chosen[depth] = id_in_store(ctx, name, (size_t)length);
    }
    return names->chosen[depth];
}

static void check_differs(loom_ctx *ctx, const loom_id *iterator, const loom_id *other,
                          const char *what)
{
    if (other && iterator->name && other->name && strcmp(iterator->name, other->name) == 0)
        ctx_fail(ctx, loom_error_invalid, "the iterator '%s' has the name of %s", iterator->name,
                 what);
}

static void check_params(loom_ctx *ctx, const loom_id *iterator, struct params params)
{
    for (size_t i = 0; i < params.n; i++)
        check_differs(ctx, iterator, param_id(ctx, params.vars[i]), "a parameter");
}

static void check_inside(loom_ctx *ctx, const loom_id *iterator, const struct plan *plan)
{
    if (plan->kind == PLAN_ASSUME)
        check_params(ctx, iterator, plan->assumed.params);
    for (size_t i = 0; plan->children.n == 0 && i < plan->instances.n; i++)
        check_differs(ctx, iterator, plan->instances.at[i].statement->id, "a statement");
    for (size_t i = 0; i < plan->children.n; i++)
        check_inside(ctx, iterator, plan->children.at[i]);
}

void names_check(loom_ctx *ctx, const struct names *names, const struct scope *scope,
                 const struct plan *loop)
{
    const loom_id *iterator = scope->loops->iterator;
    if (!names->given)
        return;
    for (const struct open_loop *outer = scope->loops->outer; outer; outer = outer->outer)
        check_differs(ctx, iterator, outer->iterator, "an outer iterator");
    check_params(ctx, iterator, scope->params);
    check_inside(ctx, iterator, loop);
}
