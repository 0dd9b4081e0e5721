/* Inputs that reading or validation must refuse, and some that look as if they should be. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "base/limits.h"
#include "support/api_set_checks.h"
#include "support/harness.h"

/* Reads, validates and prints. */
static bool accepts(loom_ctx *ctx, const char *text)
{
    loom_schedule *tree = NULL;
    loom_union_map *maps[2] = {NULL, NULL};
    loom_set *context = NULL;
    loom_stat status =
        loom_read_input(ctx, text, strlen(text), "f", &tree, maps, &context, maps + 1);
    if (status == loom_stat_ok)
        status = tree ? loom_schedule_validate(tree)
                      : loom_schedule_map_validate(maps[0], context, maps[1]);
    char *printed = NULL;
    if (status == loom_stat_ok)
        printed = tree ? loom_schedule_to_str(tree) : loom_union_map_to_str(maps[0]);
    const bool done = printed != NULL;
    free(printed);
    loom_schedule_free(tree);
    loom_union_map_free(maps[0]);
    loom_union_map_free(maps[1]);
    loom_set_free(context);
    return done;
}

static void assert_refused(const char *text, enum loom_error error, const char *message)
{
    loom_ctx *ctx = loom_ctx_alloc();
    ck_assert_msg(!accepts(ctx, text), "accepted in spite of: %s", message);
    assert_error(ctx, error, message);
    ck_assert(accepts(ctx, "{ S[] -> [] }"));
    finish_ctx(ctx);
}

#define ROOT "domain: \"[n] -> { S[i] : 0 <= i < n }\"\nchild:\n"
#define BAND ROOT "  schedule: \"[{ S[i] -> [(i)] }]\"\n"

static const char *const syntax_errors[][2] = {
    {"", "f:1:1: the input is empty"},
    {"\n{ S[i -> [i] }", "f:2:7: expected ',' or ']', found '->'\n{ S[i -> [i] }\n      ^"},
    {"{ S[i] -> [i] : i < n }", "f:1:21: unknown name 'n'"},
    {"{ S[i] -> [i * i] }", "f:1:14: not affine"},
    {"{ S[i] -> [i mod i] }", "f:1:18: not affine"},
    {"{ S[i] -> [i / 0] }", "f:1:16: the divisor must be a positive integer"},
    {"{ S[i] -> [i] : i }", "f:1:19: expected a comparison"},
    {"{ S[i] -> [(i > 0) + 1] }", "f:1:12: expected an expression, found a condition"},
    {"{ S[i] -> [i] : i > 0\n", "f:1:22: expected ';' or '}', found the end"},
    {"[n, n] -> { }", "f:1:5: the parameter 'n' is declared twice"},
    {"{ S[i] -> [i] : i, 0 << NaN, 0 }", "f:1:22: a lexicographic comparison cannot have"},
    {"{ S[i] -> [i] : 1\\\n0 < \\\n  m }", "f:3:3: unknown name 'm'"},
    {"domain: \"{ S[i] : i > 0 /\\ i < 3 \\/ i = m }\"", "f:1:41: unknown name 'm'"},
    {"\x1B[32m{ S[i] -> [i] }", "f:1:1: unexpected byte 0x1B; remove the terminal's colour codes"},
    {"```yaml\ndomain: \"{ }\"\n```", "f:1:1: unexpected character '`'; remove any fence"},
    {"{ S[i] }", "f:1:8: expected '->'"},
    {"{ S[i] -> [i] }\n{ }", "f:2:1: this may be an empty context"},
    {"{ S[i] -> [\u2212i] }", "f:1:12: unexpected character '\u2212', minus sign"},
    {"domain: \"{ S[i] :\n   0 \u2264 i }\"", "f:2:6: unexpected character '\u2264'"},
    {"domain: \u201C{ S[i] : 0 < i }\u201D", "f:1:9: unexpected character '\u201C', curly quote"},
    {"domain: |\n  { S[i] :\n    i < m }\n", "f:3:9: unknown name 'm'"},
    {"domain: '{ S[i''] : i'' < m }'", "f:1:27: unknown name 'm'"},
    {"domain: \"{ }\"\nchild:\n\tmark: m\n  child: leaf",
     "indented with tabs and others with spaces"},
    {"domain: \"[MAX] -> { }\"",
     "f:1:11: expected the name of a parameter, found the keyword 'MAX'"},
    {"domain: { S }", "f:1:9: the value of 'domain' must be in quotes"},
    {"domain: \"{ }\"\n  child: leaf", "f:2:3: invalid YAML"},
    {"domain: \"{ }\"\ndomain: \"{ }\"", "f:2:1: the key 'domain' appears twice"},
    {"domain: \"{ }\"\nmark: m", "f:2:1: one node cannot have both"},
    {"domain: \"{ }\"\npermutable: 1", "f:2:1: a domain node has no 'permutable'"},
    {"domain: &a \"{ }\"\nchild: { filter: *a }", "f:2:18: YAML aliases"},
    {"domain: \"{ }\"\n---\ndomain: \"{ }\"", "more than one YAML document"},
    {ROOT "  shedule: \"[]\"", "f:3:3: unknown key 'shedule'"},
    {ROOT "  expansion: \"{ }\"", "f:3:3: an expansion node needs a 'contraction'"},
    {ROOT "  schedule: \"[{ S[i] -> [i, i] }]\"", "f:3:25: a member has one value"},
};

TEST_RANGE(syntax_error_has_place_and_cause, 0, COUNT(syntax_errors))
{
    assert_refused(syntax_errors[_i][0], loom_error_syntax, syntax_errors[_i][1]);
}

static const char *const mistakes[][2] = {
    {"mark: m", "f:1:1: the root must be a domain"},
    {ROOT "  domain: \"{ }\"", "f:3:3: only the root"},
    {ROOT "  set:\n  - mark: m", "f:4:5: a child of a set must be a filter"},
    {ROOT "  schedule: \"[{ }]\"", "f:3:3: member 0 of the band leaves out the statement 'S'"},
    {ROOT "  schedule: \"[{ S[i] -> [(i)] : i < 4 }]\"",
     "not defined for the statement 'S' at S[4]"},
    {ROOT "  schedule: \"[{ S[i] -> [(i)]; S[0] -> [(1)] }]\"", "f:3:13: two pieces"},
    {ROOT "  schedule: \"[p] -> [{ S[i] -> [(p)] }]\"", "f:3:3: the band uses the parameter 'p'"},
    {ROOT "  schedule: \"[{ S[i, j] -> [(i)] }]\"",
     "f:3:3: the band gives the statement 'S' 2 coordinates, but it has 1"},
    {ROOT "  set:\n  - filter: \"{ T[] }\"\n  - filter: \"{ S[] }\"",
     "f:5:5: the filter gives the statement 'S' 0 coordinates, but it has 1"},
    {ROOT "  filter: \"{ S[[] -> [i]] }\"", "the filter gives the statement 'S' other nested"},
    {"domain: \"{ S[0]; S[0, 0] }\"\nchild: { schedule: \"[{ S[i, j] -> [(i)] }]\" }",
     "member 0 of the band leaves out the statement 'S'"},
    {ROOT "  guard: \"{ [a] : a > 0 }\"", "f:3:3: the guard has 1 outer dimensions"},
    {ROOT "  filter: \"{ S[i] : i != 2 }\"", "f:3:3: the filter leaves out"},
    {ROOT "  sequence:\n  - filter: \"{ S[i] : i < 3 }\"\n  - filter: \"{ S[i] : i > 3 }\"",
     "f:3:3: the filters leave out instances of the statement 'S': S[3] with n = 4"},
    {ROOT "  sequence:\n  - filter: \"{ S[i] : i <= 3 }\"\n  - filter: \"{ S[i] : i >= 3 }\"",
     "f:5:5: this filter overlaps an earlier one for the statement 'S': S[3]"},
    {ROOT "  extension: \"{ [] -> E[7] }\"\n  child: { sequence: [ filter: \"{ S[i] }\" ] }",
     "E[7] would never run"},
    {ROOT "  contraction: \"{ T[j] -> S[j - 5] }\"\n  expansion: \"{ S[i] -> T[i + 5] }\"\n"
          "  child: { schedule: \"[{ T[j] -> [(j)] : j > 5 }]\" }",
     "at T[5]"},
    {BAND "  options: \"{ unrol[0] }\"", "f:3:3: the band has an unknown option 'unrol'"},
    {BAND "  options: \"{ unroll[x]; atomic[0] }\"", "f:4:12: member 0 of the band cannot be both"},
    {BAND "  options: \"{ isolate[[] -> [a, b]] }\"", "f:4:12: the isolate option has 2"},
    {BAND "  options: \"{ isolate[[a] -> [b]] }\"", "f:3:3: the isolate option has 1 outer"},
    {"{ S[i] -> [i] }\n{ [x] }", "f:2:1: the context has a tuple"},
    {"{ S[i] -> [i] }\n{ : }\n{ [i] -> seperate[0] }", "f:3:1: unknown option 'seperate'"},
};

TEST_RANGE(mistake_is_named, 0, COUNT(mistakes))
{
    assert_refused(mistakes[_i][0], loom_error_invalid, mistakes[_i][1]);
}

/* Takes domain. */
static void assert_band_refused(loom_set *domain, const char *members, const char *message)
{
    loom_ctx *ctx = loom_set_get_ctx(domain);
    loom_schedule *band =
        loom_schedule_band(loom_pw_aff_read_from_str(ctx, members), loom_schedule_leaf(ctx));
    loom_schedule *tree = loom_schedule_domain(domain, band);
    ck_assert_int_eq(loom_schedule_validate(tree), loom_stat_error);
    assert_error(ctx, loom_error_invalid, message);
    loom_schedule_free(tree);
}

TEST(mistake_in_a_tree_made_by_calls_is_named)
{
    loom_ctx *ctx = loom_ctx_alloc();
    const loom_tuple statement = {.id = loom_id_alloc(ctx, "S", ctx), .n = 1};
    assert_band_refused(loom_set_from_rows(ctx, &(loom_rows){.out = &statement}, 1),
                        "{ S[i] -> [i] }", "the band uses another id than the statement 'S' has");
    assert_band_refused(loom_set_read_from_str(ctx, "{ S[0:1] }"), "{ S[i] -> [i/2] }",
                        "not an integer for the statement 'S' at S[1]");
    loom_id_free(statement.id);
    finish_ctx(ctx);
}

static const char *const sound_trees[] = {
    "domain: \"{ S[i] : i mod 2 = 0 }\"\nchild: { schedule: \"[{ S[i] -> [(i/2)] }]\" }",
    ROOT
    "  context: \"[t] -> { : 0 <= t < 2 }\"\n  child: { filter: \"[t] -> { S[i] : i % 2 = t }\" }",
    ROOT "  context: \"[n] -> { : n < 4 }\"\n  child: { sequence: [ filter: \"{ S[0:2] }\" ] }",
    BAND "  child: { guard: \"{ [0:2] }\", child: { sequence: [ filter: \"{ S[0:2] }\" ] } }",
    ROOT "  set: [ filter: \"{ S[i] : i < 2 }\", filter: \"{ S[i] : i < 0 or i >= 2 }\" ]",
    ROOT "  contraction: \"{ T[j] -> S[floor(j/2)] }\"\n  expansion: \"{ S[i] -> T[2i:2i + 1] }\"\n"
         "  child: { schedule: \"[{ T[j] -> [(j)] : j >= 0 }]\", options: \"{ unroll[x] }\" }",
};

TEST_RANGE(sound_tree_passes_and_survives_any_failed_allocation, 0, COUNT(sound_trees))
{
    for (uint64_t failing = 1;; failing++) {
        loom_ctx *ctx = loom_ctx_alloc();
        ctx->failing_allocation = failing;
        const bool done = accepts(ctx, sound_trees[_i]);
        const bool has_failed = ctx->failing_allocation == 0;
        ck_assert_msg(done != has_failed, "%s", done ? "" : loom_ctx_last_error_msg(ctx));
        if (has_failed)
            assert_error(ctx, loom_error_alloc, "out of memory");
        finish_ctx(ctx);
        if (!has_failed)
            break;
    }
}

/* head, count times open with its number between the halves if it has two, middle, ... */
static const struct repetition {
    const char *head, *open, *after_number, *middle, *close, *tail;
    int allowed, refused;
} repetitions[] = {
    {"{ [i] -> [", "(", NULL, "i", ")", "] }", LIMIT_NESTING - 1, 100000},
    {"{ [i] -> [", "- 1 * ", NULL, "i", "", "] }", LIMIT_NESTING - 1, 100000},
    {"{ [i] -> [] : ", "not ", NULL, "i > 0", "", " }", LIMIT_NESTING - 1, 100000},
    {"{ [i] -> [] : exists a = i", ", a = (a + i) // 3", NULL, " : a > 0", "", " }", 8, 1000},
    {"{ [] -> ", "[[] -> ", NULL, "[]", "]", " }", LIMIT_NESTING, 10000},
    {"{ [] -> [", "9", NULL, "", "", "] }", LIMIT_DIGITS, LIMIT_DIGITS + 1},
    {"{ [i] -> [i", " * 1000000000", NULL, "", "", "] }", 400, 100000},
    {"{ [] -> [", "i", ", ", "j", "", "] }", LIMIT_DIMENSIONS - 1, LIMIT_DIMENSIONS},
    {"[", "p", ", ", "q", "", "] -> { }", 4096, LIMIT_PARAMETERS},
    {"{ domain: \"{ }\"", ", child: { mark: m", NULL, "", "}", "}", LIMIT_TREE_DEPTH - 1, 100000},
};

static char *repeat(const struct repetition *pattern, int count)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    (void)fputs(pattern->head, out);
    for (int i = 0; i < count; i++)
        if (pattern->after_number)
            (void)fprintf(out, "%s%d%s", pattern->open, i, pattern->after_number);
        else
            (void)fputs(pattern->open, out);
    (void)fputs(pattern->middle, out);
    for (int i = 0; i < count; i++)
        (void)fputs(pattern->close, out);
    (void)fputs(pattern->tail, out);
    ck_assert_int_eq(fclose(out), 0);
    return text;
}

TEST_RANGE(limit_is_reachable_and_named, 0, COUNT(repetitions))
{
    loom_ctx *ctx = loom_ctx_alloc();
    char *text = repeat(&repetitions[_i], repetitions[_i].allowed);
    ck_assert_msg(accepts(ctx, text), "%s", loom_ctx_last_error_msg(ctx));
    finish_ctx(ctx);
    free(text);
    text = repeat(&repetitions[_i], repetitions[_i].refused);
    assert_refused(text, loom_error_limit, "limit of");
    free(text);
}
