/*
 * Nearly every node passes by a plain test, so the walk carries only the names of the statements.
 * Their instances are worked out from the path to the root when a node needs them, and without
 * projection: what an extension or expansion starts from stays in as further variables.
 */
#include "schedule/validate.h"

#include <stdio.h>
#include <string.h>

#include "schedule/algebra.h"
#include "schedule/doubts.h"
#include "set/extremum.h"

enum { EXAMPLE_BYTES = 400 };

struct path {
    const struct path *parent;
    const struct tree *node;
    size_t depth; /* band members above node */
};

/* Those that may have instances at a node. */
struct statements {
    const struct tuple **at;
    size_t n;
    struct tuple_index index;
};

static struct statements statements_make(loom_ctx *ctx, size_t capacity)
{
    return (struct statements){SCRATCH(ctx, const struct tuple *, capacity), 0,
                               tuple_index_make(ctx, capacity)};
}

static void statements_add(struct statements *list, const struct tuple *statement)
{
    if (tuple_index_add(list->index, NULL, statement, list->n) == list->n)
        list->at[list->n++] = statement;
}

/* The members of band, as loop dimensions from depth on, in terms of the coordinates. */
static const struct set *apply_band(loom_ctx *ctx, const struct set *set, const struct band *band,
                                    size_t depth, const struct tuple *statement)
{
    for (size_t k = 0; k < band->n; k++) {
        const struct function *function = member_function(&band->members[k], statement);
        const struct aff dim = aff_var(ctx, var_dim(ctx, depth + k));
        set =
            set_intersect(ctx, set, function ? function_graph(ctx, function, dim) : set_empty(ctx));
    }
    return set;
}

/* Turns the first n locals into loop dimensions, and lets the rest locals that follow move down. */
static const struct set *over_dims(loom_ctx *ctx, const struct set *set, size_t n, size_t rest)
{
    struct aff *values = SCRATCH(ctx, struct aff, n + rest);
    for (size_t k = 0; k < n + rest; k++)
        values[k] = aff_var(ctx, k < n ? var_dim(ctx, k) : var_local(ctx, k - n));
    return set_substitute(ctx, set, subst_levels(LEVEL_LOCAL, n + rest, values));
}

/* The instances that get below path->node; with their places in the bands if scheduled. */
static const struct set *instances(loom_ctx *ctx, const struct path *path,
                                   const struct tuple *statement, bool scheduled)
{
    const struct tree *node = path->node;
    ctx_spend(ctx, 1);
    const struct set *own = node->relation ? relation_find(node->relation, NULL, statement) : NULL;
    if (!path->parent || (node->kind == TREE_FILTER && !own))
        return own ? own : set_empty(ctx);
    const struct set *set = node->kind == TREE_EXPANSION
                                ? set_empty(ctx)
                                : instances(ctx, path->parent, statement, scheduled);
    if (node->kind == TREE_FILTER)
        return set_intersect(ctx, set, own);
    if (node->kind == TREE_BAND && scheduled)
        return apply_band(ctx, set, node->band, path->depth, statement);
    for (size_t i = 0; node->relation && i < node->relation->n; i++) {
        const struct relation_part *part = &node->relation->parts[i];
        if (!part->in || part->out != statement)
            continue;
        if (node->kind == TREE_EXTENSION) {
            set = set_union(ctx, set, over_dims(ctx, part->set, part->in->n, statement->n));
            continue;
        }
        const struct set *replaced =
            locals_raise(ctx, instances(ctx, path->parent, part->in, scheduled), statement->n);
        const struct set *link = locals_swap(ctx, part->set, part->in->n, statement->n);
        set = set_union(ctx, set, set_intersect(ctx, replaced, link));
    }
    return set;
}

static const struct set *apply_conditions(loom_ctx *ctx, const struct set *set,
                                          const struct path *path)
{
    for (; path; path = path->parent) {
        const struct relation *condition = path->node->relation;
        if (path->node->kind != TREE_CONTEXT && path->node->kind != TREE_GUARD)
            continue;
        if (condition->n == 0)
            return set_empty(ctx);
        const struct relation_part *part = &condition->parts[0];
        set = set_intersect(ctx, set, over_dims(ctx, part->set, tuple_size(part->out), 0));
    }
    return set;
}

static void append(char *text, const char *first, const char *second)
{
    const size_t length = strlen(text);
    (void)snprintf(text + length, EXAMPLE_BYTES - length, "%s%s", first, second);
}

/* Such as "S[1, 2] with n = 3". */
static const char *example(loom_ctx *ctx, const struct set *set, const struct tuple *statement)
{
    const struct params params = params_add_set(ctx, (struct params){0}, set);
    const size_t n = statement->n + params.n;
    struct aff *affs = SCRATCH(ctx, struct aff, n);
    num *values = SCRATCH(ctx, num, n);
    for (size_t k = 0; k < n; k++)
        affs[k] =
            aff_var(ctx, k < statement->n ? var_local(ctx, k) : params.vars[k - statement->n]);
    if (!set_sample(ctx, set, affs, n, values))
        return NULL;

    char *text = SCRATCH(ctx, char, EXAMPLE_BYTES);
    text[0] = '\0';
    append(text, tuple_name(statement), "[");
    for (size_t k = 0; k < statement->n; k++)
        append(text, k ? ", " : "", num_to_string(ctx, values[k]));
    append(text, "]", "");
    for (size_t k = 0; k < params.n; k++) {
        append(text, k ? ", " : " with ", param_name(ctx, params.vars[k]));
        append(text, " = ", num_to_string(ctx, values[statement->n + k]));
    }
    return text;
}

/* An instance that reaches path->node and is in inside but not in outside; NULL if none is. */
static const char *find_instance(loom_ctx *ctx, const struct path *path,
                                 const struct tuple *statement, const struct set *inside,
                                 const struct set *outside)
{
    const struct set *found = set_empty(ctx);
    /* The first round leaves out the bands and conditions, which seldom matter. */
    for (int round = 0; round < 2; round++) {
        if (inside->n == 0)
            return NULL;
        found = set_intersect(ctx, instances(ctx, path->parent, statement, round), inside);
        if (round)
            found = apply_conditions(ctx, found, path);
        if (outside->n ? set_is_subset(ctx, found, outside) : set_is_empty(ctx, found))
            return NULL;
    }
    return example(ctx, set_subtract(ctx, found, outside), statement);
}

static const char *find_uncovered(loom_ctx *ctx, const struct path *path,
                                  const struct tuple *statement, const struct set *covered)
{
    if (set_is_plain_universe(covered))
        return NULL;
    return find_instance(ctx, path, statement, set_universe(ctx), covered);
}

static bool looks_alike(const struct tuple *a, const struct tuple *b)
{
    if (a->n != b->n || strcmp(tuple_name(a), tuple_name(b)) != 0 || !a->domain != !b->domain)
        return false;
    return !a->domain || (looks_alike(a->domain, b->domain) && looks_alike(a->range, b->range));
}

/* The node misses statement. Fails if other, which it has and which is no statement, is why. */
static void blame_namesake(loom_ctx *ctx, const struct tree *node, const struct statements *live,
                           const struct tuple *statement, const struct tuple *other)
{
    if (!other || strcmp(tuple_name(statement), tuple_name(other)) != 0 ||
        tuple_index_find(live->index, NULL, other) != SIZE_MAX)
        return;
    const char *kind = tree_kind_name(node->kind);
    const char *name = tuple_name(statement);
    if (other->n != statement->n)
        place_fail(ctx, node->place,
                   "the %s gives the statement '%s' %zu coordinate%s, but it has %zu", kind, name,
                   other->n, other->n == 1 ? "" : "s", statement->n);
    if (looks_alike(statement, other))
        place_fail(ctx, node->place,
                   "the %s uses another id than the statement '%s' has: ids with one name differ "
                   "if their user pointers do, and those read from text have none",
                   kind, name);
    place_fail(ctx, node->place, "the %s gives the statement '%s' other nested tuples than it has",
               kind, name);
}

static void check_member(loom_ctx *ctx, const struct path *path, const struct statements *live,
                         size_t k, const struct tuple *statement, const struct function *function)
{
    const struct place place = path->node->place;
    const struct set *defined = function ? function_domain(ctx, function) : set_empty(ctx);
    const char *undefined = find_uncovered(ctx, path, statement, defined);
    if (!undefined)
        return;
    const struct member *member = &path->node->band->members[k];
    for (size_t i = 0; !function && i < member->n_functions; i++)
        blame_namesake(ctx, path->node, live, statement, member->functions[i].in);
    if (!function)
        place_fail(ctx, place, "member %zu of the band leaves out the statement '%s', as at %s", k,
                   tuple_name(statement), undefined);
    const char *fraction = function->fractional
                               ? find_instance(ctx, path, statement, function->fractional, defined)
                               : NULL;
    if (fraction)
        place_fail(ctx, place,
                   "member %zu of the band is not an integer for the statement '%s' at %s; "
                   "use floor() or ceil()",
                   k, tuple_name(statement), fraction);
    place_fail(ctx, place, "member %zu of the band is not defined for the statement '%s' at %s", k,
               tuple_name(statement), undefined);
}

static void check_band(loom_ctx *ctx, const struct path *path, const struct statements *live)
{
    const struct band *band = path->node->band;
    if (band->stray_option)
        place_fail(ctx, path->node->place,
                   "the band has an unknown option '%s' of dimension %zu; the options are "
                   "atomic[k], unroll[k], separate[k], isolate[[...] -> [...]] and "
                   "[isolate[] -> unroll[k]] and the like",
                   tuple_name(band->stray_option), band->stray_option->n);
    const struct function **functions = SCRATCH(ctx, const struct function *, live->n);
    for (size_t k = 0; k < band->n; k++) {
        const struct member *member = &band->members[k];
        for (size_t s = 0; s < live->n; s++)
            functions[s] = NULL;
        for (size_t i = 0; i < member->n_functions; i++) {
            const size_t s = tuple_index_find(live->index, NULL, member->functions[i].in);
            if (s != SIZE_MAX)
                functions[s] = &member->functions[i];
        }
        for (size_t s = 0; s < live->n; s++)
            check_member(ctx, path, live, k, live->at[s], functions[s]);
    }
}

static bool uses_new_params(loom_ctx *ctx, const struct path *path, const struct set *set)
{
    while (path->parent)
        path = path->parent;
    const struct params root = relation_params(path->node->relation);
    return params_add_set(ctx, root, set).n > root.n;
}

/*
 * The filters must share out the instances. Those that use a parameter that a context introduces
 * pick the instances of one block or thread, and so may leave others out.
 */
static void check_filters(loom_ctx *ctx, const struct path *path, const struct statements *live,
                          const struct tree *const *filters, size_t n)
{
    const struct set **covered = SCRATCH(ctx, const struct set *, live->n);
    for (size_t s = 0; s < live->n; s++)
        covered[s] = set_empty(ctx);
    for (size_t c = 0; c < n; c++)
        for (size_t i = 0; i < filters[c]->relation->n; i++) {
            const struct relation_part *part = &filters[c]->relation->parts[i];
            const size_t s = tuple_index_find(live->index, NULL, part->out);
            if (s == SIZE_MAX)
                continue;
            const char *twice = find_instance(
                ctx, path, part->out, set_intersect(ctx, covered[s], part->set), set_empty(ctx));
            if (twice)
                place_fail(ctx, filters[c]->place,
                           "this filter overlaps an earlier one for the statement '%s': "
                           "%s would run twice",
                           tuple_name(part->out), twice);
            covered[s] = set_union(ctx, covered[s], part->set);
        }
    for (size_t s = 0; s < live->n; s++) {
        if (set_is_plain_universe(covered[s]) || uses_new_params(ctx, path, covered[s]))
            continue;
        const char *lost = find_uncovered(ctx, path, live->at[s], covered[s]);
        for (size_t c = 0; lost && c < n; c++)
            for (size_t i = 0; i < filters[c]->relation->n; i++)
                blame_namesake(ctx, filters[c], live, live->at[s],
                               filters[c]->relation->parts[i].out);
        if (lost)
            place_fail(ctx, path->node->place,
                       "the %s out instances of the statement '%s': %s would never run",
                       path->node->kind == TREE_FILTER ? "filter leaves" : "filters leave",
                       tuple_name(live->at[s]), lost);
    }
}

static struct statements statements_below(loom_ctx *ctx, const struct tree *node,
                                          const struct statements *live)
{
    if (!node->relation || node->kind == TREE_CONTEXT || node->kind == TREE_GUARD)
        return *live;
    const bool extends = node->kind == TREE_EXTENSION;
    struct statements below = statements_make(ctx, node->relation->n + (extends ? live->n : 0));
    for (size_t s = 0; extends && s < live->n; s++)
        statements_add(&below, live->at[s]);
    for (size_t i = 0; i < node->relation->n; i++) {
        const struct relation_part *part = &node->relation->parts[i];
        const struct tuple *source = part->in ? part->in : part->out;
        if (part->set->n && (extends || node->kind == TREE_DOMAIN ||
                             tuple_index_find(live->index, NULL, source) != SIZE_MAX))
            statements_add(&below, part->out);
    }
    return below;
}

/* Kept out of the recursion, whose frames should stay small. */
__attribute__((noinline)) static void check_node(loom_ctx *ctx, const struct path *path,
                                                 const struct statements *live)
{
    const struct tree *node = path->node;
    if (!path->parent)
        return;
    if (node->kind == TREE_BAND)
        check_band(ctx, path, live);
    if (node->kind == TREE_SEQUENCE || node->kind == TREE_SET)
        check_filters(ctx, path, live, node->children, node->n_children);
    if (node->kind == TREE_FILTER && path->parent->node->kind != TREE_SEQUENCE &&
        path->parent->node->kind != TREE_SET)
        check_filters(ctx, path, live, &node, 1);
}

static void walk(loom_ctx *ctx, struct path path, const struct statements *live)
{
    const struct tree *node = path.node;
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    check_node(ctx, &path, live);
    const struct statements below = statements_below(ctx, node, live);
    const size_t depth = path.depth + (node->band ? node->band->n : 0);
    for (size_t i = 0; i < node->n_children; i++)
        walk(ctx, (struct path){&path, node->children[i], depth}, &below);
    arena_release(&ctx->scratch, mark);
}

void validate_tree(loom_ctx *ctx, const struct tree *root)
{
    tree_check_shape(ctx, root, NULL);
    const struct statements none = statements_make(ctx, 0);
    walk(ctx, (struct path){.node = root}, &none);
    doubt_tree(ctx, root);
}

static void check_context(loom_ctx *ctx, const struct relation *map, const struct relation *context)
{
    if (context->n > 1)
        place_fail(ctx, context->place, "the context must be one set of parameter values");
    const size_t n = context->n ? tuple_size(context->parts[0].out) : 0;
    for (size_t i = 0; n && i < map->n; i++)
        if (tuple_size(map->parts[i].out->domain) != n)
            place_fail(ctx, context->place,
                       "the context has a tuple of dimension %zu, which the schedule of the "
                       "statement '%s' does not have; write it as in [n] -> { : n > 0 }",
                       n, tuple_name(map->parts[i].in));
}

static bool is_separation_class(const struct tuple *option)
{
    return strcmp(tuple_name(option), "separation_class") == 0 && option->domain &&
           option->domain->n == 1 && option->range->n == 1;
}

void validate_map(loom_ctx *ctx, const struct relation *map, const struct relation *context,
                  const struct relation *options)
{
    check_context(ctx, map, context);
    for (size_t i = 0; i < options->n; i++) {
        const struct relation_part *option = &options->parts[i];
        if (loop_type_of_option(option->out) == LOOP_DEFAULT && !is_separation_class(option->out))
            place_fail(ctx, options->place,
                       "unknown option '%s' of dimension %zu; the options are atomic[k], "
                       "unroll[k], separate[k] and separation_class[[k] -> [class]]",
                       tuple_name(option->out), option->out->n);
    }
    doubt_map(ctx, map, context, options);
}
