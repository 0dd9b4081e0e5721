/* What kernel_suite.py writes for kernel_runner.c. */
#ifndef LOOM_BENCH_KERNEL_RUNNER_H
#define LOOM_BENCH_KERNEL_RUNNER_H

#include <stddef.h>

enum { MAX_ARRAYS = 8, MAX_RANK = 4, MAX_SIZES = 8 };

enum element { ELEMENT_int, ELEMENT_long, ELEMENT_float, ELEMENT_double };

struct shape {
    enum element element;
    size_t rank; /* 0 past the last array */
    long extents[MAX_RANK];
};

struct kernel {
    const char *name;
    int n_variants; /* the first is the reference */
    /* sizes has the integer arguments. */
    void (*describe)(const long *sizes, struct shape *shapes);
    void (*call)(int variant, const long *sizes, void *const *arrays);
};

/* Ends with one that has no name. */
extern const struct kernel kernels[];

#endif
