#include "optimize/cluster.h"

#include <string.h>

#include "gen/graph.h"
#include "schedule/algebra.h"
#include "set/query.h"

struct cluster cluster_start(loom_ctx *ctx, const struct vertex *vertices, size_t n)
{
    struct cluster cluster = {.n_vertices = n, .vertices = vertices};
    for (size_t v = 0; v < n; v++) {
        if (vertices[v].tuple->n > MAX_COORDINATES)
            ctx_fail(ctx, loom_error_limit, "the scheduler takes at most %d coordinates",
                     MAX_COORDINATES);
        if (!set_is_empty(ctx, vertices[v].domain))
            LIST_PUSH(ctx, cluster.members, v);
    }
    return cluster;
}

/* Edges between the same two statements mostly come in a run, so only that is searched. */
static struct edge *find_twin(const struct cluster *cluster, const struct edge *edge)
{
    for (size_t i = cluster->edges.n; i-- > 0;) {
        struct edge *other = &cluster->edges.at[i];
        if (other->source != edge->source || other->sink != edge->sink)
            break;
        if (other->pairs == edge->pairs && other->tie == edge->tie)
            return other;
    }
    return NULL;
}

void cluster_connect(loom_ctx *ctx, struct cluster *cluster, struct edge model,
                     const struct set *pairs)
{
    for (size_t i = 0; i < pairs->n; i++) {
        model.pairs = pairs->parts[i];
        struct edge *twin = find_twin(cluster, &model);
        if (twin)
            twin->is_reduction &= model.is_reduction;
        else if (!conj_is_empty(ctx, model.pairs))
            LIST_PUSH(ctx, cluster->edges, model);
    }
}

bool cluster_has(const struct cluster *cluster, size_t vertex)
{
    for (size_t i = 0; i < cluster->members.n; i++)
        if (cluster->members.at[i] == vertex)
            return true;
    return false;
}

/* For each statement, a number. */
static size_t *numbers_make(loom_ctx *ctx, const struct cluster *cluster)
{
    size_t *numbers = SCRATCH(ctx, size_t, cluster->n_vertices);
    return memset(numbers, 0, cluster->n_vertices * sizeof *numbers);
}

static struct cluster without_members(const struct cluster *cluster)
{
    return (struct cluster){cluster->n_vertices, cluster->vertices, .outer = cluster->outer};
}

struct adjacency {
    size_t n;
    bool *follows;
};

static bool follows(loom_ctx *ctx, size_t a, size_t b, const void *data)
{
    const struct adjacency *adjacency = data;
    (void)ctx;
    return adjacency->follows[a * adjacency->n + b];
}

cluster_list cluster_components(loom_ctx *ctx, const struct cluster *cluster)
{
    cluster_list parts = {0};
    const size_t n = cluster->members.n;
    if (n == 1) {
        LIST_PUSH(ctx, parts, *cluster);
        return parts;
    }
    ctx_spend(ctx, cluster->edges.n);
    size_t *numbers = numbers_make(ctx, cluster);
    for (size_t i = 0; i < n; i++)
        numbers[cluster->members.at[i]] = i;
    const struct adjacency adjacency = {n, memset(SCRATCH(ctx, bool, n *n), 0, n * n)};
    for (size_t i = 0; i < cluster->edges.n; i++) {
        const struct edge *edge = &cluster->edges.at[i];
        adjacency.follows[numbers[edge->sink] * n + numbers[edge->source]] = true;
    }
    const struct components found = graph_components(ctx, n, follows, &adjacency);
    for (size_t k = 0; k < found.n; k++) {
        LIST_PUSH(ctx, parts, without_members(cluster));
        for (size_t i = found.starts[k]; i < found.starts[k + 1]; i++) {
            const size_t v = cluster->members.at[found.nodes[i]];
            LIST_PUSH(ctx, parts.at[k].members, v);
            numbers[v] = k;
        }
    }
    for (size_t i = 0; parts.n && i < cluster->edges.n; i++) {
        const struct edge edge = cluster->edges.at[i];
        if (numbers[edge.source] == numbers[edge.sink])
            LIST_PUSH(ctx, parts.at[numbers[edge.sink]].edges, edge);
    }
    return parts;
}

struct cluster cluster_unite(loom_ctx *ctx, const struct cluster *whole,
                             const struct cluster *parts, size_t n)
{
    struct cluster united = without_members(whole);
    size_t *is_member = numbers_make(ctx, whole);
    for (size_t k = 0; k < n; k++)
        for (size_t i = 0; i < parts[k].members.n; i++)
            is_member[parts[k].members.at[i]] = 1;
    for (size_t v = 0; v < whole->n_vertices; v++)
        if (is_member[v])
            LIST_PUSH(ctx, united.members, v);
    for (size_t i = 0; i < whole->edges.n; i++)
        if (is_member[whole->edges.at[i].source] && is_member[whole->edges.at[i].sink])
            LIST_PUSH(ctx, united.edges, whole->edges.at[i]);
    return united;
}

static struct vertex *copy_vertices(loom_ctx *ctx, const struct cluster *cluster)
{
    struct vertex *vertices = SCRATCH(ctx, struct vertex, cluster->n_vertices);
    return memcpy(vertices, cluster->vertices, cluster->n_vertices * sizeof *vertices);
}

struct cluster cluster_enter(loom_ctx *ctx, const struct cluster *cluster, struct row row, num size)
{
    struct vertex *vertices = copy_vertices(ctx, cluster);
    struct level *level = SCRATCH(ctx, struct level, 1);
    *level = (struct level){row, size, cluster->outer};
    struct cluster inside = {cluster->n_vertices, vertices, cluster->members, .outer = level};
    const struct row strips = row_strips(ctx, cluster, row, size);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        if (strips.leads[v] != NO_LEAD)
            vertices[v].fixed |= coordinate_bit((size_t)strips.leads[v]);
    }
    for (size_t i = 0; i < cluster->edges.n; i++) {
        struct edge edge = cluster->edges.at[i];
        if (edge.tie) {
            if (vertex_free(&vertices[edge.source]) & first_coordinates(edge.tie))
                LIST_PUSH(ctx, inside.edges, edge);
            continue;
        }
        const struct aff distance = edge_distance(ctx, cluster, &edge, row);
        int64_t exact = 0;
        const int reach = num_to_int(size, &exact) && exact < INT16_MAX ? (int)exact : INT16_MAX;
        const int least = edge_least(ctx, &edge, distance, reach);
        if (least == size)
            continue;
        if (least != 0 || edge_least(ctx, &edge, aff_neg(distance), 1) != 0) {
            edge.pairs =
                conj_add(ctx, edge.pairs, con_eq(edge_distance(ctx, cluster, &edge, strips)));
            if (conj_is_empty(ctx, edge.pairs))
                continue;
        }
        LIST_PUSH(ctx, inside.edges, edge);
    }
    return inside;
}

struct cluster cluster_restrict(loom_ctx *ctx, const struct cluster *cluster,
                                const struct set *const *sets)
{
    struct vertex *vertices = copy_vertices(ctx, cluster);
    struct cluster part = {cluster->n_vertices, vertices, .outer = cluster->outer};
    size_t *is_member = numbers_make(ctx, cluster);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const struct set *domain = set_intersect(ctx, vertices[v].domain, sets[v]);
        conj_list parts = {0};
        for (size_t k = 0; k < domain->n; k++)
            if (!conj_is_empty(ctx, domain->parts[k]))
                LIST_PUSH(ctx, parts, domain->parts[k]);
        vertices[v].domain = set_make(ctx, parts.at, parts.n);
        is_member[v] = parts.n;
        if (parts.n)
            LIST_PUSH(ctx, part.members, v);
    }
    for (size_t i = 0; i < cluster->edges.n; i++) {
        const struct edge edge = cluster->edges.at[i];
        if (!is_member[edge.source] || !is_member[edge.sink])
            continue;
        const struct set *pairs = set_from_conj(ctx, edge.pairs);
        if (!edge.tie) {
            pairs = set_intersect(ctx, pairs, sets[edge.source]);
            pairs = set_intersect(
                ctx, pairs, locals_raise(ctx, sets[edge.sink], vertices[edge.source].tuple->n));
        }
        cluster_connect(ctx, &part, edge, pairs);
    }
    return part;
}

struct row row_make(loom_ctx *ctx, const struct cluster *cluster)
{
    const size_t n = cluster->n_vertices;
    const struct row row = {SCRATCH(ctx, struct aff, n), SCRATCH(ctx, int, n)};
    const struct aff zero = aff_constant(ctx, 0);
    for (size_t v = 0; v < n; v++) {
        row.values[v] = zero;
        row.leads[v] = NO_LEAD;
    }
    return row;
}

struct row row_skew(loom_ctx *ctx, const struct cluster *cluster, struct row a, num factor,
                    struct row b)
{
    const struct row sum = row_make(ctx, cluster);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        sum.values[v] = aff_combine(ctx, 1, a.values[v], factor, b.values[v]);
        if (a.leads[v] != NO_LEAD &&
            num_abs(form_coef(sum.values[v].form, var_local(ctx, (size_t)a.leads[v]))) == 1)
            sum.leads[v] = a.leads[v];
    }
    return sum;
}

struct row row_strips(loom_ctx *ctx, const struct cluster *cluster, struct row row, num size)
{
    if (size == 1)
        return row;
    const struct row strips = row_make(ctx, cluster);
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        strips.values[v] = aff_floor(ctx, row.values[v], size);
    }
    return strips;
}

bool row_is_parallel(loom_ctx *ctx, const struct cluster *cluster, struct row row)
{
    for (size_t i = 0; i < cluster->edges.n; i++) {
        const struct edge *edge = &cluster->edges.at[i];
        const struct aff distance = edge_distance(ctx, cluster, edge, row);
        if (edge_least(ctx, edge, aff_neg(distance), 1) < 0 ||
            edge_least(ctx, edge, distance, 1) < 0)
            return false;
    }
    return true;
}

struct aff edge_distance(loom_ctx *ctx, const struct cluster *cluster, const struct edge *edge,
                         struct row row)
{
    const struct aff later =
        aff_raise(ctx, row.values[edge->sink], cluster->vertices[edge->sink].tuple->n,
                  cluster->vertices[edge->source].tuple->n);
    return aff_sub(ctx, later, row.values[edge->source]);
}

int edge_least(loom_ctx *ctx, const struct edge *edge, struct aff distance, int limit)
{
    num least = distance.constant;
    if (!aff_is_constant(distance) &&
        conj_rational_minimum(ctx, edge->pairs, distance, &least) != EXTENT_FINITE)
        return -limit;
    return num_less(least, -limit) ? -limit : num_less(limit, least) ? limit : (int)least;
}

struct band *band_from_rows(loom_ctx *ctx, const struct cluster *cluster, const struct row *rows,
                            size_t n, struct params params, struct member **members)
{
    *members = STORE(ctx, struct member, n);
    for (size_t k = 0; k < n; k++) {
        struct function *functions = STORE(ctx, struct function, cluster->members.n);
        struct piece *pieces = STORE(ctx, struct piece, cluster->members.n);
        for (size_t i = 0; i < cluster->members.n; i++) {
            const size_t v = cluster->members.at[i];
            pieces[i] = (struct piece){set_universe(ctx), rows[k].values[v]};
            functions[i] = (struct function){cluster->vertices[v].tuple, 1, &pieces[i], NULL};
        }
        (*members)[k] = (struct member){.n_functions = cluster->members.n, .functions = functions};
    }
    struct band *band = STORE(ctx, struct band, 1);
    *band = (struct band){.n = n, .members = *members, .params = params};
    return band;
}

const struct relation *cluster_instances(loom_ctx *ctx, const struct cluster *cluster,
                                         const struct cluster *whole, struct params params)
{
    part_list parts = {0};
    for (size_t i = 0; i < cluster->members.n; i++) {
        const size_t v = cluster->members.at[i];
        const struct vertex *vertex = &cluster->vertices[v];
        const bool is_whole = whole && whole->vertices[v].domain == vertex->domain;
        LIST_PUSH(ctx, parts,
                  (struct relation_part){NULL, vertex->tuple,
                                         is_whole ? set_universe(ctx) : vertex->domain});
    }
    return relation_make(ctx, parts.at, parts.n, params);
}
