/* Inputs on which the work, or the code, must not grow with a parameter's range or a long list. */
#include <stdlib.h>
#include <string.h>

#include "num/num.h"
#include "support/harness.h"
#include "support/verify.h"

/* The caller frees the code. */
static char *code_of(const char *text, bool isolates, uint64_t *steps)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = NULL;
    if (isolates) {
        loom_ast_build *build = loom_ast_build_alloc(ctx);
        ast = loom_ast_build_node_from_schedule(
            build, loom_schedule_isolate_full_tiles(loom_schedule_read_from_str(ctx, text)));
        loom_ast_build_free(build);
    } else {
        ast = generate_from_text(ctx, text);
    }
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_msg(code, "%s", loom_ctx_last_error_msg(ctx));
    *steps = loom_ctx_get_steps(ctx);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    return code;
}

static void check_code(const char *text)
{
    struct verification v = {0};
    const char *fault = verify_text(&v, text);
    ck_assert_msg(!fault, "%s", fault);
    ck_assert_uint_gt(v.instances, 0);
    texts_free(&v.texts);
}

/* The context's bound on N goes between the two. */
static const char *const unrolled[][2] = {
    {"{ domain: \"[N] -> { S[i] : 0 <= i < N }\", child: { context: \"[N] -> { [] : N <= ",
     " }\", child: { schedule: \"[{ S[i] -> [i] }, { S[i] -> [floor(i / 4)] }]\", child: { "
     "schedule: \"[{ S[i] -> [i] }]\", options: \"[N] -> { unroll[0]; isolate[[a, b] -> [c]] : "
     "1 <= c < N - 1 }\" } } } }"},
    {"{ domain: \"[N] -> { S[i, j, k] : 0 <= k < j <= i < N; T[i] : 0 <= i < N and (i <= 2 or "
     "i >= N - 1) }\", child: { context: \"[N] -> { [] : 1 <= N <= ",
     " }\", child: { schedule: \"[{ S[i, j, k] -> [floor(i / 2)]; T[i] -> [floor(i / 2)] }, "
     "{ S[i, j, k] -> [j]; T[i] -> [i] }, { S[i, j, k] -> [floor(k / 4)]; T[i] -> [floor(i / 4)] "
     "}]\", child: { schedule: \"[{ S[i, j, k] -> [i]; T[i] -> [i] }, { S[i, j, k] -> [k]; "
     "T[i] -> [i] }]\", options: \"{ unroll[0]; unroll[1] }\" } } } }"},
    /* Two ends, and a window that only its upper bound keeps short. */
    {"[N] -> { S[i] -> [i] : 0 <= i < N and (i <= 1 or i >= N - 2) } [N] -> { : 0 <= N <= ",
     " } { [i] -> unroll[0] }"},
    {"[N, M] -> { S[i] -> [i] : 0 <= i and N - 3 <= i and i < N and i < M } [N, M] -> { : N <= ",
     " } { [i] -> unroll[0] }"}};

TEST_RANGE(unrolling_ignores_the_range_of_a_parameter, 0, sizeof unrolled / sizeof *unrolled)
{
    struct texts texts = {0};
    uint64_t steps = 0;
    const char *small = text_of(&texts, "%s500%s", unrolled[_i][0], unrolled[_i][1]);
    char *first = code_of(small, false, &steps);
    char *second =
        code_of(text_of(&texts, "%s100000%s", unrolled[_i][0], unrolled[_i][1]), false, &steps);
    ck_assert_str_eq(first, second);
    ck_assert_uint_lt(strlen(first), 2000);
    check_code(small);
    free(first);
    free(second);
    texts_free(&texts);
}

TEST(a_loop_that_the_tests_around_it_rule_out_is_left_out)
{
    static const char text[] =
        "# options: allow_or=0\n"
        "{ domain: \"[N, M] -> { A[i, j] : 0 <= i < N and 0 <= j < M; B[i, j] : 0 <= i < N and "
        "0 <= j < M and 3j <= 2M + 5 }\", child: { schedule: \"[{ A[i, j] -> [i]; B[i, j] -> [i] "
        "}, "
        "{ A[i, j] -> [j]; B[i, j] -> [j] }]\", options: \"[N] -> { atomic[0]; separate[1]; "
        "isolate[[] -> [i, j]] : 1 <= j < N - 1 }\" } }";
    uint64_t steps = 0;
    char *code = code_of(text, false, &steps);
    ck_assert_msg(!strstr(code, "c1 <= 0"), "%s", code);
    check_code(text);
    free(code);
}

TEST(floors_that_resolve_to_each_other_leave_small_coefficients)
{
    static const char text[] =
        "{ domain: \"[n] -> { S[i, j] : 1 <= i < n and 0 <= j < n - 1 and i != 3; T[i, j] : "
        "0 <= i < n and i <= j < i + 3 and (j + i) mod 2 = 0 }\", child: { schedule: \"[{ S[i, j] "
        "-> [i]; T[i, j] -> [i] }, { S[i, j] -> [floor((i + j) / 3)]; T[i, j] -> "
        "[floor((i + j) / 3)] }]\", child: { schedule: \"[{ S[i, j] -> [i + j]; T[i, j] -> "
        "[i + j] }]\", options: \"{ unroll[0] }\" } } }";
    uint64_t steps = 0;
    char *code = code_of(text, true, &steps);
    for (const char *at = code; *at; at++)
        ck_assert_msg(strspn(at, "0123456789") <= 2, "%s", code);
    free(code);
}

static const char *share_of(struct texts *texts, char j)
{
    return text_of(texts,
                   "(i // 5 - B) mod 3 = 0 and (i mod 5 - T) mod 3 = 0 and "
                   "(%c // 6 - C) mod 3 = 0 and (%c mod 6 - U) mod 2 = 0",
                   j, j);
}

static const char *tile_members(struct texts *texts, const char *op)
{
    static const char coordinates[][4] = {"iii", "jji", "kji"};
    static const int sizes[] = {5, 6, 4};
    const char *members = "";
    for (size_t m = 0; m < 3; m++) {
        const char *x = coordinates[m];
        members = text_join(
            texts, members, ", ",
            text_of(texts,
                    "{ P[i, j, k] -> [%c %s %d]; Q[i, j] -> [%c %s %d]; R[i] -> [%c %s %d] }", x[0],
                    op, sizes[m], x[1], op, sizes[m], x[2], op, sizes[m]));
    }
    return members;
}

/* Few loops, but each query is hard: all the plans on offer would take five million steps. */
TEST(the_cost_model_stops_early_on_hard_sets)
{
    struct texts texts = {0};
    const char *text = text_of(
        &texts,
        "{ domain: \"[N, B, T, C, U] -> { P[i, j, k] : 0 <= k < j <= i < N and %s; Q[i, j] : 0 <= "
        "j "
        "< i < N and %s; R[i] : 0 <= i < N and %s }\", child: { context: \"[N, B, T, C, U] -> { [] "
        ": -2^63 <= N < 2^63 and 0 <= B, T, C <= 2 and 0 <= U <= 1 }\", child: { schedule: "
        "\"[%s]\", permutable: 1, child: { schedule: \"[%s]\", permutable: 1, options: \"{ "
        "unroll[1] }\", child: { sequence: [ { filter: \"{ P[i, j, k] }\" }, { filter: \"{ Q[i, j] "
        "}\" }, { filter: \"{ R[i] }\" } ] } } } } }",
        share_of(&texts, 'j'), share_of(&texts, 'j'), share_of(&texts, 'i'),
        tile_members(&texts, "//"), tile_members(&texts, "mod"));
    uint64_t steps = 0;
    free(code_of(text, true, &steps));
    /* Big integers take more steps, and one build makes nearly all integers big. */
    ck_assert_uint_lt(steps, num_is_small(INT32_MAX) ? 4000000 : 40000000);
    texts_free(&texts);
}

static const struct {
    const char *index, *rest;
} punctured[] = {
    {"i", "schedule: \"[{ S[i, j] -> [i] }]\", options: \"{ separate[0] }\""},
    {"j", "schedule: \"[{ S[i, j] -> [j] }]\", options: \"{ unroll[0] }\""},
    {"i + j", "schedule: \"[{ S[i, j] -> [floor(i / 3)] }, { S[i, j] -> [floor(j / 2)] }, "
              "{ S[i, j] -> [2i + j] }]\""},
    {"n", "schedule: \"[{ S[i, j] -> [i] }]\""},
    /* These need the exact set: a band that is only defined on it, a promise, an expansion. */
    {"i", "schedule: \"[p0] -> [{ S[i, j] -> [i] : i < p0; S[i, j] -> [i + 1] : i > p0 }]\""},
    {"i", "schedule: \"[{ S[i, j] -> [i] }]\", child: { context: \"[p0] -> { [i] : i != p0 }\" }"},
    {"i", "contraction: \"{ T[i, j, k] -> S[i, j] }\", "
          "expansion: \"{ S[i, j] -> T[i, j, k] : 0 <= k < 2 }\""}};

static const char *with_disequalities(struct texts *texts, int which, int n)
{
    const char *params = "n", *domain = "0 <= i < n and 0 <= j < 3";
    for (int k = 0; k < n; k++) {
        params = text_of(texts, "%s, p%d", params, k);
        domain = text_of(texts, "%s and %s != p%d", domain, punctured[which].index, k);
    }
    return text_of(texts, "{ domain: \"[%s] -> { S[i, j] : %s }\", child: { %s } }", params, domain,
                   punctured[which].rest);
}

TEST_RANGE(many_disequalities_give_right_code, 0, sizeof punctured / sizeof *punctured)
{
    struct texts texts = {0};
    check_code(with_disequalities(&texts, _i, 6));
    texts_free(&texts);
}

TEST_RANGE(a_dozen_disequalities_give_short_code, 0, 4)
{
    struct texts texts = {0};
    uint64_t steps = 0;
    char *code = code_of(with_disequalities(&texts, _i, 12), false, &steps);
    ck_assert_msg(strlen(code) < 4000, "%s", code);
    free(code);
    texts_free(&texts);
}

TEST(coordinates_that_all_differ_give_one_nest)
{
    static const char text[] =
        "{ S[a, b, c, d, e] -> [a, b, c, d, e] : 0 <= a, b, c, d, e <= 4 and a != b and a != c and "
        "a != d and a != e and b != c and b != d and b != e and c != d and c != e and d != e } "
        "{ : } {}";
    uint64_t steps = 0;
    char *code = code_of(text, false, &steps);
    ck_assert_msg(!strstr(strstr(code, "S(") + 1, "S("), "%s", code);
    check_code(text);
    free(code);
}

TEST(a_long_test_of_a_variable_with_few_values_goes_by_cases)
{
    struct texts texts = {0};
    const char *cases = "";
    for (int k = 1; k <= 9; k++)
        cases = text_join(&texts, cases, " or ",
                          text_of(&texts,
                                  "((%dt + floor((2t + %d) / 3)) mod 5 + (3t + %d) mod 7 <= i and "
                                  "i <= n - (%dt + floor(t / 2)) mod 11)",
                                  k, k, k, k + 1));
    const char *text = text_of(&texts,
                               "[n, t] -> { S[i] -> [i] : 0 <= i < n and (%s) } "
                               "[t] -> { : 0 <= t <= 3 } { [i] -> atomic[0] }",
                               cases);
    uint64_t steps = 0;
    char *code = code_of(text, false, &steps);
    ck_assert_msg(!strpbrk(strstr(code, "if ("), "%/"), "%s", code);
    check_code(text);
    free(code);
    texts_free(&texts);
}

TEST(full_tiles_among_many_bounds_take_few_steps)
{
    struct texts texts = {0};
    const char *params = "n", *domain = "0 <= i < n and 0 <= j < n";
    for (int k = 0; k < 7; k++) {
        params = text_of(&texts, "%s, a%d, z%d", params, k, k);
        domain = text_of(&texts, "%s and %sa%d <= j < %sz%d", domain, k % 2 ? "i - " : "", k,
                         k % 3 ? "i + " : "n - ", k);
    }
    uint64_t steps = 0;
    char *code =
        code_of(text_of(&texts,
                        "{ domain: \"[%s] -> { S[i, j] : %s }\", child: { schedule: "
                        "\"[{ S[i, j] -> [floor(i / 3)] }, { S[i, j] -> [floor(j / 3)] }]\", "
                        "child: { schedule: \"[{ S[i, j] -> [i] }, { S[i, j] -> [j] }]\" } } }",
                        params, domain),
                true, &steps);
    ck_assert_ptr_nonnull(strstr(code, "c3 = 3 * c1; c3 <= 3 * c1 + 2;"));
    ck_assert_uint_lt(steps, 2000000);
    free(code);
    texts_free(&texts);
}

TEST(equalities_found_late_take_no_exponential_time)
{
    struct texts texts = {0};
    const char *tuple = "z";
    const char *set = "z = 0 and n >= 0";
    for (int k = 0; k < 18; k++) {
        tuple = text_of(&texts, "%s, x%d, y%d", tuple, k, k);
        set =
            text_of(&texts, "%s and 0 <= x%d <= 3 and 5x%d + n < 7y%d <= 5x%d + 2 - n and y%d <= 1",
                    set, k, k, k, k, k);
    }
    uint64_t steps = 0;
    free(code_of(text_of(&texts, "[n] -> { A[%s] -> [%s] : %s } { : } { }", tuple, tuple, set),
                 false, &steps));
    ck_assert_uint_lt(steps, 5000000);
    texts_free(&texts);
}

TEST(a_long_list_of_unequal_values_stays_shallow)
{
    struct texts texts = {0};
    const char *params = "p";
    const char *set = "p != 1";
    for (int k = 0; k < 100; k++) {
        params = text_of(&texts, "%s, p%d", params, k);
        set = text_of(&texts, "%s or p%d != 1", set, k);
    }
    uint64_t steps = 0;
    char *code = code_of(text_of(&texts, "[%s] -> { A[] -> [0] : %s } { : } { }", params, set),
                         false, &steps);
    ck_assert_msg(!strstr(code, ")))))))") && strstr(code, "p99 != 1"), "%s", code);
    free(code);
    texts_free(&texts);
}

TEST(exact_quotients_keep_their_large_divisors)
{
    uint64_t steps = 0;
    char *code = code_of("[p, q] -> { A[floor(p/1000) + floor(q/1001)] -> [0] :"
                         " p mod 1000 = 0 and q mod 1001 = 0 } { : } { }",
                         false, &steps);
    ck_assert_msg(strstr(code, "A((p / 1000) + (q / 1001))"), "%s", code);
    free(code);
}
