/* Work that is cut short: by the step budget, the memory cap, cancelling or failing memory. */
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/pipeline.h"
#include "support/random_input.h"
#include "support/verify.h"
#include "support/workload.h"

enum { CUTS = 150 };

struct shortage {
    void (*impose)(loom_ctx *ctx, uint64_t amount); /* 0 lifts it */
    enum loom_error error;
    const char *message;
};

static void limit_steps(loom_ctx *ctx, uint64_t steps)
{
    loom_ctx_reset_steps(ctx);
    loom_ctx_set_max_steps(ctx, steps);
}

static void limit_memory(loom_ctx *ctx, uint64_t bytes)
{
    loom_ctx_set_max_memory(ctx, bytes);
}

static void fail_allocation(loom_ctx *ctx, uint64_t position)
{
    ctx->failing_allocation = position;
}

static const struct shortage shortages[] = {
    {limit_steps, loom_error_steps, "steps is spent"},
    {limit_memory, loom_error_memory, "memory cap"},
    {fail_allocation, loom_error_alloc, "out of memory"},
};

/* The bytes that an idle context holds, which are those of its table of ids. */
static size_t idle_bytes(void)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_id_free(loom_id_alloc(ctx, "x", NULL));
    const size_t bytes = ctx->bytes;
    loom_ctx_free(ctx);
    return bytes;
}

/* Returns whether the amount was enough. If not, the work must succeed once it is lifted. */
static bool try_with(const struct shortage *shortage, uint64_t amount, int work,
                     const char *expected)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ctx->chunk_bytes = 0;
    shortage->impose(ctx, amount);
    char *text = workload_run(ctx, work);
    const bool is_enough = text != NULL;
    if (!is_enough) {
        assert_error(ctx, shortage->error, shortage->message);
        shortage->impose(ctx, 0);
        text = workload_run(ctx, work);
        ck_assert_msg(text, "after %d: %s", (int)amount, loom_ctx_last_error_msg(ctx));
        ck_assert_msg(strcmp(text, expected) == 0, "after %d: %s is not %s", (int)amount, text,
                      expected);
    }
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_none);
    free(text);
    ck_assert_uint_eq(ctx->bytes, ctx->ids ? idle_bytes() : 0);
    finish_ctx(ctx);
    return is_enough;
}

TEST_RANGE(work_may_stop_anywhere, 0, COUNT(shortages) * N_WORKLOADS)
{
    const struct shortage *shortage = &shortages[_i / N_WORKLOADS];
    const int work = _i % N_WORKLOADS;
    loom_ctx *ctx = loom_ctx_alloc();
    char *expected = workload_run(ctx, work);
    ck_assert_msg(expected, "%s", loom_ctx_last_error_msg(ctx));
    finish_ctx(ctx);

    uint64_t enough = 1;
    while (!try_with(shortage, enough, work, expected))
        enough *= 2;
    ck_assert_uint_gt(enough, 32);
    const uint64_t stride = shortage->impose == fail_allocation ? 1 : 1 + enough / CUTS;
    for (uint64_t amount = 1, passes = 0; amount < enough && passes < 3; amount += stride)
        passes += try_with(shortage, amount, work, expected);
    free(expected);
}

static loom_ast_node *generate_within(loom_ctx *ctx, const char *text, uint64_t steps)
{
    limit_steps(ctx, steps);
    return generate_from_text(ctx, text);
}

TEST_RANGE(code_from_a_low_budget_is_right, 0, 4)
{
    struct verification v = {0};
    int n_changed = 0;
    for (uint64_t seed = (uint64_t)_i; seed < 200; seed += 4) {
        char *text = random_input(seed);
        loom_ctx *ctx = loom_ctx_alloc();
        loom_ast_node_free(generate_within(ctx, text, 0));
        const uint64_t needed = loom_ctx_get_steps(ctx);
        /* As if earlier calls had used up half, and then from the middle of the work on. */
        for (int is_late = 0; is_late < 2; is_late++) {
            const uint64_t half = UINT64_C(1) << 40;
            limit_steps(ctx, 2 * half);
            const uint64_t start = ctx->steps = half - (is_late ? needed / 2 : 0);
            loom_ast_node *ast = generate_from_text(ctx, text);
            ck_assert_msg(ast, "seed %d: %s", (int)seed, loom_ctx_last_error_msg(ctx));
            n_changed += loom_ctx_get_steps(ctx) - start != needed;
            const char *fault = verify_ast(&v, ast, text);
            ck_assert_msg(!fault, "seed %d: %s", (int)seed, fault);
            loom_ast_node_free(ast);
        }
        finish_ctx(ctx);
        free(text);
    }
    ck_assert_int_gt(n_changed, 10);
    texts_free(&v.texts);
}

TEST(the_same_calls_take_the_same_steps)
{
    loom_ctx *ctx = loom_ctx_alloc();
    uint64_t steps[2];
    for (int round = 0; round < 2; round++) {
        /* Other addresses must make no difference. */
        ctx->chunk_bytes >>= 8 * round;
        loom_ctx_reset_steps(ctx);
        for (int work = 0; work < N_WORKLOADS; work++)
            free(workload_run(ctx, work));
        steps[round] = loom_ctx_get_steps(ctx);
    }
    ck_assert_uint_gt(steps[0], 0);
    ck_assert_uint_eq(steps[0], steps[1]);
    finish_ctx(ctx);
}

static loom_ast_node *cancel_here(loom_ast_node *node, loom_ast_build *build, void *calls)
{
    ++*(int *)calls;
    loom_ctx_cancel(loom_ast_build_get_ctx(build));
    return node;
}

static loom_ast_build *with_cancelling(loom_ast_build *build, void *calls)
{
    return loom_ast_build_set_at_each_domain(build, cancel_here, calls);
}

TEST(cancelling_lasts_until_resuming)
{
    static const char text[] = "{ S[i] -> [i] : 0 <= i < 10000 } { : } { [i] -> unroll[0] }";
    int calls = 0;
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_ptr_null(pipeline_run(
        ctx, (struct pipeline){.setup = with_cancelling, .user = &calls}, text, strlen(text)));
    assert_error(ctx, loom_error_cancelled, "cancelled");
    ck_assert(calls > 0 && calls < 5000);
    ck_assert_ptr_null(pipeline_code(ctx, "{ S[] -> [] }"));
    assert_error(ctx, loom_error_cancelled, "cancelled");
    loom_ctx_resume(ctx);
    char *code = pipeline_code(ctx, "{ S[] -> [] }");
    ck_assert_str_eq(code, "S();\n");
    free(code);
    finish_ctx(ctx);
}

/* Each factor has its digits counted, which takes time that grows with their square. */
TEST(powers_count_as_work)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set_free(loom_set_read_from_str(ctx, "{ [2^6699] }"));
    ck_assert_uint_gt(loom_ctx_get_steps(ctx), 100000);
    finish_ctx(ctx);
}
