/* From the tuner's steps to a kernel with a schedule tree. */
#ifndef LOOM_OPTIMIZE_CPU_ASSEMBLE_H
#define LOOM_OPTIMIZE_CPU_ASSEMBLE_H

#include "optimize/cpu/step.h"

bool step_has_buffers(const struct step *step);
/* kernel has the statements of the model. Without buffers, only its schedule changes. */
loom_kernel *assemble_kernel(loom_ctx *ctx, const struct model *model, const loom_kernel *kernel,
                             const struct step *root, bool with_buffers);

#endif
