#include "optimize/cpu/outlook.h"

#include "optimize/rows.h"

struct outlook outlook_start(loom_ctx *ctx, const struct model *model,
                             const struct cluster *cluster)
{
    struct outlook outlook = {.cluster = *cluster};
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const size_t depth = count_bits(open_coordinates(model, cluster, v));
        if (depth > outlook.depth)
            outlook.heavy.n = 0;
        if (depth < outlook.depth)
            continue;
        outlook.depth = depth;
        const struct profile *best = &model->profiles[outlook.leader];
        const struct profile *own = &model->profiles[v];
        if (outlook.heavy.n == 0 || count_bits(own->tiny) > count_bits(best->tiny) ||
            (count_bits(own->tiny) == count_bits(best->tiny) &&
             own->references.n > best->references.n))
            outlook.leader = v;
        LIST_PUSH(ctx, outlook.heavy, v);
    }
    return outlook;
}

struct outlook outlook_make(loom_ctx *ctx, const struct model *model, const struct cluster *cluster)
{
    struct outlook outlook = outlook_start(ctx, model, cluster);
    struct cluster inside = *cluster;
    uint64_t open = open_coordinates(model, cluster, outlook.leader);
    for (size_t band = 0;; band++) {
        const band_rows rows = rows_find(ctx, &inside, false);
        const size_t first = outlook.axes.n;
        for (size_t k = 0; k < rows.n; k++) {
            const int lead = rows.at[k].leads[outlook.leader];
            if (!has_coordinate(open, lead))
                continue;
            open &= ~coordinate_bit((size_t)lead);
            LIST_PUSH(ctx, outlook.axes,
                      (struct axis){rows.at[k], band, row_is_parallel(ctx, &inside, rows.at[k])});
        }
        if (outlook.axes.n == 0 && rows.n > 0)
            LIST_PUSH(ctx, outlook.axes, (struct axis){rows.at[0], 0, false});
        outlook.is_complete = open == 0 && outlook.depth > 0;
        if (open == 0 || count_bits(open) + first == outlook.depth)
            return outlook;
        for (size_t k = first; k < outlook.axes.n; k++)
            inside = cluster_enter(ctx, &inside, outlook.axes.at[k].row, 1);
        if (cluster_components(ctx, &inside).n > 1)
            return outlook;
    }
}

bool axis_fills(const struct model *model, const struct outlook *outlook, size_t k, num size)
{
    const struct profile *profile = &model->profiles[outlook->leader];
    const int lead = axis_lead(outlook, k);
    const num extent = profile->windows[lead].size;
    return !has_coordinate(profile->gapped, lead) && (extent == 0 || extent >= size);
}

const struct edge *find_recurrence(loom_ctx *ctx, const struct cluster *cluster, index_list heavy,
                                   struct row row)
{
    const cluster_list parts = cluster_components(ctx, cluster);
    for (size_t k = 0; k < parts.n; k++) {
        bool counts = false;
        for (size_t i = 0; !counts && i < heavy.n; i++)
            counts = cluster_has(&parts.at[k], heavy.at[i]);
        for (size_t e = 0; counts && e < parts.at[k].edges.n; e++) {
            const struct edge *edge = &parts.at[k].edges.at[e];
            if (!edge->is_reduction && !edge->tie &&
                edge_least(ctx, edge, aff_neg(edge_distance(ctx, cluster, edge, row)), 1) < 0)
                return edge;
        }
    }
    return NULL;
}

const struct edge *axis_recurrence(loom_ctx *ctx, const struct outlook *outlook, size_t k)
{
    const struct axis *axes = outlook->axes.at;
    if (axes[k].is_parallel)
        return NULL;
    struct cluster inside = outlook->cluster;
    for (size_t j = 0; j < outlook->axes.n; j++)
        if (j != k)
            inside = cluster_enter(ctx, &inside, axes[j].row, 1);
    return find_recurrence(ctx, &inside, outlook->heavy, axes[k].row);
}

const char *outlook_call(const struct model *model, const struct outlook *outlook)
{
    for (size_t i = 0; i < outlook->heavy.n; i++)
        if (model->profiles[outlook->heavy.at[i]].call)
            return model->profiles[outlook->heavy.at[i]].call;
    return NULL;
}

bool is_within_strip(const struct cluster *cluster, size_t v, struct row row, num size)
{
    for (const struct level *level = cluster->outer; level; level = level->outer)
        if (level->size <= size && level->row.values[v].form == row.values[v].form)
            return true;
    return false;
}
