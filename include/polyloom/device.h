/* How a kernel is mapped to a device. The targets c and openmp ignore all of this. */
#ifndef POLYLOOM_DEVICE_H
#define POLYLOOM_DEVICE_H

#include <polyloom/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lets CUDA and SPIR-V use tiles, registers and shared memory, and split reductions. */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_optimize_for_device(LOOM_TAKE loom_kernel *kernel);

/* The last two count only in a kernel that is optimized for a device. */
enum loom_device_sizes {
    loom_device_group, /* threads of a group along up to three axes, x first; 1024 in all */
    loom_device_block, /* points of a thread along those axes; 256 in all */
    loom_device_strip  /* one size: the most iterations of a loop that shared memory holds; 1024 */
};

/* Overrides the sizes for all launches. An axis without a size gets 1. n = 0 lets the mapping
 * choose. */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_set_device_sizes(LOOM_TAKE loom_kernel *kernel,
                                                             enum loom_device_sizes kind,
                                                             const int64_t *sizes, size_t n);

#ifdef __cplusplus
}
#endif

#endif
