/* The loops that a strongly connected cluster could have, and how they move through memory. */
#ifndef LOOM_OPTIMIZE_CPU_OUTLOOK_H
#define LOOM_OPTIMIZE_CPU_OUTLOOK_H

#include "optimize/cpu/model.h"

#define NO_AXIS SIZE_MAX

struct axis {
    struct row row;
    size_t band;      /* the axes of one band may be permuted and tiled */
    bool is_parallel; /* inside the bands before its own */
};

/* In scratch memory. */
struct outlook {
    struct cluster cluster;
    size_t depth;           /* the free coordinates of the deepest members, tiny ones aside */
    index_list heavy;       /* those members */
    size_t leader;          /* the one of them that has the most references */
    LIST(struct axis) axes; /* none is skewed or tiny, unless there is no other */
    bool is_complete;       /* they scan all that depth counts */
};

/* Without axes. */
struct outlook outlook_start(loom_ctx *ctx, const struct model *model,
                             const struct cluster *cluster);
struct outlook outlook_make(loom_ctx *ctx, const struct model *model,
                            const struct cluster *cluster);

/* The coordinates of v that are neither fixed nor tiny. */
static inline uint64_t open_coordinates(const struct model *model, const struct cluster *cluster,
                                        size_t v)
{
    return vertex_free(&cluster->vertices[v]) & ~model->profiles[v].tiny;
}

static inline int axis_lead(const struct outlook *outlook, size_t k)
{
    return outlook->axes.at[k].row.leads[outlook->leader];
}

/* Whether the reference of v names other elements as the axis, which may be NO_AXIS, advances. */
static inline bool moves_with(const struct outlook *outlook, size_t v,
                              const struct reference *reference, size_t k)
{
    return k != NO_AXIS && has_coordinate(reference->uses, outlook->axes.at[k].row.leads[v]);
}

/* Whether the axis may go inside all the others. */
static inline bool axis_can_sink(const struct outlook *outlook, size_t k)
{
    const struct axis *axes = outlook->axes.at;
    return axes[k].is_parallel || axes[k].band == axes[outlook->axes.n - 1].band;
}

/* Whether strips of size iterations of the axis can be full. */
bool axis_fills(const struct model *model, const struct outlook *outlook, size_t k, num size);
/*
 * A dependence that keeps row from being a vector loop in the cluster, once that is distributed;
 * NULL if there is none. Only the members in heavy count.
 */
const struct edge *find_recurrence(loom_ctx *ctx, const struct cluster *cluster, index_list heavy,
                                   struct row row);
/* The same for an axis inside all the others. */
const struct edge *axis_recurrence(loom_ctx *ctx, const struct outlook *outlook, size_t k);
/* The first call in a heavy member that rules out vectors; NULL if there is none. */
const char *outlook_call(const struct model *model, const struct outlook *outlook);
/* Whether a loop around the cluster cuts the row of v into strips of at most size. */
bool is_within_strip(const struct cluster *cluster, size_t v, struct row row, num size);

#endif
