/* Printed C, compiled and run, against enumeration. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/harness.h"
#include "support/interpreter.h"
#include "support/verify.h"

static const char *const files[] = {
    "hard/cyclic_threads.st",         "hard/diamond_1d.st",
    "hard/nested_floor_mod.in",       "hard/piecewise_bounds.in",
    "hard/stride_param_offset.in",    "hard/single_iteration_marks.st",
    "overflow/coalesced_schedule.in", "overflow/coeff_beyond_2p31.in",
    "overflow/const_beyond_2p31.in",  "overflow/tile_near_int_max.st",
    "overflow/window_skewed.in",      "overflow/window_tiled.st",
};

/* Each call prints its name, the number of its arguments, and those. */
static const char prelude[] =
    "#include <stdint.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "static long min(long a, long b) { return a < b ? a : b; }\n"
    "static long max(long a, long b) { return a > b ? a : b; }\n"
    "static long floord(long a, long b) { return a / b - (a % b < 0); }\n"
    "static long ceild(long a, long b) { return a / b + (a % b > 0); }\n"
    "static void show(const char *name, size_t size, const long *args) {\n"
    "  printf(\"%s %zu\", name, size / sizeof *args - 1);\n"
    "  for (size_t i = 1; i < size / sizeof *args; i++) printf(\" %ld\", args[i]);\n"
    "  puts(\"\");\n"
    "}\n"
    "#define ARGS(...) ((const long[]){0, __VA_ARGS__})\n"
    "#define SHOW(name, ...) show(name, sizeof ARGS(__VA_ARGS__), ARGS(__VA_ARGS__))\n";

static loom_bool define_statement(loom_ast_node *node, void *file)
{
    if (loom_ast_node_get_type(node) == loom_ast_node_user) {
        SCOPED_EXPR call = loom_ast_node_user_get_expr(node);
        SCOPED_EXPR function = loom_ast_expr_op_get_arg(call, 0);
        const char *name = expr_name(function);
        fprintf(file, "#define %s(...) SHOW(\"%s\", __VA_ARGS__)\n", name, name);
    }
    return loom_bool_true;
}

static void write_program(FILE *file, loom_ast_node *ast, const struct params *params)
{
    char *code = loom_ast_node_to_C_str(ast);

    fputs(prelude, file);
    loom_ast_node_foreach_descendant_top_down(ast, define_statement, file);
    fputs("int main(int argc, char **argv) {\n", file);
    for (int i = 0; i < params->n; i++)
        fprintf(file, "const int %s = atoi(argv[%d]);\n", params->names[i], i + 1);
    fprintf(file, "%s}\n", code);
    free(code);
}

static struct trace run_program(const char *program, const struct params *params,
                                struct texts *texts)
{
    const char *command = program;
    struct trace trace = {0};
    char line[256];

    for (int i = 0; i < params->n; i++)
        command = text_of(texts, "%s %" PRId64, command, params->values[i]);
    FILE *output = popen(command, "r");
    ck_assert_ptr_nonnull(output);
    while (fgets(line, sizeof line, output)) {
        char *next = line + strcspn(line, " ");
        struct call call = {.name = text_of(texts, "%.*s", (int)(next - line), line)};

        call.n_args = (int)strtol(next, &next, 10);
        for (int i = 0; i < call.n_args; i++)
            call.args[i] = strtol(next, &next, 10);
        APPEND(trace.calls, trace.n, call);
    }
    ck_assert_int_eq(pclose(output), 0);
    return trace;
}

static void check_runs(const char *program, struct oracle *oracle, struct texts *texts)
{
    static const struct range ranges[] = {{2, 6, true},
                                          {-9, 3, false},
                                          {-12, 12, true},
                                          {9, 20, true},
                                          {30, 40, true},
                                          {INT32_MAX - 9, INT32_MAX, true},
                                          {INT32_MAX, INT32_MAX, true},
                                          {INT32_MIN, INT32_MIN + 3, true}};
    const struct params *params = oracle_params(oracle);
    struct rng rng = {1};
    size_t instances = 0;

    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        if (!oracle_choose(oracle, &rng, ranges[i]))
            continue;
        const struct trace trace = run_program(program, params, texts);
        const char *fault = fault_at(texts, oracle_judge(oracle, &trace, texts), params);
        ck_assert_msg(!fault, "%s: %s", program, fault);
        instances += trace.n;
        free(trace.calls);
    }
    ck_assert_uint_gt(instances, 0);
}

TEST_RANGE(compiled_code_agrees_with_enumeration, 0, sizeof files / sizeof *files)
{
    struct texts texts = {0};
    char *text = read_file(text_of(&texts, "%s/test/inputs/%s", SOURCE_DIR, files[_i]));
    ck_assert_ptr_nonnull(text);
    struct input input = input_split(text);
    struct oracle *oracle = oracle_new(&input);
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, text);
    ck_assert_msg(oracle && ast, "%s: %s", files[_i], loom_ctx_last_error_msg(ctx));

    ck_assert_int_eq(chdir(BUILD_DIR), 0);
    const char *program = text_of(&texts, "./compiled-%d", getpid());
    FILE *compiler = popen(
        text_of(&texts, "${CC:-cc} -ftrapv -Werror=implicit-function-declaration -x c -o %s -",
                program),
        "w");
    ck_assert_ptr_nonnull(compiler);
    write_program(compiler, ast, oracle_params(oracle));
    ck_assert_int_eq(pclose(compiler), 0);
    check_runs(program, oracle, &texts);

    ck_assert_int_eq(unlink(program), 0);
    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    oracle_free(oracle);
    input_free(&input);
    free(text);
    texts_free(&texts);
}
