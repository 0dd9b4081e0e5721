/*
 * Data plans: what kernels need of each array on a device that has its own memory. A plan is an
 * immutable list of arrays.
 *
 * The section of an array is the smallest box, with a constant stride in each dimension, around
 * the elements that the kernel may touch. The block is the smallest contiguous subarray around
 * the section, and is what the device stores.
 *
 * Expressions are over the kernel's arguments, of which a long must be less than 2^55 in
 * magnitude. loom_ast_expr_get_width gives their types. For arguments with which the array is not
 * touched, the offsets, counts and numbers of bytes are 0.
 */
#ifndef POLYLOOM_DATA_PLAN_H
#define POLYLOOM_DATA_PLAN_H

#include <polyloom/ast.h>
#include <polyloom/kernel.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct loom_data_plan loom_data_plan;

enum loom_map_type {
    loom_map_error = -1,
    loom_map_none, /* the array is never touched, or its pointer is the device's */
    loom_map_to,
    loom_map_from,
    loom_map_tofrom,
    loom_map_present /* the device already has the data, under the host's address */
};

enum loom_array_flag {
    loom_array_contiguous = 1,     /* the section is the block, whatever the arguments */
    loom_array_device_pointer = 2, /* the base pointer is already the device's */
    /* The block holds row pointers. Those of the section must be attached to their rows. */
    loom_array_attach = 4
};

enum loom_array_text {
    loom_array_kernel, /* the name of the function */
    loom_array_name,
    loom_array_declared_type, /* as in "const double [n][m]" */
    loom_array_element_type
};

enum loom_array_value {
    loom_array_base,        /* a pointer to the array */
    loom_array_begin,       /* a pointer to the block */
    loom_array_size,        /* of the block, in bytes */
    loom_array_moves_whole, /* whether to copy the block; if not, just the section */
    loom_array_bytes_to,    /* all that goes to the device, attached pointers included */
    loom_array_bytes_from
};

/* The section has the subscripts offset, offset + stride, ..., last, which are count in all. */
enum loom_bound {
    loom_bound_offset,
    loom_bound_last,
    loom_bound_count,
    loom_bound_stride,
    loom_bound_extent /* the declared size; -1 if there is none */
};

/* Has the array arguments in their order, then the arrays at file scope. */
LOOM_API LOOM_GIVE loom_data_plan *loom_kernel_get_data_plan(LOOM_KEEP loom_kernel *kernel);
/* The arrays of a, then those of b. */
LOOM_API LOOM_GIVE loom_data_plan *loom_data_plan_append(LOOM_TAKE loom_data_plan *a,
                                                         LOOM_TAKE loom_data_plan *b);
LOOM_API LOOM_GIVE loom_data_plan *loom_data_plan_copy(LOOM_KEEP loom_data_plan *plan);
LOOM_API LOOM_NULL loom_data_plan *loom_data_plan_free(LOOM_TAKE loom_data_plan *plan);
LOOM_API loom_ctx *loom_data_plan_get_ctx(LOOM_KEEP loom_data_plan *plan);

/* The number of arrays. In the calls below, array is a position in the plan. */
LOOM_API loom_size loom_data_plan_size(LOOM_KEEP loom_data_plan *plan);
/* The text lives as long as the plan. */
LOOM_API const char *loom_data_plan_get_text(LOOM_KEEP loom_data_plan *plan, int array,
                                             enum loom_array_text which);
LOOM_API enum loom_map_type loom_data_plan_get_map_type(LOOM_KEEP loom_data_plan *plan, int array);
/* A sum of loom_array_flag values; -1 after an error. */
LOOM_API int loom_data_plan_get_flags(LOOM_KEEP loom_data_plan *plan, int array);
LOOM_API LOOM_GIVE loom_ast_expr *loom_data_plan_get_value(LOOM_KEEP loom_data_plan *plan,
                                                           int array, enum loom_array_value which);
LOOM_API loom_size loom_data_plan_get_rank(LOOM_KEEP loom_data_plan *plan, int array);
LOOM_API LOOM_GIVE loom_ast_expr *loom_data_plan_get_bound(LOOM_KEEP loom_data_plan *plan,
                                                           int array, int dimension,
                                                           enum loom_bound which);

/* One line, for free(). */
LOOM_API LOOM_GIVE char *loom_data_plan_to_json(LOOM_KEEP loom_data_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
