/*
 * Printed C at the ends of the parameters' type. Each random input is compiled twice: as printed,
 * with traps for overflow, and in 128 bits, where it also checks the ranges that the library
 * reports. Both must make the same calls. Loops run their first and their last two iterations.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/interpreter.h"
#include "support/random_input.h"
#include "support/verify.h"

enum { BATCHES = 4, BATCH = 80, SAMPLES = 40, N_PARAMS = 4, LONGEST_CODE = 4000 };

static const char prelude[] =
    "#include <stdint.h>\n"
    "#include <stdio.h>\n"
    "#define min(a, b) ((a) < (b) ? (a) : (b))\n"
    "#define max(a, b) ((a) > (b) ? (a) : (b))\n"
    "#define floord(n, d) ((n) / (d) - ((n) % (d) < 0))\n"
    "#define UNCHECKED __attribute__((no_sanitize(\"signed-integer-overflow\")))\n"
    "static uint64_t hash, fuel, calls, strays;\n"
    "static void see(__int128 value) { hash = (hash * 1000003 + (uint64_t)value) * 1009 +\n"
    "  (uint64_t)(value >> 64); }\n"
    "static __int128 parse(const char *text) {\n"
    "  __int128 value = 0;\n"
    "  for (const char *at = text + (*text == '-'); *at; at++) value = 10 * value + (*at - '0');\n"
    "  return *text == '-' ? -value : value;\n"
    "}\n"
    "static void within(__int128 value, __int128 low, __int128 high) {\n"
    "  strays += value < low || value > high;\n"
    "}\n"
    "UNCHECKED static __int128 near_end(__int128 at, __int128 last, __int128 step) {\n"
    "  return last - at < 3 * step ? at : at + ((last - at) / step - 2) * step;\n"
    "}\n"
    "#define SKIP(i, last, step) ({ if (!fuel--) return; i = near_end(i, last, step); })\n"
    "typedef void code(int64_t, int64_t, int64_t, int64_t);\n"
    "static uint64_t run(code *f, const int64_t *v) {\n"
    "  hash = 0; fuel = 300; f(v[0], v[1], v[2], v[3]); return hash;\n"
    "}\n"
    "static int differ(code *exact, code *printed, const int64_t *v, int n, int seed) {\n"
    "  fprintf(stdout, \"seed %d\\n\", seed); fflush(stdout);\n"
    "  for (; n > 0; n--, v += 4)\n"
    "    if (run(exact, v) != run(printed, v) || strays) return 1;\n"
    "  return 0;\n"
    "}\n";

static loom_printer *print_bound(loom_printer *p, loom_val *bound)
{
    char *digits = loom_val_to_str(bound);
    p = loom_printer_print_str(loom_printer_print_str(p, ", parse(\""), digits);
    free(digits);
    loom_val_free(bound);
    return loom_printer_print_str(p, "\")");
}

static loom_printer *print_call(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *node, void *is_exact)
{
    SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
    loom_ast_print_options_free(options);
    p = loom_printer_print_str(p, "{ calls++; see(1);");
    for (int i = 1; i < loom_ast_expr_op_get_n_arg(call); i++) {
        SCOPED_EXPR arg = loom_ast_expr_op_get_arg(call, i);
        p = loom_printer_print_ast_expr(loom_printer_print_str(p, " see("), arg);
        if (is_exact) {
            p = loom_printer_print_ast_expr(loom_printer_print_str(p, "); within("), arg);
            p = print_bound(p, loom_ast_expr_get_min(arg));
            p = print_bound(p, loom_ast_expr_get_max(arg));
        }
        p = loom_printer_print_str(p, ");");
    }
    return loom_printer_print_str(p, " }\n");
}

/* Copies code, with a SKIP before each increment. */
static void write_skipping(FILE *file, char *code)
{
    for (char *line = NULL; (line = strsep(&code, "\n"));) {
        char iterator[32];
        char bound[LONGEST_CODE * 4];
        char comparison[3];
        const char *increment = strrchr(line, ';');
        if (sscanf(line, " for (%*[^;]; %31s %2s %15999[^;];", iterator, comparison, bound) == 3)
            fprintf(file, "%.*s; SKIP(%s, (__int128)(%s) - %d, %ld),%s\n", (int)(increment - line),
                    line, iterator, bound, strcmp(comparison, "<") == 0,
                    strtol(strrchr(line, '+') + 2, NULL, 10), increment + 1);
        else
            fprintf(file, "%s\n", line);
    }
}

static void write_function(FILE *file, const char *head, const char *type, loom_ast_node *ast,
                           bool is_exact)
{
    loom_ctx *ctx = loom_ast_node_get_ctx(ast);
    loom_ast_print_options *options = loom_ast_print_options_set_print_user(
        loom_ast_print_options_alloc(ctx), print_call, is_exact ? ast : NULL);
    loom_printer *p = loom_ast_node_print(ast, loom_printer_to_str(ctx), options);
    char *code = loom_printer_get_str(p);
    ck_assert_msg(code, "%s: %s", head, loom_ctx_last_error_msg(ctx));
    fprintf(file, "%s(int64_t a0, int64_t a1, int64_t a2, int64_t a3) {\n", head);
    fprintf(file, "const %s n = a0, m = a1, p = a2, c0 = a3;\n{\n", type);
    write_skipping(file, code);
    fputs("}}\n", file);
    free(code);
    loom_printer_free(p);
}

static int64_t extreme_value(struct rng *rng, int width)
{
    const int64_t most = INT64_MAX >> (64 - width);
    const int64_t near = rng_percent(rng, 50) ? 0 : rng_below(rng, 9);
    const int64_t values[] = {most - near,         most - near,     near - most - 1,    near - 3,
                              most / 2 + near - 3, most / 3 - near, near - 3 - most / 2};
    return RNG_PICK(rng, values);
}

/* Writes values that the context allows, and returns the number of rows. */
static int write_samples(FILE *file, loom_ctx *ctx, const char *context, int seed, int width,
                         struct texts *texts)
{
    struct rng rng = {(uint64_t)seed};
    loom_set *allowed = loom_set_read_from_str(ctx, context);
    int n = 0;
    fprintf(file, "static const int64_t values%d[] = {\n", seed);
    for (int i = 0; i < SAMPLES; i++) {
        int64_t v[N_PARAMS];
        for (int k = 0; k < N_PARAMS; k++)
            v[k] = extreme_value(&rng, width);
        loom_set *point = loom_set_read_from_str(
            ctx, text_of(texts,
                         "[n, m, p, c0] -> { : n = %" PRId64 " and m = %" PRId64 " and p = %" PRId64
                         " and c0 = %" PRId64 " }",
                         v[0], v[1], v[2], v[3]));
        point = loom_set_intersect(point, loom_set_copy(allowed));
        if (loom_set_is_empty(point) == loom_bool_false) {
            for (int k = 0; k < N_PARAMS; k++)
                fprintf(file, "(int64_t)%" PRIu64 "u, ", (uint64_t)v[k]);
            n++;
        }
        loom_set_free(point);
    }
    fputs("0};\n", file);
    loom_set_free(allowed);
    return n;
}

#define LONG(name) "-9223372036854775808 <= " name " <= 9223372036854775807"
#define WITH_LONGS(map) "[n, m] -> { " map " } [n, m] -> { : " LONG("n") " and " LONG("m") " } {}"

/* These take the place of the first seeds. */
static const char *const long_inputs[] = {
    WITH_LONGS("S[i] -> [i] : 0 < i < n - 1"),
    WITH_LONGS("S[i] -> [i] : m < i < n - 1"),
    WITH_LONGS("S[i] -> [i] : m <= i <= n"),
    WITH_LONGS("S[i] -> [floor(i / 32), i] : 0 <= i < n"),
    WITH_LONGS("S[i] -> [floor(i / 3), i] : m <= i < n"),
    WITH_LONGS("S[i] -> [i] : 0 <= i < n and i mod 5 = 2"),
    WITH_LONGS("S[t, i] -> [t, 2t + i] : 0 <= t < m and 0 < i < n - 1"),
    "[n] -> { S[i] -> [floor(i / 32), i] : 0 <= i < n } [n] -> { : n >= 0 and " LONG("n") " } {}"};
enum { N_LONG_INPUTS = sizeof long_inputs / sizeof *long_inputs };

/* Returns the test for main, or NULL if the input does not suit. */
static const char *write_case(FILE *file, int seed, const char *iterator_type, struct texts *texts)
{
    const bool has_long_context = seed < N_LONG_INPUTS;
    char *text = has_long_context ? strdup(long_inputs[seed]) : random_input((uint64_t)seed);
    struct input input = input_split(text);
    loom_ctx *ctx = loom_ctx_alloc();
    static const int widths[] = {40, 32, 64, 32, 64};
    const int width = has_long_context ? 64 : widths[seed % 5];
    const bool is_wide = width > 32;
    loom_options_set_ast_parameter_width(ctx, has_long_context ? 32 : width);
    /* A context node may promise what only holds for small values; SKIP needs a single bound. */
    const bool suits = !strstr(text, "context:") && !strstr(text, "atomic_upper_bound=0");
    loom_ast_node *ast = suits ? generate_from_text(ctx, text) : NULL;
    char *code = loom_ast_node_to_C_str(ast);
    ck_assert_msg(code || !ast, "seed %d: %s", seed, loom_ctx_last_error_msg(ctx));
    const char *test = NULL;
    if (code && strlen(code) < LONGEST_CODE) {
        if (iterator_type)
            loom_options_set_ast_iterator_type(ctx, iterator_type);
        write_function(file, text_of(texts, "static void printed%d", seed),
                       is_wide ? "int64_t" : "int", ast, false);
        ast = seed % 2 ? loom_ast_node_refine_ranges(ast) : ast;
        loom_options_set_ast_iterator_type(ctx, "__int128");
        write_function(file, text_of(texts, "UNCHECKED static void exact%d", seed), "__int128", ast,
                       true);
        const int n =
            write_samples(file, ctx, input.tree ? "{ : }" : input.parts[1], seed, width, texts);
        test = text_of(texts, "differ(exact%d, printed%d, values%d, %d, %d)", seed, seed, seed, n,
                       seed);
    }
    free(code);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    input_free(&input);
    free(text);
    return test;
}

/* Returns the program's last line: the seed that failed, or "fine". */
static const char *run_batch(int first, int n, const char *iterator_type, struct texts *texts)
{
    ck_assert_int_eq(chdir(BUILD_DIR), 0);
    const char *program = text_of(texts, "./extremes-%d", getpid());
    FILE *compiler = popen(text_of(texts,
                                   "${CC:-cc} -w -fsanitize=signed-integer-overflow "
                                   "-fsanitize-undefined-trap-on-error -x c -o %s -",
                                   program),
                           "w");
    ck_assert_ptr_nonnull(compiler);
    fputs(prelude, compiler);
    const char *tests = "";
    for (int seed = first; seed < first + n; seed++) {
        const char *test = write_case(compiler, seed, iterator_type, texts);
        tests = test ? text_join(texts, tests, " || ", test) : tests;
    }
    fprintf(compiler, "int main(void) { if (!(%s)) puts(calls > 10000 ? \"fine\" : \"idle\"); }\n",
            tests);
    ck_assert_int_eq(pclose(compiler), 0);

    FILE *output = popen(text_of(texts, "ulimit -c 0; exec %s", program), "r");
    ck_assert_ptr_nonnull(output);
    const char *last = "";
    for (char line[64]; fgets(line, sizeof line, output);)
        last = text_of(texts, "%.*s", (int)strcspn(line, "\n"), line);
    pclose(output);
    ck_assert_int_eq(unlink(program), 0);
    return last;
}

TEST_RANGE(random_code_does_not_overflow, 0, BATCHES)
{
    struct texts texts = {0};
    const char *first = getenv("POLYLOOM_OVERFLOW_SEED");
    const char *outcome =
        run_batch((first ? (int)strtol(first, NULL, 10) : 0) + _i * BATCH, BATCH, NULL, &texts);
    ck_assert_str_eq(outcome, "fine");
    texts_free(&texts);
}

TEST(the_same_code_in_plain_int_does)
{
    struct texts texts = {0};
    const char *outcome = run_batch(N_LONG_INPUTS, BATCH / 4, "int", &texts);
    ck_assert_msg(strncmp(outcome, "seed", 4) == 0, "%s", outcome);
    texts_free(&texts);
}
