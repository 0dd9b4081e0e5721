/* Generation under a budget. The length of the input chooses the options and the callbacks. */
#include "fuzz.h"
#include "support/pipeline.h"
#include "support/rng.h"

enum { STEPS = 300000 };

static void choose_options(loom_ctx *ctx, struct rng *rng)
{
    bool *const switches[] = {
        &ctx->options.atomic_upper_bound, &ctx->options.prefer_pdiv,
        &ctx->options.detect_min_max,     &ctx->options.exploit_nested_bounds,
        &ctx->options.group_coscheduled,  &ctx->options.implicit_separation_bounds,
        &ctx->options.scale_strides,      &ctx->options.allow_else,
        &ctx->options.allow_or,
    };
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++)
        *switches[i] ^= rng_percent(rng, 20);
}

static void print(loom_ctx *ctx, loom_ast_node *ast, char *(*to_text)(loom_ast_node *node))
{
    char *text = to_text(ast);
    fuzz_judge(ctx, text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct rng rng = {size};
    struct pipeline pipeline = {.skips_validation = rng_percent(&rng, 50)};
    loom_ctx *ctx = fuzz_begin(rng_percent(&rng, 25) ? STEPS / 30 : STEPS);

    choose_options(ctx, &rng);
    if (rng_percent(&rng, 30))
        pipeline.setup = with_curious_callbacks;
    loom_ast_node *ast = pipeline_run(ctx, pipeline, (const char *)data, size);
    fuzz_judge(ctx, ast);
    if (ast) {
        print(ctx, ast, loom_ast_node_to_C_str);
        print(ctx, ast, loom_ast_node_to_json);
    }
    loom_ast_node_free(ast);
    return fuzz_end(ctx);
}
