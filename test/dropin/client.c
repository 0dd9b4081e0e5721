/* Usage: client PART */
#include "client.h"

isl_printer *c_printer(isl_ctx *ctx)
{
    return isl_printer_set_output_format(isl_printer_to_file(ctx, stdout), ISL_FORMAT_C);
}

isl_printer *print_trace(isl_printer *p, const char *name, isl_ast_expr *expr, int first)
{
    REQUIRE(expr != NULL);
    p = isl_printer_print_str(isl_printer_start_line(p), "trace(\"");
    p = isl_printer_print_str(isl_printer_print_str(p, name), "\"");
    for (int i = first; i < isl_ast_expr_get_op_n_arg(expr); i++) {
        isl_ast_expr *arg = isl_ast_expr_get_op_arg(expr, i);
        p = isl_printer_print_ast_expr(isl_printer_print_str(p, ", "), arg);
        isl_ast_expr_free(arg);
    }
    isl_ast_expr_free(expr);
    return isl_printer_end_line(isl_printer_print_str(p, ");"));
}

isl_printer *print_call(isl_printer *p, isl_ast_print_options *options, isl_ast_node *node,
                        void *user)
{
    isl_ast_expr *call = isl_ast_node_user_get_expr(node);
    isl_ast_expr *function = isl_ast_expr_get_op_arg(call, 0);
    isl_id *name = isl_ast_expr_get_id(function);
    (void)user;
    p = print_trace(p, isl_id_get_name(name), call, 1);
    isl_id_free(name);
    isl_ast_expr_free(function);
    isl_ast_print_options_free(options);
    return p;
}

isl_pw_multi_aff *instance_at(isl_ast_build *build)
{
    isl_map *schedule = isl_map_from_union_map(isl_ast_build_get_schedule(build));
    return isl_pw_multi_aff_from_map(isl_map_reverse(schedule));
}

bool is_parallel(isl_ast_build *build, const char *dependences)
{
    isl_union_map *schedule = isl_ast_build_get_schedule(build);
    isl_space *space = isl_ast_build_get_schedule_space(build);
    const int last = isl_space_dim(space, isl_dim_set) - 1;
    isl_union_map *all = isl_union_map_read_from_str(isl_ast_build_get_ctx(build), dependences);
    all = isl_union_map_apply_range(all, isl_union_map_copy(schedule));
    all = isl_union_map_apply_domain(all, schedule);
    isl_map *pairs = isl_union_map_extract_map(all, isl_space_map_from_set(space));
    for (int i = 0; i < last; i++)
        pairs = isl_map_equate(pairs, isl_dim_in, i, isl_dim_out, i);
    isl_map *level = isl_map_equate(isl_map_copy(pairs), isl_dim_in, last, isl_dim_out, last);
    const isl_bool is_level = isl_map_is_subset(pairs, level);
    isl_map_free(level);
    isl_map_free(pairs);
    isl_union_map_free(all);
    REQUIRE(is_level != isl_bool_error);
    return is_level;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(isl_ctx *ctx);
    } parts[] = {{"ppcg", act_as_ppcg},
                 {"polly", act_as_polly},
                 {"forms", generate_every_form},
                 {"objects", use_objects},
                 {"mistakes", make_mistakes}};
    for (size_t i = 0; argc == 2 && i < sizeof parts / sizeof *parts; i++) {
        if (strcmp(argv[1], parts[i].name) != 0)
            continue;
        isl_ctx *ctx = isl_ctx_alloc();
        parts[i].run(ctx);
        REQUIRE(isl_ctx_last_error(ctx) == isl_error_none);
        /* This complains on standard error if an object is still alive. */
        isl_options_set_on_error(ctx, ISL_ON_ERROR_WARN);
        isl_ctx_free(ctx);
        return EXIT_SUCCESS;
    }
    fputs("usage: client ppcg|polly|forms|objects|mistakes\n", stderr);
    return 2;
}
