/*
 * accesses FILE
 *
 * Prints three access functions for client.c, one a line. Each takes every statement of the
 * input to array[first + a, last + b], from the first and last coordinates of its instances.
 */
#include <isl/aff.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/input.h"

static isl_bool add_statements(isl_schedule_node *node, void *user)
{
    isl_union_set **statements = user;
    isl_union_map *added = NULL;

    if (isl_schedule_node_get_type(node) == isl_schedule_node_extension)
        added = isl_schedule_node_extension_get_extension(node);
    else if (isl_schedule_node_get_type(node) == isl_schedule_node_expansion)
        added = isl_schedule_node_expansion_get_expansion(node);
    if (added)
        *statements = isl_union_set_union(*statements, isl_union_map_range(added));
    return isl_bool_true;
}

static isl_union_set *read_statements(isl_ctx *ctx, const struct input *input)
{
    if (!input->tree)
        return isl_union_map_domain(isl_union_map_read_from_str(ctx, input->parts[0]));
    isl_schedule *tree = isl_schedule_read_from_str(ctx, input->tree);
    isl_union_set *statements = isl_schedule_get_domain(tree);

    isl_schedule_foreach_schedule_node_top_down(tree, add_statements, (void *)&statements);
    isl_schedule_free(tree);
    return statements;
}

static isl_pw_multi_aff *access_of(isl_set *statement, const int offsets[2])
{
    const int n = isl_set_dim(statement, isl_dim_set);
    isl_space *space = isl_space_drop_all_params(isl_set_get_space(statement));

    space = isl_space_add_dims(isl_space_from_domain(space), isl_dim_out, 2);
    isl_multi_aff *access =
        isl_multi_aff_zero(isl_space_set_tuple_name(space, isl_dim_out, "array"));
    for (int i = 0; i < 2; i++) {
        isl_aff *index = isl_aff_set_constant_si(isl_multi_aff_get_at(access, i), offsets[i]);
        if (n > 0)
            index = isl_aff_set_coefficient_si(index, isl_dim_in, i ? n - 1 : 0, 1);
        access = isl_multi_aff_set_at(access, i, index);
    }
    isl_set_free(statement);
    return isl_pw_multi_aff_from_multi_aff(access);
}

int main(int argc, char **argv)
{
    static const int offsets[][2] = {{0, 0}, {-1, 0}, {0, 1}};
    char *text = argc == 2 ? read_file(argv[1]) : NULL;
    if (!text) {
        fputs("usage: accesses FILE\n", stderr);
        return 2;
    }
    struct input input = input_split(text);
    isl_ctx *ctx = isl_ctx_alloc();
    isl_union_set *all = read_statements(ctx, &input);
    isl_set_list *statements = isl_union_set_get_set_list(all);
    const int n = isl_set_list_size(statements);

    for (size_t k = 0; n >= 0 && k < sizeof offsets / sizeof *offsets; k++) {
        isl_union_pw_multi_aff *access = isl_union_pw_multi_aff_empty_ctx(ctx);
        for (int i = 0; i < n; i++)
            access = isl_union_pw_multi_aff_add_pw_multi_aff(
                access, access_of(isl_set_list_get_at(statements, i), offsets[k]));
        char *line = isl_union_pw_multi_aff_to_str(access);
        if (n > 0)
            puts(line);
        free(line);
        isl_union_pw_multi_aff_free(access);
    }
    isl_set_list_free(statements);
    isl_union_set_free(all);
    isl_ctx_free(ctx);
    input_free(&input);
    free(text);
    return n < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
