/*
 * The instances of one statement that are still to be run, with their schedule points.
 *
 * The set is over parameters, loop dimensions and locals. Each of its points is one execution,
 * whose coordinates are args. The locals are the freedom that the schedule has not fixed yet:
 * as soon as an equality gives one in terms of the rest, it is substituted away.
 */
#ifndef LOOM_GEN_INSTANCES_H
#define LOOM_GEN_INSTANCES_H

#include "gen/facts.h"
#include "schedule/tree.h"

/* A floor of the statement's coordinates that an outer band member has, and its value now. */
struct known_floor {
    const struct var *floor;
    struct aff value;
    const struct known_floor *next;
};

struct instances {
    const struct tuple *statement;
    const struct set *set;
    const struct aff *args;           /* in the store */
    const struct known_floor *floors; /* in the store; may always be set to NULL */
    size_t n_locals;                  /* no local from this one on is in use */
    bool has_existentials;            /* then several points of the set may be one execution */
    num shift;                        /* taken off the current dimension, to line up strides */
    /* In args, the coordinates are followed by the holes, and then by the values of hidden. */
    size_t n_holes;        /* see gen/holes.h; a point at which one is 0 is no execution */
    uint64_t tested_holes; /* a bit for each that the code around has seen to */
    struct params hidden;  /* see gen/uniform.h */
};

static inline size_t instances_count_args(const struct instances *instances)
{
    return instances->statement->n + instances->n_holes + instances->hidden.n;
}

/* In scratch memory. No execution is in two members. */
typedef LIST(struct instances) instance_list;

/* The functions that return a list leave out the members that they find empty in domain. */

/*
 * Adds those points of set that lie in region. Its first n locals stand for values, which give
 * the statement's coordinates as locals.
 */
void instances_add(loom_ctx *ctx, instance_list *list, const struct tuple *statement,
                   const struct set *set, const struct aff *values, size_t n,
                   const struct set *region, struct facts domain);
instance_list instances_filter(loom_ctx *ctx, instance_list list, const struct relation *filter,
                               struct facts domain);
/* Gives the members of the band the dimensions from depth on. */
instance_list instances_schedule(loom_ctx *ctx, instance_list list, const struct tree *band,
                                 size_t depth, struct facts domain);
/* Whether each member of the band is one expression for each statement. */
bool instances_plainly_scheduled(instance_list list, const struct band *band);
instance_list instances_expand(loom_ctx *ctx, instance_list list, const struct relation *expansion,
                               struct facts domain);
/* region is over parameters and dimensions, or over the locals of a single member too. */
instance_list instances_restrict(loom_ctx *ctx, instance_list list, const struct set *region,
                                 struct facts domain);

/* The same executions, each as one point. */
struct instances instances_drop_existentials(loom_ctx *ctx, struct instances instances,
                                             struct facts domain);
/* Shortens long descriptions by what domain implies. */
instance_list instances_trim(loom_ctx *ctx, instance_list list, struct facts domain);

struct instances instances_substitute(loom_ctx *ctx, struct instances instances,
                                      struct subst subst);
/* Rewrites the instances in the light of domain, and solves for locals where it can. */
struct instances instances_settle(loom_ctx *ctx, struct instances instances, struct facts domain);

/* Exact within domain: the schedule points that have an instance. */
const struct set *instances_points(loom_ctx *ctx, instance_list list, struct facts domain);

/* Whether the dimension at depth plainly has one constant value. */
bool instances_fixed_at(const struct instances *instances, size_t depth, num *value);
bool instances_involve(const struct instances *instances, const struct var *var);

/* The shadows of all parts at depth, each simplified in domain. */
const struct set *instances_shadow(loom_ctx *ctx, instance_list list, size_t depth,
                                   struct facts domain);

static inline instance_list instances_single(const struct instances *instances)
{
    return (instance_list){(struct instances *)instances, 1, 1};
}

#endif
