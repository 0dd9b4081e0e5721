/* The shapes of code that the generator aims for. Each piece of code is run as well. */
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/harness.h"
#include "support/random_input.h"
#include "support/shapes.h"
#include "support/verify.h"

static const struct shape {
    const char *name, *input;
    int loops, tests, calls_of_a;
} shapes[] = {
    {"a flattened nest is a nest again",
     "[n] -> { A[i, j] -> [1000i + j] : 0 <= j <= i < n } [n] -> { : n <= 900 } { }", 2, 0, 1},
    {"shifted strides share a loop",
     "[n] -> { A[i] -> [2i] : 0 <= i < n; B[i] -> [2i + 1] : 0 <= i < n } { : } { }", 1, 0, 1},
    {"an empty sibling copies nothing",
     "[n, m, p] -> { A[i, j] -> [i, 0, j] : 0 <= i < n and 0 <= j < m;"
     " B[i, j] -> [i, 1, j] : 0 <= i < n and 0 <= j < p } { : } { }",
     3, 0, 1},
    {"disequalities do not multiply loops",
     "[n, a, b, c, d] -> { A[i] -> [i] : 0 <= i < n and i != a and i != b and i != c and i != d }"
     " { : } { }",
     1, 1, 1},
    {"a loop between two equal tests goes under them",
     "[n] -> { A[i] -> [i, 0] : 0 <= i < n; B[i] -> [i + 1, 1] : 0 <= i < n } { : }"
     " { [i, s] -> separate[0] }",
     1, 1, 2},
    {"a bounded remainder is a stride",
     "[s] -> { A[a, b, c] -> [a, b, c] : 0 <= a <= 2 and 0 <= b <= 3 and 12c = s - 4a - b }"
     " [s] -> { : 0 <= s <= 23 } { }",
     0, 0, 1},
    {"an empty part does not make a loop endless",
     "[n] -> { A[i] -> [i] : 0 <= i < n or (exists x, y : 2 <= 5x - 3y <= 3 and 1 <= 2x + 7y <= 3) "
     "}"
     " { : } { [i] -> atomic[0] }",
     1, 0, 1},
    {"parts that start apart are unrolled apart",
     "[n, m] -> { A[i] -> [i] : n <= i <= n + 1 and m = n + 5; B[i] -> [i] : i = 2n and m = 0 }"
     " { : } { [i] -> unroll[0] }",
     0, 2, 2},
};

TEST_RANGE(code_has_the_shape, 0, (int)(sizeof shapes / sizeof *shapes))
{
    const struct shape *shape = &shapes[_i];
    char *code = checked_code(shape->input);
    ck_assert_msg(count(code, "for (") == shape->loops && count(code, "if (") == shape->tests &&
                      count(code, "A(") == shape->calls_of_a,
                  "%s:\n%s", shape->name, code);
    free(code);
}

TEST(a_product_of_conditions_stays_a_product)
{
    char *code = checked_code(shapes[3].input);
    ck_assert_int_eq(count(code, "!="), 4);
    free(code);
}

TEST(unequal_values_are_paired_across_a_union)
{
    char *code = checked_code("[a, b, c, d, e, f, g, h, k, l] -> { A[] -> [0] : a < 1 or b < 1 or"
                              " c < 1 or d < 1 or e < 1 or f < 1 or g < 1 or h < 1 or k < 1 or"
                              " l < 1 or a > 1 or b > 1 or c > 1 or d > 1 or e > 1 or f > 1 or"
                              " g > 1 or h > 1 or k > 1 or l > 1 } { : } { }");
    ck_assert_int_eq(count(code, "!="), 10);
    free(code);
}

TEST(a_term_that_the_context_keeps_small_leaves_the_guard)
{
    char *code = checked_code("[n, t] -> { A[] -> [0] : 1099511627776n + t >= 1099511627776 }"
                              " [n, t] -> { : 0 <= t < 32 } { }");
    ck_assert_ptr_nonnull(strstr(code, "if (n >= 1)"));
    free(code);
}

static const struct {
    const char *name, *input, *loop;
} loosened[] = {
    {"three idle iterations at most",
     "[n] -> { A[i, j] -> [floor(i / 4), floor(j / 4), i, j] : 0 <= i < j < n } { : } { }",
     "c2 <= 4 * c0 + 3;"},
    {"one bound saves an iteration, and the other many",
     "[n] -> { A[i, j] -> [floor(i / 32), floor(j / 32), i, j] : 0 <= i < j < n } { : } { }",
     "c2 <= min(32 * c0 + 31, n - 2);"},
    {"any number of idle iterations",
     "[n, m] -> { A[i, j] -> [i, j] : 0 <= i < n and i <= j < m } { : } { }", "c0 < min(n, m);"},
    {"the context leaves few",
     "[n, m] -> { A[i, j] -> [i, j] : 0 <= i < n and i <= j < m } [n, m] -> { : n <= m + 3 } { }",
     "c0 < n;"},
    {"the context leaves one too many",
     "[n, m] -> { A[i, j] -> [i, j] : 0 <= i < n and i <= j < m } [n, m] -> { : n <= m + 4 } { }",
     "c0 < min(n, m);"},
    {"one that goes two loops deep",
     "[n, m] -> { A[i, k, j] -> [i, k, j] : 0 <= i < n and 0 <= k < 9 and i <= j < m }"
     " [n, m] -> { : n <= m + 1 } { }",
     "c0 < n;"},
    {"two that would",
     "[n, m] -> { A[i, k, j] -> [i, k, j] : 0 <= i < n and 0 <= k < 9 and i <= j < m }"
     " [n, m] -> { : n <= m + 2 } { }",
     "c0 < min(n, m);"},
    {"the idle iterations of several bounds do not add up",
     "[n, m, p] -> { A[i, j] -> [i, j] : 0 <= i < n and i <= j and j < p and j < m }"
     " [n, m, p] -> { : n <= m + 3 and m <= p + 3 } { }",
     "c0 < min(n, "},
    {"a statement beside the inner loop relies on the bound",
     "[n, m] -> { A[i, j] -> [i, 0, j] : 0 <= i < n and i <= j < m;"
     " B[k] -> [floor(k / 2), 1, 0] : k mod 2 = 0 and 0 <= k < 2n and k < 2m }"
     " [n, m] -> { : n <= m + 1 } { }",
     "c0 < min(n, m);"},
};

TEST_RANGE(a_bound_goes_if_it_saves_little, 0, (int)(sizeof loosened / sizeof *loosened))
{
    char *code = checked_code(loosened[_i].input);
    ck_assert_msg(strstr(code, loosened[_i].loop), "%s:\n%s", loosened[_i].name, code);
    free(code);
}

static const struct {
    const char *input, *test;
} endless[] = {
    {"[m] -> { A[i, k, j] -> [i, k, j] : 0 <= i < 10 and k >= 0 and m <= j <= i }"
     " [m] -> { : m <= 1 } { }",
     "c0 = max(0, m);"},
    {"[m] -> { A[k, j] -> [k, j] : k >= 0 and 0 <= j < m } { : } { }", "if (m >= 1)"},
};

TEST_RANGE(an_endless_loop_starts_only_with_work, 0, (int)(sizeof endless / sizeof *endless))
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, endless[_i].input);
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_msg(code && strstr(code, endless[_i].test), "%s", code);
    free(code);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
}

/* A client may put code at the mark that is only right where the guard holds. */
static const struct {
    const char *domain, *context, *guard, *test;
} promises[] = {
    {"0 <= i < n and 0 <= j < m", "", "m >= 1", "if (m >= 1)"},
    {"0 <= i < n and i <= j < m", "n <= m + 1", "i < m", "c0 < min(n, m);"},
    {"i = n and 0 <= j < m", "", "m >= 1", "if (m >= 1)"},
};

TEST_RANGE(inner_loops_do_not_stand_in_for_a_guard, 0, (int)(sizeof promises / sizeof *promises))
{
    struct texts texts = {0};
    char *code = checked_code(text_of(
        &texts,
        "{ domain: \"[n, m] -> { A[i, j] : %s }\", child: { context: \"[n, m] -> { [] : %s }\","
        " child: { schedule: \"[{ A[i, j] -> [i] }]\", child: { guard: \"[m] -> { [i] : %s }\","
        " child: { mark: launch, child: { schedule: \"[{ A[i, j] -> [j] }]\" } } } } } }",
        promises[_i].domain, promises[_i].context, promises[_i].guard));
    const char *test = strstr(code, promises[_i].test);
    ck_assert_msg(test && test < strstr(code, "launch"), "%s", code);
    free(code);
    texts_free(&texts);
}

TEST(the_order_of_disjuncts_does_not_matter)
{
    char *first = checked_code("[n, m] -> { A[i, j] -> [i, j] : (0 <= i < n and 0 <= j < 4) or"
                               " (2 <= i < m and 2 <= j < 9) } { : } { }");
    char *second = checked_code("[n, m] -> { A[i, j] -> [i, j] : (2 <= i < m and 2 <= j < 9) or"
                                " (0 <= i < n and 0 <= j < 4) } { : } { }");
    ck_assert_str_eq(first, second);
    free(first);
    free(second);
}

TEST(many_own_bounds_give_one_loop)
{
    char *code = checked_code(
        "[a, b, c, d, e, f, g, h, k, l, m, n] -> { A[i] -> [i, 0] : a <= i < b;"
        " B[i] -> [i, 1] : c <= i < d; C[i] -> [i, 2] : e <= i < f; D[i] -> [i, 3] : g <= i < h;"
        " E[i] -> [i, 4] : k <= i < l; F[i] -> [i, 5] : m <= i < n }"
        " { : } { }");
    ck_assert_int_eq(count(code, "for ("), 1);
    free(code);
}

TEST(a_loop_may_have_no_upper_bound)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *loop = generate_from_text(ctx, "{ A[i] -> [i] : i >= 3 } { : } { }");
    loom_ast_expr_list *upper = loom_ast_node_for_get_upper_bounds(loop);
    ck_assert_int_eq(loom_ast_expr_list_size(upper), 0);
    loom_ast_expr_list_free(upper);
    loom_ast_node_free(loop);
    loom_ctx_free(ctx);
}

/* Long lists of statements are ordered by constant bounds first. */
TEST(many_statements_keep_their_order)
{
    struct texts texts = {0};
    const char *parts = "";
    for (int k = 0; k < 40; k++)
        parts = text_of(&texts, "%s S%d[i] -> [i, %d] : %d <= i < %d and i < n;", parts, k, k,
                        k * 17 % 40 * 3, k * 17 % 40 * 3 + 2 + k % 3);
    free(checked_code(text_of(&texts, "[n] -> { %s } [n] -> { : n >= 100 } { }", parts)));
    texts_free(&texts);
}

TEST_RANGE(code_is_right_without_each_shortcut, 0, 4)
{
    struct verification v = {0};
    for (uint64_t seed = 0; seed < 25; seed++) {
        char *text = random_input(1000 + 4 * seed + (uint64_t)_i);
        loom_ctx *ctx = loom_ctx_alloc();
        ctx->shortcuts &= ~(1U << _i);
        loom_ast_node *ast = generate_from_text(ctx, text);
        const char *fault = ast ? verify_ast(&v, ast, text) : loom_ctx_last_error_msg(ctx);
        ck_assert_msg(!fault, "%s\n%s", fault, text);
        loom_ast_node_free(ast);
        loom_ctx_free(ctx);
        free(text);
    }
    ck_assert_uint_gt(v.instances, 0);
    texts_free(&v.texts);
}
