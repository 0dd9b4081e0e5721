/* The readers of other tools' files take the bytes. All that they hand out must be there to use. */
#include <string.h>

#include "fuzz.h"

enum { STEPS = 200000 };

static void require_names(loom_ctx *ctx, const char *const *names, size_t n)
{
    for (size_t i = 0; i < n; i++)
        require(ctx, strlen(names[i]) > 0, "a name is not empty");
}

static void inspect(loom_ctx *ctx, const loom_scop *scop)
{
    require_names(ctx, scop->params, scop->n_params);
    require_names(ctx, scop->dimensions, scop->n_scattering);
    for (size_t i = 0; i < scop->n_statements; i++)
        require_names(ctx, scop->statements[i].iterators, scop->statements[i].n_iterators);
    for (size_t i = 0; i < scop->n_loops; i++) {
        require_names(ctx, &scop->loops[i].name, 1);
        for (size_t k = 0; k < scop->loops[i].n_statements; k++)
            require(ctx, scop->loops[i].statements[k] >= 0, "a number is not negative");
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    loom_ctx *ctx = fuzz_begin(STEPS);
    const char *text = (const char *)data;

    const loom_scop *scop = loom_scop_read(ctx, text, size, "file", (int)(size % 8));
    fuzz_judge(ctx, scop);
    if (scop)
        inspect(ctx, scop);
    loom_scop_free(scop);

    loom_schedule *tree = NULL;
    loom_union_map *map = NULL, *options = NULL;
    loom_set *context = NULL;
    fuzz_judge(ctx, loom_read_input(ctx, text, size, "file", &tree, &map, &context, &options) ==
                        loom_stat_ok);
    loom_schedule_free(tree);
    loom_union_map_free(map);
    loom_union_map_free(options);
    loom_set_free(context);
    return fuzz_end(ctx);
}
