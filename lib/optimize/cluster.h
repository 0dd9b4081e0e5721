/*
 * Statements that share their outer loops, and the dependences that those loops leave open.
 * Clusters are immutable, in scratch memory. A statement has one number in all of them.
 */
#ifndef LOOM_OPTIMIZE_CLUSTER_H
#define LOOM_OPTIMIZE_CLUSTER_H

#include "schedule/algebra.h"
#include "schedule/tree.h"

enum { MAX_COORDINATES = 64, NO_LEAD = -1 };

typedef LIST(size_t) index_list;

struct vertex {
    const struct tuple *tuple;
    const struct set *domain;
    uint64_t fixed; /* a bit for each coordinate that the outer loops determine */
};

struct edge {
    size_t source, sink;
    const struct conj *pairs; /* over the coordinates of the source, then those of the sink */
    /* If not 0, it is no dependence: it ties the two together in that many outer coordinates. */
    size_t tie;
    bool is_reduction;
    const char *cause; /* the name of the variable; may be NULL */
};

typedef LIST(struct edge) edge_list;

/* One dimension of a schedule. Both arrays go by the numbers of the statements. */
struct row {
    struct aff *values;
    /* The coordinate that it scans, with coefficient 1 or -1, or NO_LEAD. */
    int *leads;
};

/* A loop over floor(row / size). */
struct level {
    struct row row;
    num size;
    const struct level *outer;
};

struct cluster {
    size_t n_vertices;
    const struct vertex *vertices; /* only those of the members are valid */
    index_list members;            /* ascending */
    edge_list edges;
    const struct level *outer; /* the innermost loop around it, or NULL */
};

typedef LIST(struct cluster) cluster_list;

static inline uint64_t coordinate_bit(size_t position)
{
    return UINT64_C(1) << position;
}

static inline uint64_t first_coordinates(size_t n)
{
    return n < MAX_COORDINATES ? coordinate_bit(n) - 1 : UINT64_MAX;
}

static inline uint64_t vertex_free(const struct vertex *vertex)
{
    return first_coordinates(vertex->tuple->n) & ~vertex->fixed;
}

static inline size_t count_bits(uint64_t bits)
{
    return (size_t)__builtin_popcountll(bits);
}

/* Without edges. Statement k is vertices[k], and a member unless it has no instances. */
struct cluster cluster_start(loom_ctx *ctx, const struct vertex *vertices, size_t n);
/* Adds an edge like model for each part of pairs that is not empty or there already. */
void cluster_connect(loom_ctx *ctx, struct cluster *cluster, struct edge model,
                     const struct set *pairs);
bool cluster_has(const struct cluster *cluster, size_t vertex);

/* The strongly connected components, in an order that the edges allow. */
cluster_list cluster_components(loom_ctx *ctx, const struct cluster *cluster);
/* The members of the n parts, with all edges of whole between them. */
struct cluster cluster_unite(loom_ctx *ctx, const struct cluster *whole,
                             const struct cluster *parts, size_t n);
/* What is inside one iteration of the loop over floor(row / size). */
struct cluster cluster_enter(loom_ctx *ctx, const struct cluster *cluster, struct row row,
                             num size);
/* Only the instances in sets, which goes by the numbers of the statements. */
struct cluster cluster_restrict(loom_ctx *ctx, const struct cluster *cluster,
                                const struct set *const *sets);

/* Zero for every statement. */
struct row row_make(loom_ctx *ctx, const struct cluster *cluster);
/* a + factor * b, with the leads of a. */
struct row row_skew(loom_ctx *ctx, const struct cluster *cluster, struct row a, num factor,
                    struct row b);
/* floor(row / size), without leads unless size is 1. */
struct row row_strips(loom_ctx *ctx, const struct cluster *cluster, struct row row, num size);
/* Whether no edge joins two values of row. */
bool row_is_parallel(loom_ctx *ctx, const struct cluster *cluster, struct row row);

/* The value of row at the sink, less that at the source. */
struct aff edge_distance(loom_ctx *ctx, const struct cluster *cluster, const struct edge *edge,
                         struct row row);
/* A value that distance never goes below, between -limit and limit; -limit if there is none. */
int edge_least(loom_ctx *ctx, const struct edge *edge, struct aff distance, int limit);

/* For trees. In the store. */

/* Both it and *members may still be changed. */
struct band *band_from_rows(loom_ctx *ctx, const struct cluster *cluster, const struct row *rows,
                            size_t n, struct params params, struct member **members);
/* The members. Where a domain is that of whole, which may be NULL, it is left out. */
const struct relation *cluster_instances(loom_ctx *ctx, const struct cluster *cluster,
                                         const struct cluster *whole, struct params params);

#endif
