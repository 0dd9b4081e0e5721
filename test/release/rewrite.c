/* Prints the schedule tree that is its argument as the library writes it. */
#include <polyloom/polyloom.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    loom_ctx *ctx = loom_ctx_alloc();
    loom_schedule *tree = loom_schedule_read_from_str(ctx, argv[argc - 1]);
    char *text = loom_schedule_to_str(tree);
    const int failed = !text || puts(text) < 0;
    free(text);
    loom_schedule_free(tree);
    loom_ctx_free(ctx);
    return failed;
}
