#include "optimize/scheduler.h"

#include "optimize/farkas.h"
#include "optimize/rows.h"
#include "schedule/algebra.h"

/* Beyond this, a search for each further statement would cost more than fusion gains. */
enum { MAX_FUSED_STATEMENTS = 16 };

struct scheduler {
    struct scheduler_options options;
    struct params params;
};

/* Statements that will share a band. */
struct group {
    struct cluster cluster;
    band_rows rows; /* the parallel ones first */
    size_t n_parallel;
};

static struct group group_make(loom_ctx *ctx, const struct scheduler *scheduler,
                               struct cluster cluster)
{
    struct group group = {cluster, rows_find(ctx, &cluster, !scheduler->options.avoids_skewing), 0};
    for (size_t k = 0; k < group.rows.n; k++) {
        const struct row row = group.rows.at[k];
        if (!row_is_parallel(ctx, &cluster, row))
            continue;
        for (size_t j = k; j > group.n_parallel; j--)
            group.rows.at[j] = group.rows.at[j - 1];
        group.rows.at[group.n_parallel++] = row;
    }
    return group;
}

static size_t count_scanned(const struct group *group, size_t v)
{
    uint64_t leads = 0;
    for (size_t k = 0; k < group->rows.n; k++)
        if (group->rows.at[k].leads[v] != NO_LEAD)
            leads |= coordinate_bit((size_t)group->rows.at[k].leads[v]);
    return count_bits(leads & vertex_free(&group->cluster.vertices[v]));
}

static bool loses_nothing(const struct group *fused, const struct group *part)
{
    for (size_t i = 0; i < part->cluster.members.n; i++) {
        const size_t v = part->cluster.members.at[i];
        if (count_scanned(fused, v) < count_scanned(part, v))
            return false;
    }
    return part->rows.n > 0 && fused->n_parallel >= part->n_parallel;
}

/* Puts next into last, if a dependence promises reuse and nothing is lost. */
static bool try_fusion(loom_ctx *ctx, const struct scheduler *scheduler,
                       const struct cluster *whole, struct group *last, const struct group *next)
{
    const struct cluster both[] = {last->cluster, next->cluster};
    if (scheduler->options.distributes ||
        both[0].members.n + both[1].members.n > MAX_FUSED_STATEMENTS)
        return false;
    const struct cluster united = cluster_unite(ctx, whole, both, 2);
    if (united.edges.n == both[0].edges.n + both[1].edges.n)
        return false;
    const struct group fused = group_make(ctx, scheduler, united);
    if (!loses_nothing(&fused, last) || !loses_nothing(&fused, next))
        return false;
    *last = fused;
    return true;
}

static const struct tree *schedule_cluster(loom_ctx *ctx, const struct scheduler *scheduler,
                                           const struct cluster *cluster);

static const struct tree *schedule_group(loom_ctx *ctx, const struct scheduler *scheduler,
                                         struct group group)
{
    if (group.rows.n == 0 && group.cluster.edges.n == 0)
        return tree_leaf(ctx);
    if (group.rows.n == 0)
        LIST_PUSH(ctx, group.rows, farkas_carrying_row(ctx, &group.cluster, scheduler->params));
    struct cluster inside = group.cluster;
    for (size_t k = 0; k < group.rows.n; k++)
        inside = cluster_enter(ctx, &inside, group.rows.at[k], 1);
    const struct tree *tree = schedule_cluster(ctx, scheduler, &inside);

    const bool is_wavefront =
        scheduler->options.makes_wavefronts && group.n_parallel == 0 && group.rows.n > 1;
    struct row *rows = group.rows.at;
    for (size_t k = 1; is_wavefront && k < group.rows.n; k++)
        rows[0] = row_skew(ctx, &group.cluster, rows[0], 1, rows[k]);
    struct member *members = NULL;
    const size_t n = group.rows.n - is_wavefront;
    struct band *band =
        band_from_rows(ctx, &group.cluster, rows + is_wavefront, n, scheduler->params, &members);
    band->permutable = true;
    for (size_t k = 0; k < n; k++)
        members[k].coincident = is_wavefront || k < group.n_parallel;
    tree = tree_above(ctx, (struct tree){TREE_BAND, .band = band}, tree);
    if (!is_wavefront)
        return tree;
    band = band_from_rows(ctx, &group.cluster, rows, 1, scheduler->params, &members);
    return tree_above(ctx, (struct tree){TREE_BAND, .band = band}, tree);
}

static const struct tree *schedule_cluster(loom_ctx *ctx, const struct scheduler *scheduler,
                                           const struct cluster *cluster)
{
    const cluster_list parts = cluster_components(ctx, cluster);
    LIST(struct group) groups = {0};
    for (size_t i = 0; i < parts.n; i++) {
        const struct group next = group_make(ctx, scheduler, parts.at[i]);
        if (groups.n == 0 || !try_fusion(ctx, scheduler, cluster, &groups.at[groups.n - 1], &next))
            LIST_PUSH(ctx, groups, next);
    }
    if (groups.n <= 1)
        return groups.n ? schedule_group(ctx, scheduler, groups.at[0]) : tree_leaf(ctx);
    const struct tree **children = SCRATCH(ctx, const struct tree *, groups.n);
    for (size_t i = 0; i < groups.n; i++) {
        const struct relation *filter =
            cluster_instances(ctx, &groups.at[i].cluster, cluster, scheduler->params);
        children[i] = tree_above(ctx, (struct tree){TREE_FILTER, .relation = filter},
                                 schedule_group(ctx, scheduler, groups.at[i]));
    }
    return tree_make(ctx,
                     (struct tree){TREE_SEQUENCE, .n_children = groups.n, .children = children});
}

const struct tree *scheduler_run(loom_ctx *ctx, const struct relation *domain,
                                 const struct relation *dependences,
                                 struct scheduler_options options)
{
    const struct scheduler scheduler = {
        options, params_merge(ctx, relation_params(domain), relation_params(dependences))};
    LIST(struct vertex) vertices = {0};
    const struct tuple_index index = tuple_index_make(ctx, domain->n);
    for (size_t i = 0; i < domain->n; i++) {
        const struct relation_part *part = &domain->parts[i];
        if (!part->out)
            continue;
        tuple_index_add(index, NULL, part->out, vertices.n);
        LIST_PUSH(ctx, vertices, (struct vertex){part->out, part->set, 0});
    }
    struct cluster cluster = cluster_start(ctx, vertices.at, vertices.n);
    dependences =
        relation_intersect_range(ctx, relation_intersect_domain(ctx, dependences, domain), domain);
    for (size_t i = 0; i < dependences->n; i++) {
        const struct relation_part *part = &dependences->parts[i];
        const struct edge edge = {.source = tuple_index_find(index, NULL, part->in),
                                  .sink = tuple_index_find(index, NULL, part->out)};
        cluster_connect(ctx, &cluster, edge, part->set);
    }
    const struct relation *root = relation_make(ctx, domain->parts, domain->n, scheduler.params);
    return tree_above(ctx, (struct tree){TREE_DOMAIN, .relation = root},
                      schedule_cluster(ctx, &scheduler, &cluster));
}
