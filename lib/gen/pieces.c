#include "gen/pieces.h"

#include "gen/choice.h"
#include "gen/gaps.h"
#include "gen/order.h"
#include "gen/unroll.h"
#include "set/coalesce.h"
#include "set/project.h"
#include "set/query.h"
#include "set/simplify.h"

enum {
    /* Past this, the default loop type makes one loop with guards, */
    MAX_PIECES = 12,
    /* or past this, if that loop would scan a gap of unknown length. */
    MAX_PIECES_APART = 32,
    /* Up to this many shadows may have two pieces each, as a row in either direction needs. */
    MAX_ROW = 64,
    /* Rounds of splitting the pieces on a cycle before they are merged. */
    MAX_UNTANGLE_ROUNDS = 6
};

static bool differ_only_outside(loom_ctx *ctx, const struct site *site, const struct set *shadows)
{
    const struct conj *hull = set_hull(ctx, shadows, site->domain.hull);
    const struct conj *facts = conj_intersect(ctx, hull, site->domain.hull);
    for (size_t i = 0; i < shadows->n; i++) {
        const struct conj *part = shadows->parts[i];
        const struct conj *outer = conj_project(ctx, part, site_level(site));
        if (!conj_implies_all(ctx, conj_intersect(ctx, facts, outer), part))
            return false;
    }
    return true;
}

/* How special a shadow is: flat ones, and those that need outer conditions, cover little. */
static size_t narrowness(const struct site *site, const struct conj *shadow)
{
    size_t score = 0;
    for (size_t i = 0; i < shadow->n; i++) {
        const struct con con = shadow->cons[i];
        if (con.modulus == CON_EQ)
            score += 100;
        else
            score += con.aff.form->level < site_level(site);
        /* A window of constant width that moves with the outer variables. */
        if (i > 0 && con.aff.form == shadow->cons[i - 1].aff.form->negated && con.aff.form->n > 1 &&
            con.aff.form->level == site_level(site))
            score += 10;
    }
    return score;
}

static bool is_wider(const struct site *site, const struct conj *a, const struct conj *b)
{
    const size_t of_a = narrowness(site, a);
    const size_t of_b = narrowness(site, b);
    return of_a != of_b ? of_a < of_b : conj_compare(a, b) < 0;
}

const struct conj *pieces_widest(const struct site *site, const struct set *shadows)
{
    const struct conj *widest = shadows->parts[0];
    for (size_t i = 1; i < shadows->n; i++)
        widest = is_wider(site, shadows->parts[i], widest) ? shadows->parts[i] : widest;
    return widest;
}

/* The shadows that stay whole come first. So the result does not depend on the input's order. */
static const struct set *widest_first(loom_ctx *ctx, const struct site *site, const struct set *set)
{
    const struct conj **parts = SCRATCH(ctx, const struct conj *, set->n);
    for (size_t i = 0; i < set->n; i++) {
        size_t at = i;
        for (; at > 0 && is_wider(site, set->parts[i], parts[at - 1]); at--)
            parts[at] = parts[at - 1];
        parts[at] = set->parts[i];
    }
    return set_make(ctx, parts, set->n);
}

/* The shadows, with those of one statement as their hull if they have the same bounds. */
static const struct set *statement_shadows(loom_ctx *ctx, const struct site *site,
                                           instance_list list)
{
    const struct conj *context = site->domain.hull;
    conj_list all = {0};
    for (size_t i = 0; i < list.n; i++) {
        const struct set *own = set_coalesce(
            ctx, instances_shadow(ctx, instances_single(&list.at[i]), site->depth, site->domain),
            context);
        if (own->n > 1 && differ_only_outside(ctx, site, own) &&
            !site_chooses(site, CHOICE_SPLIT) && !site_chooses(site, CHOICE_LITERAL))
            own = set_from_conj(ctx, set_hull(ctx, own, context));
        for (size_t p = 0; p < own->n; p++)
            LIST_PUSH(ctx, all, own->parts[p]);
    }
    return set_coalesce(ctx, set_make(ctx, all.at, all.n), context);
}

/* Each shadow less the wider ones. NULL if that makes more pieces than the limit. */
static const struct set *disjoint_pieces(loom_ctx *ctx, const struct site *site,
                                         const struct set *shadows, size_t limit)
{
    if (shadows->n > limit)
        return NULL;
    shadows = widest_first(ctx, site, shadows);
    const struct set *pieces = set_empty(ctx);
    for (size_t i = 0; i < shadows->n; i++) {
        const struct set *rest = set_from_conj(ctx, shadows->parts[i]);
        for (size_t j = 0; j < i && rest->n <= limit; j++)
            rest = set_subtract_in(ctx, rest, set_from_conj(ctx, shadows->parts[j]),
                                   site->domain.hull);
        if (pieces->n + rest->n > limit)
            return NULL;
        pieces = set_union(ctx, pieces, rest);
    }
    return pieces;
}

/* As few regions as leave out the gaps, or else the given pieces. NULL for a single loop. */
static const struct set *merged_regions(loom_ctx *ctx, const struct site *site,
                                        const struct set *shadows, const struct set *pieces)
{
    const size_t in_row = 2 * (shadows->n < MAX_ROW ? shadows->n : MAX_ROW);
    const size_t limit = in_row > MAX_PIECES_APART ? in_row : MAX_PIECES_APART;
    const struct set *clusters = gaps_clusters(ctx, site, shadows, limit);
    if (clusters) {
        const struct set *apart = disjoint_pieces(ctx, site, clusters, limit);
        return apart ? apart : pieces;
    }
    const struct conj *bridge = gaps_bridge(ctx, site, shadows);
    if (!bridge)
        return NULL;
    const struct set *bridged = set_from_conj(ctx, bridge);
    const struct set *rest = set_subtract_in(ctx, shadows, bridged, site->domain.hull);
    rest = disjoint_pieces(ctx, site, set_coalesce(ctx, rest, site->domain.hull), limit);
    return rest ? set_union(ctx, bridged, rest) : pieces;
}

/* Disjoint conjunctions, or NULL for a single loop. */
static const struct set *default_regions(loom_ctx *ctx, const struct site *site, instance_list list)
{
    const struct set *shadows = statement_shadows(ctx, site, list);
    if (shadows->n <= 1)
        return shadows;
    if (shadows->n <= MAX_PIECES && differ_only_outside(ctx, site, shadows))
        return site_chooses(site, CHOICE_SPLIT) ? disjoint_pieces(ctx, site, shadows, MAX_PIECES)
                                                : NULL;
    const struct set *pieces =
        disjoint_pieces(ctx, site, shadows, ctx_is_thrifty(ctx) ? MAX_PIECES / 4 : MAX_PIECES);
    if (pieces && (site->is_isolated || !site_chooses(site, CHOICE_MERGE)))
        return pieces;
    return merged_regions(ctx, site, shadows, pieces);
}

/* The bounds that the instances state for the dimension, without any that follow from others. */
static const struct set *explicit_bounds(loom_ctx *ctx, const struct site *site,
                                         const struct instances *instances)
{
    conj_list parts = {0};
    for (size_t p = 0; p < instances->set->n; p++) {
        const struct conj *needed =
            conj_drop_implied(ctx, instances->set->parts[p], site->domain.hull);
        const struct conj *stated = conj_outside(ctx, needed, site_level(site) + 1);
        LIST_PUSH(ctx, parts,
                  facts_gist_conj(ctx, site->domain, conj_shadow(ctx, stated, site_level(site))));
    }
    return set_make(ctx, parts.at, parts.n);
}

static const struct set *separate_regions(loom_ctx *ctx, const struct site *site,
                                          instance_list list)
{
    const struct conj *context = site->domain.hull;
    conj_list regions = {0};
    for (size_t i = 0; i < list.n; i++) {
        const struct set *own = set_coalesce(
            ctx,
            ctx->options.implicit_separation_bounds
                ? instances_shadow(ctx, instances_single(&list.at[i]), site->depth, site->domain)
                : explicit_bounds(ctx, site, &list.at[i]),
            context);
        const struct set *unclaimed = set_disjoint(ctx, own, context);
        own = unclaimed;
        conj_list refined = {0};
        for (size_t r = 0; r < regions.n; r++) {
            const struct set *region = set_from_conj(ctx, regions.at[r]);
            const struct set *outside = set_subtract_in(ctx, region, own, context);
            if (outside == region) {
                LIST_PUSH(ctx, refined, regions.at[r]);
                continue;
            }
            for (size_t p = 0; p < own->n && outside->n > 0; p++) {
                const struct conj *both = conj_intersect(ctx, regions.at[r], own->parts[p]);
                if (!facts_exclude(ctx, site->domain, both))
                    LIST_PUSH(ctx, refined, both);
            }
            if (outside->n == 0)
                LIST_PUSH(ctx, refined, regions.at[r]);
            for (size_t p = 0; p < outside->n; p++)
                LIST_PUSH(ctx, refined, outside->parts[p]);
            unclaimed = set_subtract_in(ctx, unclaimed, region, context);
        }
        for (size_t p = 0; p < unclaimed->n; p++)
            LIST_PUSH(ctx, refined, unclaimed->parts[p]);
        set_check_size(ctx, refined.n);
        regions = refined;
    }
    return set_make(ctx, regions.at, regions.n);
}

bool pieces_split(loom_ctx *ctx, const struct site *site, instance_list list, enum loop_type type,
                  portion_list *portions)
{
    if (type == LOOP_UNROLL)
        return unroll_slices(ctx, site, list, portions);
    const struct set *regions = NULL;
    if (type != LOOP_ATOMIC && (list.n > 1 || list.at[0].set->n > 1))
        regions = type == LOOP_SEPARATE ? separate_regions(ctx, site, list)
                                        : default_regions(ctx, site, list);
    if (!regions)
        regions = set_universe(ctx);
    for (size_t i = 0; i < regions->n; i++)
        LIST_PUSH(ctx, *portions, {list, regions->parts[i], type});
    return regions->n <= 1;
}

/* A portion, and an over-approximation of its points. */
struct extent_of {
    struct portion portion;
    const struct set *points;
};

struct sorting {
    const struct site *site;
    LIST(struct extent_of) all;
};

static void add_extent(loom_ctx *ctx, struct sorting *sorting, struct portion portion)
{
    const struct site *site = sorting->site;
    const struct set *shadows = instances_shadow(ctx, portion.instances, site->depth, site->domain);
    conj_list live = {0};
    for (size_t i = 0; i < shadows->n; i++) {
        const struct conj *both = conj_intersect(ctx, shadows->parts[i], portion.region);
        if (facts_exclude(ctx, site->domain, both))
            continue;
        if (conj_implies_all(ctx, conj_intersect(ctx, portion.region, site->domain.hull),
                             shadows->parts[i])) {
            live.n = 0;
            LIST_PUSH(ctx, live, portion.region);
            break;
        }
        LIST_PUSH(ctx, live, both);
    }
    if (live.n > 0)
        LIST_PUSH(ctx, sorting->all, {portion, set_make(ctx, live.at, live.n)});
}

/* The first pair of parts by which a follows b, as order_pairs gives it. NULL if none. */
static const struct conj *find_inversion(loom_ctx *ctx, const struct sorting *sorting, size_t a,
                                         size_t b)
{
    const struct set *left = sorting->all.at[a].points;
    const struct set *right = sorting->all.at[b].points;
    for (size_t i = 0; i < left->n; i++) {
        for (size_t j = 0; j < right->n; j++) {
            const struct conj *pairs =
                order_pairs(ctx, left->parts[i], right->parts[j], sorting->site->depth);
            if (!facts_exclude(ctx, sorting->site->domain, pairs))
                return pairs;
        }
    }
    return NULL;
}

static bool portion_follows(loom_ctx *ctx, size_t a, size_t b, const void *data)
{
    return find_inversion(ctx, data, a, b) != NULL;
}

/* Splits one portion of a cycle into the points that follow another portion, and the rest. */
static bool untangle(loom_ctx *ctx, const struct sorting *sorting, const size_t *cycle, size_t n,
                     portion_list *parts)
{
    const struct site *site = sorting->site;
    for (size_t pair = 0; pair < n * n; pair++) {
        const size_t a = cycle[pair / n];
        const struct conj *pairs =
            pair / n == pair % n ? NULL : find_inversion(ctx, sorting, a, cycle[pair % n]);
        if (!pairs)
            continue;
        const struct extent_of *whole = &sorting->all.at[a];
        const struct conj *points = set_hull(ctx, whole->points, site->domain.hull);
        const struct conj *known = conj_intersect(ctx, points, site->domain.hull);
        const struct conj *late =
            conj_drop_implied(ctx, conj_shadow(ctx, pairs, site_level(site)), known);
        if (late->n == 0 || late->is_false)
            continue;
        conj_list regions = {0};
        conj_subtract(ctx, whole->portion.region, late, site->domain.hull, &regions);
        LIST_PUSH(ctx, regions, conj_intersect(ctx, whole->portion.region, late));
        for (size_t i = 0; i < regions.n; i++)
            LIST_PUSH(ctx, *parts, {whole->portion.instances, regions.at[i], whole->portion.type});
        for (size_t i = 0; i < n; i++)
            if (cycle[i] != a)
                LIST_PUSH(ctx, *parts, sorting->all.at[cycle[i]].portion);
        return true;
    }
    return false;
}

static struct portion merge(loom_ctx *ctx, const struct sorting *sorting, const size_t *cycle,
                            size_t n)
{
    struct portion merged = {.region = conj_universe(ctx), .type = LOOP_ATOMIC};
    for (size_t i = 0; i < n;) {
        /* Neighbours cut from one list go back together, so that no statement is repeated. */
        const instance_list list = sorting->all.at[cycle[i]].portion.instances;
        conj_list regions = {0};
        for (; i < n && sorting->all.at[cycle[i]].portion.instances.at == list.at; i++)
            LIST_PUSH(ctx, regions, sorting->all.at[cycle[i]].portion.region);
        const instance_list own = instances_restrict(
            ctx, list, set_make(ctx, regions.at, regions.n), sorting->site->domain);
        for (size_t j = 0; j < own.n; j++)
            LIST_PUSH(ctx, merged.instances, own.at[j]);
    }
    return merged;
}

static void sort(loom_ctx *ctx, const struct site *site, portion_list portions, int rounds,
                 portion_list *sorted)
{
    struct sorting sorting = {.site = site};
    for (size_t i = 0; i < portions.n; i++)
        add_extent(ctx, &sorting, portions.at[i]);
    const struct components order = graph_components(ctx, sorting.all.n, portion_follows, &sorting);
    for (size_t k = 0; k < order.n; k++) {
        const size_t *cycle = order.nodes + order.starts[k];
        const size_t n = order.starts[k + 1] - order.starts[k];
        portion_list parts = {0};
        if (n == 1)
            LIST_PUSH(ctx, *sorted, sorting.all.at[cycle[0]].portion);
        else if (rounds > 0 && untangle(ctx, &sorting, cycle, n, &parts))
            sort(ctx, site, parts, rounds - 1, sorted);
        else
            LIST_PUSH(ctx, *sorted, merge(ctx, &sorting, cycle, n));
    }
}

portion_list pieces_sort(loom_ctx *ctx, const struct site *site, portion_list portions)
{
    portion_list sorted = {0};
    sort(ctx, site, portions, MAX_UNTANGLE_ROUNDS, &sorted);
    return sorted;
}
