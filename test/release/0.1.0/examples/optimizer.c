/*
 * A small optimizer. It tiles a matrix product, marks the outermost parallel loop, and writes the
 * statement in terms of the new iterators.
 *
 *   cc optimizer.c $(pkg-config --cflags --libs polyloom) && ./a.out
 */
#include <polyloom/polyloom.h>

#include <stdlib.h>

/* C[i][j] += A[i][k] * B[k][j] */
static const char instances[] = "[n] -> { S[i, j, k] : 0 <= i, j, k < n }";
static const char dependences[] = "{ S[i, j, k] -> S[i, j, later] : later > k }";
static const char *const accesses[] = {"{ S[i, j, k] -> C[i, j] }", "{ S[i, j, k] -> A[i, k] }",
                                       "{ S[i, j, k] -> B[k, j] }"};

struct optimizer {
    loom_union_map *dependences;
    int depth_in_parallel; /* the open loops, from the parallel one inwards */
};

static loom_schedule *tiled_schedule(loom_ctx *ctx)
{
    loom_pw_aff *order = loom_pw_aff_read_from_str(ctx, "{ S[i, j, k] -> [k, i, j] }");
    loom_schedule *band = loom_schedule_band(order, loom_schedule_leaf(ctx));
    band = loom_schedule_band_tile(band, (const int64_t[]){32, 32, 32}, 3);
    return loom_schedule_domain(loom_set_read_from_str(ctx, instances), band);
}

/* The annotation of a parallel loop has a pointer. */
static loom_id *enter_loop(loom_ast_build *build, void *user)
{
    struct optimizer *optimizer = user;
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    if (optimizer->depth_in_parallel > 0) {
        optimizer->depth_in_parallel++;
        return loom_id_alloc(ctx, "inner", NULL);
    }
    const loom_bool carries = loom_ast_build_loop_carries(build, optimizer->dependences);
    if (carries == loom_bool_error)
        return NULL;
    optimizer->depth_in_parallel = !carries;
    return carries ? loom_id_alloc(ctx, "serial", NULL) : loom_id_alloc(ctx, "parallel", user);
}

static loom_ast_node *leave_loop(loom_ast_node *loop, loom_ast_build *build, void *user)
{
    struct optimizer *optimizer = user;
    (void)build;
    if (optimizer->depth_in_parallel > 0)
        optimizer->depth_in_parallel--;
    return loop;
}

/* Replaces S(i, j, k) by UPDATE(C[...], A[...], B[...]). */
static loom_ast_node *write_statement(loom_ast_node *call, loom_ast_build *build, void *user)
{
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    loom_ast_expr_list *operands = loom_ast_expr_list_alloc(ctx, 3);
    (void)user;
    for (int i = 0; i < 3; i++) {
        loom_pw_aff *element = loom_pw_aff_pullback(loom_pw_aff_read_from_str(ctx, accesses[i]),
                                                    loom_ast_build_get_instance(build));
        operands = loom_ast_expr_list_add(operands,
                                          loom_ast_build_access_from_pw_multi_aff(build, element));
    }
    loom_ast_node_free(call);
    loom_ast_expr *update = loom_ast_expr_from_id(loom_id_alloc(ctx, "UPDATE", NULL));
    return loom_ast_node_user_from_expr(loom_ast_expr_call(update, operands));
}

static loom_printer *print_loop(loom_printer *p, loom_ast_print_options *options,
                                loom_ast_node *loop, void *user)
{
    loom_id *annotation = loom_ast_node_get_annotation(loop);
    if (loom_id_get_user(annotation) == user)
        p = loom_printer_end_line(
            loom_printer_print_str(loom_printer_start_line(p), "#pragma omp parallel for"));
    loom_id_free(annotation);
    return loom_ast_node_for_print(loop, p, options);
}

int main(void)
{
    loom_ctx *ctx = loom_ctx_alloc();
    struct optimizer optimizer = {loom_union_map_read_from_str(ctx, dependences), 0};

    loom_ast_build *build = loom_ast_build_alloc(ctx);
    build = loom_ast_build_set_before_each_for(build, enter_loop, &optimizer);
    build = loom_ast_build_set_after_each_for(build, leave_loop, &optimizer);
    build = loom_ast_build_set_at_each_domain(build, write_statement, NULL);
    loom_ast_node *ast = loom_ast_build_node_from_schedule(build, tiled_schedule(ctx));

    loom_printer *p = loom_ast_node_print_macros(ast, loom_printer_to_file(ctx, stdout));
    p = loom_printer_print_str(p, "#define UPDATE(c, a, b) c += a * b\n");
    p = loom_ast_node_print(ast, p,
                            loom_ast_print_options_set_print_for(loom_ast_print_options_alloc(ctx),
                                                                 print_loop, &optimizer));

    /* A failure anywhere above has been passed on as NULL, so one test is enough. */
    const int status = p ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!p)
        fprintf(stderr, "%s\n", ctx ? loom_ctx_last_error_msg(ctx) : "out of memory");
    loom_printer_free(p);
    loom_ast_node_free(ast);
    loom_ast_build_free(build);
    loom_union_map_free(optimizer.dependences);
    loom_ctx_free(ctx);
    return status;
}
