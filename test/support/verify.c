#include "support/verify.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/interpreter.h"

const struct build_option build_options[N_BUILD_OPTIONS] = {
    {"atomic_upper_bound", loom_options_set_ast_build_atomic_upper_bound},
    {"prefer_pdiv", loom_options_set_ast_build_prefer_pdiv},
    {"detect_min_max", loom_options_set_ast_build_detect_min_max},
    {"exploit_nested_bounds", loom_options_set_ast_build_exploit_nested_bounds},
    {"group_coscheduled", loom_options_set_ast_build_group_coscheduled},
    {"separation_bounds", loom_options_set_ast_build_separation_bounds},
    {"scale_strides", loom_options_set_ast_build_scale_strides},
    {"allow_else", loom_options_set_ast_build_allow_else},
    {"allow_or", loom_options_set_ast_build_allow_or},
};

void set_options_from_text(loom_ctx *ctx, const char *text)
{
    const char *line = strstr(text, "# options:");
    for (int i = 0; line && i < N_BUILD_OPTIONS; i++) {
        const size_t length = strlen(build_options[i].name);
        const char *name = memmem(line, strcspn(line, "\n"), build_options[i].name, length);
        if (name && name[length] == '=')
            build_options[i].set(ctx, name[length + 1] == '1');
    }
    const char *favor = line ? memmem(line, strcspn(line, "\n"), "favor=", strlen("favor=")) : NULL;
    if (favor)
        loom_options_set_ast_build_favor(ctx, favor[strlen("favor=")] - '0');
}

loom_ast_node *generate_from_text(loom_ctx *ctx, const char *text)
{
    struct input input = input_split(text);
    loom_ast_build *build = NULL;
    loom_ast_node *ast = NULL;

    set_options_from_text(ctx, text);
    if (input.tree) {
        build = loom_ast_build_alloc(ctx);
        ast =
            loom_ast_build_node_from_schedule(build, loom_schedule_read_from_str(ctx, input.tree));
    } else {
        build = loom_ast_build_from_context(loom_set_read_from_str(ctx, input.parts[1]));
        build =
            loom_ast_build_set_options(build, loom_union_map_read_from_str(ctx, input.parts[2]));
        ast = loom_ast_build_node_from_schedule_map(
            build, loom_union_map_read_from_str(ctx, input.parts[0]));
    }
    loom_ast_build_free(build);
    input_free(&input);
    return ast;
}

const char *fault_at(struct texts *texts, const char *fault, const struct params *params)
{
    for (int i = 0; fault && i < params->n; i++)
        fault = text_of(texts, "%s, %s%s = %" PRId64, fault, i ? "" : "for ", params->names[i],
                        params->values[i]);
    return fault;
}

static const char *verify_sample(struct verification *v, loom_ast_node *ast, struct oracle *oracle)
{
    const struct params *params = oracle_params(oracle);
    struct trace trace = {0};
    const char *fault = interpret(ast, params, v->is_thorough ? 127 : 64, &trace, &v->texts);

    if (!fault) {
        fault = oracle_judge(oracle, &trace, &v->texts);
        v->samples++;
        v->instances += trace.n;
    } else if (fault == too_many_iterations && v->is_thorough) {
        fault = NULL; /* some files spread a few instances over millions of iterations */
    }
    free(trace.calls);
    return fault_at(&v->texts, fault, params);
}

const char *verify_ast(struct verification *v, loom_ast_node *ast, const char *text)
{
    /* Values without work matter too: that is where a missing guard shows. */
    static const struct range ranges[] = {
        {2, 5, true},  {-3, 4, false},  {0, 2, true},   {4, 8, true},
        {-7, 7, true}, {-1, 7, false},  {-9, 9, false}, {1, 6, true},
        {3, 13, true}, {-12, 12, true}, {9, 20, true},  {30, 37, true},
    };
    const size_t n_ranges = v->is_thorough ? sizeof ranges / sizeof *ranges : 6;
    struct input input = input_split(text);
    struct oracle *oracle = oracle_new(&input);
    struct rng rng = {strlen(text)};

    input_free(&input);
    if (!oracle)
        return "isl cannot read the input";
    const char *fault = inspect(ast, oracle_params(oracle), &v->texts);
    for (size_t i = 0; i < n_ranges && !fault; i++)
        if (oracle_choose(oracle, &rng, ranges[i]))
            fault = verify_sample(v, ast, oracle);
    oracle_free(oracle);
    return fault;
}

const char *verify_text(struct verification *v, const char *text)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_node *ast = generate_from_text(ctx, text);
    const char *fault = ast ? verify_ast(v, ast, text)
                            : text_of(&v->texts, "refused: %s", loom_ctx_last_error_msg(ctx));

    loom_ast_node_free(ast);
    loom_ctx_free(ctx);
    return fault;
}
