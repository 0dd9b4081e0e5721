/* A kernel split between host and device. Like its handle, it lives in the store. */
#ifndef LOOM_EMIT_SPIRV_PROGRAM_H
#define LOOM_EMIT_SPIRV_PROGRAM_H

#include "analysis/data_plan.h"
#include "emit/spirv/module.h"
#include "map/grid.h"

/* In a shader, input k is at byte k * INPUT_BYTES of the uniform block. Arrays follow by number. */
enum { INPUT_BYTES = 8, INPUT_BINDING = 0, FIRST_ARRAY_BINDING = 1 };

/* What the host hands to an entry point: a number, or the address of an array's section. */
struct input {
    loom_ast_expr *value;  /* NULL for an array; otherwise the host AST or the plan holds it */
    enum scalar_type type; /* to which the value is cast */
    size_t array;          /* its position in the plan */
};

struct entry_point {
    size_t number;
    const char *name;
    int group_size[GRID_AXES];
    size_t n_inputs;
    const struct input *inputs;
};

struct loom_spirv_program {
    const loom_kernel *kernel;
    const loom_spirv_target *target;
    int parameter_width;
    struct data_plan plan;
    loom_ast_node *nest;
    /* The nest, in which each part for the device is a call with the invocations along x, y and z.
     */
    loom_ast_node *host;
    size_t n_entry_points;
    const struct entry_point *const *entry_points;
    struct words module;
    const char *host_code; /* the statements of the C function */
    struct hold hold;
};

static inline const struct entry_point *dispatched_entry_point(const loom_ast_node *user)
{
    return user->expr->args[0]->id->user;
}

/* Whether the program holds for only some values of the argument. */
bool program_limits(const loom_spirv_program *program, const struct argument *argument);
/* Gives a reference, or NULL with the error recorded. */
loom_spirv_program *program_make(const loom_kernel *kernel, const loom_spirv_target *target);
/* The C file, for free(). Needs a boundary. */
char *program_source(loom_ctx *ctx, const loom_spirv_program *program);
/* For free(). NULL, with the error recorded, on failure. */
char *host_statements(const loom_spirv_program *program);

#endif
