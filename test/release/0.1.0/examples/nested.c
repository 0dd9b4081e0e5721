/*
 * Nested generation. The outer generation scans the tiles of a triangle. At its leaf, a second one
 * scans the points of a tile, and knows all that the loops around it enforce.
 *
 *   cc nested.c $(pkg-config --cflags --libs polyloom) && ./a.out
 */
#include <polyloom/polyloom.h>

#include <stdlib.h>

static const char tiles[] = "[n] -> { S[i, j] -> [floor(i/8), floor(j/8)] : 0 <= j <= i < n }";
/* Inside loops, a schedule goes to [the loops around -> the new dimensions]. */
static const char columns_first[] = "{ S[i, j] -> [[a, b] -> [j, i]] }";
static const char any_point[] = "{ [a, b] -> [[a, b] -> [x, y]] }";

static loom_ast_build *with_iterators(loom_ast_build *build, const char *outer, const char *inner)
{
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    loom_id_list *names = loom_id_list_from_id(loom_id_alloc(ctx, outer, NULL));
    return loom_ast_build_set_iterators(build,
                                        loom_id_list_add(names, loom_id_alloc(ctx, inner, NULL)));
}

static loom_ast_node *scan_tile(loom_ast_build *build, void *user)
{
    loom_ctx *ctx = loom_ast_build_get_ctx(build);
    (void)user;
    /* The instances that run here, each with the values of the two loops around. */
    loom_union_map *schedule = loom_ast_build_get_schedule(build);
    schedule = loom_union_map_apply_range(schedule, loom_union_map_read_from_str(ctx, any_point));
    schedule = loom_union_map_intersect(schedule, loom_union_map_read_from_str(ctx, columns_first));

    build = with_iterators(build, "j", "i");
    loom_ast_node *points = loom_ast_build_node_from_schedule_map(build, schedule);
    loom_ast_build_free(build);
    return loom_ast_node_alloc_mark(loom_id_alloc(ctx, "one tile", NULL), points);
}

int main(void)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_ast_build *build = with_iterators(loom_ast_build_alloc(ctx), "ti", "tj");
    build = loom_ast_build_set_create_leaf(build, scan_tile, NULL);
    loom_ast_node *ast =
        loom_ast_build_node_from_schedule_map(build, loom_union_map_read_from_str(ctx, tiles));

    loom_printer *p = loom_ast_node_print_macros(ast, loom_printer_to_file(ctx, stdout));
    p = loom_printer_print_ast_node(p, ast);
    const int status = p ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!p)
        fprintf(stderr, "%s\n", ctx ? loom_ctx_last_error_msg(ctx) : "out of memory");
    loom_printer_free(p);
    loom_ast_node_free(ast);
    loom_ast_build_free(build);
    loom_ctx_free(ctx);
    return status;
}
