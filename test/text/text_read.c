/* What the notation means: against isl, and against evaluation. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "support/api_set_checks.h"
#include "support/harness.h"
#include "support/rng.h"

/* The second text, if there is one, says the same in notation that every version of isl reads. */
static const char *const sets[][2] = {
    {"{ }"},
    {"[n] -> { : n > 0 }"},
    {"{ : }"},
    {"{ S[]; [i]; T[i, i]; S[] : false; }", "{ S[]; [i]; T[i, j] : i = j }"},
    {"[n] -> { S[n, n', *, 2n + 1] }", "[n] -> { S[a, b, c, d] : a = n and d = 2n + 1 }"},
    {"[s = 0:23] -> { [i = 0:3, j = i:, :s, 1:2] }",
     "[s] -> { [i, j, k, l] : 0 <= s <= 23 and 0 <= i <= 3 and j >= i and k <= s and 1 <= l <= 2 "
     "}"},
    {"[n] -> { [i, j] : 0 <= i, j < n }"},
    {"{ [i, j] : i, j != 0, 1 }"},
    {"{ [i, j] : i > 0 && j > 0 || i < -3 /\\ j < 0 \\/ i = 77 & true | false }"},
    {"{ [i, j] : i > 0 AND NOT j > 0 Or !(i >= -5) }"},
    {"{ [i, j] : i > 0 or i < -4 implies j > 0 }"},
    {"{ [i, j] : j = 2i mod 3 }", "{ [i, j] : j = 2 * (i mod 3) }"},
    {"{ [i, j] : j = -i // 3 }", "{ [i, j] : j = -floor(i / 3) }"},
    {"{ [i, j] : j = -2 mod 3 + i*2//3 }", "{ [i, j] : j = 1 + floor(2i / 3) }"},
    {"{ [i, j] : j = 2 i + 3(i - 1) + 2^3 }", "{ [i, j] : j = 5i + 5 }"},
    {"{ [i, j] : i/2 + j/3 < 5/4 }", "{ [i, j] : 6i + 4j <= 3 }"},
    {"[n] -> { [i, j] : i < n/2 < j }", "[n] -> { [i, j] : 2i + 2 <= n <= 2j - 2 }"},
    {"{ [i] : (-i mod 3 * 2 < -2) }", "{ [i] : i mod 3 = 2 }"},
    {"{ [i] : i != 1/2 }", "{ [i] : i < 0 or i > 1 }"},
    {"{ [i] : i/2, 0 << 2, 0 }", "{ [i] : i mod 2 = 0 and i < 4 }"},
    {"{ [i, j] : i <= min(j/2, 7/3) }", "{ [i, j] : 2i <= j and i <= 2 }"},
    {"{ [- 7 // 2, 0 - 7 // 2, - -7 // 2, 0 - - 7 // 2, 2 * -7 // 2] }", "{ [-4, -3, 3, 4, -6] }"},
    {"{ [i, 2i / 5 // 3, 2 * i * 3 mod 4] }", "{ [i, 2 * floor(i/15), (6i) mod 4] }"},
    {"{ [(2) * 7 // 2, (2) * 7 mod 4, 7 mod 5 * 3 mod 4] }", "{ [7, 6, 6] }"},
    {"{ A[NaN]; B[i] : i != nan; C[i, i > 0 ? NaN : 1] }", "{ C[i, 1] : i <= 0 }"},
    {"{ [nan = 3]; S[i] : exists NaN : i = 2NaN }", "{ [3]; S[i] : i mod 2 = 0 }"},
    {"{ [i] : 0 <= i \\\n< 1\\\r\n2 an\\\nd i != 5 }", "{ [i] : 0 <= i < 12 and i != 5 }"},
    {"{ [i] : 0 <= i /\\\n i < 3 # \\\n \\/\\\n i = 7 }", "{ [i] : 0 <= i < 3 or i = 7 }"},
    {"{ [i, j] : j = floord(i, 3) + ceild(i, 4) + [i/5] + ceil(i/7) + i % 2 }"},
    {"{ [i, (i + 1)/2] }"},
    {"{ [i, i > 0 ? i : -i] }"},
    {"{ [i, (i : i > 0; 3 : i < 0)] }", "{ [i, i] : i > 0; [i, 3] : i < 0 }"},
    {"{ [i, j] : j = min(i, 3, max(-i, 1)) - max(i, 0) }"},
    {"{ [i, j, a, b] : i, j <<= a, b }", "{ [i, j, a, b] : i < a or (i = a and j <= b) }"},
    {"{ [i, j, a, b] : i, j >> a, b }", "{ [i, j, a, b] : i > a or (i = a and j > b) }"},
    {"{ [i] : exists (e0 = floor(i/4), e1 : 4e0 = i and 3e1 = e0) and i > 0 }"},
    {"{ [i] : exists e = i/2 : e > 3 }", "{ [i] : i mod 2 = 0 and i > 6 }"},
    {"{ [i] : exists a : 2a = i and not exists b : 3b = a }",
     "{ [i] : i mod 2 = 0 and i mod 3 > 0 }"},
    {"{ [i] : (exists a : i = 2a or exists b : i = 3b) and exists c : i = 5c }"},
    {"{ A[B[i] -> [[j] -> C[]]] : i < j # why\n }", "{ A[B[i] -> [[j] -> C[]]] : i < j }"},
    {"{ [i] : 36893488147419103363i <= 73786976294838206726 }", "{ [i] : i <= 2 }"},
    {"[i0, i_1] -> { [a, b] : a = i0 and b > i_1 + 18446744073709551616 }"},
};

TEST_RANGE(reads_set, 0, COUNT(sets))
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_set_is(loom_set_read_from_str(ctx, sets[_i][0]), sets[_i][sets[_i][1] ? 1 : 0]);
    finish_ctx(ctx);
}

static size_t count_disjuncts(const char *text)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_set *set = loom_set_read_from_str(ctx, text);
    const size_t n = set->relation->parts[0].set->n;
    loom_set_free(set);
    finish_ctx(ctx);
    return n;
}

TEST(bounds_need_no_cases)
{
    ck_assert_uint_eq(count_disjuncts("[a, b] -> { [i] : max(a, b, 0) <= i < min(a, b) + 9 }"), 1);
    ck_assert_uint_eq(count_disjuncts("[a, b] -> { [i] : i <= floor(-max(a, b) / 2) }"), 1);
    ck_assert_uint_eq(count_disjuncts("[a, b] -> { [i] : i <= max(a, b) }"), 2);
    ck_assert_uint_eq(count_disjuncts("{ [i] : i != 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20 }"), 12);
}

static const char *const functions[][2] = {
    {"{ S[i] -> A[(i), 2i]; T[] -> A[0, 1] }", "{ S[i] -> A[i, 2i]; T[] -> A[0, 1] }"},
    {"[n] -> L_1[{ S[i] -> [(i)] : i < n; S[i] -> [(n)] : i >= n }, { S[i] -> [(0)] : i > 0 }]",
     "[n] -> { S[i] -> L_1[min(i, n), 0] : i > 0 }"},
    {"{ [i] -> [((i) : i > 0; (3) : i <= 0), o = i] }",
     "{ [i] -> [i, i] : i > 0; [i] -> [3, i] : i <= 0 }"},
    {"{ S[i] -> [(i/2)] }", "{ S[i] -> [o] : 2o = i }"},
    {"[n] -> (A[] : { S[i] : i < n })", "[n] -> { S[i] -> A[] : i < n }"},
    {"([{ S[i] -> [(i)]; T[] -> [(0)] }] : { S[i] : i > 0 })", "{ S[i] -> [i] : i > 0 }"},
    {"A[[{ S[i] -> [(i)] }] -> B[[n] -> { S[0] -> [(n)] }]]", "[n] -> { S[0] -> A[[0] -> B[n]] }"},
    {"(A[] : { })", "{ }"},
};

TEST_RANGE(reads_and_prints_function, 0, COUNT(functions))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_pw_aff *function = loom_pw_aff_read_from_str(ctx, functions[_i][0]);
    char *text = loom_pw_aff_to_str(function);
    loom_pw_aff *again = loom_pw_aff_read_from_str(ctx, text);
    ck_assert_int_eq(loom_pw_aff_is_equal(function, again), loom_bool_true);
    assert_map_is(loom_union_map_from_pw_aff(function), functions[_i][1]);
    loom_pw_aff_free(again);
    free(text);
    finish_ctx(ctx);
}

/* A random text, and its value at each point (i, j) of a square around the origin. */
enum { REACH = 4, SIDE = 2 * REACH + 1, POINTS = SIDE * SIDE };

struct sample {
    int64_t at[POINTS];
};

static struct sample random_condition(struct rng *rng, FILE *out, int depth);

static int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static struct sample random_affine(struct rng *rng, FILE *out)
{
    const int64_t a = rng_between(rng, -2, 2);
    const int64_t b = rng_between(rng, -2, 2);
    const int64_t c = rng_between(rng, -3, 3);
    (void)fprintf(out, "(%di + j * %d - %d)", (int)a, (int)b, (int)c);
    struct sample result;
    for (int p = 0; p < POINTS; p++)
        result.at[p] = a * (p / SIDE - REACH) + b * (p % SIDE - REACH) - c;
    return result;
}

static struct sample random_value(struct rng *rng, FILE *out, int depth)
{
    static const char *const forms[][3] = {
        {"(", " - ", ")"},         {"min(", ", ", ")"},          {"max(", ", ", ")"},
        {"ceil(", "/3 + ", "/2)"}, {"(", " mod 3 + ", " // 2)"}, {"", " : ", ")"}};
    if (depth == 0 || rng_percent(rng, 30))
        return random_affine(rng, out);
    const int form = rng_below(rng, COUNT(forms));
    struct sample when = {{0}};
    if (form == 5) {
        (void)fputs("(", out);
        when = random_condition(rng, out, 0);
        (void)fputs(" ? ", out);
    }
    (void)fputs(forms[form][0], out);
    struct sample result = random_value(rng, out, depth - 1);
    (void)fputs(forms[form][1], out);
    const struct sample other = random_value(rng, out, depth - 1);
    (void)fputs(forms[form][2], out);
    for (int p = 0; p < POINTS; p++) {
        const int64_t a = result.at[p];
        const int64_t b = other.at[p];
        const int64_t values[] = {a - b,
                                  a < b ? a : b,
                                  a > b ? a : b,
                                  -floor_div(-2 * a - 3 * b, 6),
                                  a - 3 * floor_div(a, 3) + floor_div(b, 2),
                                  when.at[p] ? a : b};
        result.at[p] = values[form];
    }
    return result;
}

static struct sample random_comparison(struct rng *rng, FILE *out, int depth)
{
    static const char *const forms[][3] = {{"", " < ", ""},
                                           {"", " >= ", ""},
                                           {"", " = ", ""},
                                           {"", " != ", ""},
                                           {"(exists e : ", " <= 3e <= ", ")"}};
    const int form = rng_below(rng, COUNT(forms));
    (void)fputs(forms[form][0], out);
    struct sample result = random_value(rng, out, depth);
    (void)fputs(forms[form][1], out);
    const struct sample other = random_value(rng, out, depth > 0);
    (void)fputs(forms[form][2], out);
    for (int p = 0; p < POINTS; p++) {
        const int64_t a = result.at[p];
        const int64_t b = other.at[p];
        const bool values[] = {a < b, a >= b, a == b, a != b, a <= 3 * floor_div(b, 3)};
        result.at[p] = values[form];
    }
    return result;
}

static struct sample random_condition(struct rng *rng, FILE *out, int depth)
{
    static const char *const connectives[] = {" and ", " or ", " implies ", " and not "};
    if (depth == 0 || rng_percent(rng, 30))
        return random_comparison(rng, out, depth);
    const int form = rng_below(rng, COUNT(connectives));
    (void)fputs("(", out);
    struct sample result = random_condition(rng, out, depth - 1);
    (void)fputs(connectives[form], out);
    const struct sample other = random_condition(rng, out, depth - 1);
    (void)fputs(")", out);
    for (int p = 0; p < POINTS; p++) {
        const bool a = result.at[p];
        const bool b = other.at[p];
        const bool values[] = {a && b, a || b, !a || b, a && !b};
        result.at[p] = values[form];
    }
    return result;
}

TEST_RANGE(random_formulas_hold_where_they_evaluate_to_true, 0, 4)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct rng rng = {100 * (uint64_t)_i + seed};
        char *text = NULL;
        size_t length = 0;
        FILE *out = open_memstream(&text, &length);
        (void)fputs("{ [i, j] : ", out);
        const struct sample expected = random_condition(&rng, out, 2);
        (void)fputs(" }", out);
        ck_assert_int_eq(fclose(out), 0);
        loom_ctx *ctx = loom_ctx_alloc();
        loom_set *set = loom_set_read_from_str(ctx, text);
        ck_assert_msg(set, "%s", loom_ctx_last_error_msg(ctx));
        for (int p = 0; p < POINTS; p++)
            if (set_contains(set, (int64_t[]){p / SIDE - REACH, p % SIDE - REACH}) !=
                expected.at[p])
                ck_abort_msg("%s at [%d, %d]", text, p / SIDE - REACH, p % SIDE - REACH);
        loom_set_free(set);
        finish_ctx(ctx);
        free(text);
    }
}

static const char clean_tree[] = "domain: \"[n, m] -> { S[i] : 0 <= i < n + m }\"\n"
                                 "child:\n"
                                 "  sequence:\n"
                                 "  - filter: \"{ S[i] }\"\n"
                                 "    child:\n"
                                 "      schedule: \"[m, n] -> [{ S[i] -> [(i + n + m)] }]\"\n"
                                 "      permutable: 1\n";

#define DOMAIN_TEXT "[n, m] -> { S[i] : 0 <= i < n + m }"
#define BAND_TEXT "[m, n] -> [{ S[i] -> [(i + n + m)] }]"

static const char *const saved_trees[] = {
    "\xEF\xBB\xBF# caf\xE9\r\n\t\r\ndomain:\t'" DOMAIN_TEXT
    "' # \u2264\r\nchild:\r\n\tsequence:\r\n"
    "\t-\tfilter: '{ S[i] }'\r\n\t\tchild:\r\n\t\t\tschedule: '" BAND_TEXT
    "'\r\n\t\t\tpermutable: 1",
    "{ child: { sequence: [ { child: { permutable: true, schedule: \"" BAND_TEXT
    "\", child: leaf },"
    " filter: \"{ S[i] }\" } ] }, \"domain\": \"" DOMAIN_TEXT "\" }",
    "---\ndomain: >\n  " DOMAIN_TEXT "\nchild:\n  sequence:\n    - filter: \"{\n  # all\n"
    "       S[i] }\"\n      child: { schedule: '" BAND_TEXT "', permutable: 1, child: { leaf } }\n",
    "{domain:\"" DOMAIN_TEXT "\",child:{sequence:[{filter:'{ S[i] }',child:{schedule:\"" BAND_TEXT
    "\",permutable:1,coincident:[0],child:leaf}}]}}",
};

TEST_RANGE(a_tree_reads_the_same_however_it_is_saved, 0, COUNT(saved_trees))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = loom_schedule_read_from_str(ctx, saved_trees[_i]);
    ck_assert_msg(tree, "%s", loom_ctx_last_error_msg(ctx));
    const struct var *first = tree->root->relation->params[0];
    ck_assert_uint_eq(first->level, LEVEL_PARAM);
    ck_assert_str_eq(param_id_in(tree->hold.store, first)->name, "n");
    assert_tree_is(tree, clean_tree);
    finish_ctx(ctx);
}

/* A tree, and a plainer one that means the same. */
static const char *const quoted_strings[][2] = {
    {"domain: \"{ S[i] : i = 8 \\/ 2 <= i <= 4 }\"", "domain: '{ S[i] : i = 8 or 2 <= i <= 4 }'"},
    {"domain: \"{ S[i, j] : i < 3 /\\ 1 <= j }\"", "domain: '{ S[i, j] : i < 3 and 1 <= j }'"},
    {"domain:\n  \"[n] -> { S[i] : i>0/\\n>i/\\(i<9) }\"", "domain: '[n] -> { S[i=1:8] : n > i }'"},
    {"domain: \"{ S[i] : i > 0 and\\\n   i < 4 }\"", "domain: '{ S[i=1:3] }'"},
    /* As writers of YAML and JSON escape and fold them. */
    {"domain: \"{ S[i] : i > 0 /\\\\ i < 4 \\\\/ i = 7 }\"", "domain: '{ S[i=1:3]; S[7] }'"},
    {"domain: \"{ S[i] : i <= 8 /\\\n  \\ 2 }\"", "domain: '{ S[i=:4] }'"},
    {"{\"domain\":\"{ S[floor(7\\/2), 9\\/\\/2] }\"}", "domain: '{ S[3, 4] }'"},
    {"domain: '{ }'\nchild: {mark: \"a\\/b/\\tc\"}",
     "domain: '{ }'\nchild: {mark: \"a/b/\\x09c\"}"},
    {"domain: '{ }'\nchild:\n  mark: a,set:b", "domain: '{ }'\nchild: {mark: 'a,set:b'}"},
    {"domain: '{ S[i] }'\nchild: {schedule: '[{ S[i] -> [(i/2)] }]'}",
     "domain: '{ S[i] }'\nchild: {schedule: '[{ S[i] -> [(floor(i/2))] }]'}"},
};

TEST_RANGE(a_string_in_a_tree_reads_as_in_isl, 0, COUNT(quoted_strings))
{
    loom_ctx *ctx = loom_ctx_alloc();
    assert_tree_is(loom_schedule_read_from_str(ctx, quoted_strings[_i][0]), quoted_strings[_i][1]);
    ck_assert_int_eq(loom_ctx_last_error(ctx), loom_error_none);
    finish_ctx(ctx);
}

static const char *const map_inputs[][3] = {
    {"{ S[i] -> [i] }", "{ : }", "{ }"},
    {"\xEF\xBB\xBF# domain: \r\n{ S[i] -> [i] } # }\r\n[n] -> { : n > 0 }", "[n] -> { : n > 0 }",
     "{ }"},
    {"{ S[i] -> [i] } { [i] -> unroll[0] }", "{ : }", "{ [i] -> unroll[0] }"},
    {"{ S[i] -> [i] } { } { }", "{ }", "{ }"},
};

TEST_RANGE(context_and_options_may_be_left_out, 0, COUNT(map_inputs))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = NULL;
    loom_union_map *map = NULL;
    loom_union_map *options = NULL;
    loom_set *context = NULL;
    const char *text = map_inputs[_i][0];
    ck_assert_int_eq(loom_read_input(ctx, text, strlen(text), "f", &tree, &map, &context, &options),
                     loom_stat_ok);
    ck_assert_ptr_null(tree);
    assert_map_is(map, "{ S[i] -> [i] }");
    assert_set_is(context, map_inputs[_i][1]);
    assert_map_is(options, map_inputs[_i][2]);
    finish_ctx(ctx);
}
