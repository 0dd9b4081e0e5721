/*
 * Prints isl's code for an input, after lines such as "// N=5 M=7" with parameter values at which
 * to run it. They meet the input's contexts, and most of them leave some instances to run.
 */
#include <isl/ast_build.h>
#include <isl/ilp.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <isl/val.h>
#include <stdbool.h>
#include <stdlib.h>

#include "support/input.h"
#include "support/rng.h"

static isl_bool add_context(isl_schedule_node *node, void *user)
{
    isl_set **valid = user;
    if (isl_schedule_node_get_type(node) == isl_schedule_node_context)
        *valid =
            isl_set_intersect(*valid, isl_set_params(isl_schedule_node_context_get_context(node)));
    return isl_bool_true;
}

/* Gives each parameter the allowed value that is nearest to a random one from low to high. */
static void print_sample(isl_set *allowed, struct rng *rng, int low, int high)
{
    const unsigned n = (unsigned)isl_set_dim(allowed, isl_dim_param);
    isl_set *set = isl_set_move_dims(isl_set_from_params(isl_set_copy(allowed)), isl_dim_set, 0,
                                     isl_dim_param, 0, n);
    fputs("//", stdout);
    for (unsigned i = 0; i < n; i++) {
        const int target = rng_between(rng, low, high);
        isl_val *value = isl_set_dim_min_val(
            isl_set_lower_bound_si(isl_set_copy(set), isl_dim_set, i, target), (int)i);
        if (!isl_val_is_int(value)) {
            isl_val_free(value);
            value = isl_set_dim_max_val(isl_set_copy(set), (int)i);
        }
        printf(" %s=%ld", isl_set_get_dim_name(allowed, isl_dim_param, i),
               isl_val_is_int(value) ? isl_val_get_num_si(value) : 0);
        set = isl_set_fix_val(set, isl_dim_set, i, value);
    }
    puts(isl_set_is_empty(set) == isl_bool_false ? "" : " invalid");
    isl_set_free(set);
}

static void print_samples(isl_set *valid, isl_union_set *domain)
{
    static const struct {
        int low, high;
        bool needs_work;
    } ranges[] = {{1, 2, true},  {1, 6, true},    {-3, 4, false}, {3, 13, true}, {-9, 9, false},
                  {0, 3, true},  {-12, 12, true}, {0, 2, false},  {5, 20, true}, {32, 37, true},
                  {0, 40, true}, {60, 140, true}, {0, 8, true}};
    isl_set *busy = isl_set_intersect(isl_set_copy(valid), isl_union_set_params(domain));
    valid = isl_set_align_params(valid, isl_set_get_space(busy));
    const size_t n = isl_set_dim(busy, isl_dim_param) > 0 ? sizeof ranges / sizeof *ranges : 1;
    struct rng rng = {1};
    for (size_t i = 0; i < n; i++)
        print_sample(ranges[i].needs_work && !isl_set_is_empty(busy) ? busy : valid, &rng,
                     ranges[i].low, ranges[i].high);
    isl_set_free(busy);
    isl_set_free(valid);
}

static isl_ast_node *generate(isl_ctx *ctx, const struct input *input)
{
    isl_ast_build *build = NULL;
    isl_ast_node *ast = NULL;
    if (input->tree) {
        isl_schedule *schedule = isl_schedule_read_from_str(ctx, input->tree);
        isl_set *valid = isl_set_read_from_str(ctx, "{ : }");
        isl_schedule_foreach_schedule_node_top_down(schedule, add_context, (void *)&valid);
        print_samples(valid, isl_schedule_get_domain(schedule));
        build = isl_ast_build_alloc(ctx);
        ast = isl_ast_build_node_from_schedule(build, schedule);
    } else {
        isl_union_map *schedule = isl_union_map_read_from_str(ctx, input->parts[0]);
        isl_set *context = isl_set_read_from_str(ctx, input->parts[1]);
        print_samples(isl_set_params(isl_set_copy(context)),
                      isl_union_map_domain(isl_union_map_copy(schedule)));
        build = isl_ast_build_set_options(isl_ast_build_from_context(context),
                                          isl_union_map_read_from_str(ctx, input->parts[2]));
        ast = isl_ast_build_node_from_schedule_map(build, schedule);
    }
    isl_ast_build_free(build);
    return ast;
}

int main(int argc, char **argv)
{
    char *text = argc == 2 ? read_file(argv[1]) : NULL;
    if (!text) {
        fputs("usage: isl_code FILE\n", stderr);
        return 2;
    }
    struct input input = input_split(text);
    isl_ctx *ctx = isl_ctx_alloc();
    isl_options_set_ast_build_detect_min_max(ctx, 1);
    isl_ast_node *ast = generate(ctx, &input);
    char *code = isl_ast_node_to_C_str(ast);
    const int status = code && fputs(code, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    free(code);
    isl_ast_node_free(ast);
    isl_ctx_free(ctx);
    input_free(&input);
    free(text);
    return status;
}
