/* What the bodies read and write. */
#ifndef LOOM_KERNEL_OPERANDS_H
#define LOOM_KERNEL_OPERANDS_H

#include "kernel/kernel.h"

/* Sets the operands, and puts the assignments in the store with the operands numbered. */
void operands_derive(loom_ctx *ctx, struct statement *statement, struct params params);

enum use { USE_READ, USE_WRITE };

/* Appends the pairs of a point of statement and an element. */
void operand_add_accesses(loom_ctx *ctx, part_list *parts, const struct tuple *statement,
                          const struct operand *operand);
/* From instances to elements. A read under a condition on data counts wherever it may happen. */
const struct relation *kernel_accesses(loom_ctx *ctx, const loom_kernel *kernel, enum use use);

#endif
