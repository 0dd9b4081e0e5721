/* Building, inspecting and validating schedule trees. */
#include "api/handles.h"
#include "schedule/validate.h"
#include "text/write_tree.h"

_Static_assert((int)loom_schedule_node_leaf == (int)TREE_LEAF &&
                   (int)loom_schedule_node_expansion == (int)TREE_EXPANSION,
               "the public types of nodes are the kinds of trees");

char *loom_schedule_to_str(loom_schedule *schedule)
{
    return schedule ? write_to_text(schedule->ctx, &schedule->hold, write_tree, schedule->root)
                    : NULL;
}

static void run_tree_validation(loom_ctx *ctx, void *schedule)
{
    validate_tree(ctx, ((const loom_schedule *)schedule)->root);
}

loom_stat loom_schedule_validate(loom_schedule *schedule)
{
    const bool is_valid =
        schedule && ctx_try_on(schedule->ctx, &schedule->hold, run_tree_validation, schedule);
    return is_valid ? loom_stat_ok : loom_stat_error;
}

struct map_input {
    const loom_union_map *map, *options;
    const loom_set *context;
};

static void run_map_validation(loom_ctx *ctx, void *data)
{
    const struct map_input *input = data;
    const struct relation *context = relation_of_set(ctx, input->context);
    validate_map(ctx, input->map->relation, context, relation_of_map(ctx, input->options));
}

loom_stat loom_schedule_map_validate(loom_union_map *map, loom_set *context,
                                     loom_union_map *options)
{
    loom_ctx *ctx = handle_shared_ctx(loom_union_map_get_ctx(map), loom_set_get_ctx(context));
    ctx = handle_shared_ctx(ctx, loom_union_map_get_ctx(options));
    struct map_input input = {map, options, context};
    return ctx && ctx_try_on(ctx, &map->hold, run_map_validation, &input) ? loom_stat_ok
                                                                          : loom_stat_error;
}

struct construction {
    struct tree node;
    loom_schedule *const *children;
    /* Those that the kind of node has. */
    const loom_set *set;
    const loom_union_map *map, *contraction;
    const loom_pw_aff *members;
};

static void *construct(loom_ctx *ctx, const void *args)
{
    const struct construction *plan = args;
    struct tree node = plan->node;
    if (node.n_children && !plan->children)
        ctx_fail(ctx, loom_error_invalid, "the array of children is NULL");
    const struct tree **children = SCRATCH(ctx, const struct tree *, node.n_children);
    for (size_t i = 0; i < node.n_children; i++) {
        if (!handle_shared_ctx(ctx, loom_schedule_get_ctx(plan->children[i])))
            ctx_unwind(ctx);
        children[i] = tree_of(ctx, plan->children[i]);
    }
    node.children = children;
    id_keep_in_store(ctx, node.mark);
    if (plan->set)
        node.relation = relation_of_set(ctx, plan->set);
    if (plan->map)
        node.relation = relation_of_map(ctx, plan->map);
    if (plan->contraction)
        node.contraction = relation_of_map(ctx, plan->contraction);
    struct member *members = NULL;
    if (plan->members)
        node.band = band_from_mapping(ctx, mapping_of(ctx, plan->members), &members);
    return wrap_schedule(ctx, tree_make(ctx, node));
}

/* Takes the children. */
static loom_schedule *make_node(loom_ctx *ctx, struct construction plan)
{
    const loom_schedule *first = plan.children && plan.node.n_children ? plan.children[0] : NULL;
    const struct hold *subject = first && first->ctx == ctx ? HOLD_VALUE(first) : NULL;
    loom_schedule *result = handle_call(ctx, subject, construct, &plan);
    for (size_t i = 0; plan.children && i < plan.node.n_children; i++)
        loom_schedule_free(plan.children[i]);
    return result;
}

static loom_schedule *make_above(loom_ctx *ctx, struct construction plan, loom_schedule *child)
{
    plan.node.n_children = 1;
    plan.children = &child;
    return make_node(ctx, plan);
}

loom_schedule *loom_schedule_leaf(loom_ctx *ctx)
{
    return make_node(ctx, (struct construction){.node.kind = TREE_LEAF});
}

loom_schedule *loom_schedule_sequence(loom_ctx *ctx, loom_schedule *const *children, size_t n)
{
    const struct tree node = {.kind = TREE_SEQUENCE, .n_children = n};
    return make_node(ctx, (struct construction){.node = node, .children = children});
}

loom_schedule *loom_schedule_set(loom_ctx *ctx, loom_schedule *const *children, size_t n)
{
    const struct tree node = {.kind = TREE_SET, .n_children = n};
    return make_node(ctx, (struct construction){.node = node, .children = children});
}

static loom_schedule *make_with_set(enum tree_kind kind, loom_set *set, loom_schedule *child)
{
    const struct construction plan = {.node.kind = kind, .set = set};
    loom_schedule *result = make_above(loom_set_get_ctx(set), plan, child);
    loom_set_free(set);
    return result;
}

loom_schedule *loom_schedule_domain(loom_set *instances, loom_schedule *child)
{
    return make_with_set(TREE_DOMAIN, instances, child);
}

loom_schedule *loom_schedule_filter(loom_set *instances, loom_schedule *child)
{
    return make_with_set(TREE_FILTER, instances, child);
}

loom_schedule *loom_schedule_context(loom_set *condition, loom_schedule *child)
{
    return make_with_set(TREE_CONTEXT, condition, child);
}

loom_schedule *loom_schedule_guard(loom_set *condition, loom_schedule *child)
{
    return make_with_set(TREE_GUARD, condition, child);
}

loom_schedule *loom_schedule_band(loom_pw_aff *members, loom_schedule *child)
{
    const struct construction plan = {.node.kind = TREE_BAND, .members = members};
    loom_schedule *result = make_above(loom_pw_aff_get_ctx(members), plan, child);
    loom_pw_aff_free(members);
    return result;
}

loom_schedule *loom_schedule_mark(loom_id *mark, loom_schedule *child)
{
    const struct construction plan = {.node = {.kind = TREE_MARK, .mark = mark}};
    loom_schedule *result = make_above(loom_id_get_ctx(mark), plan, child);
    loom_id_free(mark);
    return result;
}

loom_schedule *loom_schedule_extension(loom_union_map *extension, loom_schedule *child)
{
    const struct construction plan = {.node.kind = TREE_EXTENSION, .map = extension};
    loom_schedule *result = make_above(loom_union_map_get_ctx(extension), plan, child);
    loom_union_map_free(extension);
    return result;
}

loom_schedule *loom_schedule_expansion(loom_union_map *contraction, loom_union_map *expansion,
                                       loom_schedule *child)
{
    loom_ctx *ctx =
        handle_shared_ctx(loom_union_map_get_ctx(contraction), loom_union_map_get_ctx(expansion));
    const struct construction plan = {
        .node.kind = TREE_EXPANSION, .map = expansion, .contraction = contraction};
    loom_schedule *result = make_above(ctx, plan, child);
    loom_union_map_free(contraction);
    loom_union_map_free(expansion);
    return result;
}

enum loom_schedule_type loom_schedule_get_type(loom_schedule *schedule)
{
    return schedule ? (enum loom_schedule_type)schedule->root->kind : loom_schedule_node_error;
}

loom_size loom_schedule_n_children(loom_schedule *schedule)
{
    return schedule ? (loom_size)schedule->root->n_children : -1;
}

/* Records an error if schedule is there, but its top node lacks what is asked for. */
static bool offers(const loom_schedule *schedule, bool condition, const char *what)
{
    if (schedule && !condition)
        ctx_error(schedule->ctx, loom_error_invalid, "this %s node has no %s",
                  tree_kind_name(schedule->root->kind), what);
    return schedule && condition;
}

static bool has_child(const loom_schedule *schedule, int position)
{
    return offers(schedule,
                  schedule && position >= 0 && (size_t)position < schedule->root->n_children,
                  "child at that position");
}

static void *as_schedule(loom_ctx *ctx, const void *tree)
{
    return wrap_schedule(ctx, tree);
}

static void *as_set(loom_ctx *ctx, const void *relation)
{
    return wrap_set(ctx, relation);
}

static void *as_map(loom_ctx *ctx, const void *relation)
{
    return wrap_union_map(ctx, relation);
}

loom_schedule *loom_schedule_get_child(loom_schedule *schedule, int position)
{
    if (!has_child(schedule, position))
        return NULL;
    return handle_call(schedule->ctx, &schedule->hold, as_schedule,
                       schedule->root->children[position]);
}

static bool holds_map(const struct tree *node)
{
    return node->kind == TREE_EXTENSION || node->kind == TREE_EXPANSION;
}

loom_set *loom_schedule_get_set(loom_schedule *schedule)
{
    if (!offers(schedule, schedule && schedule->root->relation && !holds_map(schedule->root),
                "set"))
        return NULL;
    return handle_call(schedule->ctx, &schedule->hold, as_set, schedule->root->relation);
}

loom_union_map *loom_schedule_get_map(loom_schedule *schedule)
{
    if (!offers(schedule, schedule && holds_map(schedule->root), "relation"))
        return NULL;
    return handle_call(schedule->ctx, &schedule->hold, as_map, schedule->root->relation);
}

loom_union_map *loom_schedule_get_contraction(loom_schedule *schedule)
{
    if (!offers(schedule, schedule && schedule->root->contraction, "contraction"))
        return NULL;
    return handle_call(schedule->ctx, &schedule->hold, as_map, schedule->root->contraction);
}

loom_id *loom_schedule_get_mark(loom_schedule *schedule)
{
    if (!offers(schedule, schedule && schedule->root->mark, "mark"))
        return NULL;
    return loom_id_copy(schedule->root->mark);
}

struct replacement {
    const loom_schedule *node, *child;
    size_t position;
};

static void *replace_child(loom_ctx *ctx, const void *args)
{
    const struct replacement *replacement = args;
    struct tree node = *tree_of(ctx, replacement->node);
    const struct tree **children = SCRATCH(ctx, const struct tree *, node.n_children);
    for (size_t i = 0; i < node.n_children; i++)
        children[i] =
            i == replacement->position ? tree_of(ctx, replacement->child) : node.children[i];
    node.children = children;
    return wrap_schedule(ctx, tree_make(ctx, node));
}

loom_schedule *loom_schedule_set_child(loom_schedule *schedule, int position, loom_schedule *child)
{
    loom_ctx *ctx =
        handle_shared_ctx(loom_schedule_get_ctx(schedule), loom_schedule_get_ctx(child));
    loom_schedule *result = NULL;
    if (ctx && has_child(schedule, position))
        result = handle_call(ctx, HOLD_VALUE(schedule), replace_child,
                             &(struct replacement){schedule, child, (size_t)position});
    loom_schedule_free(schedule);
    loom_schedule_free(child);
    return result;
}

struct rewriting {
    const loom_schedule *schedule;
    loom_schedule *(*rewrite)(loom_schedule *node, int depth, void *user);
    void *user;
};

static void release_schedule(void *schedule)
{
    loom_schedule_free(schedule);
}

static const struct tree *rewrite_tree(loom_ctx *ctx, const struct rewriting *rewriting,
                                       const struct tree *node, size_t depth)
{
    struct tree copy = *node;
    const struct tree **children = SCRATCH(ctx, const struct tree *, node->n_children);
    ctx_spend(ctx, 1);
    for (size_t i = 0; i < node->n_children; i++)
        children[i] = rewrite_tree(ctx, rewriting, node->children[i],
                                   depth + (node->band ? node->band->n : 0));
    copy.children = children;
    loom_schedule *result =
        rewriting->rewrite(wrap_schedule(ctx, tree_make(ctx, copy)), (int)depth, rewriting->user);
    const struct tree *root = NULL;
    if (loom_schedule_get_ctx(result) == ctx)
        root = tree_of(ctx, ctx_defer(ctx, result, release_schedule));
    else
        loom_schedule_free(result);
    if (!root && ctx->error != loom_error_none)
        ctx_fail(ctx, loom_error_callback, "rewriting a node failed; the last error was: %s",
                 loom_ctx_last_error_msg(ctx));
    if (!root)
        ctx_fail(ctx, loom_error_callback, "rewriting a node failed");
    return root;
}

static void *rewrite_all(loom_ctx *ctx, const void *args)
{
    const struct rewriting *rewriting = args;
    if (!rewriting->rewrite)
        ctx_fail(ctx, loom_error_invalid, "the callback is NULL");
    return wrap_schedule(ctx, rewrite_tree(ctx, rewriting, tree_of(ctx, rewriting->schedule), 0));
}

loom_schedule *loom_schedule_map_bottom_up(loom_schedule *schedule,
                                           loom_schedule *(*rewrite)(loom_schedule *node, int depth,
                                                                     void *user),
                                           void *user)
{
    loom_schedule *result = handle_call(loom_schedule_get_ctx(schedule), HOLD_VALUE(schedule),
                                        rewrite_all, &(struct rewriting){schedule, rewrite, user});
    loom_schedule_free(schedule);
    return result;
}
