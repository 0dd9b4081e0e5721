/* Calls of the public API that work on a build. */
#ifndef LOOM_API_BUILD_CALL_H
#define LOOM_API_BUILD_CALL_H

#include "api/handles.h"
#include "gen/build.h"

struct build_args {
    const loom_ast_build *build;
    const void *input; /* the other handle */
};

/* As handle_call. input_ctx is that of the other handle, which is NULL if the handle is. */
void *build_call(const loom_ast_build *build, const struct hold *subject, loom_ctx *input_ctx,
                 const void *input, void *(*work)(loom_ctx *ctx, const void *args));

/* From a set over the parameters or the schedule space, to one over the loops. */
const struct set *build_pull(loom_ctx *ctx, const loom_ast_build *build,
                             const struct relation *relation);
/* Fails unless the tuple is NULL or fits the schedule space. */
void build_check_space(loom_ctx *ctx, const loom_ast_build *build, const struct tuple *tuple,
                       struct place place);

#endif
