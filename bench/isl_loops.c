/* Prints isl's loops for the tree of the kernel file on standard input, after their macros. */
#include <isl/ast_build.h>
#include <isl/schedule.h>
#include <polyloom/polyloom.h>
#include <stdlib.h>

static char *read_tree(void)
{
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t length = getdelim(&text, &capacity, '\0', stdin);
    loom_ctx *ctx = loom_ctx_alloc();
    loom_kernel *kernel = loom_kernel_read(ctx, length < 0 ? NULL : text, (size_t)length, NULL);
    loom_schedule *schedule = loom_kernel_get_schedule(kernel);
    char *tree = loom_schedule_to_str(schedule);
    if (ctx && !tree)
        fprintf(stderr, "%s\n", loom_ctx_last_error_msg(ctx));
    loom_schedule_free(schedule);
    loom_kernel_free(kernel);
    loom_ctx_free(ctx);
    free(text);
    return tree;
}

int main(void)
{
    char *tree = read_tree();
    if (!tree)
        return EXIT_FAILURE;
    isl_ctx *ctx = isl_ctx_alloc();
    isl_ast_build *build = isl_ast_build_alloc(ctx);
    isl_ast_node *ast =
        isl_ast_build_node_from_schedule(build, isl_schedule_read_from_str(ctx, tree));
    isl_printer *p = isl_printer_set_output_format(isl_printer_to_file(ctx, stdout), ISL_FORMAT_C);
    p = isl_printer_print_ast_node(isl_ast_node_print_macros(ast, p), ast);
    const int status = ast && p ? EXIT_SUCCESS : EXIT_FAILURE;
    isl_printer_free(p);
    isl_ast_node_free(ast);
    isl_ast_build_free(build);
    isl_ctx_free(ctx);
    free(tree);
    return status;
}
