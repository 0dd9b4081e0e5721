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

/* A field that is 0 takes its default. */
struct loom_machine {
    size_t l1_bytes;         /* of one core's data cache; 32 KiB */
    size_t l2_bytes;         /* 1 MiB */
    size_t vector_bytes;     /* of the vectors that the C compiler will use; 32 */
    size_t vector_registers; /* 32 */
};

/*
 * A kernel that computes the same bits, in an order that is fast for target, which is loom_target_c
 * or loom_target_openmp. machine may be NULL. It may have more statements and locals. If no better
 * order is found and proved within the budget, the order stays; loom_source_explain tells which.
 */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_optimize(LOOM_TAKE loom_kernel *kernel,
                                                     enum loom_target target,
                                                     const struct loom_machine *machine);

#ifdef __cplusplus
}
#endif

#endif
