/* Contexts that live on: memory follows what is alive, and no call sees the work of another. */
#include <polyloom/device.h>

#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/pipeline.h"
#include "support/random_input.h"
#include "support/verify.h"

static int scaled(int count)
{
    const char *factor = getenv("LOOM_TEST_FACTOR");
    return count * (factor ? (int)strtol(factor, NULL, 10) : 1);
}

/* Takes schedule. */
static char *code_for(loom_ast_build *build, loom_schedule *schedule)
{
    loom_ast_node *ast = loom_ast_build_node_from_schedule(build, schedule);
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_msg(code, "%s", loom_ctx_last_error_msg(loom_ast_build_get_ctx(build)));
    loom_ast_node_free(ast);
    return code;
}

static loom_ast_build *build_with_context(loom_ctx *ctx)
{
    return loom_ast_build_from_context(loom_set_read_from_str(ctx, "[M, N] -> { : N > M > 3 }"));
}

/* Each has eight parameters of its own. Some declare M and N the other way round, and some c0. */
static const char *variant(struct texts *texts, int k)
{
    const char *params = k % 3 ? "M, N" : "N, M, c0";
    for (int i = 0; i < 8; i++)
        params = text_of(texts, "%s, p%d_%d", params, k, i);
    return text_of(texts,
                   "{ domain: \"[%s] -> { S%d[i, j] : 0 <= i < N + M and %d <= j < p%d_0 - i }\","
                   "  child: { schedule: \"[{ S%d[i, j] -> [floor((i + j) / %d)] },"
                   "                       { S%d[i, j] -> [j] }]\" } }",
                   params, k, k, k, k, 2 + k % 61, k);
}

/* With LOOM_TEST_FACTOR=40, there are 100,000. */
TEST(generations_beside_a_kept_build)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ctx_set_max_memory(ctx, 1 << 20);
    loom_ast_build *kept = build_with_context(ctx);
    size_t bytes = 0;
    for (int k = 0; k < scaled(2500); k++) {
        struct texts texts = {0};
        const char *text = variant(&texts, k);
        char *code = code_for(kept, loom_schedule_read_from_str(ctx, text));
        loom_ctx *fresh = loom_ctx_alloc();
        loom_ast_build *build = build_with_context(fresh);
        char *expected = code_for(build, loom_schedule_read_from_str(fresh, text));
        bytes = k < 10 && ctx->bytes > bytes ? ctx->bytes : bytes;
        if (strcmp(code, expected) != 0 || ctx->bytes > 2 * bytes ||
            (strstr(code, "c0_0") != NULL) != (k % 3 == 0))
            ck_abort_msg("variant %d, at %zu bytes: %s for %s", k, ctx->bytes, code, expected);
        loom_ast_build_free(build);
        loom_ctx_free(fresh);
        free(code);
        free(expected);
        texts_free(&texts);
    }
    loom_ast_build_free(kept);
    finish_ctx(ctx);
}

#define KERNEL                                                                                     \
    "function: void f(int %s, double A[n][m], double B[n][m])\n"                                   \
    "statements:\n"                                                                                \
    "  S[i, j]: A[i][j] = B[i][j] + %d;\n"                                                         \
    "schedule:\n"                                                                                  \
    "  domain: \"[n, m] -> { S[i, j] : 0 <= i < n and 0 <= j < m and i + j < n + m - %d }\"\n"     \
    "  child:\n"                                                                                   \
    "    schedule: \"[{ S[i, j] -> [i] }, { S[i, j] -> [j] }]\"\n"                                 \
    "    permutable: 1\n"

static loom_kernel *kernel_variant(loom_ctx *ctx, int k)
{
    struct texts texts = {0};
    const char *text = text_of(&texts, KERNEL, k % 2 ? "n, int m" : "m, int n", k, 2 + k % 5);
    loom_kernel *kernel = loom_kernel_read(ctx, text, strlen(text), "variant.yaml");
    ck_assert_msg(kernel, "%s", loom_ctx_last_error_msg(ctx));
    texts_free(&texts);
    return kernel;
}

/* Takes schedule, whose root has a band of two members below it. */
static loom_schedule *tiled(loom_schedule *schedule, int64_t size)
{
    loom_schedule *band = loom_schedule_get_child(schedule, 0);
    return loom_schedule_set_child(schedule, 0,
                                   loom_schedule_band_tile(band, (int64_t[]){size, 8}, 2));
}

TEST(values_made_from_values_keep_no_history)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set *set = loom_set_read_from_str(ctx, "[N] -> { S[i] : 0 <= i < N }");
    loom_kernel *kernel = kernel_variant(ctx, 0);
    loom_schedule *tree = loom_kernel_get_schedule(kernel);
    loom_ast_build *build = loom_ast_build_alloc(ctx);
    loom_ctx_set_max_memory(ctx, 1 << 20);
    for (int k = 1; k <= 1000; k++) {
        struct texts texts = {0};
        const char *bound = text_of(&texts, "[N] -> { : N >= %d }", k);
        set = loom_set_intersect(set, loom_set_read_from_str(ctx, bound));
        build = loom_ast_build_set_options(build, loom_union_map_read_from_str(ctx, "{ }"));
        tree = loom_schedule_set_child(
            tree, 0, loom_schedule_band_set_coincident(loom_schedule_get_child(tree, 0), 0, k % 2));
        kernel = loom_kernel_set_schedule(kernel, k % 3 ? loom_schedule_copy(tree)
                                                        : tiled(loom_schedule_copy(tree), 4));
        texts_free(&texts);
    }
    ck_assert_msg(loom_ctx_last_error(ctx) == loom_error_none, "%s", loom_ctx_last_error_msg(ctx));
    assert_set_is(set, "[N] -> { S[i] : 0 <= i < N and N >= 1000 }");
    loom_kernel *direct =
        loom_kernel_set_schedule(kernel_variant(ctx, 0), loom_schedule_copy(tree));
    char *source = loom_kernel_to_source(kernel, loom_target_c, 0);
    char *expected = loom_kernel_to_source(direct, loom_target_c, 0);
    ck_assert_str_eq(source, expected);
    free(source);
    free(expected);
    loom_kernel_free(direct);
    free(code_for(build, tree));
    loom_ast_build_free(build);
    loom_kernel_free(kernel);
    finish_ctx(ctx);
}

/* Takes kernel. Makes a few of the changes that a tuner would, which undo the earlier ones. */
static loom_kernel *tuned(loom_kernel *kernel, int k)
{
    static const char script[] = "interchange i j\ninterchange i j";
    kernel = loom_kernel_set_device_sizes(kernel, loom_device_group, (int64_t[]){1 + k % 64}, 1);
    kernel = loom_kernel_set_reassociate(loom_kernel_optimize_for_device(kernel), k % 2);
    if (k % 4 > 0)
        return kernel;
    loom_kernel *twin = kernel_variant(loom_kernel_get_ctx(kernel), 5);
    kernel = loom_kernel_set_schedule(kernel, loom_kernel_get_schedule(twin));
    loom_kernel_free(twin);
    return loom_kernel_transform(kernel, script, strlen(script), NULL);
}

TEST(a_tuned_kernel_keeps_no_history)
{
    enum { N_ROUNDS = 403 };
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ctx_set_max_memory(ctx, 1 << 20);
    loom_kernel *kernel = kernel_variant(ctx, 0);
    for (int k = 0; k <= N_ROUNDS; k++)
        kernel = tuned(kernel, k);
    ck_assert_msg(kernel, "%s", loom_ctx_last_error_msg(ctx));
    loom_ctx_set_max_memory(ctx, 0);
    loom_kernel *direct = tuned(tuned(kernel_variant(ctx, 0), 0), N_ROUNDS);
    char *source = loom_kernel_to_source(kernel, loom_target_cuda, 0);
    char *expected = loom_kernel_to_source(direct, loom_target_cuda, 0);
    ck_assert_str_eq(source, expected);
    free(source);
    free(expected);
    loom_kernel_free(direct);
    loom_kernel_free(kernel);
    finish_ctx(ctx);
}

static loom_ast_node *keep_last_build(loom_ast_node *node, loom_ast_build *build, void *user)
{
    loom_ast_build **kept = user;
    loom_ast_build_free(*kept);
    *kept = loom_ast_build_copy(build);
    return node;
}

/* Generation takes a large block, but only where nothing can hold on to it. */
TEST_RANGE(a_generation_leaves_no_large_block_behind, 0, 2)
{
    loom_ctx *ctx = loom_ctx_alloc();
    struct texts texts = {0};
    const char *parts = "";
    for (int k = 0; k < 12; k++)
        parts = text_of(&texts, "%s S%d[i, j] -> [i + %d, j] : 0 <= j < i < n;", parts, k, k);
    loom_ast_build *kept = NULL;
    loom_ast_build *build = loom_ast_build_alloc(ctx);
    if (_i == 1)
        build = loom_ast_build_set_at_each_domain(build, keep_last_build, (void *)&kept);
    loom_ast_node *ast = loom_ast_build_node_from_schedule_map(
        build, loom_union_map_read_from_str(ctx, text_of(&texts, "[n] -> { %s }", parts)));
    ck_assert_ptr_nonnull(ast);
    ck_assert((kept != NULL) == (_i == 1));
    ck_assert_uint_lt(ctx->bytes, 1 << 20);
    loom_ast_node_free(ast);
    loom_ast_build_free(kept);
    loom_ast_build_free(build);
    texts_free(&texts);
    loom_ctx_free(ctx);
}

TEST(small_sets_take_little_memory)
{
    enum { N = 1000 };
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set *sets[N];
    for (int k = 0; k < N; k++)
        sets[k] = loom_set_read_from_str(ctx, "[N] -> { S[i] : 0 <= i < N }");
    ck_assert_uint_lt(ctx->bytes / N, 4096);
    for (int k = 0; k < N; k++)
        loom_set_free(sets[k]);
    finish_ctx(ctx);
}

TEST(a_copied_set_keeps_its_meaning)
{
    static const char text[] =
        "[a, b] -> { S[A[i] -> [j]] : i = floor((3a - 5b + floor((b - a) / 3)) / 7) and "
        "(a + 2b + j) mod 100000000000000000000003 = 1 and j <= 300000000000000000000 b; "
        "T[i] : exists e, f : i = 6e + 10f + a and 0 <= e <= b and 0 <= f <= 3 }";
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set *other_order = loom_set_read_from_str(ctx, "[b, a] -> { }");
    assert_set_is(loom_set_union(other_order, loom_set_read_from_str(ctx, text)), text);
    finish_ctx(ctx);
}

/* Sets the child of the root again, so that the generator works on a copy. */
TEST(copied_schedules_give_right_code)
{
    for (int seed = 0; seed < scaled(40); seed++) {
        char *text = random_input((uint64_t)seed);
        loom_ctx *ctx = loom_ctx_alloc();
        loom_schedule *tree = NULL;
        loom_union_map *map = NULL, *options = NULL;
        loom_set *context = NULL;
        set_options_from_text(ctx, text);
        loom_read_input(ctx, text, strlen(text), NULL, &tree, &map, &context, &options);
        loom_ast_build *build = NULL;
        loom_ast_node *ast = NULL;
        if (tree) {
            build = loom_ast_build_alloc(ctx);
            tree = loom_schedule_set_child(tree, 0, loom_schedule_get_child(tree, 0));
            ast = loom_ast_build_node_from_schedule(build, tree);
        } else {
            build = loom_ast_build_set_options(loom_ast_build_from_context(context), options);
            map = loom_union_map_union(loom_union_map_read_from_str(ctx, "{ }"), map);
            ast = loom_ast_build_node_from_schedule_map(build, map);
        }
        ck_assert_msg(ast, "seed %d: %s", seed, loom_ctx_last_error_msg(ctx));
        struct verification v = {0};
        const char *fault = verify_ast(&v, ast, text);
        ck_assert_msg(!fault, "seed %d: %s", seed, fault);
        texts_free(&v.texts);
        loom_ast_node_free(ast);
        loom_ast_build_free(build);
        finish_ctx(ctx);
        free(text);
    }
}

/* ---- Jobs that keep objects, and take turns in one context ---- */

enum { N_JOBS = 6, N_KEPT_BUILDS = 3, N_FINAL_STEPS = 6 };

struct job {
    loom_ctx *ctx;
    int seed, n_steps;
    struct rng rng;
    int order[N_FINAL_STEPS];
    struct texts texts;
    const char *log;
    loom_ast_node *ast;
    loom_ast_build *builds[N_KEPT_BUILDS];
    int n_builds;
    loom_union_map *reached;
    loom_kernel *kernel, *changed;
    loom_schedule *schedule;
    loom_data_plan *plan;
};

/* Takes text. */
static void record(struct job *job, char *text)
{
    job->log = text_join(&job->texts, job->log, "\n", text ? text : "(failed)");
    free(text);
}

static void record_node(struct job *job, loom_ast_node *node)
{
    record(job, loom_ast_node_to_C_str(node));
    loom_ast_node_free(node);
}

/* Also uses a kernel and a build from other calls, whose stores this one does not continue. */
static loom_ast_node *keep_build(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct job *job = user;
    if (job->n_builds == N_KEPT_BUILDS)
        return node;
    job->builds[job->n_builds++] = loom_ast_build_copy(build);
    if (job->reached)
        return node;
    job->reached = loom_union_map_union(loom_ast_build_get_schedule(build),
                                        loom_kernel_get_reads(job->kernel));
    record(job, loom_kernel_to_source(job->kernel, loom_target_c, 0));
    return node;
}

static loom_ast_build *with_keeping(loom_ast_build *build, void *user)
{
    return loom_ast_build_set_at_each_domain(build, keep_build, user);
}

static void use_builds(struct job *job)
{
    for (int i = 0; i < job->n_builds; i++) {
        loom_ast_build *build = loom_ast_build_set_at_each_domain(job->builds[i], NULL, NULL);
        loom_union_map *schedule = loom_ast_build_get_schedule(build);
        record(job, loom_union_map_to_str(schedule));
        /* Often enough that the build is copied to another store. */
        for (int k = 0; k < 10; k++)
            build = loom_ast_build_restrict(build, loom_ast_build_get_schedule_space(build));
        loom_union_map *again = loom_ast_build_get_schedule(build);
        ck_assert_int_eq(loom_union_map_is_equal(schedule, again), loom_bool_true);
        loom_union_map_free(again);
        loom_ast_expr *test = loom_ast_build_expr_from_set(build, loom_union_map_range(schedule));
        record(job, loom_ast_expr_to_C_str(test));
        loom_ast_expr_free(test);
        record_node(job,
                    loom_ast_build_node_from_schedule(build, loom_schedule_copy(job->schedule)));
        loom_ast_build_free(build);
    }
    loom_schedule_free(job->schedule);
}

/* Each looks at one thing for the last time, and frees it. */
static void take_final_step(struct job *job, int which)
{
    switch (which) {
    case 0:
        use_builds(job);
        break;
    case 1:
        record_node(job, job->ast);
        break;
    case 2:
        record(job, loom_union_map_to_str(job->reached));
        loom_union_map_free(job->reached);
        break;
    case 3:
        record(job, loom_kernel_to_source(job->kernel, loom_target_openmp, 0));
        loom_kernel_free(job->kernel);
        break;
    case 4:
        record(job, loom_kernel_to_source(job->changed, loom_target_openmp, 0));
        loom_kernel_free(job->changed);
        break;
    default:
        record(job, loom_data_plan_to_json(job->plan));
        loom_data_plan_free(job->plan);
    }
}

/* False once the job is done. */
static bool take_step(struct job *job)
{
    const int step = job->n_steps++;
    if (step == 0) {
        job->kernel = kernel_variant(job->ctx, job->seed);
    } else if (step == 1) {
        char *text = random_input((uint64_t)job->seed);
        const struct pipeline pipeline = {.setup = with_keeping, .user = job};
        job->ast = pipeline_run(job->ctx, pipeline, text, strlen(text));
        free(text);
    } else if (step == 2) {
        loom_kernel *twin = kernel_variant(job->ctx, job->seed + 5);
        job->schedule = tiled(loom_kernel_get_schedule(twin), 2 + job->seed);
        job->plan = loom_data_plan_append(loom_kernel_get_data_plan(job->kernel),
                                          loom_kernel_get_data_plan(twin));
        loom_kernel_free(twin);
    } else if (step == 3) {
        job->changed = loom_kernel_set_schedule(loom_kernel_copy(job->kernel),
                                                loom_schedule_copy(job->schedule));
    } else if (step < 4 + N_FINAL_STEPS) {
        take_final_step(job, job->order[step - 4]);
    }
    ck_assert_msg(loom_ctx_last_error(job->ctx) == loom_error_none, "seed %d, step %d: %s",
                  job->seed, step, loom_ctx_last_error_msg(job->ctx));
    return step < 4 + N_FINAL_STEPS;
}

static struct job job_for(loom_ctx *ctx, int seed)
{
    struct job job = {.ctx = ctx, .seed = seed, .rng = {(uint64_t)seed}, .log = "start"};
    for (int i = 0; i < N_FINAL_STEPS; i++) {
        const int place = rng_between(&job.rng, 0, i);
        job.order[i] = job.order[place];
        job.order[place] = i;
    }
    return job;
}

TEST(jobs_that_take_turns_print_what_they_print_alone)
{
    loom_ctx *ctx = loom_ctx_alloc();
    struct rng rng = {1};
    struct job jobs[N_JOBS];
    int n_started = 0;
    for (; n_started < N_JOBS; n_started++)
        jobs[n_started] = job_for(ctx, n_started);
    for (int n_running = N_JOBS; n_running > 0;) {
        struct job *job = &jobs[rng_below(&rng, n_running)];
        if (take_step(job))
            continue;
        struct job alone = job_for(loom_ctx_alloc(), job->seed);
        while (take_step(&alone))
            continue;
        finish_ctx(alone.ctx);
        ck_assert_msg(strcmp(job->log, alone.log) == 0, "seed %d prints other text", job->seed);
        texts_free(&alone.texts);
        texts_free(&job->texts);
        *job = n_started < scaled(40) ? job_for(ctx, n_started++) : jobs[--n_running];
    }
    finish_ctx(ctx);
}
