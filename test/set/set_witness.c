/* The quick search for a point may give up, but must never give the wrong verdict. */
#include "set/query.h"
#include "set/witness.h"
#include "support/harness.h"
#include "support/rng.h"

enum { TRIALS = 4000, MAX_VARIABLES = 6, MAX_CONS = 12 };

struct trial {
    struct rng rng;
    int n_variables;
    bool is_plain; /* no floors, no congruences, and small numbers */
    num point[MAX_VARIABLES];
    int *verdicts; /* how often plain systems got each */
};

/* An expression that is 0 at the point. */
static struct aff vanishing(loom_ctx *ctx, struct trial *t)
{
    struct aff sum = aff_constant(ctx, 0);
    for (int n = rng_between(&t->rng, 1, 3); n > 0; n--) {
        const int k = rng_below(&t->rng, t->n_variables);
        struct aff term = aff_var(ctx, var_dim(ctx, (size_t)k));
        num value = t->point[k];
        if (!t->is_plain && rng_percent(&t->rng, 15)) {
            const num divisor = rng_between(&t->rng, 2, 7);
            term = aff_floor(ctx, term, divisor);
            value = num_floor_div(ctx, value, divisor);
        }
        const int reach = rng_percent(&t->rng, 70) ? 1 : t->is_plain ? 4 : 70000;
        const num coef = num_from_int(ctx, rng_between(&t->rng, -reach, reach));
        sum = aff_combine(ctx, 1, sum, coef, aff_shift(ctx, term, -value));
    }
    return sum;
}

static enum verdict verdict_on(loom_ctx *ctx, const struct con *cons, size_t n)
{
    const struct conj *conj = conj_make(ctx, cons, n);
    return conj->is_false ? VERDICT_INFEASIBLE : witness_search(ctx, conj->cons, conj->n);
}

static void check_sample(loom_ctx *ctx, const struct conj *conj, struct aff aff)
{
    num value = 0;
    if (conj_sample(ctx, conj, aff, &value) &&
        conj_is_empty(ctx, conj_add(ctx, conj, con_eq(aff_shift(ctx, aff, -value)))))
        ctx_fail(ctx, loom_error_internal, "a sample is no value of the expression");
}

static void judge_system(loom_ctx *ctx, void *data)
{
    struct trial *t = data;
    const int bits = t->is_plain ? 4 : rng_between(&t->rng, 2, 45);
    for (int k = 0; k < t->n_variables; k++)
        t->point[k] = num_from_int(ctx, (int64_t)rng_next(&t->rng) / (INT64_C(1) << (63 - bits)));

    struct con cons[MAX_CONS + 1];
    const size_t n = (size_t)rng_between(&t->rng, 2, MAX_CONS);
    struct aff consequence = aff_constant(ctx, 0);
    for (size_t i = 0; i < n; i++) {
        const struct aff aff = vanishing(ctx, t);
        if (rng_percent(&t->rng, 10)) {
            cons[i] = con_eq(aff);
        } else if (!t->is_plain && rng_percent(&t->rng, 10)) {
            cons[i] = con_multiple(aff, rng_between(&t->rng, 2, 9));
            continue;
        } else {
            cons[i] = con_ge(aff_shift(ctx, aff, rng_below(&t->rng, 3)));
        }
        if (rng_percent(&t->rng, 40))
            consequence = aff_add(ctx, consequence, cons[i].aff);
    }
    const enum verdict with_point = verdict_on(ctx, cons, n);
    if (t->is_plain)
        check_sample(ctx, conj_make(ctx, cons, n), consequence);
    cons[n] = con_ge(aff_shift(ctx, aff_neg(consequence), -1));
    const enum verdict contradicted = verdict_on(ctx, cons, n + 1);
    if (with_point == VERDICT_INFEASIBLE || contradicted == VERDICT_FEASIBLE)
        ctx_fail(ctx, loom_error_internal, "verdicts %d and %d", with_point, contradicted);
    t->verdicts[with_point] += t->is_plain;
    t->verdicts[contradicted] += t->is_plain;
}

TEST(a_point_is_never_denied_and_a_contradiction_never_met)
{
    int verdicts[VERDICT_FEASIBLE + 1] = {0};
    for (int seed = 0; seed < TRIALS; seed++) {
        struct trial t = {{(uint64_t)seed}, 1 + seed / 2 % MAX_VARIABLES, seed % 2, {0}, verdicts};
        loom_ctx *ctx = loom_ctx_alloc();
        if (!ctx_try(ctx, judge_system, &t))
            ck_abort_msg("seed %d: %s", seed, loom_ctx_last_error_msg(ctx));
        loom_ctx_free(ctx);
    }
    /* Where even small numbers take the path of large ones, most searches end early. */
    const int least = NUM_LIMIT > TRIALS ? TRIALS / 4 : 1;
    ck_assert_int_ge(verdicts[VERDICT_FEASIBLE], least);
    ck_assert_int_ge(verdicts[VERDICT_INFEASIBLE], least);
}
