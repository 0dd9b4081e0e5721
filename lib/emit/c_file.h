/* The parts that the C files of all targets have. */
#ifndef LOOM_EMIT_C_FILE_H
#define LOOM_EMIT_C_FILE_H

#include "kernel/kernel.h"
#include "text/printer.h"

/* For free(). NULL, with the error recorded, on failure. */
char *c_file_write(const loom_kernel *kernel, enum loom_target target, unsigned flags);

/* NAME_loops, with as many more underscores as keep it apart from the arguments. May jump. */
const loom_id *c_inner_name(loom_ctx *ctx, const struct signature *signature);
/* <stdint.h>, without those of its macros that have the name of an argument. */
void put_c_include(loom_printer *p, const struct signature *signature);
/* The function with the given prototype, which hands its arguments to the inner one. */
void put_c_outer_function(loom_printer *p, const struct signature *signature, const loom_id *inner);

#endif
