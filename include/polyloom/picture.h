/* Pictures of small schedules. */
#ifndef POLYLOOM_PICTURE_H
#define POLYLOOM_PICTURE_H

#include <polyloom/set.h>

#ifdef __cplusplus
extern "C" {
#endif

enum loom_coloring {
    loom_coloring_automatic, /* by tile if a statement has several tiles, and else by statement */
    loom_coloring_statement,
    loom_coloring_tile /* without tiles, by the iteration of the outermost loop */
};

/*
 * For free(): an SVG image of the instances that schedule runs, numbered in their order, with an
 * arrow for each pair of dependences, which may be empty. At most two coordinates of each statement
 * may vary, and at most 4096 instances are drawn: restrict the domain of schedule to take a slice.
 * A parameter that schedule leaves open gets the least value from 8 on, or else the greatest.
 */
LOOM_API LOOM_GIVE char *loom_union_map_to_svg(LOOM_KEEP loom_union_map *schedule,
                                               LOOM_KEEP loom_union_map *dependences,
                                               enum loom_coloring coloring);

#ifdef __cplusplus
}
#endif

#endif
