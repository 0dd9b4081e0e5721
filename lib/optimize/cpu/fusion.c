#include "optimize/cpu/fusion.h"

#include "optimize/rows.h"

enum { MAX_FUSED = 12, MAX_LAG = 8 };

struct fusion {
    const struct model *model;
    const struct cluster *whole;
    struct situation situation;
};

/* Components under one loop. The design is that of the deepest. */
struct group {
    struct design design;
    struct cluster cluster;
    struct strip strip; /* its size is 0 if the first loop cannot be shared */
    size_t n_parts;
};

static struct group group_make(loom_ctx *ctx, const struct fusion *fusion,
                               const struct cluster *part)
{
    struct group group = {design_make(ctx, fusion->model, part, fusion->situation), *part,
                          .n_parts = 1};
    const struct design *design = &group.design;
    if (design->strips.n > 0 && design->outlook.depth > 0 && design->method != METHOD_WAVEFRONT &&
        !design->is_time_tile &&
        !is_within_strip(part, design->outlook.leader, design->strips.at[0].row,
                         design->strips.at[0].size))
        group.strip = design->strips.at[0];
    return group;
}

/* Whether both walk through some array as their rows advance. */
static bool share_data(const struct model *model, const struct group *a, const struct group *b,
                       struct row row)
{
    for (size_t i = 0; i < a->cluster.members.n * b->cluster.members.n; i++) {
        const size_t v = a->cluster.members.at[i / b->cluster.members.n];
        const size_t w = b->cluster.members.at[i % b->cluster.members.n];
        const struct profile *first = &model->profiles[v];
        const struct profile *second = &model->profiles[w];
        for (size_t r = 0; r < first->references.n * second->references.n; r++) {
            const struct reference *x = &first->references.at[r / second->references.n];
            const struct reference *y = &second->references.at[r % second->references.n];
            if (x->array == y->array && has_coordinate(x->uses, row.leads[v]) &&
                has_coordinate(y->uses, row.leads[w]))
                return true;
        }
    }
    return false;
}

static struct row join_rows(loom_ctx *ctx, const struct cluster *united,
                            const struct cluster *later, const struct row rows[2], int shift)
{
    const struct row row = row_make(ctx, united);
    for (size_t i = 0; i < united->members.n; i++) {
        const size_t v = united->members.at[i];
        const bool is_later = cluster_has(later, v);
        row.values[v] = aff_shift(ctx, rows[is_later].values[v], is_later ? shift : 0);
        row.leads[v] = rows[is_later].leads[v];
    }
    return row;
}

/* By how much later must lag so that no edge into it goes backward. False if that is too much. */
static bool find_lag(loom_ctx *ctx, const struct cluster *united, const struct cluster *later,
                     struct row row, int *lag, bool *is_aligned)
{
    *lag = 0;
    *is_aligned = true;
    for (size_t e = 0; e < united->edges.n; e++) {
        const struct edge *edge = &united->edges.at[e];
        if (cluster_has(later, edge->source) || !cluster_has(later, edge->sink))
            continue;
        const struct aff distance = edge_distance(ctx, united, edge, row);
        const int least = edge_least(ctx, edge, distance, MAX_LAG + 1);
        if (least < -MAX_LAG)
            return false;
        const int greatest = -edge_least(ctx, edge, aff_neg(distance), MAX_LAG + 1);
        if (greatest > MAX_LAG)
            return false;
        *lag = -least > *lag ? -least : *lag;
        *is_aligned &= least == 0 && greatest == 0;
    }
    return true;
}

/* pair is in order, and takes these strips. The result has the design of pair[anchor]. */
static bool try_strips(loom_ctx *ctx, const struct fusion *fusion, const struct group pair[2],
                       const struct strip strips[2], size_t anchor, struct group *fused)
{
    const struct cluster parts[] = {pair[0].cluster, pair[1].cluster};
    const struct row rows[] = {strips[0].row, strips[1].row};
    struct cluster united = {parts[0].n_vertices, .members = {0}};
    for (size_t i = 0; i < parts[0].members.n + parts[1].members.n; i++)
        LIST_PUSH(ctx, united.members,
                  i < parts[0].members.n ? parts[0].members.at[i]
                                         : parts[1].members.at[i - parts[0].members.n]);
    struct row row = join_rows(ctx, &united, &parts[1], rows, 0);
    if (!share_data(fusion->model, &pair[0], &pair[1], row))
        return false;
    united = cluster_unite(ctx, fusion->whole, parts, 2);
    const num size = num_max(strips[0].size, strips[1].size);
    const bool is_innermost = pair[anchor].design.method == METHOD_INNERMOST;
    const bool forks = wants_threads(fusion->model, fusion->situation);
    int lag = 0;
    bool is_aligned = false;
    if (!find_lag(ctx, &united, &parts[1], row, &lag, &is_aligned) ||
        (!is_aligned && (size > 1 || is_innermost || fusion->situation.is_in_time_tile)) ||
        (is_innermost && pair[0].design.is_vector != pair[1].design.is_vector))
        return false;
    row = join_rows(ctx, &united, &parts[1], rows, lag);
    const bool are_peers = pair[0].design.outlook.depth == pair[1].design.outlook.depth;
    if (forks && !row_is_parallel(ctx, &united, row) &&
        (row_is_parallel(ctx, &parts[anchor], row) ||
         (are_peers && row_is_parallel(ctx, &parts[1 - anchor], row))))
        return false;
    *fused =
        (struct group){pair[anchor].design, united, {row, size}, pair[0].n_parts + pair[1].n_parts};
    return true;
}

static bool try_fusion(loom_ctx *ctx, const struct fusion *fusion, const struct group pair[2],
                       struct group *fused)
{
    const size_t anchor = pair[1].design.outlook.depth > pair[0].design.outlook.depth;
    const struct group *other = &pair[1 - anchor];
    const struct outlook *outlook = &other->design.outlook;
    if (!pair[anchor].strip.size || outlook->depth == 0 ||
        pair[0].n_parts + pair[1].n_parts > MAX_FUSED)
        return false;
    struct strip strips[] = {pair[0].strip, pair[1].strip};
    if (other->strip.size && try_strips(ctx, fusion, pair, strips, anchor, fused))
        return true;
    /* What has fewer loops costs little, in whatever order. */
    if (other->n_parts > 1 || outlook->depth == pair[anchor].design.outlook.depth)
        return false;
    for (size_t k = 0; k < outlook->axes.n && outlook->axes.at[k].band == 0; k++) {
        strips[1 - anchor] = (struct strip){outlook->axes.at[k].row, 1};
        if ((k == 0 || strips[anchor].size > 1) &&
            try_strips(ctx, fusion, pair, strips, anchor, fused))
            return true;
    }
    return false;
}

static bool are_independent(loom_ctx *ctx, const struct fusion *fusion, const struct group pair[2])
{
    const struct cluster parts[] = {pair[0].cluster, pair[1].cluster};
    return cluster_unite(ctx, fusion->whole, parts, 2).edges.n ==
           parts[0].edges.n + parts[1].edges.n;
}

typedef LIST(struct group) group_list;

/* Fuses the last group into the one before, or past a slight one into the one before that. */
static bool fuse_last(loom_ctx *ctx, const struct fusion *fusion, group_list *groups)
{
    struct group *last = &groups->at[groups->n - 1];
    struct group fused;
    if (groups->n >= 2 && try_fusion(ctx, fusion, last - 1, &fused)) {
        last[-1] = fused;
    } else if (groups->n >= 3 && last[-1].design.outlook.depth < last->design.outlook.depth &&
               try_fusion(ctx, fusion, (struct group[]){last[-2], *last}, &fused) &&
               are_independent(ctx, fusion, last - 2)) {
        last[-2] = last[-1];
        last[-1] = fused;
    } else {
        return false;
    }
    groups->n--;
    return true;
}

design_list fusion_designs(loom_ctx *ctx, const struct model *model, const struct cluster *cluster,
                           struct situation situation)
{
    const struct fusion fusion = {model, cluster, situation};
    const cluster_list parts = cluster_components(ctx, cluster);
    group_list groups = {0};
    for (size_t i = 0; i < parts.n; i++) {
        LIST_PUSH(ctx, groups, group_make(ctx, &fusion, &parts.at[i]));
        while (fuse_last(ctx, &fusion, &groups))
            continue;
    }
    design_list designs = {0};
    for (size_t i = 0; i < groups.n; i++) {
        const struct group *group = &groups.at[i];
        struct design design = group->design;
        if (group->n_parts > 1) {
            design = (struct design){
                design.method == METHOD_INNERMOST ? METHOD_INNERMOST : METHOD_LOOPS,
                outlook_start(ctx, model, &group->cluster), .is_vector = design.is_vector};
            LIST_PUSH(ctx, design.strips, group->strip);
        }
        LIST_PUSH(ctx, designs, design);
    }
    return designs;
}
