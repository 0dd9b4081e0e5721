#include "schedule/doubts.h"

static bool has_point(loom_ctx *ctx, const struct relation *relation, const struct set *assumed)
{
    for (size_t i = 0; i < relation->n; i++)
        if (!set_is_empty(ctx, set_intersect(ctx, relation->parts[i].set, assumed)))
            return true;
    return false;
}

static void doubt_map_runs(loom_ctx *ctx, const struct relation *map,
                           const struct relation *context)
{
    const struct set *always = set_universe(ctx);
    if (!has_point(ctx, context, always))
        place_warn(ctx, context->place,
                   "the context never holds, so nothing runs; { : } is the one that always does");
    else if (!has_point(ctx, map, always))
        place_warn(ctx, map->place, "the schedule has no instance, so nothing runs");
    else if (!tuple_size(context->parts[0].out) && !has_point(ctx, map, context->parts[0].set))
        place_warn(ctx, context->place,
                   "the schedule has no instance where the context holds, so nothing runs");
}

static bool has_range(const struct relation *map, const struct tuple *range)
{
    for (size_t i = 0; i < map->n; i++)
        if (map->parts[i].out == range)
            return true;
    return false;
}

static void doubt_option(loom_ctx *ctx, const struct relation *map,
                         const struct relation_part *option, struct place place)
{
    const struct tuple *points = option->in;
    if (!has_range(map, points)) {
        place_warn(ctx, place,
                   "the option '%s' has no effect: it is for points %s[...] of dimension %zu, and "
                   "the schedule has none such",
                   tuple_name(option->out), tuple_name(points), points->n);
        return;
    }
    const struct aff dimension = aff_var(ctx, var_local(ctx, points->n));
    const num last = num_from_int(ctx, (int64_t)points->n - 1);
    const struct con exists[] = {con_ge(dimension),
                                 con_ge(aff_shift(ctx, aff_neg(dimension), last))};
    if (set_is_empty(ctx, set_restrict(ctx, option->set, conj_make(ctx, exists, 2))))
        place_warn(ctx, place,
                   "the option '%s' has no effect: it names none of the schedule's %zu "
                   "dimensions, which count from 0",
                   tuple_name(option->out), points->n);
}

void doubt_map(loom_ctx *ctx, const struct relation *map, const struct relation *context,
               const struct relation *options)
{
    if (!wants_warnings(ctx))
        return;
    doubt_map_runs(ctx, map, context);
    for (size_t i = 0; map->n && i < options->n; i++)
        doubt_option(ctx, map, &options->parts[i], options->place);
}

static bool has_extension(const struct tree *node)
{
    for (size_t i = 0; i < node->n_children; i++)
        if (has_extension(node->children[i]))
            return true;
    return node->kind == TREE_EXTENSION;
}

void doubt_tree(loom_ctx *ctx, const struct tree *root)
{
    if (wants_warnings(ctx) && !has_point(ctx, root->relation, set_universe(ctx)) &&
        !has_extension(root))
        place_warn(ctx, root->place, "the domain has no instance, so nothing runs");
}

void doubt_isolated_types(loom_ctx *ctx, const struct tree *node)
{
    if (!wants_warnings(ctx))
        return;
    const struct band *band = node->band;
    for (size_t k = 0; band && !band->isolate && k < band->n; k++)
        if (band->members[k].isolated_type != LOOP_DEFAULT)
            place_warn(ctx, node->place,
                       "the option [isolate[] -> %s[...]] has no effect: the band has no isolated "
                       "part",
                       loop_type_name(band->members[k].isolated_type));
    for (size_t i = 0; i < node->n_children; i++)
        doubt_isolated_types(ctx, node->children[i]);
}
