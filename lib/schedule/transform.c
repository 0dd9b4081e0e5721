#include "schedule/transform.h"

#include "schedule/algebra.h"
#include "schedule/mapping.h"
#include "set/project.h"

struct band *band_copy(loom_ctx *ctx, const struct band *band, struct member **members)
{
    struct band *copy = STORE(ctx, struct band, 1);
    *copy = *band;
    copy->members = *members = STORE(ctx, struct member, band->n);
    for (size_t k = 0; k < band->n; k++)
        (*members)[k] = band->members[k];
    return copy;
}

const struct mapping *band_to_mapping(loom_ctx *ctx, const struct band *band)
{
    fraction_list pieces = {0};
    if (band->n == 0)
        LIST_PUSH(ctx, pieces, (struct fraction_piece){.domain = set_universe(ctx)});
    for (size_t k = 0; k < band->n; k++)
        for (size_t i = 0; i < band->members[k].n_functions; i++)
            fractions_add(ctx, &pieces, &band->members[k].functions[i], k);
    return mapping_make(ctx, tuple_flat(ctx, band->id, band->n), pieces, band->params,
                        (struct place){0});
}

const struct tree *tree_with_band(loom_ctx *ctx, const struct tree *node, const struct band *band)
{
    struct tree copy = *node;
    copy.band = band;
    return tree_make(ctx, copy);
}

/* How the n members of a band follow from those that replace them, which are locals from 0. */
struct rebase {
    size_t n, n_added;
    struct aff *former;      /* form is NULL where the statements differ */
    const struct set *image; /* the points that correspond to a former one */
    struct params params;    /* that former uses */
};

static struct rebase rebase_identity(loom_ctx *ctx, size_t n)
{
    return (struct rebase){
        .n = n, .former = aff_variables(ctx, LEVEL_LOCAL, n), .image = set_universe(ctx)};
}

/* set has n_locals locals, and the former members are those from first on. */
static const struct set *rebase_set(loom_ctx *ctx, const struct rebase *rebase,
                                    const struct set *set, size_t first, size_t n_locals)
{
    const uint32_t level = LEVEL_LOCAL + (uint32_t)first;
    const size_t n_new = rebase->n + rebase->n_added;
    const struct subst raise = subst_levels(LEVEL_LOCAL, n_new, aff_variables(ctx, level, n_new));
    struct aff *values = aff_variables(ctx, level + (uint32_t)rebase->n_added, n_locals - first);
    for (size_t k = 0; k < rebase->n; k++)
        if (rebase->former[k].form)
            values[k] = aff_substitute(ctx, rebase->former[k], raise);
        else if (set_involves(set, var_local(ctx, first + k)))
            ctx_fail(ctx, loom_error_invalid,
                     "an isolated part or a node below refers to member %zu of the band, so all "
                     "statements must shift it by the same expression of the parameters",
                     k);
    return set_substitute(ctx, set, subst_levels(level, n_locals - first, values));
}

/* Where the former members start among n_outer dimensions, the last between of which follow. */
static size_t first_member(loom_ctx *ctx, const struct rebase *rebase, const struct tree *node,
                           size_t n_outer, size_t between)
{
    if (n_outer < rebase->n + between)
        place_fail(ctx, node->place, "a %s node has fewer outer dimensions than the bands above",
                   tree_kind_name(node->kind));
    return n_outer - between - rebase->n;
}

static const struct relation *rebase_relation(loom_ctx *ctx, const struct rebase *rebase,
                                              const struct tree *node, size_t between)
{
    part_list parts = {0};
    for (size_t i = 0; i < node->relation->n; i++) {
        struct relation_part part = node->relation->parts[i];
        const struct tuple **outer = part.in ? &part.in : &part.out;
        if (*outer) {
            const size_t first = first_member(ctx, rebase, node, (*outer)->n, between);
            part.set = rebase_set(ctx, rebase, part.set, first, tuple_size(part.in) + part.out->n);
            if (node->kind == TREE_EXTENSION)
                part.set = set_intersect(ctx, part.set, locals_raise(ctx, rebase->image, first));
            *outer = tuple_flat(ctx, (*outer)->id, (*outer)->n + rebase->n_added);
        }
        LIST_PUSH(ctx, parts, part);
    }
    /* A context must not seem to introduce a parameter that it does not use. */
    return relation_make_declaring(ctx, parts.at, parts.n, relation_params(node->relation));
}

static void rebase_isolate(loom_ctx *ctx, const struct rebase *rebase, struct band *band,
                           size_t first)
{
    band->params = params_merge(ctx, band->params, rebase->params);
    if (!band->isolate)
        return;
    band->isolate = rebase_set(ctx, rebase, band->isolate, first, band->n_isolate_outer + band->n);
    band->n_isolate_outer += rebase->n_added;
}

static const struct tree *rebase_tree(loom_ctx *ctx, const struct rebase *rebase,
                                      const struct tree *node, size_t between)
{
    struct tree copy = *node;
    ctx_spend(ctx, 1);
    if (node->kind == TREE_CONTEXT || node->kind == TREE_GUARD || node->kind == TREE_EXTENSION)
        copy.relation = rebase_relation(ctx, rebase, node, between);
    if (node->band && node->band->isolate) {
        struct member *members = NULL;
        struct band *band = band_copy(ctx, node->band, &members);
        rebase_isolate(ctx, rebase, band,
                       first_member(ctx, rebase, node, band->n_isolate_outer, between));
        copy.band = band;
    }
    bool changed = copy.relation != node->relation || copy.band != node->band;
    const struct tree **children = SCRATCH(ctx, const struct tree *, node->n_children);
    for (size_t i = 0; i < node->n_children; i++) {
        children[i] =
            rebase_tree(ctx, rebase, node->children[i], between + (node->band ? node->band->n : 0));
        changed = changed || children[i] != node->children[i];
    }
    copy.children = children;
    return changed ? tree_make(ctx, copy) : node;
}

/* node with band in place of its own, whose isolated part band still has. */
static const struct tree *replace_band(loom_ctx *ctx, const struct tree *node, struct band *band,
                                       const struct rebase *rebase)
{
    rebase_isolate(ctx, rebase, band, band->n_isolate_outer);
    struct tree copy = *node;
    copy.band = band;
    return tree_above(ctx, copy, rebase_tree(ctx, rebase, node->children[0], 0));
}

static void change_values(loom_ctx *ctx, struct member *member,
                          struct aff (*change)(loom_ctx *ctx, struct aff value, num by), num by)
{
    struct function *functions = STORE(ctx, struct function, member->n_functions);
    for (size_t i = 0; i < member->n_functions; i++) {
        functions[i] = member->functions[i];
        struct piece *pieces = STORE(ctx, struct piece, functions[i].n);
        for (size_t j = 0; j < functions[i].n; j++) {
            pieces[j] = functions[i].pieces[j];
            pieces[j].value = change(ctx, pieces[j].value, by);
        }
        functions[i].pieces = pieces;
    }
    member->functions = functions;
}

static void restrict_image(loom_ctx *ctx, struct rebase *rebase, struct con con)
{
    rebase->image = set_intersect(ctx, rebase->image, set_from_con(ctx, con));
}

const struct tree *tree_tile(loom_ctx *ctx, const struct tree *node, const num *sizes)
{
    const size_t n = node->band->n;
    struct rebase rebase = rebase_identity(ctx, n);
    rebase.n_added = n;
    struct member *members = NULL;
    struct band *tiles = band_copy(ctx, node->band, &members);
    tiles->isolate = NULL;
    for (size_t k = 0; k < n; k++) {
        change_values(ctx, &members[k], aff_floor, sizes[k]);
        members[k].type = members[k].isolated_type = LOOP_DEFAULT;
        const struct aff tile = rebase.former[k];
        rebase.former[k] = aff_var(ctx, var_local(ctx, n + k));
        restrict_image(ctx, &rebase,
                       con_eq(aff_sub(ctx, tile, aff_floor(ctx, rebase.former[k], sizes[k]))));
    }
    struct tree outer = *node;
    outer.band = tiles;
    return tree_above(ctx, outer,
                      replace_band(ctx, node, band_copy(ctx, node->band, &members), &rebase));
}

const struct tree *tree_interchange(loom_ctx *ctx, const struct tree *node, const int *order)
{
    struct member *members = NULL;
    struct band *band = band_copy(ctx, node->band, &members);
    const struct rebase rebase = rebase_identity(ctx, band->n);
    for (size_t k = 0; k < band->n; k++) {
        members[k] = node->band->members[order[k]];
        rebase.former[order[k]] = aff_var(ctx, var_local(ctx, k));
    }
    return replace_band(ctx, node, band, &rebase);
}

const struct tree *tree_scale(loom_ctx *ctx, const struct tree *node, const num *factors)
{
    struct member *members = NULL;
    struct band *band = band_copy(ctx, node->band, &members);
    struct rebase rebase = rebase_identity(ctx, band->n);
    for (size_t k = 0; k < band->n; k++) {
        change_values(ctx, &members[k], aff_scale, factors[k]);
        const struct aff forward = factors[k] < 0 ? aff_neg(rebase.former[k]) : rebase.former[k];
        rebase.former[k] = aff_floor(ctx, forward, num_abs(factors[k]));
        restrict_image(ctx, &rebase, con_multiple(forward, num_abs(factors[k])));
    }
    return replace_band(ctx, node, band, &rebase);
}

static void add_function(loom_ctx *ctx, struct function *function, const struct function *other)
{
    struct piece *pieces = STORE(ctx, struct piece, (function->n * other->n));
    size_t n = 0;
    for (size_t i = 0; i < function->n * other->n; i++) {
        const struct piece *a = &function->pieces[i / other->n];
        const struct piece *b = &other->pieces[i % other->n];
        pieces[n] = (struct piece){set_intersect(ctx, a->domain, b->domain),
                                   aff_add(ctx, a->value, b->value)};
        n += !set_is_empty(ctx, pieces[n].domain);
    }
    function->n = n;
    function->pieces = pieces;
}

/* Returns the expression of the parameters by which all statements move; form is NULL if none. */
static struct aff shift_member(loom_ctx *ctx, struct member *member, const struct member *shift)
{
    struct function *functions = STORE(ctx, struct function, member->n_functions);
    struct aff common = aff_constant(ctx, 0);
    for (size_t i = 0; i < member->n_functions; i++) {
        functions[i] = member->functions[i];
        const struct function *by = member_function(shift, functions[i].in);
        if (!by)
            by = member_function(shift, NULL);
        if (by)
            add_function(ctx, &functions[i], by);
        const struct aff amount = by && by->n ? by->pieces[0].value : aff_constant(ctx, 0);
        const bool is_uniform = (!by || by->n == 1) && amount.form->level < LEVEL_LOCAL;
        common = is_uniform && (i == 0 || aff_equal(common, amount)) ? amount : (struct aff){0};
    }
    member->functions = functions;
    return common;
}

const struct tree *tree_shift(loom_ctx *ctx, const struct tree *node, const struct mapping *shift)
{
    struct member *members = NULL;
    struct member *amounts = NULL;
    struct band *band = band_copy(ctx, node->band, &members);
    band_from_mapping(ctx, shift, &amounts);
    struct rebase rebase = rebase_identity(ctx, band->n);
    rebase.params = shift->params;
    for (size_t k = 0; k < band->n; k++) {
        const struct aff common = shift_member(ctx, &members[k], &amounts[k]);
        rebase.former[k] = common.form ? aff_sub(ctx, rebase.former[k], common) : common;
    }
    return replace_band(ctx, node, band, &rebase);
}

const struct tree *tree_split(loom_ctx *ctx, const struct tree *node, size_t position)
{
    struct band *bands = STORE(ctx, struct band, 2);
    bands[0] = bands[1] = *node->band;
    bands[0].n = position;
    bands[1].n -= position;
    bands[1].members += position;
    if (node->band->isolate) {
        bands[1].n_isolate_outer += position;
        bands[0].isolate =
            set_project(ctx, node->band->isolate, LEVEL_LOCAL + (uint32_t)bands[1].n_isolate_outer);
    }
    struct tree outer = *node;
    outer.band = &bands[0];
    return tree_above(ctx, outer, tree_with_band(ctx, node, &bands[1]));
}
