/*
 * A tile is the set of all integer points, instances or not, at which the band members so far
 * have given values. It is full if it meets no face of the domain, apart from the faces that only
 * bound loops which are not tiled. The result need not be exact: any isolated part gives right
 * code. It must be convex, since the generator isolates the hull.
 */
#include "schedule/full_tiles.h"

#include "schedule/algebra.h"
#include "schedule/mapping.h"
#include "schedule/transform.h"
#include "set/project.h"
#include "set/query.h"
#include "set/simplify.h"

/* Convex instances of one statement, on which each member so far has one expression. */
struct cell {
    const struct tuple *statement;
    const struct conj *domain;
    const struct aff *members;
};

typedef LIST(struct cell) cell_list;

static void add_cells(loom_ctx *ctx, cell_list *cells, struct cell cell, const struct set *set)
{
    const struct conj *domain = cell.domain;
    for (size_t i = 0; set && i < set->n; i++) {
        cell.domain = conj_intersect(ctx, domain, set->parts[i]);
        if (cell.domain == domain || !conj_is_empty(ctx, cell.domain))
            LIST_PUSH(ctx, *cells, cell);
    }
    set_check_size(ctx, cells->n);
}

static cell_list filter_cells(loom_ctx *ctx, cell_list cells, const struct relation *filter)
{
    cell_list kept = {0};
    ctx_spend(ctx, cells.n);
    for (size_t i = 0; i < cells.n; i++) {
        add_cells(ctx, &kept, cells.at[i], relation_find(filter, NULL, cells.at[i].statement));
        add_cells(ctx, &kept, cells.at[i], relation_find(filter, NULL, NULL));
    }
    return kept;
}

static cell_list schedule_cells(loom_ctx *ctx, cell_list cells, const struct member *member,
                                size_t depth)
{
    cell_list scheduled = {0};
    for (size_t i = 0; i < cells.n; i++) {
        struct cell cell = cells.at[i];
        const struct function *function = member_function(member, cell.statement);
        for (size_t j = 0; function && j < function->n; j++) {
            struct aff *members = SCRATCH(ctx, struct aff, depth + 1);
            for (size_t k = 0; k < depth; k++)
                members[k] = cell.members[k];
            members[depth] = function->pieces[j].value;
            cell.members = members;
            add_cells(ctx, &scheduled, cell, function->pieces[j].domain);
        }
    }
    return scheduled;
}

static void expand_cell(loom_ctx *ctx, struct cell cell, const struct relation_part *contraction,
                        const struct set *instances, size_t depth, cell_list *expanded)
{
    const joint_list pieces = relation_part_pieces(ctx, contraction);
    for (size_t j = 0; j < pieces.n; j++) {
        const struct subst back = subst_levels(LEVEL_LOCAL, cell.statement->n, pieces.at[j].values);
        struct aff *members = SCRATCH(ctx, struct aff, depth);
        for (size_t k = 0; k < depth; k++)
            members[k] = aff_substitute(ctx, cell.members[k], back);
        add_cells(ctx, expanded,
                  (struct cell){contraction->in, conj_substitute(ctx, cell.domain, back), members},
                  set_intersect(ctx, pieces.at[j].domain, instances));
    }
}

static cell_list expand_cells(loom_ctx *ctx, cell_list cells, const struct tree *node, size_t depth)
{
    const struct relation *instances = relation_range(ctx, node->relation);
    cell_list expanded = {0};
    for (size_t j = 0; j < node->contraction->n; j++) {
        const struct relation_part *part = &node->contraction->parts[j];
        const struct set *own = relation_find(instances, NULL, part->in);
        for (size_t i = 0; own && i < cells.n; i++)
            if (cells.at[i].statement == part->out)
                expand_cell(ctx, cells.at[i], part, own, depth, &expanded);
    }
    return expanded;
}

/* How form moves with the coordinates when no floor rounds: the result over *divisor. */
static struct aff slope(loom_ctx *ctx, const struct form *form, num *divisor)
{
    struct aff sum = aff_constant(ctx, 0);
    *divisor = 1;
    for (size_t i = 0; i < form->n; i++) {
        const struct var *var = form->terms[i].var;
        if (var->level < LEVEL_LOCAL)
            continue;
        num own = 1;
        const struct aff term = var->divisor ? slope(ctx, var->numerator.form, &own) //
                                             : aff_var(ctx, var);
        own = num_mul(ctx, own, var->divisor ? var->divisor : 1);
        sum = aff_combine(ctx, own, sum, num_mul(ctx, *divisor, form->terms[i].coef), term);
        *divisor = num_mul(ctx, *divisor, own);
    }
    return sum;
}

/* floor(i / 32) and i - i mod 32 do; i and i mod 32 do not. */
static bool counts_tiles(loom_ctx *ctx, struct aff member)
{
    num divisor = 1;
    return !aff_is_constant(slope(ctx, member.form, &divisor)) && divisor != 1;
}

/* Sets over the members, which are the first locals. */
struct tiles {
    const struct conj *occupied, *full;
    size_t rank; /* the number of directions in which the cell spreads over a tile */
};

/* The domain, extended without end in the directions that no member sees. */
static const struct conj *silhouette(loom_ctx *ctx, struct cell cell, size_t depth)
{
    const size_t n = cell.statement->n;
    const uint32_t hidden = LEVEL_LOCAL + (uint32_t)n;
    const struct subst hide = subst_levels(LEVEL_LOCAL, n, aff_variables(ctx, hidden, n));
    const struct conj *pairs = conj_substitute(ctx, cell.domain, hide);
    for (size_t k = 0; k < depth; k++) {
        num divisor = 1;
        const struct aff seen = slope(ctx, cell.members[k].form, &divisor);
        pairs = conj_add(ctx, pairs, con_eq(aff_sub(ctx, seen, aff_substitute(ctx, seen, hide))));
    }
    return conj_gist(ctx, conj_project(ctx, pairs, hidden), conj_universe(ctx));
}

/* A convex part of from, outside of hole, that meets context. NULL if there is none. */
static const struct conj *part_outside(loom_ctx *ctx, const struct conj *from,
                                       const struct conj *hole, const struct conj *context)
{
    const struct conj *inside = conj_intersect(ctx, from, context);
    if (conj_is_empty(ctx, conj_intersect(ctx, inside, hole)))
        return from;
    for (size_t i = 0; i < hole->n; i++) {
        struct con opposites[2];
        if (hole->cons[i].modulus > 0)
            continue;
        for (size_t k = con_negate(ctx, hole->cons[i], opposites); k-- > 0;)
            if (!conj_is_empty(ctx, conj_add(ctx, inside, opposites[k])))
                return conj_add(ctx, from, opposites[k]);
    }
    return NULL;
}

static struct tiles cell_tiles(loom_ctx *ctx, struct cell cell, size_t depth)
{
    const size_t n = cell.statement->n;
    const uint32_t first = LEVEL_LOCAL + (uint32_t)depth;
    const struct subst raise = subst_levels(LEVEL_LOCAL, n, aff_variables(ctx, first, n));
    const struct conj *tile = conj_universe(ctx);
    struct tiles tiles = {.full = tile};
    for (size_t k = 0; k < depth; k++) {
        const struct aff value = aff_substitute(ctx, cell.members[k], raise);
        tile = conj_add(ctx, tile, con_eq(aff_sub(ctx, aff_var(ctx, var_local(ctx, k)), value)));
        tiles.rank += counts_tiles(ctx, value);
    }
    const struct conj *faces = conj_substitute(ctx, silhouette(ctx, cell, depth), raise);
    tiles.occupied = conj_project(ctx, conj_intersect(ctx, tile, faces), first);
    const struct conj *any = conj_project(ctx, tile, first);
    for (size_t i = 0; tiles.full && i < faces->n; i++) {
        const struct con face = faces->cons[i];
        const struct form *form = face.aff.form;
        tiles.rank -= face.modulus == CON_EQ && form->level >= first && tiles.rank > 0;
        if (face.modulus != CON_GE || form->level < first)
            continue;
        const struct con beyond = con_ge(aff_shift(ctx, aff_neg(face.aff), -1));
        const struct conj *cut = conj_project(ctx, conj_add(ctx, tile, beyond), first);
        const struct conj *full =
            part_outside(ctx, tiles.full, conj_gist(ctx, cut, any), tiles.occupied);
        /* A loop that is shorter than a tile, or has gaps, still does the same in each. */
        if (full || (form->n > 1 && !form->floored))
            tiles.full = full;
    }
    return tiles;
}

/* Tiles that are full for the widest cell, and full or empty for the others. NULL if none. */
static const struct conj *common_tiles(loom_ctx *ctx, cell_list cells, size_t depth)
{
    struct tiles *all = SCRATCH(ctx, struct tiles, cells.n);
    const struct tiles *widest = NULL;
    for (size_t i = 0; i < cells.n; i++) {
        all[i] = cell_tiles(ctx, cells.at[i], depth);
        if (all[i].full && all[i].rank > (widest ? widest->rank : 0))
            widest = &all[i];
    }
    const struct conj *common = widest ? widest->full : NULL;
    for (size_t i = 0; common && i < cells.n; i++) {
        const struct conj *shared =
            conj_intersect(ctx, common, conj_intersect(ctx, widest->occupied, all[i].occupied));
        if (conj_is_empty(ctx, shared))
            continue;
        if (all[i].full && !conj_is_empty(ctx, conj_intersect(ctx, shared, all[i].full)))
            common = conj_intersect(ctx, common, all[i].full);
        else
            common = part_outside(ctx, common, all[i].occupied, widest->occupied);
    }
    return common ? conj_drop_implied(ctx, common, conj_universe(ctx)) : NULL;
}

/* The tiles are those of the first n_members members, outer bands included. */
static const struct band *isolate(loom_ctx *ctx, const struct band *band, cell_list cells,
                                  size_t n_outer, size_t n_members)
{
    const struct conj *full = band->isolate ? NULL : common_tiles(ctx, cells, n_members);
    if (!full)
        return band;
    struct member *members = NULL;
    struct band *result = band_copy(ctx, band, &members);
    result->isolate = set_from_conj(ctx, full);
    result->n_isolate_outer = n_outer;
    result->params = params_add_set(ctx, band->params, result->isolate);
    for (size_t k = 0; k < band->n; k++)
        if (members[k].isolated_type == LOOP_DEFAULT)
            members[k].isolated_type = members[k].type;
    return result;
}

/* Sets *is_tiled if there is a band of tiles at node or below it. */
static const struct tree *visit(loom_ctx *ctx, const struct tree *node, cell_list cells,
                                size_t n_outer, bool *is_tiled)
{
    size_t depth = n_outer;
    size_t tiled_depth = 0;
    if (node->kind == TREE_FILTER)
        cells = filter_cells(ctx, cells, node->relation);
    if (node->kind == TREE_EXPANSION)
        cells = expand_cells(ctx, cells, node, depth);
    for (size_t k = 0; node->band && k < node->band->n; k++) {
        cells = schedule_cells(ctx, cells, &node->band->members[k], depth++);
        for (size_t i = 0; i < cells.n; i++)
            if (counts_tiles(ctx, cells.at[i].members[depth - 1]))
                tiled_depth = depth;
    }
    bool is_tiled_below = false;
    struct tree copy = *node;
    const struct tree **children = SCRATCH(ctx, const struct tree *, node->n_children);
    for (size_t i = 0; i < node->n_children; i++)
        children[i] = visit(ctx, node->children[i], cells, depth, &is_tiled_below);
    copy.children = children;
    if (tiled_depth && !is_tiled_below)
        copy.band = isolate(ctx, node->band, cells, n_outer, tiled_depth);
    *is_tiled = *is_tiled || tiled_depth || is_tiled_below;
    return tiled_depth || is_tiled_below ? tree_make(ctx, copy) : node;
}

const struct tree *tree_isolate_full_tiles(loom_ctx *ctx, const struct tree *root)
{
    cell_list cells = {0};
    for (size_t i = 0; i < root->relation->n; i++) {
        const struct relation_part *part = &root->relation->parts[i];
        if (part->out)
            add_cells(ctx, &cells, (struct cell){part->out, conj_universe(ctx), NULL},
                      set_simplify(ctx, part->set));
    }
    bool is_tiled = false;
    return visit(ctx, root, cells, 0, &is_tiled);
}
