/* From a plan to an AST, top down, so that each expression is written knowing all around it. */
#ifndef LOOM_GEN_EMIT_H
#define LOOM_GEN_EMIT_H

#include "gen/build.h"

/*
 * Runs the build's callbacks. The result is borrowed from the current boundary.
 */
loom_ast_node *emit(loom_ctx *ctx, const loom_ast_build *build, const struct scope *scope,
                    struct place place, plan_list plans);

#endif
