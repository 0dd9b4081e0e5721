/*
 * Random sets, and two independent judges of what the core makes of them: the points of a box,
 * and isl, which also sees unbounded directions.
 */
#ifndef LOOM_TEST_SET_TRIAL_H
#define LOOM_TEST_SET_TRIAL_H

#include <isl/set.h>

#include "set/set.h"
#include "support/harness.h"
#include "support/rng.h"
#include "support/texts.h"

enum { MAX_VARS = 4 };

struct trial {
    loom_ctx *ctx;
    isl_ctx *isl;
    int seed;
    struct rng rng;
    struct texts texts;
    const char *log; /* the operands so far, for the message of a failure */
    bool has_huge;   /* whether coefficients may be like 2^32 or 2^64 */
    int n_vars;
    const struct var *vars[MAX_VARS]; /* outermost first */
    int radius;                       /* of the box */
    int n_points;
    int *undecided; /* counts the questions on which isl gave up */
};

/* Runs property on seeded trials, with the shortcuts switched off in turn. */
void trials_run(void (*property)(struct trial *t), int count);
/* Runs property on one trial. */
void trial_run(void (*property)(struct trial *t), int seed, unsigned shortcuts, int *undecided);

#define PROPERTY(name, count)                                                                      \
    static void name##_holds(struct trial *t);                                                     \
    TEST(name)                                                                                     \
    {                                                                                              \
        trials_run(name##_holds, count);                                                           \
    }                                                                                              \
    static void name##_holds(struct trial *t)

#define REQUIRE(t, condition)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            trial_fail(t, #condition);                                                             \
    } while (0)

_Noreturn void trial_fail(struct trial *t, const char *claim);
/* Adds to the message of a later failure. */
const struct set *noted(struct trial *t, const char *name, const struct set *set);
const struct set *noted_conj(struct trial *t, const char *name, const struct conj *conj);

/* Each also gives, unless text is NULL, a formula written without the help of the core. */
struct aff random_aff(struct trial *t, const char **text);
struct con random_con(struct trial *t, const char **text);
const struct conj *random_conj(struct trial *t, const char **text);
/* A neighbour or an overlap, which unrelated conjunctions seldom are. */
const struct conj *random_relative(struct trial *t, const struct conj *conj);
const struct set *random_set(struct trial *t);
const struct var *random_var(struct trial *t);
const struct conj *box(struct trial *t);

/* Points are numbered, with the innermost variable running fastest. */
num value_at(struct trial *t, struct aff aff, int point);
bool con_holds_at(struct trial *t, struct con con, int point);
bool holds_at(struct trial *t, const struct set *set, int point);

const char *aff_text(struct trial *t, struct aff aff);
const char *set_text(struct trial *t, const struct set *set);
isl_set *judge_read(struct trial *t, const char *formula);
isl_set *judge_set(struct trial *t, const struct set *set);
/* There are values of the variables at level and inside it such that set holds. */
isl_set *judge_project(struct trial *t, const struct set *set, uint32_t level);
/* Whether isl, if it found an answer, found this one. */
bool judge_agrees(struct trial *t, isl_bool answer, bool ours);
/* These free their arguments. */
bool judge_subset(struct trial *t, isl_set *a, isl_set *b, bool ours);
bool judge_equal(struct trial *t, isl_set *a, isl_set *b);

/* By both judges. */
bool is_within(struct trial *t, const struct set *a, const struct set *b);
bool is_same(struct trial *t, const struct set *a, const struct set *b);
/* By isl. */
bool is_empty(struct trial *t, const struct set *set, bool ours);

#endif
