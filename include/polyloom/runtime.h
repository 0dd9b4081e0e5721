/*
 * The libraries polyloom-vulkan and polyloom-opencl, which run the code of the targets vulkan and
 * opencl. Each sets up one device for the process when it is first needed. Calls from several
 * threads take turns. Nothing here takes ownership of an argument.
 */
#ifndef POLYLOOM_RUNTIME_H
#define POLYLOOM_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Why this thread's latest call of a generated function failed, or NULL if it did not. A call that
 * fails changes no array. The text lasts until the thread's next such call.
 */
const char *loom_vulkan_error(void);
const char *loom_opencl_error(void);
/* The name of the device that this thread's latest call used, or NULL. It lasts as long. */
const char *loom_vulkan_device(void);
const char *loom_opencl_device(void);
/* These two are defined by each file of the target cuda, and are like their namesakes. */
const char *loom_cuda_error(void);
void loom_cuda_release(void);
/* Frees the device, its buffers and the compiled modules. A later call sets them up again. */
void loom_vulkan_release(void);
void loom_opencl_release(void);

/* The rest is for generated code. */

/* The subscripts offset + k * stride for k below count, of an axis that is declared with extent. */
struct loom_run_axis {
    int64_t offset, count, stride, extent;
};

enum loom_run_flag { loom_run_copy_in = 1, loom_run_copy_out = 2, loom_run_row_pointers = 4 };

/* The device holds the elements of a section in row-major order, without gaps. */
struct loom_run_section {
    const void *array;
    uint32_t element_bytes, flags, rank;
    const struct loom_run_axis *axes;
};

struct loom_run_module {
    const uint32_t *words;
    uint32_t n_words, n_entry_points, n_sections;
    int api_version; /* 10 * major + minor */
};

struct loom_run_input {
    uint32_t bytes; /* 0 for the address of the section whose number is value.i */
    union {
        int32_t i;
        int64_t l;
        float f;
        double d;
    } value;
};

struct loom_run_dispatch {
    uint32_t entry_point; /* K, for dispatch_K */
    uint32_t group_size[3];
    int64_t invocations[3]; /* nothing runs unless all are positive */
    uint32_t n_inputs;
    const struct loom_run_input *inputs;
};

/* Whether the value is a signed integer of this many bits. If not, the call has failed. */
int loom_vulkan_accepts(const char *name, int64_t value, int bits);
int loom_opencl_accepts(const char *name, int64_t value, int bits);
/* Each begin needs an end, and its arguments must last until then. After a failure nothing runs. */
void loom_vulkan_begin(const struct loom_run_module *module,
                       const struct loom_run_section *sections);
void loom_opencl_begin(const struct loom_run_module *module,
                       const struct loom_run_section *sections);
/* The same, with the entry points as lines of OpenCL C too, which end at a NULL. */
void loom_opencl_begin_v2(const struct loom_run_module *module, const char *const *source,
                          const struct loom_run_section *sections);
void loom_vulkan_dispatch(const struct loom_run_dispatch *dispatch);
void loom_opencl_dispatch(const struct loom_run_dispatch *dispatch);
void loom_vulkan_end(void);
void loom_opencl_end(void);

static inline int64_t loom_run_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t loom_run_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t loom_run_floord(int64_t a, int64_t divisor)
{
    return a / divisor - (a % divisor < 0);
}

#ifdef __cplusplus
}
#endif

#endif
