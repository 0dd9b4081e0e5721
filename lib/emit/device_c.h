/* A launch as a function in CUDA or in OpenCL C. Nothing here jumps. */
#ifndef LOOM_EMIT_DEVICE_C_H
#define LOOM_EMIT_DEVICE_C_H

#include "map/device.h"
#include "text/printer.h"

enum dialect { DIALECT_CUDA, DIALECT_OPENCL };

/* The context's options, as far as device code can follow them. */
struct options device_options(const loom_ctx *ctx);
/* A printer that spells names and operators as both dialects need. NULL after an error. */
loom_printer *device_printer(loom_ctx *ctx);
/* The function's name is the prefix and the number of the launch. Takes p. */
loom_printer *print_device_function(loom_printer *p, enum dialect dialect,
                                    const struct device_program *program,
                                    const struct launch *launch, const char *prefix);
/* Whole lines that declare the variables of the launch. */
void put_device_variables(loom_printer *p, const struct launch *launch, const char *shared);
/* Whole lines of comment. */
void put_comment_lines(loom_printer *p, const char *lines);

#endif
