/* Reading scripts of transformations. */
#ifndef LOOM_FRONT_SCRIPT_H
#define LOOM_FRONT_SCRIPT_H

#include "front/c_lexer.h"
#include "kernel/step.h"

/* Appends the steps. text may have the place {0}, if it is all of source. */
void read_script(loom_ctx *ctx, const struct source *source, struct scalar text, script *steps);

#endif
