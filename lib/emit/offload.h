/* The statements of the function, for the targets openmp-target and openacc. */
#ifndef LOOM_EMIT_OFFLOAD_H
#define LOOM_EMIT_OFFLOAD_H

#include "emit/data_region.h"
#include "map/device.h"

struct offload {
    struct device_program program;
    struct data_region region;
    variable_list locals, on_heap; /* those that are buffers */
    bool explains;
};

static inline bool target_offloads(enum loom_target target)
{
    return target == loom_target_openmp_target || target == loom_target_openacc;
}

/* Needs a boundary. The rest does not jump, and takes p. */
struct offload offload_make(loom_ctx *ctx, const loom_kernel *kernel, bool is_openacc,
                            bool explains, bool is_serial);

/* Defines the macros that the loops or the bounds of a section may use. */
loom_printer *print_offload_macros(loom_printer *p);
/* Those, and all else that the statements need at the top of the file. */
loom_printer *print_offload_preamble(loom_printer *p, const struct offload *offload);
loom_printer *print_offload(loom_printer *p, struct offload *offload);

#endif
