/* Making builds, setting them up, and asking them about their place. */
#include "api/build_call.h"
#include "base/limits.h"
#include "gen/known.h"
#include "gen/names.h"
#include "set/coalesce.h"

void *build_call(const loom_ast_build *build, const struct hold *subject, loom_ctx *input_ctx,
                 const void *input, void *(*work)(loom_ctx *ctx, const void *args))
{
    const struct build_args args = {build, input};
    return handle_call(handle_shared_ctx(build ? build->ctx : NULL, input_ctx), subject, work,
                       &args);
}

void build_check_space(loom_ctx *ctx, const loom_ast_build *build, const struct tuple *tuple,
                       struct place place)
{
    if (tuple && tuple->n != scope_n_loops(&build->scope))
        place_fail(ctx, place, "expected a tuple of %zu iterators, but this one has %zu",
                   scope_n_loops(&build->scope), tuple->n);
}

const struct set *build_pull(loom_ctx *ctx, const loom_ast_build *build,
                             const struct relation *relation)
{
    const struct aff *iterators = scope_iterators(ctx, &build->scope);
    const struct set *all = set_empty(ctx);
    for (size_t p = 0; p < relation->n; p++) {
        const struct relation_part *part = &relation->parts[p];
        build_check_space(ctx, build, part->out, relation->place);
        const struct subst subst = subst_levels(LEVEL_LOCAL, tuple_size(part->out), iterators);
        all = set_union(ctx, all, set_substitute(ctx, part->set, subst));
    }
    return all;
}

static void *make_blank(loom_ctx *ctx, const void *unused)
{
    (void)unused;
    const loom_ast_build model = build_blank(ctx);
    return build_clone(&model);
}

loom_ast_build *loom_ast_build_alloc(loom_ctx *ctx)
{
    return handle_call(ctx, NULL, make_blank, NULL);
}

static loom_ast_build *clone_restricted(loom_ctx *ctx, loom_ast_build model,
                                        const struct relation *relation)
{
    struct scope *scope = &model.scope;
    const struct set *set = set_gist(ctx, build_pull(ctx, &model, relation), scope->generated.hull);
    scope->generated = facts_add_set(ctx, scope->generated, set);
    known_add_context(ctx, scope, set);
    scope->params = params_merge(ctx, scope->params, relation_params(relation));
    return build_clone(&model);
}

static void *make_from_context(loom_ctx *ctx, const void *args)
{
    const struct relation *context = relation_of_set(ctx, args);
    const size_t n = context->n > 0 ? tuple_size(context->parts[0].out) : 0;
    loom_ast_build model = build_blank(ctx);
    if (n > LIMIT_LOOP_DEPTH)
        ctx_fail(ctx, loom_error_limit, "the context has more than the limit of %d dimensions",
                 LIMIT_LOOP_DEPTH);
    model.depth = n;
    if (n > 0) {
        var_dim(ctx, n - 1);
        struct names names = names_make(ctx, &model, relation_params(context), (plan_list){0});
        for (size_t i = 0; i < n; i++)
            scope_open_loop(ctx, &model.scope, i, names_iterator(ctx, &names, i),
                            (struct stride){1, aff_constant(ctx, 0)});
    }
    return clone_restricted(ctx, model, context);
}

loom_ast_build *loom_ast_build_from_context(loom_set *context)
{
    loom_ast_build *build =
        context ? handle_call(context->ctx, HOLD_VALUE(context), make_from_context, context) : NULL;
    loom_set_free(context);
    return build;
}

static void *make_restricted(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    const loom_ast_build model = build_import(ctx, args->build);
    return clone_restricted(ctx, model, relation_of_set(ctx, args->input));
}

loom_ast_build *loom_ast_build_restrict(loom_ast_build *build, loom_set *set)
{
    loom_ast_build *restricted =
        set ? build_call(build, HOLD_VALUE(build), set->ctx, set, make_restricted) : NULL;
    loom_ast_build_free(build);
    loom_set_free(set);
    return restricted;
}

loom_ctx *loom_ast_build_get_ctx(loom_ast_build *build)
{
    return build ? build->ctx : NULL;
}

static void *make_with_options(loom_ctx *ctx, const void *data)
{
    const struct build_args *args = data;
    loom_ast_build model = build_import(ctx, args->build);
    model.options = relation_of_map(ctx, args->input);
    return build_clone(&model);
}

loom_ast_build *loom_ast_build_set_options(loom_ast_build *build, loom_union_map *options)
{
    loom_ast_build *changed = build_call(build, HOLD_VALUE(build), loom_union_map_get_ctx(options),
                                         options, make_with_options);
    loom_ast_build_free(build);
    loom_union_map_free(options);
    return changed;
}

loom_ast_build *loom_ast_build_set_iterators(loom_ast_build *build, loom_id_list *iterators)
{
    const bool is_fit =
        handle_shared_ctx(loom_ast_build_get_ctx(build), loom_id_list_get_ctx(iterators));
    build = is_fit ? build_own(build) : loom_ast_build_free(build);
    if (!build) {
        loom_id_list_free(iterators);
        return NULL;
    }
    loom_id_list_free(build->iterators);
    build->iterators = iterators;
    build->first_iterator = build->depth;
    return build;
}

typedef loom_ast_node *node_fn(loom_ast_node *node, loom_ast_build *build, void *user);

loom_ast_build *loom_ast_build_set_at_each_domain(loom_ast_build *build, node_fn *fn, void *user)
{
    build = build_own(build);
    if (build)
        build->hooks.at_each_domain = (struct node_hook){fn, user};
    return build;
}

loom_ast_build *loom_ast_build_set_after_each_for(loom_ast_build *build, node_fn *fn, void *user)
{
    build = build_own(build);
    if (build)
        build->hooks.after_each_for = (struct node_hook){fn, user};
    return build;
}

loom_ast_build *loom_ast_build_set_after_each_mark(loom_ast_build *build, node_fn *fn, void *user)
{
    build = build_own(build);
    if (build)
        build->hooks.after_each_mark = (struct node_hook){fn, user};
    return build;
}

loom_ast_build *
loom_ast_build_set_before_each_for(loom_ast_build *build,
                                   loom_id *(*fn)(loom_ast_build *build, void *user), void *user)
{
    build = build_own(build);
    if (build) {
        build->hooks.before_each_for = fn;
        build->hooks.before_each_for_user = user;
    }
    return build;
}

loom_ast_build *loom_ast_build_set_before_each_mark(
    loom_ast_build *build, loom_stat (*fn)(loom_id *mark, loom_ast_build *build, void *user),
    void *user)
{
    build = build_own(build);
    if (build) {
        build->hooks.before_each_mark = fn;
        build->hooks.before_each_mark_user = user;
    }
    return build;
}

loom_ast_build *
loom_ast_build_set_create_leaf(loom_ast_build *build,
                               loom_ast_node *(*fn)(loom_ast_build *build, void *user), void *user)
{
    build = build_own(build);
    if (build) {
        build->hooks.create_leaf = fn;
        build->hooks.create_leaf_user = user;
    }
    return build;
}

static void *get_schedule_space(loom_ctx *ctx, const void *args)
{
    const struct scope *scope = &((const loom_ast_build *)args)->scope;
    const struct relation_part part = {NULL, tuple_flat(ctx, NULL, scope_n_loops(scope)),
                                       set_universe(ctx)};
    return wrap_set(ctx, relation_make(ctx, &part, 1, scope->params));
}

loom_set *loom_ast_build_get_schedule_space(loom_ast_build *build)
{
    return handle_call(loom_ast_build_get_ctx(build), HOLD(build), get_schedule_space, build);
}

static loom_id_list *add_iterators(loom_id_list *list, const struct open_loop *loop)
{
    return loop ? loom_id_list_add(add_iterators(list, loop->outer), loom_id_copy(loop->iterator))
                : list;
}

loom_id_list *loom_ast_build_get_iterators(loom_ast_build *build)
{
    if (!build)
        return NULL;
    return add_iterators(loom_id_list_alloc(build->ctx, (int)scope_n_loops(&build->scope)),
                         build->scope.loops);
}

static void *get_schedule(loom_ctx *ctx, const void *build)
{
    return wrap_union_map(ctx, build_schedule(ctx, build));
}

loom_union_map *loom_ast_build_get_schedule(loom_ast_build *build)
{
    return handle_call(loom_ast_build_get_ctx(build), HOLD(build), get_schedule, build);
}

static void *get_instance(loom_ctx *ctx, const void *build)
{
    return wrap_pw_aff(ctx, build_instance(ctx, build));
}

loom_pw_aff *loom_ast_build_get_instance(loom_ast_build *build)
{
    return handle_call(loom_ast_build_get_ctx(build), HOLD(build), get_instance, build);
}

struct carry_query {
    struct build_args args;
    bool answer;
};

static void ask_carries(loom_ctx *ctx, void *data)
{
    struct carry_query *query = data;
    query->answer =
        build_loop_carries(ctx, query->args.build, relation_of_map(ctx, query->args.input));
}

loom_bool loom_ast_build_loop_carries(loom_ast_build *build, loom_union_map *dependences)
{
    loom_ctx *ctx =
        handle_shared_ctx(loom_ast_build_get_ctx(build), loom_union_map_get_ctx(dependences));
    if (!ctx)
        return loom_bool_error;
    struct carry_query query = {{build, dependences}, false};
    if (!ctx_try_on(ctx, &build->hold, ask_carries, &query))
        return loom_bool_error;
    return query.answer ? loom_bool_true : loom_bool_false;
}
