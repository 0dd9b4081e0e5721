/* Nodes here are borrowed from the boundary, which frees them whether or not a call fails. */
#include "gen/emit.h"

#include "ast/node.h"
#include "gen/branches.h"
#include "gen/condition.h"
#include "gen/header.h"
#include "gen/holes.h"
#include "gen/known.h"
#include "gen/names.h"
#include "gen/sum.h"
#include "gen/uniform.h"
#include "set/lattice.h"
#include "set/query.h"

struct emitter {
    const loom_ast_build *build;
    struct place place; /* of the schedule */
    struct names names;
    size_t open_ifs;
};

typedef LIST(loom_ast_node *) node_list;

static void release_node(void *node)
{
    loom_ast_node_free(node);
}

static void release_build(void *build)
{
    loom_ast_build_free(build);
}

static void release_id(void *id)
{
    loom_id_free(id);
}

static loom_ast_node *hold(loom_ctx *ctx, loom_ast_node *node)
{
    return ctx_defer(ctx, node, release_node);
}

static void *checked(loom_ctx *ctx, void *result)
{
    if (!result) {
        ctx_callback_failed(ctx, ctx->boundary->errors_before);
        ctx_unwind(ctx);
    }
    return result;
}

/* A bit for each kind of node in the tree. */
static unsigned kinds_in(const struct tree *node)
{
    unsigned kinds = 1U << node->kind;
    for (size_t i = 0; i < node->n_children; i++)
        kinds |= kinds_in(node->children[i]);
    return kinds;
}

/* reached: where the tests between the callback's place and the plan pass. */
static void gather_leaves(loom_ctx *ctx, const struct plan *plan, const struct set *reached,
                          instance_list *leaves)
{
    for (size_t i = 0; plan->children.n == 0 && i < plan->instances.n; i++) {
        struct instances instances = plan->instances.at[i];
        instances.set = set_intersect(ctx, set_restrict(ctx, instances.set, plan->domain), reached);
        LIST_PUSH(ctx, *leaves, instances);
    }
    for (size_t i = 0; i < plan->children.n; i++) {
        const struct plan *child = plan->children.at[i];
        gather_leaves(ctx, child, set_intersect(ctx, reached, child->guard), leaves);
    }
}

static const struct instances *in_store(loom_ctx *ctx, instance_list list)
{
    struct instances *copy = STORE(ctx, struct instances, list.n);
    for (size_t i = 0; i < list.n; i++)
        copy[i] = holes_put_back(ctx, list.at[i]);
    return copy;
}

/* Gives the build that a callback sees. */
static loom_ast_build *build_at(loom_ctx *ctx, const struct emitter *emitter,
                                const struct scope *scope, const struct plan *plan)
{
    loom_ast_build model = *emitter->build;
    model.scope = *scope;
    model.domain = plan->domain;
    const instance_list instances =
        uniform_reveal(ctx, plan->instances, (struct facts){conj_universe(ctx), NULL});
    model.instances = in_store(ctx, instances);
    model.n_instances = instances.n;
    const unsigned kinds = plan->subtree ? kinds_in(plan->subtree) : 0;
    instance_list leaves = {0};
    if (kinds & (1U << TREE_EXTENSION | 1U << TREE_EXPANSION | 1U << TREE_GUARD))
        gather_leaves(ctx, plan, set_universe(ctx), &leaves);
    model.executed = leaves.n > 0 ? in_store(ctx, leaves) : NULL;
    model.n_executed = leaves.n;
    model.has_expansions = kinds & 1U << TREE_EXPANSION;
    model.depth = plan->kind == PLAN_LEAF ? plan->leaf_depth : scope_depth(scope);
    if (plan->kind == PLAN_LEAF) {
        model.options = NULL;
        model.hooks = (struct hooks){0};
    }
    return ctx_defer(ctx, build_clone(&model), release_build);
}

static loom_ast_node *run_hook(loom_ctx *ctx, struct node_hook hook, loom_ast_node *node,
                               loom_ast_build *build)
{
    if (!hook.fn)
        return node;
    return hold(ctx, checked(ctx, hook.fn(loom_ast_node_copy(node), build, hook.user)));
}

static void emit_list(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                      plan_list plans, node_list *out);

/* NULL if there is nothing to run. */
static loom_ast_node *emit_block(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                                 plan_list plans)
{
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    node_list nodes = {0};
    emit_list(ctx, emitter, scope, plans, &nodes);
    loom_ast_node *block = nodes.n == 1 ? nodes.at[0] : NULL;
    for (size_t i = 0; nodes.n > 1 && i < nodes.n; i++)
        loom_ast_node_copy(nodes.at[i]);
    if (nodes.n > 1)
        block = hold(ctx, node_block(ctx, nodes.n, nodes.at));
    arena_release(&ctx->scratch, mark);
    return block;
}

static loom_ast_node *or_empty(loom_ctx *ctx, loom_ast_node *node)
{
    return node ? node : hold(ctx, node_block(ctx, 0, NULL));
}

static loom_ast_node *emit_call(loom_ctx *ctx, const struct emitter *emitter, struct scope *scope,
                                const struct plan *plan)
{
    const struct instances *instances = &plan->instances.at[0];
    /* The tests may have enforced a congruence without spelling it out. */
    if (instances->set->n == 1)
        scope->generated =
            facts_add(ctx, scope->generated, lattice_of(ctx, instances->set->parts[0]));
    const struct tuple *statement = instances->statement;
    const struct draft **parts = SCRATCH(ctx, const struct draft *, statement->n + 1);
    parts[0] = draft_id(ctx, statement->id ? statement->id : id_in_store(ctx, "", 0));
    for (size_t i = 0; i < statement->n; i++)
        parts[i + 1] = draft_aff(ctx, scope, instances->args[i]);
    const struct draft *call = draft_op(ctx, loom_ast_expr_op_call, parts, statement->n + 1);
    loom_ast_node *node =
        hold(ctx, loom_ast_node_user_from_expr(draft_finish(ctx, scope->known, call)));
    const struct node_hook hook = emitter->build->hooks.at_each_domain;
    return run_hook(ctx, hook, node, hook.fn ? build_at(ctx, emitter, scope, plan) : NULL);
}

static loom_ast_node *emit_custom_leaf(loom_ctx *ctx, const struct emitter *emitter,
                                       const struct scope *scope, const struct plan *plan)
{
    const struct hooks *hooks = &emitter->build->hooks;
    loom_ast_build *build = loom_ast_build_copy(build_at(ctx, emitter, scope, plan));
    return hold(ctx, checked(ctx, hooks->create_leaf(build, hooks->create_leaf_user)));
}

static loom_ast_expr_list *finish_list(loom_ctx *ctx, const struct scope *scope, draft_list drafts)
{
    loom_ast_expr_list *list = loom_ast_expr_list_alloc(ctx, (int)drafts.n);
    for (size_t i = 0; i < drafts.n; i++)
        list = loom_ast_expr_list_add(list, draft_finish(ctx, scope->known, drafts.at[i]));
    return list;
}

static loom_ast_node *make_loop(loom_ctx *ctx, const struct scope *scope, const struct loop *loop,
                                struct header header, loom_ast_node *body)
{
    loom_id *iterator = scope->loops->iterator;
    const struct draft *start = header.start;
    if (loop->is_degenerate) {
        LIST_PUSH(ctx, header.upper, start);
        header.has_trip_count = true;
        header.trip_count = 1;
    }
    loom_val *trips = header.has_trip_count ? val_from_num(ctx, header.trip_count) : NULL;
    if (header.has_trip_count && !trips)
        ctx_unwind(ctx);
    loom_ast_expr *init = draft_finish(ctx, scope->known, start);
    loom_ast_node *node =
        loop->is_degenerate
            ? loom_ast_node_alloc_degenerate_for(loom_id_copy(iterator), init,
                                                 loom_ast_node_copy(body))
            : loom_ast_node_alloc_for(
                  loom_id_copy(iterator), init, draft_finish(ctx, scope->known, header.condition),
                  expr_from_num(ctx, loop->stride.step), loom_ast_node_copy(body));
    node = node_for_set_range(node, known_range(scope->known, iterator));
    return node_for_set_facts(node, finish_list(ctx, scope, header.lower),
                              finish_list(ctx, scope, header.upper), trips, loop->band_member,
                              loop->is_coincident);
}

static const struct tuple *endless_statement(loom_ctx *ctx, const struct plan *plan)
{
    for (size_t i = 0; i + 1 < plan->instances.n; i++) {
        const struct set *shadows =
            instances_shadow(ctx, instances_single(&plan->instances.at[i]), plan->loop.depth,
                             (struct facts){conj_universe(ctx), NULL});
        for (size_t p = 0; p < shadows->n; p++)
            if (bounds_on(ctx, shadows->parts[p], plan->loop.depth, -1)->n == 0 &&
                !conj_excludes(ctx, plan->domain, shadows->parts[p]))
                return plan->instances.at[i].statement;
    }
    return plan->instances.at[plan->instances.n - 1].statement;
}

static void report_endless(loom_ctx *ctx, const struct emitter *emitter, const struct plan *plan,
                           const loom_id *iterator)
{
    if (!emitter->build->must_end && !wants_warnings(ctx))
        return;
    const struct tuple *statement = endless_statement(ctx, plan);
    const char *name = statement->id ? tuple_name(statement) : "the unnamed statement";
    if (emitter->build->must_end)
        place_fail(ctx, emitter->place,
                   "a loop has no upper bound, so the function would never return: %s has "
                   "infinitely many instances",
                   name);
    place_warn(ctx, emitter->place,
               "the loop over %s has no upper bound, so it never ends: %s has infinitely many "
               "instances",
               iterator->text, name);
}

static loom_ast_node *emit_loop(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                                const struct plan *plan)
{
    const struct hooks *hooks = &emitter->build->hooks;
    const struct loop *loop = &plan->loop;
    loom_id *iterator = names_iterator(ctx, &emitter->names, loop->depth);
    struct scope inner = *scope;
    scope_open_loop(ctx, &inner, loop->depth, iterator, loop->stride);
    inner.generated = facts_add(ctx, inner.generated, loop_invariant(ctx, loop));
    if (inner.generated.hull->is_false)
        return NULL;
    if (plan->instances.n > 0 && loop_is_endless(loop))
        report_endless(ctx, emitter, plan, iterator);
    names_check(ctx, &emitter->names, &inner, plan);
    const struct header header = header_write(ctx, scope, loop, iterator);
    known_add_loop(ctx, &inner, loop, &header);

    const bool is_watched = hooks->before_each_for || hooks->after_each_for.fn;
    loom_ast_build *build = is_watched ? build_at(ctx, emitter, &inner, plan) : NULL;
    loom_id *annotation = NULL;
    if (hooks->before_each_for)
        annotation =
            ctx_defer(ctx, checked(ctx, hooks->before_each_for(build, hooks->before_each_for_user)),
                      release_id);
    loom_ast_node *body = emit_block(ctx, emitter, &inner, plan->children);
    if (!body && !is_watched)
        return NULL;
    loom_ast_node *node = make_loop(ctx, &inner, loop, header, or_empty(ctx, body));
    if (annotation)
        node = loom_ast_node_set_annotation(node, loom_id_copy(annotation));
    return run_hook(ctx, hooks->after_each_for, hold(ctx, node), build);
}

/* The tests around may have left the loop without iterations, or its header may need one more. */
static loom_ast_node *emit_safe_loop(loom_ctx *ctx, struct emitter *emitter,
                                     const struct scope *scope, const struct plan *plan)
{
    if (emitter->open_ifs > 0 && facts_exclude(ctx, scope->generated, plan->loop.bounds))
        return NULL;
    const struct conj *guard = header_guard(ctx, scope, &plan->loop,
                                            names_iterator(ctx, &emitter->names, plan->loop.depth));
    struct scope inner = *scope;
    inner.generated = facts_add(ctx, scope->generated, guard);
    loom_ast_node *loop = emit_loop(ctx, emitter, &inner, plan);
    if (!loop || guard->n == 0)
        return loop;
    const struct draft *test = draft_condition(ctx, scope, set_from_conj(ctx, guard));
    return hold(ctx, loom_ast_node_alloc_if(draft_finish(ctx, scope->known, test),
                                            loom_ast_node_copy(loop)));
}

static loom_ast_node *emit_mark(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                                const struct plan *plan)
{
    const struct hooks *hooks = &emitter->build->hooks;
    const bool is_watched = hooks->before_each_mark || hooks->after_each_mark.fn;
    loom_ast_build *build = is_watched ? build_at(ctx, emitter, scope, plan) : NULL;
    if (hooks->before_each_mark &&
        hooks->before_each_mark(plan->mark, build, hooks->before_each_mark_user) < 0)
        checked(ctx, NULL);
    loom_ast_node *body = emit_block(ctx, emitter, scope, plan->children);
    if (!body && !is_watched)
        return NULL;
    body = or_empty(ctx, body);
    loom_ast_node *node =
        hold(ctx, loom_ast_node_alloc_mark(loom_id_copy(plan->mark), loom_ast_node_copy(body)));
    return run_hook(ctx, hooks->after_each_mark, node, build);
}

static void emit_unguarded(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                           const struct plan *plan, node_list *out)
{
    loom_ast_node *node = NULL;
    struct scope inner = *scope;
    switch (plan->kind) {
    case PLAN_CALL:
        node = emit_call(ctx, emitter, &inner, plan);
        break;
    case PLAN_LEAF:
        node = emit_custom_leaf(ctx, emitter, scope, plan);
        break;
    case PLAN_LOOP:
        node = emit_safe_loop(ctx, emitter, scope, plan);
        break;
    case PLAN_MARK:
        node = emit_mark(ctx, emitter, scope, plan);
        break;
    case PLAN_ASSUME:
        inner.generated = facts_add_set(ctx, inner.generated, plan->assumed.set);
        inner.params = plan->assumed.params;
        known_add_context(ctx, &inner, plan->assumed.set);
        emit_list(ctx, emitter, &inner, plan->children, out);
        break;
    case PLAN_BLOCK:
        emit_list(ctx, emitter, scope, plan->children, out);
        break;
    }
    if (node)
        LIST_PUSH(ctx, *out, node);
}

static loom_ast_node *emit_branch(loom_ctx *ctx, struct emitter *emitter, struct scope scope,
                                  struct facts facts, plan_list plans)
{
    scope.generated = facts;
    emitter->open_ifs++;
    loom_ast_node *node = facts.hull->is_false ? NULL : emit_block(ctx, emitter, &scope, plans);
    emitter->open_ifs--;
    return node;
}

static void emit_if(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                    struct branches branches, node_list *out)
{
    const struct set *condition = branches.condition;
    loom_ast_node *when_true = emit_branch(
        ctx, emitter, *scope, facts_add_set(ctx, scope->generated, condition), branches.when_true);
    if (!when_true) {
        emit_list(ctx, emitter, scope, branches.when_false, out);
        return;
    }
    loom_ast_node *when_false = NULL;
    if (branches.when_false.n > 0)
        when_false = emit_branch(ctx, emitter, *scope, facts_deny(ctx, scope->generated, condition),
                                 branches.when_false);
    const struct draft *test = draft_condition(ctx, scope, condition);
    loom_ast_expr *expr = draft_finish(ctx, scope->known, test);
    loom_ast_node_copy(when_true);
    LIST_PUSH(ctx, *out,
              hold(ctx, when_false ? loom_ast_node_alloc_if_else(expr, when_true,
                                                                 loom_ast_node_copy(when_false))
                                   : loom_ast_node_alloc_if(expr, when_true)));
}

static void emit_list(loom_ctx *ctx, struct emitter *emitter, const struct scope *scope,
                      plan_list plans, node_list *out)
{
    plans = branches_prepare(ctx, plans, scope->generated);
    while (plans.n > 0) {
        ctx_spend(ctx, 1);
        if (set_is_plain_universe(plans.at[0]->guard)) {
            emit_unguarded(ctx, emitter, scope, plans.at[0], out);
            plans.at++;
            plans.n--;
            continue;
        }
        emit_if(ctx, emitter, scope,
                branches_take(ctx, &plans, emitter->open_ifs, scope->generated), out);
    }
}

loom_ast_node *emit(loom_ctx *ctx, const loom_ast_build *build, const struct scope *scope,
                    struct place place, plan_list plans)
{
    struct emitter emitter = {
        .build = build, .place = place, .names = names_make(ctx, build, scope->params, plans)};
    struct scope root = *scope;
    known_foresee(ctx, &root, plans);
    return or_empty(ctx, emit_block(ctx, &emitter, &root, plans));
}
