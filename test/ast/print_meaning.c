/* Compiles printed C, and compares what it does with what the AST says. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/ast_maker.h"
#include "support/interpreter.h"
#include "support/rng.h"

enum { N_TREES = 150, DEPTH = 4 };

/* Two parameters, then an iterator for each depth. All but the first need escaping. */
static const char *const variables[2 + DEPTH] = {"n", "n'", "min", "for", "loom_for", "i j"};

static loom_ast_expr *random_expr(struct rng *rng, int n_variables, int depth)
{
    static const enum loom_ast_expr_op_type binary[] = {
        loom_ast_expr_op_and, loom_ast_expr_op_or_else, loom_ast_expr_op_max, loom_ast_expr_op_min,
        loom_ast_expr_op_add, loom_ast_expr_op_sub,     loom_ast_expr_op_sub, loom_ast_expr_op_mul,
        loom_ast_expr_op_eq,  loom_ast_expr_op_le,      loom_ast_expr_op_lt,  loom_ast_expr_op_ge,
        loom_ast_expr_op_gt};
    if (depth == 0)
        return rng_percent(rng, 40) ? an_int(rng_between(rng, -3, 3))
                                    : a_name(variables[rng_below(rng, n_variables)]);
    loom_ast_expr *args[3];
    for (size_t i = 0; i < 3; i++)
        args[i] = random_expr(rng, n_variables, rng_below(rng, depth));
    const int kind = rng_below(rng, 12);
    if (kind < 2)
        return kind ? OP(select, args[0], args[1], args[2]) : OP(min, args[0], args[1], args[2]);
    loom_ast_expr_free(args[2]);
    if (kind > 5)
        return loom_ast_expr_alloc_op(ast_ctx(), RNG_PICK(rng, binary), 2, args);
    loom_ast_expr_free(args[1]);
    const int divisor = rng_between(rng, 2, 4);
    if (kind < 4)
        return kind == 2 ? OP(minus, args[0]) : OP(zdiv_r, args[0], an_int(divisor));
    return kind == 4 ? OP(fdiv_q, args[0], an_int(divisor))
                     : OP(pdiv_q, OP(max, args[0], an_int(1)), an_int(divisor));
}

static loom_ast_node *random_node(struct rng *rng, int n_variables, int depth)
{
    static const char *const marks[] = {"plain", "ends in \\", "ends in ?\?/", "two\nlines"};
    loom_ast_expr *expr = random_expr(rng, n_variables, 3);
    if (depth == 0)
        return loom_ast_node_user_from_expr(OP(call, a_name("S"), expr));
    const int kind = rng_below(rng, 7);
    loom_ast_node *first = random_node(rng, n_variables + (kind < 2), depth - 1);
    const char *iterator = variables[n_variables];
    if (kind < 2)
        expr = OP(zdiv_r, expr, an_int(3));
    if (kind == 0)
        return loom_ast_node_alloc_degenerate_for(an_id(iterator), expr, first);
    if (kind == 1)
        return loom_ast_node_alloc_for(an_id(iterator), expr, OP(le, a_name(iterator), an_int(2)),
                                       an_int(2), first);
    if (kind == 2)
        return loom_ast_node_alloc_if(expr, first);
    if (kind < 5)
        return loom_ast_node_alloc_if_else(expr, first,
                                           random_node(rng, n_variables, rng_below(rng, depth)));
    loom_ast_expr_free(expr);
    if (kind == 5)
        return loom_ast_node_alloc_mark(an_id(RNG_PICK(rng, marks)), first);
    return BLOCK(first, random_node(rng, n_variables, depth - 1));
}

/* Takes p, which has printed the body of main. The program must print just these values. */
static void expect_output(loom_printer *p, const int64_t *values, size_t n)
{
    char program[] = BUILD_DIR "/printed-XXXXXX";
    close(mkstemp(program));
    struct texts texts = {0};
    FILE *compiler =
        popen(text_of(&texts, "${CC:-cc} -std=c11 -ftrapv -w -x c - -o '%s'", program), "w");
    char *code = loom_printer_get_str(p);
    ck_assert(compiler && code);
    fprintf(compiler,
            "#include <stdio.h>\n#define S(x) printf(\"%%lld\\n\", (long long)(x))\n"
            "int main(void) {\n%s}\n",
            code);
    ck_assert_int_eq(pclose(compiler), 0);

    FILE *output = popen(text_of(&texts, "'%s'", program), "r");
    ck_assert_ptr_nonnull(output);
    char line[32];
    for (size_t i = 0; i < n; i++)
        ck_assert_pstr_eq(fgets(line, sizeof line, output),
                          text_of(&texts, "%" PRId64 "\n", values[i]));
    ck_assert_int_eq(fgetc(output), EOF);
    ck_assert_int_eq(pclose(output), 0);
    unlink(program);
    free(code);
    texts_free(&texts);
    loom_printer_free(p);
}

/* Takes node. */
static loom_printer *print_with_macros(loom_printer *p, loom_ast_node *node)
{
    p = loom_printer_print_ast_node(loom_ast_node_print_macros(node, p), node);
    loom_ast_node_free(node);
    return p;
}

TEST_RANGE(random_trees_run_as_they_read, 0, 2)
{
    struct rng rng = {(uint64_t)_i};
    struct texts texts = {0};
    int64_t *values = NULL;
    size_t n_values = 0;
    loom_options_set_ast_iterator_type(ast_ctx(), "long long");
    loom_options_set_ast_always_print_block(ast_ctx(), _i);
    loom_printer *p = loom_printer_to_str(ast_ctx());
    for (int tree = 0; tree < N_TREES; tree++) {
        loom_ast_node *node = random_node(&rng, 2, DEPTH);
        for (size_t i = 0; i < 2; i++)
            node = loom_ast_node_alloc_degenerate_for(an_id(variables[i]),
                                                      an_int(rng_between(&rng, -5, 5)), node);
        struct trace trace = {0};
        ck_assert_pstr_eq(interpret(node, &(struct params){0}, 64, &trace, &texts), NULL);
        for (size_t i = 0; i < trace.n; i++)
            APPEND(values, n_values, trace.calls[i].args[0]);
        free(trace.calls);
        p = print_with_macros(p, node);
    }
    ck_assert_uint_gt(n_values, N_TREES);
    expect_output(p, values, n_values);
    free(values);
    texts_free(&texts);
    ast_ctx_close();
}

TEST(floord_is_right_at_the_ends_of_the_range)
{
    static const int64_t dividends[] = {INT64_MIN, INT64_MIN + 1, -7, -6, 0, 7, INT64_MAX};
    static const int64_t divisors[] = {1, 3, INT64_MAX};
    int64_t values[7 * 3];
    loom_options_set_ast_iterator_type(ast_ctx(), "long long");
    loom_printer *p = loom_printer_to_str(ast_ctx());
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        const int64_t n = dividends[i / 3];
        const int64_t d = divisors[i % 3];
        values[i] = (int64_t)(n >= 0 ? n / d : -((-(wide)n + d - 1) / d));
        loom_ast_expr *call = OP(call, a_name("S"), OP(fdiv_q, a_name("n"), an_int(d)));
        p = print_with_macros(p, loom_ast_node_alloc_degenerate_for(
                                     an_id("n"), an_int(n), loom_ast_node_user_from_expr(call)));
    }
    expect_output(p, values, sizeof values / sizeof *values);
    ast_ctx_close();
}
