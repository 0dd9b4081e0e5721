/*
 * The plan of the code: loops and guards as constraints, before any expression is written.
 *
 * A plan is made for a domain. Wherever that holds, running the plan if its guard holds runs
 * exactly the instances that it was made from. Plans live in scratch memory.
 */
#ifndef LOOM_GEN_PLAN_H
#define LOOM_GEN_PLAN_H

#include "gen/instances.h"

enum plan_kind {
    PLAN_CALL, /* one member in instances, without locals */
    PLAN_LEAF, /* left to the create_leaf callback */
    PLAN_BLOCK,
    PLAN_LOOP,
    PLAN_MARK,
    PLAN_ASSUME
};

/* dimension = offset + a multiple of step */
struct stride {
    num step;
    struct aff offset;
};

struct loop {
    size_t depth;
    const struct conj *bounds; /* plain inequalities on the dimension */
    /*
     * Where the parts of a union share no bound on one side, the loop covers the bounds of each.
     * Otherwise NULL.
     */
    const struct set *lower_cases, *upper_cases;
    struct stride stride;
    bool is_degenerate; /* it runs once, at its start */
    int band_member;    /* -1 if none */
    bool is_coincident;
};

typedef LIST(struct plan *) plan_list;

struct plan {
    enum plan_kind kind;
    bool is_sheltered; /* a guard node around it counts on all that the domain says */
    const struct set *guard;
    plan_list children;
    /* For callbacks: the part of these that lies in domain runs inside. */
    instance_list instances;
    const struct conj *domain;
    const struct tree *subtree; /* of a loop or mark: the node that it stems from, or NULL */
    struct params uniform;      /* no test of these may go around it; see gen/uniform.h */
    union {
        struct loop loop;
        loom_id *mark;
        size_t leaf_depth; /* the first dimension left to nested generation */
        struct {
            const struct set *set;
            struct params params; /* those declared from here on */
            size_t n_new;         /* the last of them, which this introduces */
        } assumed;
    };
};

struct plan *plan_new(loom_ctx *ctx, enum plan_kind kind, plan_list children);

struct plan *plan_copy(loom_ctx *ctx, const struct plan *plan);

static inline bool plan_repeats(const struct plan *plan)
{
    return plan->kind == PLAN_LOOP && !plan->loop.is_degenerate;
}

/* The order in which a guard tests its constraints, whose first are the likeliest to fail. */
enum test_rank { RANK_EQUALITY, RANK_CONGRUENCE, RANK_INEQUALITY, RANK_DIVISION, N_RANKS };

static inline enum test_rank test_rank(struct con con)
{
    if (con.aff.form->floored)
        return RANK_DIVISION;
    return con.modulus > 0         ? RANK_CONGRUENCE
           : con.modulus == CON_EQ ? RANK_EQUALITY
                                   : RANK_INEQUALITY;
}

/* The congruence that the stride states; true for a step of 1. */
struct con stride_constraint(loom_ctx *ctx, struct stride stride, size_t depth);
/* What a congruence says of its innermost variable. An equality gives a step of 0. */
struct stride stride_of(loom_ctx *ctx, struct con con);
/* What holds in the body of the loop whatever its surroundings. */
const struct conj *loop_invariant(loom_ctx *ctx, const struct loop *loop);
/* The inequalities that have the dimension itself as their innermost variable. */
const struct conj *plain_bounds(loom_ctx *ctx, const struct conj *conj, size_t depth);
/* The lower (sign 1) or upper (sign -1) bounds among the constraints on a dimension. */
const struct conj *bounds_on(loom_ctx *ctx, const struct conj *conj, size_t depth, num sign);
/* Whether there is a lower (sign 1) or upper (sign -1) bound at the level, where the conjunction
 * must have no congruence or floor, as in a shadow or a loop's bounds. */
bool has_bound(const struct conj *shadow, uint32_t level, num sign);
/* The first (for a lower bound) or last value on the stride that the bound allows. */
struct aff bound_value(loom_ctx *ctx, struct con bound, struct stride stride);
bool loop_is_endless(const struct loop *loop);

/* Whether the loops of the plan alone see to it that it runs nothing unless con holds. */
bool plan_enforces(loom_ctx *ctx, const struct plan *plan, const struct conj *context,
                   struct con con);
/*
 * The same for its guard and its outer n_loops levels of loops together. False where a barrier
 * inside forbids a test of con around the plan.
 */
bool plan_needs(loom_ctx *ctx, const struct plan *plan, const struct conj *domain, struct con con,
                size_t n_loops);

/*
 * A condition outside of which the children, made for domain, run nothing. If that is a union, it
 * has no variable from level on, and is taken off the children.
 */
const struct set *plan_shared_guard(loom_ctx *ctx, plan_list children, struct facts domain,
                                    uint32_t level);

/*
 * Sets the guard of a loop, and tightens its bounds and stride, by what its children's guards
 * share. They were made for domain.
 */
void plan_hoist(loom_ctx *ctx, struct plan *loop, struct facts domain);

/* Appends the children, made for domain and condition, as one block that tests the condition. */
void plan_append_guarded(loom_ctx *ctx, plan_list *out, plan_list children,
                         const struct set *condition, struct facts domain);

/* Whether one of the two inequalities holds for all values but one, as in i < 3 || i > 3. */
static inline bool cons_exclude_one(loom_ctx *ctx, struct con a, struct con b)
{
    return a.modulus == CON_GE && b.modulus == CON_GE && a.aff.form == b.aff.form->negated &&
           num_add(ctx, a.aff.constant, b.aff.constant) == -2;
}

#endif
