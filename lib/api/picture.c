/* The public call that draws. */
#include "api/handles.h"
#include "picture/svg.h"
#include "text/write_set.h"

struct request {
    const loom_union_map *schedule, *dependences;
    enum loom_coloring coloring;
};

static void draw(struct writer *writer, const void *object)
{
    const struct request *request = object;
    loom_ctx *ctx = writer->ctx;
    if ((unsigned)request->coloring > loom_coloring_tile)
        ctx_fail(ctx, loom_error_invalid, "there is no colouring %d", (int)request->coloring);
    const struct relation *schedule = relation_of_map(ctx, request->schedule);
    const struct scene scene =
        scene_make(ctx, schedule, relation_of_map(ctx, request->dependences));
    put_svg(writer->out, &scene, request->coloring);
}

char *loom_union_map_to_svg(loom_union_map *schedule, loom_union_map *dependences,
                            enum loom_coloring coloring)
{
    loom_ctx *ctx =
        handle_shared_ctx(loom_union_map_get_ctx(schedule), loom_union_map_get_ctx(dependences));
    const struct request request = {schedule, dependences, coloring};
    return ctx ? write_to_text(ctx, &schedule->hold, draw, &request) : NULL;
}
