/* The plans that lose today may win on another input, so they are run too. */
#include <stdlib.h>
#include <string.h>

#include "base/ctx.h"
#include "support/harness.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { RIVALS = 16, BATCHES = 4, BATCH = 25, RIVALS_OF_SEED = 4 };

/* Returns how often a rival's code differs from that of the one before. */
static int check_rivals(const char *text, size_t n)
{
    struct verification v = {0};
    char *previous = NULL;
    int changes = 0;
    for (size_t rival = 1; rival <= n; rival++) {
        loom_ctx *ctx = loom_ctx_alloc();
        ctx->forced_rival = rival;
        loom_ast_node *ast = generate_from_text(ctx, text);
        ck_assert_msg(ast, "%s\n%s", loom_ctx_last_error_msg(ctx), text);
        char *code = loom_ast_node_to_C_str(ast);
        if (!previous || !code || strcmp(code, previous) != 0) {
            const char *fault = verify_ast(&v, ast, text);
            ck_assert_msg(!fault, "rival %zu: %s\n%s", rival, fault, text);
            changes += previous != NULL;
        }
        free(previous);
        previous = code;
        loom_ast_node_free(ast);
        loom_ctx_free(ctx);
    }
    free(previous);
    texts_free(&v.texts);
    return changes;
}

static const char *const inputs[] = {
    /* A short loop whose stride shows only in its guards. */
    "[n, m] -> { A[i, j] -> [i, 2j + 2, 0] : 1 <= i < n and 1 <= j < m;"
    " B[i, j] -> [i, j + 1, 1] : 0 <= i < n and 1 <= j < m - 1;"
    " C[i, j] -> [i, 2j, 2] : 1 <= i < n and 0 <= j < m;"
    " D[i, j] -> [i, 2j + 1, 3] : 1 <= i < n and 1 <= j < m } [n, m] -> { : n, m <= 24 } { }",
    /* Flags. */
    "[n, m, p, q] -> { A[i, j] -> [i, j, 0] : 1 <= i < n - 1 and 0 <= j < m and p != q;"
    " B[i, j] -> [i, j, 1] : 0 <= i < n and 1 <= j < m;"
    " C[i, j] -> [i, j, 2] : 0 <= i < n and 0 <= j < m and (p >= 2 or q = 0) }"
    " [p, q] -> { : 0 <= p, q <= 3 } { }",
    /* Scaled tiles of two, with a statement at each end of the rows. */
    "[n, m] -> { A[i] -> [3 * floor(i/3), 0, i, 0, 0] : 0 <= i < n;"
    " B[i, j] -> [3 * floor(i/3), 2 * floor(j/2), i, j, 1] : 0 <= i < n and 0 <= j < m;"
    " C[i] -> [3 * floor(i/3), 2 * floor(m/2), i, m, 2] : 0 <= i < n } { : } { }",
    /* A triangle and its diagonal, dealt to threads. */
    "[n, t] -> { A[i, j] -> [floor(i/4), floor(j/4), i mod 4, j mod 4] :"
    " 0 <= j < i < n and (i mod 4 - t) mod 3 = 0;"
    " B[i] -> [floor(i/4), floor(i/4), i mod 4, i mod 4] : 0 <= i < n and (i mod 4 - t) mod 3 = 0 }"
    " [t] -> { : 0 <= t <= 2 } { }",
    /* Shifted strides in tiles. */
    "[n] -> { A[i] -> [floor((2i)/3), 2i, 0] : 0 <= i < n;"
    " B[i] -> [floor((2i + 1)/3), 2i + 1, 1] : 0 <= i < n;"
    " C[i] -> [floor((2i + 1)/3), 2i + 1, 2] : 1 <= i < n - 1 } { : } { }",
};

TEST_RANGE(every_rival_is_right, 0, (int)(sizeof inputs / sizeof *inputs))
{
    ck_assert_int_ge(check_rivals(inputs[_i], RIVALS), 3);
}

TEST_RANGE(rivals_for_random_schedules_are_right, 0, BATCHES)
{
    int changes = 0;
    for (int seed = _i * BATCH; seed < (_i + 1) * BATCH; seed++) {
        char *text = random_input((uint64_t)seed);
        changes += check_rivals(text, RIVALS_OF_SEED);
        free(text);
    }
    ck_assert_int_ge(changes, 3);
}
