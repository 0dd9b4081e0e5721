#include "schedule/tree.h"

#include <string.h>

#include "base/limits.h"

const char *loop_type_name(enum loop_type type)
{
    static const char names[][sizeof "separate"] = {"", "atomic", "unroll", "separate"};
    return names[type];
}

enum loop_type loop_type_of_option(const struct tuple *option)
{
    for (enum loop_type type = LOOP_ATOMIC; type <= LOOP_SEPARATE; type++)
        if (option->n == 1 && !option->domain &&
            strcmp(tuple_name(option), loop_type_name(type)) == 0)
            return type;
    return LOOP_DEFAULT;
}

const char *tree_kind_name(enum tree_kind kind)
{
    static const char names[][sizeof "extension"] = {"leaf", "domain",    "band",     "sequence",
                                                     "set",  "filter",    "context",  "guard",
                                                     "mark", "extension", "expansion"};
    return names[kind];
}

const struct tree *tree_leaf(loom_ctx *ctx)
{
    return tree_make(ctx, (struct tree){.kind = TREE_LEAF});
}

const struct tree *tree_make(loom_ctx *ctx, struct tree node)
{
    const struct tree **children = STORE(ctx, const struct tree *, node.n_children);
    node.height = 0;
    for (size_t i = 0; i < node.n_children; i++) {
        children[i] = node.children[i];
        if (children[i]->height >= node.height)
            node.height = children[i]->height + 1;
    }
    if (node.height > LIMIT_TREE_DEPTH) {
        ctx_error(ctx, loom_error_limit, "the tree exceeds the depth limit of %d nodes",
                  LIMIT_TREE_DEPTH);
        place_unwind(ctx, node.place);
    }
    node.children = children;
    struct tree *tree = STORE(ctx, struct tree, 1);
    *tree = node;
    return tree;
}

const struct tree *tree_above(loom_ctx *ctx, struct tree node, const struct tree *child)
{
    node.n_children = 1;
    node.children = &child;
    return tree_make(ctx, node);
}

const struct function *member_function(const struct member *member, const struct tuple *in)
{
    for (size_t i = 0; i < member->n_functions; i++)
        if (member->functions[i].in == in)
            return &member->functions[i];
    return NULL;
}

struct band *band_from_mapping(loom_ctx *ctx, const struct mapping *mapping,
                               struct member **members)
{
    const size_t n = mapping->out->n;
    *members = STORE(ctx, struct member, n);
    for (size_t k = 0; k < n; k++) {
        struct function *functions = STORE(ctx, struct function, mapping->n);
        size_t n_functions = 0;
        for (size_t i = 0; i < mapping->n; i++) {
            const struct function *function = &mapping->parts[i].functions[k];
            if (function->n || function->fractional)
                functions[n_functions++] = *function;
        }
        (*members)[k] = (struct member){.n_functions = n_functions, .functions = functions};
    }
    struct band *band = STORE(ctx, struct band, 1);
    *band = (struct band){
        .n = n, .members = *members, .params = mapping->params, .id = mapping->out->id};
    return band;
}

static bool band_involves(const struct band *band, const struct var *var)
{
    for (size_t k = 0; k < band->n; k++)
        for (size_t i = 0; i < band->members[k].n_functions; i++) {
            const struct function *function = &band->members[k].functions[i];
            for (size_t j = 0; j < function->n; j++)
                if (form_involves(function->pieces[j].value.form, var) ||
                    set_involves(function->pieces[j].domain, var))
                    return true;
        }
    return band->isolate && set_involves(band->isolate, var);
}

static bool node_involves(const struct tree *node, const struct var *var)
{
    if (node->band)
        return band_involves(node->band, var);
    for (size_t i = 0; i < node->relation->n; i++)
        if (set_involves(node->relation->parts[i].set, var))
            return true;
    return false;
}

/* What is known at a node about those above it. */
struct ancestry {
    const bool *declared; /* as from params_flags */
    size_t depth;         /* band members */
};

static void check_params(loom_ctx *ctx, const struct tree *node, const bool *declared)
{
    const struct params params = node->band ? node->band->params : relation_params(node->relation);
    for (size_t i = 0; i < params.n; i++) {
        const struct var *var = params.vars[i];
        if (declared[var->level - LEVEL_PARAM] || !node_involves(node, var))
            continue;
        place_fail(ctx, node->place,
                   "the %s uses the parameter '%s', which neither the domain nor a context "
                   "above declares",
                   tree_kind_name(node->kind), param_name(ctx, var));
    }
}

static void check_depth(loom_ctx *ctx, const struct tree *node, const char *what, size_t n,
                        size_t depth)
{
    if (n != depth)
        place_fail(ctx, node->place,
                   "the %s has %zu outer dimensions, but the bands above have %zu", what, n, depth);
}

static void check_dimensions(loom_ctx *ctx, const struct tree *node, size_t depth)
{
    const char *kind = tree_kind_name(node->kind);
    const bool is_condition = node->kind == TREE_CONTEXT || node->kind == TREE_GUARD;
    if (is_condition && node->relation->n > 1)
        place_fail(ctx, node->place, "a %s must be a set over one tuple", kind);
    for (size_t i = 0; i < node->relation->n; i++) {
        const struct relation_part *part = &node->relation->parts[i];
        if (is_condition && part->out)
            check_depth(ctx, node, kind, part->out->n, depth);
        else if (node->kind == TREE_EXTENSION)
            check_depth(ctx, node, kind, part->in->n, depth);
        else if (!is_condition && !part->out && part->set->n)
            place_fail(ctx, node->place, "a %s must list statements, not only parameter values",
                       kind);
    }
}

static void check_node(loom_ctx *ctx, const struct tree *node, struct ancestry above)
{
    ctx_spend(ctx, 1);
    const struct arena_mark mark = arena_mark(&ctx->scratch);
    if (node->kind == TREE_CONTEXT) {
        bool *declared = params_flags(ctx, relation_params(node->relation));
        for (size_t k = 0; k < param_count(ctx); k++)
            declared[k] |= above.declared[k];
        above.declared = declared;
    }
    if (node->band || node->relation)
        check_params(ctx, node, above.declared);
    if (node->relation)
        check_dimensions(ctx, node, above.depth);
    if (node->band && node->band->isolate)
        check_depth(ctx, node, "isolate option", node->band->n_isolate_outer, above.depth);
    if (node->band)
        above.depth += node->band->n;

    for (size_t i = 0; i < node->n_children; i++) {
        const struct tree *child = node->children[i];
        if (child->kind == TREE_DOMAIN)
            place_fail(ctx, child->place, "only the root may be a domain node");
        if ((node->kind == TREE_SEQUENCE || node->kind == TREE_SET) && child->kind != TREE_FILTER)
            place_fail(ctx, child->place.line ? child->place : node->place,
                       "a child of a %s must be a filter, not a %s node",
                       tree_kind_name(node->kind), tree_kind_name(child->kind));
        check_node(ctx, child, above);
    }
    arena_release(&ctx->scratch, mark);
}

void tree_check_shape(loom_ctx *ctx, const struct tree *root, const struct relation *outer)
{
    if (root->kind != TREE_DOMAIN)
        place_fail(ctx, root->place, "the root must be a domain node, not a %s node",
                   tree_kind_name(root->kind));
    struct params params = relation_params(root->relation);
    if (outer)
        params = params_merge(ctx, params, relation_params(outer));
    check_node(ctx, root, (struct ancestry){params_flags(ctx, params), 0});
}
