/* What the builds of callbacks say about random schedules, against what the code does. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/api_set_checks.h"
#include "support/ast_maker.h"
#include "support/interpreter.h"
#include "support/pipeline.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { BATCHES = 4, BATCH = 25 };

struct trial {
    int seed;
    char *text;
    struct draw draw;
    struct oracle *oracle;
    struct place *places;
    size_t n_places;
    size_t *checks; /* how many comparisons of some weight were made */
};

/* A build that a callback kept, and what was asked there. */
struct place {
    loom_ast_build *build;
    loom_set *answers;
};

static void each_trial(int batch, void (*check)(struct trial *trial))
{
    const char *factor = getenv("LOOM_TEST_FACTOR");
    const int end = BATCHES * BATCH * (factor ? (int)strtol(factor, NULL, 10) : 1);
    size_t checks = 0;

    for (int seed = batch; seed < end; seed += BATCHES) {
        struct trial t = {.seed = seed,
                          .text = random_input((uint64_t)seed),
                          .draw = {.rng = {(uint64_t)seed}, .spice = 20},
                          .checks = &checks};
        struct input input = input_split(t.text);
        t.oracle = oracle_new(&input);
        set_options_from_text(ast_ctx(), t.text);
        check(&t);
        for (size_t i = 0; i < t.n_places; i++) {
            loom_ast_build_free(t.places[i].build);
            loom_set_free(t.places[i].answers);
        }
        ast_ctx_close();
        oracle_free(t.oracle);
        input_free(&input);
        texts_free(&t.draw.texts);
        free(t.places);
        free(t.text);
    }
    ck_assert_uint_gt(checks, BATCH);
}

static loom_ast_node *generate(struct trial *t, build_setup *setup)
{
    loom_ast_node *ast = pipeline_run(ast_ctx(), (struct pipeline){.setup = setup, .user = t},
                                      t->text, strlen(t->text));
    ck_assert_msg(ast, "seed %d: %s", t->seed, loom_ctx_last_error_msg(ast_ctx()));
    return ast;
}

static void expect_right_code(struct trial *t, loom_ast_node *ast)
{
    struct verification v = {0};
    const char *fault = verify_ast(&v, ast, t->text);
    ck_assert_msg(!fault, "seed %d: %s", t->seed, fault);
    *t->checks += v.instances;
    texts_free(&v.texts);
    loom_ast_node_free(ast);
}

/* Runs the code for new values of the parameters, if there are any. The caller frees the calls. */
static struct trace run(struct trial *t, loom_ast_node *ast)
{
    struct trace trace = {0};
    if (oracle_choose(t->oracle, &t->draw.rng, (struct range){-1, 5, true})) {
        const char *fault = interpret(ast, oracle_params(t->oracle), 64, &trace, &t->draw.texts);
        ck_assert_msg(!fault, "seed %d: %s", t->seed, fault);
    }
    return trace;
}

static loom_stat note_size(const loom_rows *rows, void *size)
{
    *(int *)size = (int)rows->out->n;
    return loom_stat_ok;
}

static int count_loops(loom_ast_build *build)
{
    int n = 0;
    loom_set *space = loom_ast_build_get_schedule_space(build);
    loom_set_foreach_rows(space, note_size, &n);
    loom_set_free(space);
    return n;
}

static const char *coordinates(struct draw *d, const char *prefix, int n)
{
    const char *list = "";
    for (int i = 0; i < n; i++)
        list = text_join(&d->texts, list, ", ", TEXT(d, "%s%d", prefix, i));
    return list;
}

/* ---- Leaves made by nested generation ---- */

static loom_ast_node *finish_leaf(loom_ast_build *build, void *user)
{
    struct draw *d = &((struct trial *)user)->draw;
    const char *outer = coordinates(d, "x", count_loops(build));
    loom_union_map *embed =
        loom_union_map_read_from_str(ast_ctx(), TEXT(d, "{ [%s] -> [[%s] -> []] }", outer, outer));
    loom_ast_node *node = loom_ast_build_node_from_schedule_map(
        build, loom_union_map_apply_range(loom_ast_build_get_schedule(build), embed));
    loom_ast_build_free(build);
    return node;
}

static loom_ast_build *with_nested_leaves(loom_ast_build *build, void *trial)
{
    return loom_ast_build_set_create_leaf(build, finish_leaf, trial);
}

static void check_nested(struct trial *t)
{
    expect_right_code(t, generate(t, with_nested_leaves));
}

TEST_RANGE(nested_generation_completes_the_code, 0, BATCHES)
{
    each_trial(_i, check_nested);
}

/* ---- Calls written after generation has ended ---- */

static void release_build(void *build)
{
    loom_ast_build_free(build);
}

static loom_ast_node *keep_build(loom_ast_node *node, loom_ast_build *build, void *user)
{
    (void)user;
    loom_ast_node_free(node);
    loom_id *kept = loom_id_alloc(ast_ctx(), NULL, loom_ast_build_copy(build));
    return loom_ast_node_set_annotation(a_statement("later"),
                                        loom_id_set_free_user(kept, release_build));
}

static loom_ast_build *with_kept_builds(loom_ast_build *build, void *user)
{
    return loom_ast_build_set_at_each_domain(with_curious_callbacks(build, user), keep_build, user);
}

static loom_ast_node *write_call(loom_ast_node *node, void *user)
{
    (void)user;
    if (loom_ast_node_get_type(node) != loom_ast_node_user)
        return node;
    loom_id *kept = loom_ast_node_get_annotation(node);
    loom_ast_build *build = loom_id_get_user(kept);
    loom_ast_expr *call =
        loom_ast_build_call_from_pw_multi_aff(build, loom_ast_build_get_instance(build));
    loom_id_free(kept);
    loom_ast_node_free(node);
    return loom_ast_node_user_from_expr(call);
}

static void check_late_calls(struct trial *t)
{
    expect_right_code(
        t, loom_ast_node_map_descendant_bottom_up(generate(t, with_kept_builds), write_call, NULL));
}

TEST_RANGE(kept_builds_give_the_instance, 0, BATCHES)
{
    each_trial(_i, check_late_calls);
}

/* ---- Expressions ---- */

static const char *random_function(struct draw *d, const struct names *vars,
                                   const struct names *params, int depth)
{
    const int kind = depth == 0 ? 0 : between(d, 0, 4);
    if (kind == 0)
        return random_expr(d, vars, params);
    const char *a = random_function(d, vars, params, depth - 1);
    const char *b = random_function(d, vars, params, between(d, 0, depth - 1));
    if (kind == 1)
        return TEXT(d, "(%s ? %s : %s)", random_condition(d, vars, params), a, b);
    return TEXT(d, "%s(%s, %s)", chance(d, 50) ? "min" : "max", a, b);
}

/* Two parameters that no input has, so that they take every sign. */
static const struct names free_params = {2, {"u", "w"}};
enum { MAX_PROBED_LOOPS = 6, N_ANSWERS = 4 };

/* Becomes probe(place, a condition, a value, two indices), to which the iterators are added. */
static loom_ast_node *write_probe(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct trial *t = user;
    struct draw *d = &t->draw;
    const int n = count_loops(build);
    loom_ast_node_free(node);
    if (n > MAX_PROBED_LOOPS || t->n_places >= 6)
        return a_block(0, NULL);

    const struct names loops = numbered(d, "x", 0, n);
    const struct names *vars = n > 0 ? &loops : &free_params;
    const char *x = listed(d, &loops), *condition = random_condition(d, vars, &free_params);
    const char *f[3];
    for (int i = 0; i < 3; i++)
        f[i] = random_function(d, vars, &free_params, 2 - i);
    const char *answers = TEXT(d,
                               "{ [u, w, holds, f0, f1, f2%s%s] : "
                               "holds = (%s ? 1 : 0) and f0 = %s and f1 = %s and f2 = %s }",
                               n ? ", " : "", x, condition, f[0], f[1], f[2]);
    APPEND(t->places, t->n_places, {NULL, loom_set_read_from_str(ast_ctx(), answers)});

    loom_options_set_ast_build_detect_min_max(ast_ctx(), chance(d, 60));
    loom_set *set =
        loom_set_read_from_str(ast_ctx(), TEXT(d, "[u, w] -> { [%s] : %s }", x, condition));
    loom_pw_aff *value =
        loom_pw_aff_read_from_str(ast_ctx(), TEXT(d, "[u, w] -> { [%s] -> [(%s)] }", x, f[0]));
    loom_pw_aff *element = loom_pw_aff_read_from_str(
        ast_ctx(), TEXT(d, "[u, w] -> { [%s] -> M[(%s), (%s)] }", x, f[1], f[2]));
    SCOPED_EXPR access = loom_ast_build_access_from_pw_multi_aff(build, element);
    return loom_ast_node_user_from_expr(
        OP(call, a_name("probe"), an_int((int64_t)t->n_places - 1), a_name("u"), a_name("w"),
           loom_ast_build_expr_from_set(build, set), loom_ast_build_expr_from_pw_aff(build, value),
           loom_ast_expr_op_get_arg(access, 1), loom_ast_expr_op_get_arg(access, 2)));
}

/* Inner loops come first, so each iterator goes in ahead of those that are there. */
static loom_ast_node *add_iterator(loom_ast_node *node, void *iterator)
{
    if (loom_ast_node_get_type(node) != loom_ast_node_user)
        return node;
    SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
    loom_ast_expr_list *args = loom_ast_expr_list_alloc(ast_ctx(), 0);
    for (int i = 1; i < loom_ast_expr_op_get_n_arg(call); i++)
        args = loom_ast_expr_list_add(args, loom_ast_expr_op_get_arg(call, i));
    args = loom_ast_expr_list_insert(args, 1 + free_params.n + N_ANSWERS,
                                     loom_ast_expr_copy(iterator));
    loom_ast_node_free(node);
    return loom_ast_node_user_from_expr(loom_ast_expr_call(a_name("probe"), args));
}

static loom_ast_node *show_iterator(loom_ast_node *loop, loom_ast_build *build, void *user)
{
    (void)build;
    (void)user;
    SCOPED_EXPR iterator = loom_ast_node_for_get_iterator(loop);
    return loom_ast_node_map_descendant_bottom_up(loop, add_iterator, iterator);
}

static loom_ast_build *with_probes(loom_ast_build *build, void *trial)
{
    build = loom_ast_build_set_at_each_domain(build, write_probe, trial);
    return loom_ast_build_set_after_each_for(build, show_iterator, trial);
}

static loom_ast_node *loop_over(const char *name, int first, int step, loom_ast_node *body)
{
    return loom_ast_node_alloc_for(an_id(name), an_int(first), OP(le, a_name(name), an_int(4)),
                                   an_int(step), body);
}

static void check_expressions(struct trial *t)
{
    SCOPED_NODE ast = loop_over("u", -3, 3, loop_over("w", -1, 5, generate(t, with_probes)));
    const struct trace trace = run(t, ast);
    for (size_t i = 0; i < trace.n; i += 1 + trace.n / 100) {
        const int64_t *args = trace.calls[i].args;
        ck_assert_msg(set_contains(t->places[args[0]].answers, args + 1),
                      "seed %d: a wrong value at place %d", t->seed, (int)args[0]);
        ++*t->checks;
    }
    free(trace.calls);
}

TEST_RANGE(expressions_have_the_right_values, 0, BATCHES)
{
    each_trial(_i, check_expressions);
}

/* ---- Carried dependences ---- */

static loom_ast_node *event(const char *name, size_t loop)
{
    return loom_ast_node_user_from_expr(OP(call, a_name(name), an_int((int64_t)loop)));
}

/* The trace shows where each loop starts, goes on, and ends. */
static loom_ast_node *show_iterations(loom_ast_node *node, loom_ast_build *build, void *user)
{
    struct trial *t = user;
    const size_t k = t->n_places;
    SCOPED_NODE loop = node;
    SCOPED_EXPR iterator = loom_ast_node_for_get_iterator(loop);
    APPEND(t->places, t->n_places, {loom_ast_build_copy(build), NULL});
    return BLOCK(
        loom_ast_node_alloc_for(loom_ast_expr_id_get_id(iterator), loom_ast_node_for_get_init(loop),
                                loom_ast_node_for_get_cond(loop), loom_ast_node_for_get_inc(loop),
                                BLOCK(event("+", k), loom_ast_node_for_get_body(loop))),
        event("-", k));
}

static loom_ast_build *with_visible_iterations(loom_ast_build *build, void *trial)
{
    return loom_ast_build_set_after_each_for(build, show_iterations, trial);
}

static bool is_event(const struct call *call)
{
    return *call->name == '+' || *call->name == '-';
}

/* Instances agree with the model in the coordinates that the mask selects. */
struct pattern {
    const struct call *model;
    uint64_t mask;
};

static bool matches(struct pattern pattern, const struct call *call)
{
    bool agrees = strcmp(pattern.model->name, call->name) == 0;
    for (int i = 0; agrees && i < call->n_args; i++)
        agrees = !(pattern.mask >> i & 1) || call->args[i] == pattern.model->args[i];
    return agrees;
}

static const char *pattern_text(struct draw *d, struct pattern pattern)
{
    const char *list = "";
    for (int i = 0; i < pattern.model->n_args; i++)
        list = text_join(&d->texts, list, ", ",
                         pattern.mask >> i & 1 ? TEXT(d, "%" PRId64, pattern.model->args[i]) : "*");
    return TEXT(d, "%s[%s]", pattern.model->name, list);
}

static bool is_carried(const struct trace *trace, size_t loop, const struct pattern ends[2])
{
    bool is_inside = false, earlier[2] = {false, false}, now[2] = {false, false};
    for (const struct call *call = trace->calls; call < trace->calls + trace->n; call++) {
        const bool is_ours = is_event(call) && call->args[0] == (int64_t)loop;
        is_inside = is_ours ? *call->name == '+' : is_inside;
        for (int k = 0; k < 2; k++) {
            if (is_ours) {
                earlier[k] = is_inside && (earlier[k] || now[k]);
                now[k] = false;
            } else if (is_inside && matches(ends[k], call)) {
                now[k] = true;
            }
        }
        if ((now[0] && earlier[1]) || (now[1] && earlier[0]))
            return true;
    }
    return false;
}

static loom_union_map *between_patterns(struct trial *t, const struct pattern ends[2])
{
    const struct params *params = oracle_params(t->oracle);
    struct draw *d = &t->draw;
    const char *values = "";
    for (int i = 0; i < params->n; i++)
        values = text_join(&d->texts, values, ", ",
                           TEXT(d, "%s = %" PRId64, params->names[i], params->values[i]));
    return loom_union_map_read_from_str(ast_ctx(),
                                        TEXT(d, "[%s] -> { %s -> %s }", values,
                                             pattern_text(d, ends[0]), pattern_text(d, ends[1])));
}

static void check_carries(struct trial *t)
{
    /* These nodes change the instances below a loop, which its build does not see. */
    if (strstr(t->text, "extension:") || strstr(t->text, "expansion:") ||
        strstr(t->text, "guard:") || strstr(t->text, "context:"))
        return;
    SCOPED_NODE ast = generate(t, with_visible_iterations);
    const struct trace trace = run(t, ast);
    for (int round = 0; trace.n > 0 && round < 30; round++) {
        struct pattern ends[2];
        size_t at = (size_t)between(&t->draw, 0, (int)trace.n - 1);
        for (int k = 0; k < 2; k++) {
            at = (at + (size_t)between(&t->draw, 0, 8)) % trace.n;
            ends[k] = (struct pattern){&trace.calls[at],
                                       chance(&t->draw, 60) ? UINT64_MAX : rng_next(&t->draw.rng)};
        }
        if (is_event(ends[0].model) || is_event(ends[1].model))
            continue;
        loom_union_map *pairs = between_patterns(t, ends);
        for (size_t loop = 0; loop < t->n_places; loop++) {
            const bool expected = is_carried(&trace, loop, ends);
            ck_assert_msg(loom_ast_build_loop_carries(t->places[loop].build, pairs) == expected,
                          "seed %d: loop %zu, %s: not %d", t->seed, loop,
                          loom_union_map_to_str(pairs), expected);
            *t->checks += expected;
        }
        loom_union_map_free(pairs);
    }
    free(trace.calls);
}

TEST_RANGE(loops_carry_what_brute_force_finds, 0, BATCHES)
{
    each_trial(_i, check_carries);
}
