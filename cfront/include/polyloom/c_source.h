/*
 * C files with regions between #pragma scop and #pragma endscop. This is libpolyloom-c, which loads
 * libclang when it first reads a file. Errors are those of the context.
 */
#ifndef POLYLOOM_C_SOURCE_H
#define POLYLOOM_C_SOURCE_H

#include <polyloom/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_c_source loom_c_source;

/*
 * file names the text in messages, and says where #include "..." looks. flags are a compiler's,
 * such as -Ifolder and -DN=100. Fails if the file is no valid C, or its pragmas do not pair up.
 */
LOOM_API LOOM_GIVE loom_c_source *loom_c_source_read(loom_ctx *ctx, const char *text, size_t length,
                                                     const char *file, const char *const *flags,
                                                     size_t n_flags);
LOOM_API LOOM_NULL loom_c_source *loom_c_source_free(LOOM_TAKE loom_c_source *source);

LOOM_API loom_size loom_c_source_n_regions(LOOM_KEEP loom_c_source *source);
/*
 * With the steps of its #pragma polyloom lines applied. Regions count from 0. Fails, with the place
 * and the cause, if the region cannot be modelled.
 */
LOOM_API LOOM_GIVE loom_kernel *loom_c_source_get_kernel(LOOM_KEEP loom_c_source *source,
                                                         int region);
/*
 * Makes the region call its kernel wherever the kernel's guard allows. code, which is copied, is C
 * as from loom_kernel_to_source. If it lacks the kernel's function, as "" does, that is external.
 */
LOOM_API loom_stat loom_c_source_replace(LOOM_KEEP loom_c_source *source, int region,
                                         const char *code);
/* For free(): the text, with the replacements so far. */
LOOM_API LOOM_GIVE char *loom_c_source_to_str(LOOM_KEEP loom_c_source *source);

#ifdef __cplusplus
}
#endif

#endif
