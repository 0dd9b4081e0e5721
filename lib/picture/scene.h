/* The instances of a small schedule, one by one. In scratch memory. */
#ifndef LOOM_PICTURE_SCENE_H
#define LOOM_PICTURE_SCENE_H

#include "schedule/naming.h"

enum { SCENE_MAX_DOTS = 4096, SCENE_MAX_ARROWS = 16384, SCENE_MAX_SPAN = 1024, N_AXES = 2 };

struct scene_statement {
    const struct tuple *tuple;
    const char *const *names; /* of the coordinates; may be NULL, and so may each */
    size_t n_axes;
    size_t axes[N_AXES]; /* the coordinates that are drawn */
};

/* One execution of an instance. */
struct dot {
    size_t statement;
    size_t n_coordinates, n_times;
    const int64_t *coordinates, *time;
    int64_t at[N_AXES]; /* 0 on an axis that the statement lacks */
    size_t step;        /* counts the different times before this one */
    size_t tile, outer; /* count the tiles, and the iterations of outermost loops, before it */
};

struct arrow {
    const struct dot *source, *sink;
};

struct scene {
    struct params params;
    const int64_t *values; /* of the parameters */
    LIST(struct scene_statement) statements;
    LIST(struct dot) dots; /* in the order of the schedule; never empty */
    LIST(struct arrow) arrows;
    int64_t least[N_AXES], most[N_AXES];
    bool is_tiled; /* a statement has several tiles */
};

struct scene scene_make(loom_ctx *ctx, const struct relation *schedule,
                        const struct relation *dependences);

#endif
