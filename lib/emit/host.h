/* What the host code of CUDA, Vulkan and OpenCL has in common. */
#ifndef LOOM_EMIT_HOST_H
#define LOOM_EMIT_HOST_H

#include "map/device.h"
#include "text/printer.h"

/* Fails unless the target can reach each array. */
void host_check_arrays(loom_ctx *ctx, const loom_kernel *kernel, const char *target,
                       bool takes_device_pointers);

/* None of these jumps. */

/* The static function that does the work, up to its opening brace. */
void put_host_head(loom_printer *p, const struct signature *signature, const loom_id *name);
/* Comes before the sections are worked out, which might overflow. accepts names the test. */
void put_host_checks(loom_printer *p, const struct device_program *program, const char *accepts);
/* The initializers of the axes of a section, each on a line of its own. */
void put_host_axes(loom_printer *p, const struct array_plan *plan);

#endif
