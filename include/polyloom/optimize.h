/* Finding a schedule: for a domain and its dependences, or a fast one for a kernel on a CPU. */
#ifndef POLYLOOM_OPTIMIZE_H
#define POLYLOOM_OPTIMIZE_H

#include <polyloom/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

enum loom_scheduler_flag {
    /* Statements share a loop only where a cycle of dependences demands it. */
    loom_scheduler_distribute = 1,
    /* A band ends where its next member would need a skew. */
    loom_scheduler_no_skewing = 2,
    /* A band without a parallel member becomes one sequential loop around parallel ones. */
    loom_scheduler_wavefronts = 4
};

/*
 * A tree for domain in which the source of each pair in dependences runs before its sink. Its bands
 * are permutable; parallel members come first, and are marked coincident. flags is 0 or a sum of
 * loom_scheduler_flag values. Fails with loom_error_invalid if it finds no such tree.
 */
LOOM_API LOOM_GIVE loom_schedule *loom_schedule_compute(LOOM_TAKE loom_set *domain,
                                                        LOOM_TAKE loom_union_map *dependences,
                                                        unsigned flags);

#ifdef __cplusplus
}
#endif

#endif
