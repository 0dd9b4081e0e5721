#include "kernel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "picture.h"
#include "spirv.h"

/* Takes node. Gives it as it is unless it is a permutable band. */
static loom_schedule *tile(loom_schedule *node, int depth, void *user)
{
    const struct kernel_flags *flags = user;
    (void)depth;
    if (loom_schedule_get_type(node) != loom_schedule_node_band ||
        loom_schedule_band_get_permutable(node) != loom_bool_true)
        return node;
    const loom_size n = loom_schedule_band_n_member(node);
    /* With more members than sizes, there would be too many loops in any case. */
    if (n == 0 || n > MAX_TILE_SIZES)
        return node;
    return loom_schedule_band_tile(node, flags->tile_sizes, (size_t)n);
}

static bool has_permutable_band(loom_schedule *node)
{
    bool found = loom_schedule_get_type(node) == loom_schedule_node_band &&
                 loom_schedule_band_get_permutable(node) == loom_bool_true &&
                 loom_schedule_band_n_member(node) > 0;
    for (int i = 0; !found && i < loom_schedule_n_children(node); i++) {
        loom_schedule *child = loom_schedule_get_child(node, i);
        found = has_permutable_band(child);
        loom_schedule_free(child);
    }
    return found;
}

static bool has_band_below(loom_schedule *node)
{
    bool found = false;
    for (int i = 0; !found && i < loom_schedule_n_children(node); i++) {
        loom_schedule *child = loom_schedule_get_child(node, i);
        found = loom_schedule_get_type(child) == loom_schedule_node_band || has_band_below(child);
        loom_schedule_free(child);
    }
    return found;
}

/* Cuts the last member of an innermost band into strips, and unrolls the loop within a strip. */
static loom_schedule *unroll(loom_schedule *node, int depth, void *user)
{
    const struct kernel_flags *flags = user;
    if (loom_schedule_get_type(node) != loom_schedule_node_band || has_band_below(node))
        return node;
    const loom_size n = loom_schedule_band_n_member(node);
    if (n == 0)
        return node;
    if (n > 1) {
        node = loom_schedule_band_split(node, n - 1);
        loom_schedule *last = unroll(loom_schedule_get_child(node, 0), depth, user);
        return loom_schedule_set_child(node, 0, last);
    }
    node = loom_schedule_band_tile(node, &flags->unroll, 1);
    loom_schedule *strip = loom_schedule_get_child(node, 0);
    strip = loom_schedule_band_set_loop_type(strip, 0, loom_ast_loop_unroll);
    return loom_schedule_set_child(node, 0, strip);
}

static loom_schedule *read_tree(struct input *input, const char *path)
{
    size_t length = 0;
    char *text = read_text(path, &length);
    loom_schedule *tree = NULL;
    loom_union_map *map = NULL;
    loom_union_map *options = NULL;
    loom_set *context = NULL;
    if (!text)
        report(input, ERROR, "cannot read %s: %s", path, strerror(errno));
    else if (loom_read_input(input->ctx, text, length, path, &tree, &map, &context, &options) ==
                 loom_stat_ok &&
             !tree)
        report(input, ERROR, "%s holds a schedule map, but --schedule needs a tree", path);
    loom_union_map_free(map);
    loom_union_map_free(options);
    loom_set_free(context);
    free(text);
    return tree;
}

static loom_kernel *map_to_device(loom_kernel *kernel, const struct kernel_flags *flags)
{
    for (int kind = 0; kind < N_DEVICE_SIZES; kind++) {
        size_t n = 0;
        while (n < MAX_DEVICE_SIZES && flags->device_sizes[kind][n])
            n++;
        if (n > 0)
            kernel = loom_kernel_set_device_sizes(kernel, (enum loom_device_sizes)kind,
                                                  flags->device_sizes[kind], n);
    }
    return flags->optimize && targets_device(flags) ? loom_kernel_optimize_for_device(kernel)
                                                    : kernel;
}

static void warn_of_idle_flags(struct input *input, loom_schedule *tree)
{
    const struct kernel_flags *flags = &input->arguments->kernel;
    const bool is_mapped =
        targets_device(flags) && !flags->kernel_file && !input->arguments->picture.is_wanted;
    const char *const by_mapping = "the mapping to a device chooses its own loops";
    if (flags->tile_sizes[0] && (is_mapped || !has_permutable_band(tree)))
        report(input, WARNING, "--tile has no effect: %s",
               is_mapped ? by_mapping : "no band says 'permutable: 1'");
    if (flags->unroll > 1 && (is_mapped || !has_band_below(tree)))
        report(input, WARNING, "--unroll has no effect: %s",
               is_mapped ? by_mapping : "the schedule has no band");
    if (is_mapped && input->arguments->full_tiles)
        report(input, WARNING, "--isolate-full-tiles has no effect: %s", by_mapping);
    if (is_mapped && flags->optimize && !flags->spirv.api && flags->target != loom_target_cuda)
        report(input, WARNING,
               "--optimize has no effect: the target has no tiles or shared memory");
}

static loom_kernel *transform(loom_kernel *kernel, struct input *input)
{
    const struct arguments *arguments = input->arguments;
    struct kernel_flags flags = arguments->kernel;
    if (flags.reassociate)
        kernel = loom_kernel_set_reassociate(kernel, 1);
    if (kernel && flags.schedule)
        kernel = loom_kernel_set_schedule(kernel, read_tree(input, flags.schedule));
    if (flags.script)
        kernel = loom_kernel_transform(kernel, flags.script, strlen(flags.script), "--transform");
    loom_schedule *tree = loom_kernel_get_schedule(kernel);
    if (arguments->validate && loom_schedule_validate(tree) != loom_stat_ok)
        tree = loom_schedule_free(tree);
    if (tree)
        warn_of_idle_flags(input, tree);
    if (flags.tile_sizes[0])
        tree = loom_schedule_map_bottom_up(tree, tile, &flags);
    if (arguments->full_tiles)
        tree = loom_schedule_isolate_full_tiles(tree);
    /* Full strips are isolated, or each copy of the body would test whether it is to run. */
    if (flags.unroll > 1)
        tree = loom_schedule_isolate_full_tiles(loom_schedule_map_bottom_up(tree, unroll, &flags));
    kernel = loom_kernel_set_schedule(kernel, tree);
    const bool is_for_host = !flags.spirv.api && !flags.data_plan &&
                             (flags.target == loom_target_c || flags.target == loom_target_openmp);
    return flags.optimize && is_for_host
               ? loom_kernel_optimize(kernel, flags.target, &flags.machine)
               : kernel;
}

static char *describe_data(loom_kernel *kernel)
{
    loom_data_plan *plan = loom_kernel_get_data_plan(kernel);
    char *json = loom_data_plan_to_json(plan);
    loom_data_plan_free(plan);
    return json;
}

char *translate_kernel(struct input *input, loom_kernel *kernel)
{
    const struct kernel_flags *flags = &input->arguments->kernel;
    kernel = map_to_device(transform(kernel, input), flags);
    char *source = input->arguments->picture.is_wanted ? draw_kernel(input, kernel)
                   : flags->data_plan                  ? describe_data(kernel)
                   : flags->kernel_file                ? loom_kernel_to_str(kernel)
                   : flags->spirv.api
                       ? translate_to_spirv(input, kernel)
                       : loom_kernel_to_source(kernel, flags->target,
                                               flags->explain ? loom_source_explain : 0);
    loom_kernel_free(kernel);
    return source;
}
