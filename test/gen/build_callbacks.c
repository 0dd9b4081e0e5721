/* The callbacks and the queries of a build, on examples whose answers are known. */
#include <stdlib.h>
#include <string.h>

#include "support/api_set_checks.h"
#include "support/ast_maker.h"
#include "support/interpreter.h"
#include "support/pipeline.h"

static const char tree[] =
    "domain: \"[n] -> { A[i, j] : 0 <= i < n and 0 <= j < 4; B[i] : 0 <= i < n and i != 2 }\"\n"
    "child:\n"
    "  mark: outer\n"
    "  child:\n"
    "    schedule: \"[{ A[i, j] -> [7]; B[i] -> [7] }, { A[i, j] -> [i]; B[i] -> [i] }]\"\n"
    "    coincident: [0, 1]\n"
    "    child:\n"
    "      sequence:\n"
    "      - filter: \"{ A[i, j] }\"\n"
    "        child: { mark: inner, child: { schedule: \"[{ A[i, j] -> [j] }]\" } }\n"
    "      - filter: \"{ B[i] }\"\n";

static loom_set *a_set(const char *text)
{
    return loom_set_read_from_str(ast_ctx(), text);
}

static loom_union_map *a_map(const char *text)
{
    return loom_union_map_read_from_str(ast_ctx(), text);
}

static loom_pw_aff *a_function(const char *text)
{
    return loom_pw_aff_read_from_str(ast_ctx(), text);
}

static loom_id_list *letters(const char *names)
{
    loom_id_list *list = loom_id_list_alloc(ast_ctx(), 0);
    for (; *names; names++)
        list = loom_id_list_add(list, an_id((char[]){*names, 0}));
    return list;
}

/* Takes the build. */
static loom_ast_node *from_map(loom_ast_build *build, const char *schedule)
{
    loom_ast_node *ast = loom_ast_build_node_from_schedule_map(build, a_map(schedule));
    loom_ast_build_free(build);
    return ast;
}

enum { MAX_EVENTS = 16 };

/* Each callback adds a letter and keeps its build. */
struct diary {
    char events[MAX_EVENTS];
    loom_ast_build *builds[MAX_EVENTS];
    int n, failing_event; /* counted from 1 */
    int live_annotations;
    bool has_custom_leaves;
};

static bool note(struct diary *diary, char event, loom_ast_build *build)
{
    diary->events[diary->n] = event;
    diary->builds[diary->n++] = loom_ast_build_copy(build);
    return diary->n != diary->failing_event;
}

static void count_death(void *diary)
{
    ((struct diary *)diary)->live_annotations--;
}

static loom_id *before_for(loom_ast_build *build, void *user)
{
    struct diary *diary = user;
    if (!note(diary, '(', build))
        return NULL;
    diary->live_annotations++;
    return loom_id_set_free_user(loom_id_alloc(ast_ctx(), diary->events, diary), count_death);
}

static loom_ast_node *after_for(loom_ast_node *node, loom_ast_build *build, void *diary)
{
    if (!note(diary, ')', build))
        return loom_ast_node_free(node);
    return loom_ast_node_alloc_mark(loom_ast_node_get_annotation(node), node);
}

static loom_stat before_mark(loom_id *mark, loom_ast_build *build, void *diary)
{
    return note(diary, *loom_id_get_name(mark), build) ? loom_stat_ok : loom_stat_error;
}

static loom_ast_node *after_mark(loom_ast_node *node, loom_ast_build *build, void *diary)
{
    SCOPED_NODE mark = node;
    return note(diary, '.', build) ? loom_ast_node_mark_get_node(mark) : NULL;
}

static loom_ast_node *at_domain(loom_ast_node *node, loom_ast_build *build, void *diary)
{
    if (!note(diary, 'S', build))
        return loom_ast_node_free(node);
    return loom_ast_node_alloc_if(a_name("on"), node);
}

static loom_ast_node *at_leaf(loom_ast_build *build, void *diary)
{
    loom_ast_node *node = note(diary, 'L', build) ? a_statement("leaf") : NULL;
    loom_ast_build_free(build);
    return node;
}

static loom_ast_build *with_diary(loom_ast_build *build, void *user)
{
    const struct diary *diary = user;
    build = loom_ast_build_set_before_each_for(build, before_for, user);
    build = loom_ast_build_set_after_each_for(build, after_for, user);
    build = loom_ast_build_set_before_each_mark(build, before_mark, user);
    build = loom_ast_build_set_after_each_mark(build, after_mark, user);
    build = loom_ast_build_set_at_each_domain(build, at_domain, user);
    return diary->has_custom_leaves ? loom_ast_build_set_create_leaf(build, at_leaf, user) : build;
}

static loom_ast_node *generate(struct diary *diary)
{
    return pipeline_run(ast_ctx(), (struct pipeline){.setup = with_diary, .user = diary}, tree,
                        strlen(tree));
}

static void close_diary(struct diary *diary)
{
    for (int i = 0; i < diary->n; i++)
        loom_ast_build_free(diary->builds[i]);
    ck_assert_int_eq(diary->live_annotations, 0);
    ast_ctx_close();
}

/* The positions in "o(i(S).S)." */
enum { OUTER_MARK, OUTER_LOOP, INNER_MARK, INNER_LOOP, CALL_A, CALL_B = 7, N_EVENTS = 10 };

TEST(callbacks_run_in_order_and_replace_nodes)
{
    struct diary diary = {0};
    loom_ast_node *ast = generate(&diary);
    ck_assert_str_eq(diary.events, "o(i(S).S).");
    ck_assert_int_eq(diary.live_annotations, 2);
    expect_node(ast, "// o(\n"
                     "for (int c1 = 0; c1 < n; c1 += 1) {\n"
                     "  // o(i(\n"
                     "  for (int c2 = 0; c2 <= 3; c2 += 1)\n"
                     "    if (on)\n"
                     "      A(c1, c2);\n"
                     "  if (c1 != 2)\n"
                     "    if (on)\n"
                     "      B(c1);\n"
                     "}\n");
    ck_assert_int_eq(diary.live_annotations, 0);
    close_diary(&diary);
}

TEST(create_leaf_replaces_the_call_and_its_guard)
{
    struct diary diary = {.has_custom_leaves = true};
    char *code = NULL;
    {
        SCOPED_NODE ast = generate(&diary);
        code = loom_ast_node_to_C_str(ast);
    }
    ck_assert_str_eq(diary.events, "o(i(L).L).");
    ck_assert_msg(strstr(code, "leaf();\n  leaf();\n}"), "%s", code);
    free(code);
    /* Its build has no callbacks. */
    expect_node(from_map(loom_ast_build_copy(diary.builds[CALL_B]), "{ T[i] -> [[i] -> []] }"),
                "T(c1);\n");
    ck_assert_int_eq(diary.n, N_EVENTS);
    close_diary(&diary);
}

TEST_RANGE(any_callback_may_fail, 0, 2 * N_EVENTS)
{
    struct diary diary = {.failing_event = 1 + _i / 2, .has_custom_leaves = _i % 2};
    /* An earlier error must not pass for the cause. */
    ck_assert_ptr_null(a_set("{"));
    ck_assert_ptr_null(generate(&diary));
    ck_assert_int_eq(diary.n, diary.failing_event);
    expect_ast_error(loom_error_callback, "a callback failed");
    close_diary(&diary);
}

static loom_ast_node *misuse(loom_ast_node *node, loom_ast_build *build, void *user)
{
    (void)user;
    loom_ast_node_free(node);
    return loom_ast_node_user_from_expr(loom_ast_build_expr_from_set(build, a_set("{ [a, b] }")));
}

TEST(the_error_inside_a_callback_is_kept)
{
    loom_ast_build *build = loom_ast_build_alloc(ast_ctx());
    build = loom_ast_build_set_at_each_domain(build, misuse, NULL);
    ck_assert_ptr_null(from_map(build, "{ S[i] -> [i] : 0 <= i < 9 }"));
    expect_ast_error(loom_error_invalid, "expected a tuple of 1 iterators");
    ast_ctx_close();
}

TEST(kept_builds_know_their_place)
{
    struct diary diary = {0};
    loom_ast_node_free(generate(&diary));
    loom_ast_build *const *at = diary.builds;

    assert_set_is(loom_ast_build_get_schedule_space(at[OUTER_MARK]), "{ [] }");
    assert_set_is(loom_ast_build_get_schedule_space(at[INNER_MARK]), "{ [a] }");
    assert_set_is(loom_ast_build_get_schedule_space(at[INNER_LOOP]), "{ [a, b] }");
    loom_id_list *iterators = loom_ast_build_get_iterators(at[INNER_LOOP]);
    ck_assert_int_eq(loom_id_list_size(iterators), 2);
    expect_expr(loom_ast_expr_from_id(loom_id_list_get_at(iterators, 0)), "c1");
    expect_expr(loom_ast_expr_from_id(loom_id_list_get_at(iterators, 1)), "c2");
    loom_id_list_free(iterators);
    assert_map_is(loom_ast_build_get_schedule(at[OUTER_LOOP]),
                  "[n] -> { A[i, 0:3] -> [i] : 0 <= i < n; B[i] -> [i] : 0 <= i < n and i != 2 }");
    assert_map_is(loom_ast_build_get_schedule(at[INNER_MARK]),
                  "[n] -> { A[i, 0:3] -> [i] : 0 <= i < n }");
    assert_map_is(loom_ast_build_get_schedule(at[CALL_B]),
                  "[n] -> { B[i] -> [i] : 0 <= i < n and i != 2 }");
    assert_map_is(loom_union_map_from_pw_aff(loom_ast_build_get_instance(at[CALL_A])),
                  "{ [a, b] -> A[a, b] }");
    ck_assert_ptr_null(loom_ast_build_get_instance(at[OUTER_LOOP]));
    expect_ast_error(loom_error_invalid, "one statement instance");
    ck_assert_ptr_null(loom_ast_build_get_instance(at[INNER_MARK]));
    expect_ast_error(loom_error_invalid, "one statement instance");

    expect_expr(
        loom_ast_build_expr_from_set(at[CALL_B], a_set("[n] -> { [a] : a != 2 and n > 0 }")), "1");
    expect_expr(loom_ast_build_expr_from_set(at[CALL_A], a_set("{ [a, b] : b > 3 }")), "0");
    expect_expr(
        loom_ast_build_access_from_pw_multi_aff(
            at[CALL_A], loom_pw_aff_pullback(a_function("{ A[i, j] -> M[i // 2, j mod 4] }"),
                                             loom_ast_build_get_instance(at[CALL_A]))),
        "M[c1 / 2][c2]");
    close_diary(&diary);
}

TEST(a_loop_carries_what_crosses_its_iterations)
{
    static const struct {
        const char *dependences;
        loom_bool outer, inner;
    } cases[] = {
        {"{ A[i, j] -> A[i + 1, j] }", 1, 0}, {"{ A[i, j] -> A[i, j + 1] }", 0, 1},
        {"{ A[i, j] -> A[i, j + 4] }", 0, 0}, {"{ A[i, j] -> B[i] }", 0, 0},
        {"{ B[i] -> A[i - 1, 0] }", 1, 0},    {"{ B[2] -> A[i, j]; C[] -> B[i] }", 0, 0},
    };
    struct diary diary = {0};
    loom_ast_node_free(generate(&diary));
    for (int i = 0; i < COUNT(cases); i++) {
        loom_union_map *pairs = a_map(cases[i].dependences);
        ck_assert_int_eq(loom_ast_build_loop_carries(diary.builds[OUTER_LOOP], pairs),
                         cases[i].outer);
        ck_assert_int_eq(loom_ast_build_loop_carries(diary.builds[INNER_LOOP], pairs),
                         cases[i].inner);
        ck_assert_int_eq(loom_ast_build_loop_carries(diary.builds[OUTER_MARK], pairs),
                         loom_bool_error);
        expect_ast_error(loom_error_invalid, "not inside a loop");
        loom_union_map_free(pairs);
    }
    close_diary(&diary);
}

static loom_id *note_carries(loom_ast_build *build, void *user)
{
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    static const char *const dependences[] = {
        "{ U[i, j] -> U[i + 1, j] }", "{ U[i, j] -> U[i, j + 1] }", "{ G[i] -> G[i + 1] }",
        "{ E[i] -> U[i + 1, 0] }",    "{ E[i] -> U[i, 0] }",        "{ U[6, j] -> U[7, j] }"};
    char *answers = user;
    for (int i = 0; i < COUNT(dependences) && !answers[COUNT(dependences) - 1]; i++) {
        loom_union_map *pairs = loom_union_map_read_from_str(ctx, dependences[i]);
        answers[i] = (char)('0' + loom_ast_build_loop_carries(build, pairs));
        loom_union_map_free(pairs);
    }
    return loom_id_alloc(ctx, "loop", NULL);
}

TEST(a_loop_carries_what_the_nodes_below_it_run)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = loom_schedule_read_from_str(
        ctx,
        "{ domain: '{ G[0:9] }', child: { schedule: '[{ G[i] -> [i] }]', child: {"
        " guard: '{ [i] : i != 7 }', child: { contraction: '{ U[i, j] -> G[i] }',"
        " expansion: '{ G[i] -> U[i, 0:3] }', child: { extension: '{ [i] -> E[i] }' } } } } }");
    char answers[8] = "";
    loom_ast_build *build =
        loom_ast_build_set_before_each_for(loom_ast_build_alloc(ctx), note_carries, answers);
    loom_ast_node *ast = loom_ast_build_node_from_schedule(build, tree);
    ck_assert_msg(ast, "%s", loom_ctx_last_error_msg(ctx));
    ck_assert_str_eq(answers, "101100");
    loom_ast_node_free(ast);
    loom_ast_build_free(build);
    loom_ctx_free(ctx);
}

static void expect_bound(loom_ast_expr_list *bounds, const char *expected)
{
    ck_assert_int_eq(loom_ast_expr_list_size(bounds), 1);
    expect_expr(loom_ast_expr_list_get_at(bounds, 0), expected);
    loom_ast_expr_list_free(bounds);
}

static loom_bool check_loop(loom_ast_node *node, void *n_loops)
{
    if (loom_ast_node_get_type(node) != loom_ast_node_for)
        return loom_bool_true;
    const bool is_outer = ++*(int *)n_loops == 1;
    loom_val *trips = loom_ast_node_for_get_trip_count(node);
    ck_assert_int_eq(trips ? loom_val_get_num_si(trips) : -1, is_outer ? -1 : 4);
    ck_assert_int_eq(loom_ast_node_for_get_band_member(node), is_outer);
    ck_assert_int_eq(loom_ast_node_for_is_coincident(node), is_outer);
    expect_bound(loom_ast_node_for_get_lower_bounds(node), "0");
    expect_bound(loom_ast_node_for_get_upper_bounds(node), is_outer ? "n - 1" : "3");
    loom_val_free(trips);
    return loom_bool_true;
}

TEST(loops_describe_themselves)
{
    print_without_casts();
    int n_loops = 0;
    loom_ast_node *ast = pipeline_run(ast_ctx(), (struct pipeline){0}, tree, strlen(tree));
    ck_assert_int_eq(loom_ast_node_foreach_descendant_top_down(ast, check_loop, &n_loops), 0);
    ck_assert_int_eq(n_loops, 2);
    loom_ast_node_free(ast);
    ast = from_map(loom_ast_build_alloc(ast_ctx()), "{ S[0:5] -> [] }");
    ck_assert_int_eq(loom_ast_node_for_get_band_member(ast), -1);
    loom_ast_node_free(ast);
    ast_ctx_close();
}

TEST(restricting_leaves_other_holders_alone)
{
    static const char schedule[] = "[n] -> { S[] -> [0] : n > 0 }";
    loom_ast_build *wide_open = loom_ast_build_alloc(ast_ctx());
    loom_ast_build *narrow =
        loom_ast_build_restrict(loom_ast_build_copy(wide_open), a_set("[n] -> { : n > 5 }"));
    loom_ast_build *never =
        loom_ast_build_restrict(loom_ast_build_copy(narrow), a_set("[n] -> { : n < 5 }"));
    expect_node(from_map(narrow, schedule), "S();\n");
    expect_node(from_map(never, schedule), "{\n}\n");
    expect_node(from_map(wide_open, schedule), "if (n >= 1)\n  S();\n");

    loom_ast_build *inside = loom_ast_build_from_context(a_set("{ [a] : a >= 0 }"));
    inside = loom_ast_build_restrict(inside, a_set("{ [a] : a mod 2 = 0 }"));
    expect_node(from_map(loom_ast_build_copy(inside), "{ S[i] -> [[2i] -> []] : i >= 0 }"),
                "S(c0 / 2);\n");
    ck_assert_ptr_null(from_map(inside, "{ S[i] -> [i] }"));
    expect_ast_error(loom_error_invalid, "must have the range");
    ast_ctx_close();
}

static loom_ast_node *scan_row(loom_ast_build *build, void *names)
{
    if (names)
        build = loom_ast_build_set_iterators(build, letters(names));
    return from_map(build, "{ T[i, j] -> [[i] -> [j]] : 0 <= i <= 9 and 0 <= j <= i + 1 }");
}

static loom_ast_node *named(const char *outer, const char *inner)
{
    loom_ast_build *build = loom_ast_build_alloc(ast_ctx());
    build = loom_ast_build_set_iterators(build, letters(outer));
    build = loom_ast_build_set_create_leaf(build, scan_row, (void *)inner);
    return from_map(build, "[n] -> { S[i] -> [0, i, 0] : 0 <= i <= 9 }");
}

#define NEST(i, j)                                                                                 \
    "for (int " i " = 0; " i " <= 9; " i " += 1)\n  for (int " j " = 0; " j " <= " i " + 1; " j    \
    " += 1)\n    T(" i ", " j ");\n"

TEST(each_dimension_takes_one_iterator)
{
    expect_node(named("", NULL), NEST("c1", "c3"));
    expect_node(named("abcd", NULL), NEST("b", "d"));
    expect_node(named("ab", NULL), NEST("b", "c3"));
    expect_node(named("abcd", "x"), NEST("b", "x"));
    ck_assert_ptr_null(named("ab", "b"));
    expect_ast_error(loom_error_invalid, "the iterator 'b' has the name of an outer");
    ck_assert_ptr_null(named("an", NULL));
    expect_ast_error(loom_error_invalid, "the iterator 'n' has the name of a parameter");
    ast_ctx_close();
}

TEST(functions_become_values_accesses_and_calls)
{
    print_without_casts();
    loom_ast_build *build = loom_ast_build_from_context(a_set("[n, m] -> { : n >= 0 }"));
    static const char least[] = "[n, m] -> { [(min(n, m))] }";
    expect_expr(loom_ast_build_expr_from_pw_aff(build, a_function(least)), "min(n, m)");
    expect_expr(loom_ast_build_expr_from_pw_aff(build, a_function("[n] -> { [(max(n, 0))] }")),
                "n");
    loom_options_set_ast_build_detect_min_max(ast_ctx(), 0);
    expect_expr(loom_ast_build_expr_from_pw_aff(build, a_function(least)), "m >= n ? n : m");

    expect_expr(loom_ast_build_access_from_multi_pw_aff(
                    build, a_function("[n] -> { [] -> [[A[n] -> f[]] -> g[1, 2n]] }")),
                "A[n].f.g[1][2 * n]");
    expect_expr(loom_ast_build_access_from_pw_multi_aff(build, a_function("{ [] -> x[] }")), "x");
    expect_expr(loom_ast_build_call_from_multi_pw_aff(build, a_function("[n] -> { f[(n), (3)] }")),
                "f(n, 3)");
    ck_assert_ptr_null(loom_ast_build_expr_from_pw_aff(build, a_function("{ [] -> [1, 2] }")));
    expect_ast_error(loom_error_invalid, "one output");
    ck_assert_ptr_null(loom_ast_build_call_from_pw_multi_aff(build, a_function("{ [i] -> f[i] }")));
    expect_ast_error(loom_error_invalid, "expected a tuple of 0 iterators");
    loom_ast_build_free(build);
    ast_ctx_close();
}

TEST(ids_come_back_as_they_went_in)
{
    int payloads[2];
    loom_id *ids[] = {loom_id_alloc(ast_ctx(), "read", payloads),
                      loom_id_alloc(ast_ctx(), "read", payloads + 1)};
    const loom_tuple statements[] = {{.id = ids[0]}, {.id = ids[1]}}, time = {.n = 1};
    const loom_rows rows[] = {
        {.in = statements, .out = &time, .equalities = {1, (int64_t[]){0, 1}, NULL}},
        {.in = statements + 1, .out = &time, .equalities = {1, (int64_t[]){-1, 1}, NULL}}};
    loom_ast_build *build = loom_ast_build_alloc(ast_ctx());
    loom_ast_node *ast =
        loom_ast_build_node_from_schedule_map(build, loom_union_map_from_rows(ast_ctx(), rows, 2));
    loom_ast_node_list *calls = loom_ast_node_block_get_children(ast);
    for (int i = 0; i < 2; i++) {
        SCOPED_NODE node = loom_ast_node_list_get_at(calls, i);
        SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
        SCOPED_EXPR function = loom_ast_expr_op_get_arg(call, 0);
        SCOPED_EXPR expected = loom_ast_expr_from_id(ids[i]);
        ck_assert_int_eq(loom_ast_expr_is_equal(function, expected), loom_bool_true);
    }
    loom_ast_node_list_free(calls);
    loom_ast_node_free(ast);
    loom_ast_build_free(build);
    ast_ctx_close();
}

/* Each call has one NULL argument, and must free the other. */
TEST_RANGE(null_passes_onward, 0, 2)
{
#define UNLESS(position, value) (_i == (position) ? NULL : (value))
    loom_ast_build *const owner = loom_ast_build_alloc(ast_ctx());
    loom_ast_build *const build = UNLESS(0, owner);
    loom_set *const set = UNLESS(1, a_set("{ : }"));
    loom_union_map *const map = UNLESS(1, a_map("{ S[] -> [] }"));
    loom_schedule *const schedule = UNLESS(1, loom_schedule_read_from_str(ast_ctx(), tree));
    ck_assert_int_eq(loom_ast_build_loop_carries(build, map), loom_bool_error);
    ck_assert(!loom_ast_build_restrict(loom_ast_build_copy(build), loom_set_copy(set)));
    ck_assert(!loom_ast_build_set_options(loom_ast_build_copy(build), loom_union_map_copy(map)));
    ck_assert(!loom_ast_build_set_iterators(loom_ast_build_copy(build), UNLESS(1, letters("i"))));
    ck_assert(!loom_ast_build_node_from_schedule(build, schedule));
    ck_assert(!loom_ast_build_node_from_schedule_map(build, map));
    ck_assert(!loom_ast_build_expr_from_set(build, set));
    loom_ast_expr *(*const writers[])(loom_ast_build *, loom_pw_aff *) = {
        loom_ast_build_expr_from_pw_aff, loom_ast_build_access_from_pw_multi_aff,
        loom_ast_build_access_from_multi_pw_aff, loom_ast_build_call_from_pw_multi_aff,
        loom_ast_build_call_from_multi_pw_aff};
    for (int i = 0; i < COUNT(writers); i++)
        ck_assert(!writers[i](build, UNLESS(1, a_function("{ [(1)] }"))));
    ck_assert(!loom_ast_build_alloc(NULL) && !loom_ast_build_from_context(NULL));
    ck_assert(!with_diary(NULL, &(struct diary){.has_custom_leaves = true}));
    ck_assert(!loom_ast_build_get_schedule(NULL) && !loom_ast_build_get_schedule_space(NULL));
    ck_assert(!loom_ast_build_get_instance(NULL) && !loom_ast_build_get_ctx(NULL));
    ck_assert_int_eq(loom_ctx_last_error(ast_ctx()), loom_error_none);
    loom_ast_build_free(owner);
    ast_ctx_close();
}

TEST(objects_of_two_contexts_do_not_mix)
{
    loom_ctx *other = loom_ctx_alloc();
    ck_assert_ptr_null(from_map(loom_ast_build_alloc(other), "{ S[] -> [] }"));
    expect_ast_error(loom_error_invalid, "different contexts");
    ck_assert_ptr_null(loom_ast_build_set_iterators(loom_ast_build_alloc(other), letters("i")));
    expect_ast_error(loom_error_invalid, "different contexts");
    finish_ctx(other);
    ast_ctx_close();
}
