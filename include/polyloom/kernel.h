/*
 * Kernels: a C prototype, a body for each statement, and a schedule tree. A kernel is immutable.
 * Two instances conflict if they touch one array element and at least one of them writes it.
 */
#ifndef POLYLOOM_KERNEL_H
#define POLYLOOM_KERNEL_H

#include <polyloom/schedule.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_kernel loom_kernel;

enum loom_target {
    loom_target_c,             /* sequential loops */
    loom_target_openmp,        /* parallel and SIMD loops on the host */
    loom_target_openmp_target, /* loops on a device, and the copies of <polyloom/data_plan.h> */
    loom_target_openacc,       /* the same in OpenACC */
    loom_target_cuda           /* a .cu file; see <polyloom/device.h> */
};

enum loom_source_flag {
    /* A comment above each loop says that it is parallel, or gives a conflict that it carries. */
    loom_source_explain = 1
};

/* Reads a kernel file. file names the text in messages, and may be NULL. */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_read(loom_ctx *ctx, const char *text, size_t length,
                                                 const char *file);
/*
 * Reads one C function that needs no preprocessor. Its loops become the schedule. The kernel
 * computes the same only where its guard says so. <polyloom/c_source.h> reads whole C files.
 */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_read_function(loom_ctx *ctx, const char *text,
                                                          size_t length, const char *file);
/*
 * For free(): C that defines NAME_applies, which takes the kernel's arguments and says whether they
 * meet the context below the root of the schedule, and are free of overlap. "" if they always do.
 */
LOOM_API LOOM_GIVE char *loom_kernel_to_guard(LOOM_KEEP loom_kernel *kernel);
/* For free(): a kernel file. */
LOOM_API LOOM_GIVE char *loom_kernel_to_str(LOOM_KEEP loom_kernel *kernel);
/* For free(): one line of JSON with the arguments, for callers that check what they pass. */
LOOM_API LOOM_GIVE char *loom_kernel_signature_to_json(LOOM_KEEP loom_kernel *kernel);
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_copy(LOOM_KEEP loom_kernel *kernel);
LOOM_API LOOM_NULL loom_kernel *loom_kernel_free(LOOM_TAKE loom_kernel *kernel);
LOOM_API loom_ctx *loom_kernel_get_ctx(LOOM_KEEP loom_kernel *kernel);

/* From the instances to the elements that they may read, and to those that they write. */
LOOM_API LOOM_GIVE loom_union_map *loom_kernel_get_reads(LOOM_KEEP loom_kernel *kernel);
LOOM_API LOOM_GIVE loom_union_map *loom_kernel_get_writes(LOOM_KEEP loom_kernel *kernel);

LOOM_API LOOM_GIVE loom_schedule *loom_kernel_get_schedule(LOOM_KEEP loom_kernel *kernel);
/*
 * Fails with loom_error_invalid unless schedule runs the same instances, and computes the same.
 * The message gives a conflicting pair that it would reverse.
 */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_set_schedule(LOOM_TAKE loom_kernel *kernel,
                                                         LOOM_TAKE loom_schedule *schedule);

/* Applies a script of steps on named loops, each checked in the same way. file may be NULL. */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_transform(LOOM_TAKE loom_kernel *kernel,
                                                      const char *script, size_t length,
                                                      const char *file);
/* Whether floating-point reductions may be reordered, which changes their rounding. At first not.
 */
LOOM_API LOOM_GIVE loom_kernel *loom_kernel_set_reassociate(LOOM_TAKE loom_kernel *kernel,
                                                            int allowed);

enum loom_dependence {
    loom_dependence_flow = 1,   /* the first writes an element that the second reads */
    loom_dependence_anti = 2,   /* the first reads an element that the second writes */
    loom_dependence_output = 4, /* both write one element */
    loom_dependence_value = 8   /* flow, with no other write to the element in between */
};

/* From instances to later ones that depend on them. kinds is a sum of loom_dependence values. */
LOOM_API LOOM_GIVE loom_union_map *loom_kernel_get_dependences(LOOM_KEEP loom_kernel *kernel,
                                                               unsigned kinds);
/* From the instances of reductions that may be reordered to the elements that they update. */
LOOM_API LOOM_GIVE loom_union_map *loom_kernel_get_reductions(LOOM_KEEP loom_kernel *kernel);
/*
 * How many outer band members may give each of their iterations its own copy of the variable,
 * since all that an iteration reads there it has written itself. 0 if the variable is not private.
 */
LOOM_API loom_size loom_kernel_get_private_depth(LOOM_KEEP loom_kernel *kernel,
                                                 const char *variable);

/*
 * A C file that defines the function, for free(). flags is 0 or a sum of loom_source_flag values.
 * The context's options shape the loops.
 */
LOOM_API LOOM_GIVE char *loom_kernel_to_source(LOOM_KEEP loom_kernel *kernel,
                                               enum loom_target target, unsigned flags);

#ifdef __cplusplus
}
#endif

#endif
