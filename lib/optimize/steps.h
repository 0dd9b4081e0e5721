/* What each step of a script does to the loops. None of this looks at dependences. */
#ifndef LOOM_OPTIMIZE_STEPS_H
#define LOOM_OPTIMIZE_STEPS_H

#include "kernel/step.h"
#include "optimize/strands.h"

/* Returns NULL, or why the step has changed nothing. Fails if it does not suit the loops. */
const char *step_apply(loom_ctx *ctx, const loom_kernel *kernel, const struct step *step,
                       strand_list *strands);

#endif
