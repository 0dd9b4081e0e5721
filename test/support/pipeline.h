/* The main job from text to text, through the public API alone. */
#ifndef LOOM_TEST_PIPELINE_H
#define LOOM_TEST_PIPELINE_H

#include <polyloom/polyloom.h>

#include <stdbool.h>

/* Takes the build that generation is about to use, and gives it back with callbacks. */
typedef loom_ast_build *build_setup(loom_ast_build *build, void *user);

struct pipeline {
    const char *file; /* may be NULL, like setup */
    bool skips_validation;
    build_setup *setup;
    void *user;
};

/* Reads, validates and generates. NULL after an error in ctx. */
loom_ast_node *pipeline_run(loom_ctx *ctx, struct pipeline pipeline, const char *text,
                            size_t length);
/* The same with the defaults, printed as C. The caller frees the code. */
char *pipeline_code(loom_ctx *ctx, const char *text);

/* Sets callbacks that use every query of a build, and that leave the code as it is. */
build_setup with_curious_callbacks;

#endif
