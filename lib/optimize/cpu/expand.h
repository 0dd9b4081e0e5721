/* Giving a temporary one element for each of its copies that the new order keeps alive at once. */
#ifndef LOOM_OPTIMIZE_CPU_EXPAND_H
#define LOOM_OPTIMIZE_CPU_EXPAND_H

#include "optimize/cpu/step.h"

/* The kernel of the model, still in its own order. Statements and operands keep their numbers. */
const loom_kernel *expand_temporaries(loom_ctx *ctx, struct model *model, const struct step *root);

#endif
