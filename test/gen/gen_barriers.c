/* Random trees whose work is shared among the threads t0 and t1, with barriers that all meet. */
#include <stdlib.h>
#include <string.h>

#include "support/harness.h"
#include "support/interpreter.h"
#include "support/pipeline.h"
#include "support/rng.h"
#include "support/verify.h"

enum { BATCHES = 4, DEFAULT_BATCH = 25, N_T0 = 4, N_T1 = 2 };

struct maker {
    struct rng rng;
    struct texts texts;
};

#define TEXT(...) text_of(&m->texts, __VA_ARGS__)

static const char *random_range(struct maker *m, const char *name)
{
    static const char *const starts[] = {"0", "0", "0", "1", "2", "m - 3", "-1"};
    static const char *const ends[] = {"n", "n", "n - 1", "m", "3", "n + 2", "0"};
    const char *start = RNG_PICK(&m->rng, starts);
    return TEXT("%s <= %s <= %s", start, name, RNG_PICK(&m->rng, ends));
}

static const char *random_domain(struct maker *m, const char *name, bool is_barrier)
{
    static const char *const conditions[] = {"n >= 4", "m <= 0",    "n >= m", "k mod 2 = 0",
                                             "k != 1", "i <= k",    "i >= k", "k - 2 <= i <= k + 2",
                                             "i >= 1", "k + i <= m"};
    const char *domain = TEXT("%s[k, i] : %s", name, random_range(m, "k"));
    domain = TEXT("%s and %s", domain,
                  is_barrier && rng_percent(&m->rng, 50) ? "i = 0" : random_range(m, "i"));
    while (rng_percent(&m->rng, 35))
        domain = TEXT("%s and %s", domain, RNG_PICK(&m->rng, conditions));
    return domain;
}

static const char *random_share(struct maker *m, const char *name)
{
    static const char *const shares[] = {"i = t0",
                                         "k = t0",
                                         "(i - t0) mod 4 = 0",
                                         "(k - t0) mod 4 = 0",
                                         "(k - t1) mod 2 = 0",
                                         "(k - t1) mod 2 = 0 and i = t0",
                                         "i = 2 t0 + t1",
                                         "t0 = 0 and t1 = 0",
                                         "t0 < n and 1 <= t0 < m",
                                         "2 t0 <= k <= 2 t0 + 1",
                                         "k <= t0 + 1",
                                         "k >= t0 and t1 = 1",
                                         "i = k + t0",
                                         "t0 >= k and i <= t1"};
    return TEXT("%s[k, i] : %s", name, RNG_PICK(&m->rng, shares));
}

static const char *random_band(struct maker *m, const char *const *names, int n, const char *x)
{
    static const char *const types[] = {"atomic", "separate"};
    const char *member = "";
    const int factor = rng_percent(&m->rng, 20) ? 2 : 1;
    const bool is_tiled = rng_percent(&m->rng, 15);
    for (int s = 0; s < n; s++) {
        const char *value = TEXT("%d%s + %d", factor, x, rng_percent(&m->rng, 25));
        if (names[s][0] == 'S' && rng_percent(&m->rng, 10))
            value = TEXT("%s + t0", value);
        member = text_join(
            &m->texts, member, "; ",
            TEXT(is_tiled ? "%s[k, i] -> [floor((%s) / 3)]" : "%s[k, i] -> [%s]", names[s], value));
    }
    const char *band = TEXT("schedule: \"[t0] -> [{ %s }]\"", member);
    if (rng_percent(&m->rng, 30))
        band = TEXT("%s, options: \"{ %s[0] }\"", band, RNG_PICK(&m->rng, types));
    else if (x[0] == 'k' && rng_percent(&m->rng, 15))
        band = TEXT("%s, options: \"[n] -> { isolate[[] -> [x]] : 1 <= x < n - 1 }\"", band);
    return band;
}

/* The threads' shares are given above the bands, or below them. */
static const char *random_tree(struct maker *m)
{
    static const char *const work[] = {"S0", "S1", "S2"};
    static const char *const barriers[] = {"sync0", "sync1"};
    const char *names[5];
    int n = 0;
    for (int i = rng_between(&m->rng, 1, 3); i-- > 0;)
        names[n++] = work[i];
    for (int i = rng_between(&m->rng, 1, 2); i-- > 0; n++) {
        const int at = rng_between(&m->rng, 0, n);
        names[n] = at < n ? names[at] : barriers[i];
        names[at] = barriers[i];
    }
    const char *domain = "", *early = "", *late = "";
    for (int s = 0; s < n; s++) {
        const bool is_barrier = names[s][0] == 's';
        const bool is_early = !is_barrier && rng_percent(&m->rng, 50);
        const char *all = TEXT("%s[k, i]", names[s]);
        const char *share = is_barrier ? all : random_share(m, names[s]);
        domain = text_join(&m->texts, domain, "; ", random_domain(m, names[s], is_barrier));
        early = text_join(&m->texts, early, "; ", is_early ? share : all);
        late = text_join(
            &m->texts, late, ", ",
            TEXT("{ filter: \"{ %s }\", child: { filter: \"[n, m, t0, t1] -> { %s }\" } }", all,
                 is_early ? all : share));
    }
    const char *tree = TEXT("{ sequence: [ %s ] }", late);
    if (rng_percent(&m->rng, 50))
        tree = TEXT("{ %s, child: %s }", random_band(m, names, n, "i"), tree);
    if (rng_percent(&m->rng, 20))
        tree = TEXT("{ mark: \"body\", child: %s }", tree);
    if (rng_percent(&m->rng, 90))
        tree = TEXT("{ %s, child: %s }", random_band(m, names, n, "k"), tree);
    return TEXT("{ domain: \"[n, m] -> { %s }\", child: { "
                "context: \"[t0, t1] -> { [] : 0 <= t0 < %d and 0 <= t1 < %d }\", child: { "
                "filter: \"[n, m, t0, t1] -> { %s }\", child: %s } } }\n",
                domain, N_T0, N_T1, early, tree);
}

/* Gives each copy of a barrier a name of its own. */
static loom_ast_node *name_copy(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct maker *m = user;
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
    SCOPED_EXPR function = loom_ast_expr_op_get_arg(call, 0);
    if (expr_name(function)[0] != 's')
        return node;
    loom_ast_node_free(node);
    loom_id *name = loom_id_alloc(ctx, TEXT("sync_%zu", m->texts.n), NULL);
    return loom_ast_node_user_from_expr(
        loom_ast_expr_set_op_arg(loom_ast_expr_copy(call), 0, loom_ast_expr_from_id(name)));
}

static loom_ast_build *with_named_copies(loom_ast_build *build, void *user)
{
    return loom_ast_build_set_at_each_domain(with_curious_callbacks(build, NULL), name_copy, user);
}

static const char *barriers_met(struct maker *m, loom_ast_node *ast, const struct params *params)
{
    struct trace trace = {0};
    const char *fault = interpret(ast, params, 64, &trace, &m->texts);
    ck_assert_msg(!fault, "%s", fault);
    const char *met = "";
    for (const struct call *call = trace.calls; call < trace.calls + trace.n; call++)
        if (call->name[0] == 's')
            met = TEXT("%s %s(%d, %d)", met, call->name, (int)call->args[0], (int)call->args[1]);
    free(trace.calls);
    return met;
}

/* Takes expr. */
static bool uses_thread(loom_ast_expr *expr)
{
    char *code = loom_ast_expr_to_C_str(expr);
    const bool uses = strstr(code, "t0") || strstr(code, "t1");
    free(code);
    loom_ast_expr_free(expr);
    return uses;
}

/* Takes node. Whether a barrier stands in a loop or test that uses a thread's number. */
static bool diverges(loom_ast_node *node, bool is_divergent)
{
    SCOPED_NODE held = node;
    if (!node)
        return false;
    switch (loom_ast_node_get_type(held)) {
    case loom_ast_node_for:
        return diverges(loom_ast_node_for_get_body(node),
                        is_divergent || uses_thread(loom_ast_node_for_get_init(node)) ||
                            uses_thread(loom_ast_node_for_get_cond(node)));
    case loom_ast_node_if:
        is_divergent |= uses_thread(loom_ast_node_if_get_cond(node));
        return diverges(loom_ast_node_if_get_then_node(node), is_divergent) ||
               diverges(loom_ast_node_if_get_else_node(node), is_divergent);
    case loom_ast_node_mark:
        return diverges(loom_ast_node_mark_get_node(node), is_divergent);
    case loom_ast_node_block: {
        loom_ast_node_list *children = loom_ast_node_block_get_children(node);
        bool found = false;
        for (int i = 0; i < loom_ast_node_list_size(children); i++)
            found |= diverges(loom_ast_node_list_get_at(children, i), is_divergent);
        loom_ast_node_list_free(children);
        return found;
    }
    default: {
        SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
        SCOPED_EXPR function = loom_ast_expr_op_get_arg(call, 0);
        return is_divergent && expr_name(function)[0] == 's';
    }
    }
}

/* Returns the number of runs that met a barrier. */
static int check_tree(struct maker *m, const char *text, enum loom_favor favor)
{
    static const int sizes[][2] = {{1, 5}, {2, 0}, {5, 3}, {7, 7}};
    loom_ctx *ctx = loom_ctx_alloc();
    loom_options_set_ast_build_favor(ctx, (int)favor);
    loom_ast_node *ast = pipeline_run(ctx, (struct pipeline){.setup = with_named_copies, .user = m},
                                      text, strlen(text));
    ck_assert_msg(ast, "%s in\n%s", loom_ctx_last_error_msg(ctx), text);
    ck_assert_msg(!diverges(loom_ast_node_copy(ast), false), "a barrier diverges in\n%s", text);
    int busy = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        struct params params = {4, {"n", "m", "t0", "t1"}, {sizes[i][0], sizes[i][1], 0, 0}};
        const char *first = barriers_met(m, ast, &params);
        busy += first[0] != '\0';
        for (int thread = 1; thread < N_T0 * N_T1; thread++) {
            params.values[2] = thread % N_T0;
            params.values[3] = thread / N_T0;
            ck_assert_msg(strcmp(barriers_met(m, ast, &params), first) == 0,
                          "thread %d meets other barriers in\n%s", thread, text);
        }
    }
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    struct verification v = {0};
    const char *fault = verify_text(&v, TEXT("# options: favor=%d\n%s", (int)favor, text));
    ck_assert_msg(!fault, "%s in\n%s", fault, text);
    texts_free(&v.texts);
    texts_free(&m->texts);
    return busy;
}

TEST_RANGE(all_threads_meet_the_same_barriers, 0, BATCHES)
{
    const char *seeds = getenv("POLYLOOM_BARRIER_TREES");
    const int batch = seeds ? (int)strtol(seeds, NULL, 10) / BATCHES : DEFAULT_BATCH;
    int busy = 0;
    for (int seed = _i * batch; seed < (_i + 1) * batch; seed++) {
        struct maker m = {.rng = {(uint64_t)seed}};
        /* Each favor lets other candidates of the cost model win. */
        busy += check_tree(&m, random_tree(&m), (enum loom_favor)(seed % 3));
    }
    ck_assert_int_gt(busy, batch);
}

static const char *const BANDS[] = {
    /* An invariant test of t0 that is worth a copy of the loop. */
    "filter: \"{ S[k, i]; sync[k, i] }\", child: { schedule: \"[{ S[k, i] -> [k]; sync[k, i] -> "
    "[k] }]\", child: { filter: \"[t0] -> { S[k, i] : i = t0; sync[k, i] }\" } }",
    /* Slices that would start at t0. */
    "filter: \"[t0] -> { S[k, i] : t0 <= k <= t0 + 1; sync[k, i] }\", child: { schedule: "
    "\"[{ S[k, i] -> [k]; sync[k, i] -> [k] }]\", options: \"{ unroll[0] }\" }",
    /* A barrier that an extension adds. */
    "schedule: \"[{ S[k, i] -> [k]; sync[k, i] -> [k] }]\", child: { extension: \"{ [k] -> "
    "sync_more[k, 0] }\", child: { filter: \"[t0] -> { S[k, i] : i = t0; sync[k, i]; "
    "sync_more[k, i] }\" } }"};

TEST_RANGE(barriers_stay_whole, 0, sizeof BANDS / sizeof *BANDS)
{
    struct maker m = {0};
    const char *text = text_of(
        &m.texts,
        "{ domain: \"[n, m] -> { S[k, i] : 0 <= k < n and 1 <= i < m and k - 9 <= i <= k + 9; "
        "sync[k, 0] : 0 <= k < n and k < 5 }\", child: { context: \"[t0, t1] -> { [] : 0 <= t0 < "
        "32 and "
        "0 <= t1 < 2 }\", child: { %s } } }\n",
        BANDS[_i]);
    ck_assert_int_gt(check_tree(&m, text, loom_favor_speed), 0);
}
