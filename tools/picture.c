#include "picture.h"

#include <string.h>

struct search {
    const char *name;
    bool is_found;
};

static loom_stat find_name(const loom_rows *rows, void *user)
{
    struct search *search = user;
    for (size_t i = 0; i < rows->n_params; i++)
        search->is_found |= strcmp(loom_id_get_name(rows->params[i]), search->name) == 0;
    return loom_stat_ok;
}

/* Takes schedule. */
static loom_union_map *fix(struct input *input, loom_union_map *schedule,
                           struct parameter parameter)
{
    struct search search = {parameter.name, false};
    if (loom_union_map_foreach_rows(schedule, find_name, &search) != loom_stat_ok)
        return loom_union_map_free(schedule);
    if (!search.is_found) {
        report(input, ERROR, "--param: the input has no parameter '%s'", parameter.name);
        return loom_union_map_free(schedule);
    }
    loom_id *id = loom_id_alloc(input->ctx, parameter.name, NULL);
    const int64_t row[] = {parameter.value, -1};
    const loom_rows rows = {.n_params = 1, .params = &id, .equalities = {1, row, NULL}};
    loom_set *value = id ? loom_set_from_rows(input->ctx, &rows, 1) : NULL;
    loom_id_free(id);
    return loom_union_map_intersect_domain(schedule, value);
}

/* Takes both maps. */
static char *draw(struct input *input, loom_union_map *schedule, loom_union_map *dependences)
{
    const struct arguments *arguments = input->arguments;
    const struct picture_flags *flags = &arguments->picture;
    for (size_t i = 0; i < arguments->n_parameters; i++)
        schedule = fix(input, schedule, arguments->parameters[i]);
    if (schedule && flags->slice) {
        loom_set *slice = loom_set_read_from_str(input->ctx, flags->slice);
        if (!slice)
            report(input, ERROR, "--svg-slice: %s", loom_ctx_last_error_msg(input->ctx));
        schedule = loom_union_map_intersect_domain(schedule, slice);
    }
    if (schedule && flags->dependences) {
        loom_union_map_free(dependences);
        dependences = loom_union_map_read_from_str(input->ctx, flags->dependences);
        if (!dependences)
            report(input, ERROR, "--svg-dependences: %s", loom_ctx_last_error_msg(input->ctx));
    }
    char *svg = loom_union_map_to_svg(schedule, dependences, flags->coloring);
    loom_union_map_free(schedule);
    loom_union_map_free(dependences);
    return svg;
}

char *draw_schedule(struct input *input)
{
    loom_union_map *schedule =
        input->tree
            ? loom_schedule_to_map(input->tree)
            : loom_union_map_intersect_domain(loom_union_map_copy(input->map),
                                              loom_set_params(loom_set_copy(input->context)));
    return draw(input, schedule, loom_union_map_from_rows(input->ctx, NULL, 0));
}

char *draw_kernel(struct input *input, loom_kernel *kernel)
{
    loom_schedule *tree = loom_kernel_get_schedule(kernel);
    loom_union_map *schedule = loom_schedule_to_map(tree);
    loom_schedule_free(tree);
    return draw(input, schedule, loom_kernel_get_dependences(kernel, loom_dependence_value));
}
