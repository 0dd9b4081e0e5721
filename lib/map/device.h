/*
 * A kernel as a program for a device: loops on the host, and the launches that they make. All is
 * decided here, and every target only prints it. It lasts as long as the current boundary; the
 * plan, the host's loops, and the names, sizes, inputs and notes of launches are in the store.
 */
#ifndef LOOM_MAP_DEVICE_H
#define LOOM_MAP_DEVICE_H

#include "analysis/data_plan.h"
#include "base/call.h"
#include "map/strand_loops.h"

/* The body of a launch runs once for each value from low on, and tests the exact shape itself. */
struct grid_axis {
    loom_id *name;
    enum scalar_type type; /* holds each value */
    /* Over the inputs. count is positive, and end is one past the last value. */
    loom_ast_expr *low, *count, *end;
};

/* A thread's number within its group, divided by divisor, modulo modulus. */
struct digit {
    loom_id *name;
    int divisor, modulus;
};

/* Of constant size. A shared one belongs to the group, and any other to the thread. */
struct device_variable {
    const struct argument *variable;
    bool is_shared;
};

/* What the host hands to a launch. */
struct input {
    loom_id *name;
    enum scalar_type type; /* to which the value is cast, or of the buffer's elements */
    loom_ast_expr *value;  /* over the arguments and the host's iterators; NULL for a buffer */
    size_t array;          /* a buffer's position in the plan */
    bool is_written;
};

/*
 * The first two axes go along x and y of the hardware's grid, and all others, folded, along z.
 * Each thread takes every value whose number is its own modulo the size of the grid, so a grid of
 * any size gives the right result. In a cooperative launch each group takes just one value, since
 * such loops cost up to half of the registers; the host then cuts the grid into parts that fit.
 */
struct launch {
    size_t number;
    const char *name;
    /* If so, its threads lie along x, and the groups and the grid must have just their sizes. */
    bool is_cooperative;
    int group_size[GRID_AXES];
    /* Then these inputs have the first value in this part of the grid; if folded, its number. */
    loom_id *starts[GRID_AXES];
    size_t n_axes, n_digits, n_variables, n_inputs;
    const struct grid_axis *axes;
    const struct digit *digits;
    const struct device_variable *variables;
    const struct input *inputs;
    loom_ast_node *body; /* as map/nest.h describes; a statement without assignments is a barrier */
    const char *notes;   /* whole lines that say how it is mapped */
};

/* What a target can express. */
struct device_traits {
    bool has_groups;
    bool folds_axes; /* else a grid has at most GRID_AXES */
    /* Whether each access to a buffer becomes one subscript of index_type, which is not affine. */
    bool has_flat_buffers;
    enum scalar_type index_type;
    bool is_serial; /* one thread runs the schedule as it is */
};

struct device_program {
    const loom_kernel *kernel;
    int parameter_width;
    /* The arrays, and then the locals that all threads share. */
    struct data_plan plan;
    /* Each statement calls a launch, with the number of threads along x, y and z. */
    loom_ast_node *host;
    size_t n_launches;
    const struct launch *const *launches;
    /* For each argument: whether the program holds only if it fits parameter_width. */
    const bool *is_limited;
};

/* Needs a boundary. The arguments are taken to have the context's parameter width. */
struct device_program device_program_make(loom_ctx *ctx, const loom_kernel *kernel,
                                          struct device_traits traits);

/*
 * As call_at_widest, for work that makes a device program. If that takes too many steps, sets
 * *is_serial, which lies in args, and calls it again. Does not jump.
 */
void *device_call(const loom_kernel *kernel, struct options options, int widest, int narrowest,
                  ctx_work *work, const void *args, bool *is_serial);

enum { UNROLL_FULLY = INT32_MAX };

/* How many copies of its body a loop of the launch should get. Does not jump. */
int loop_unrolling(const struct launch *launch, const loom_ast_node *loop);
/* The type by which all device languages know this one. */
enum scalar_type portable_type(enum scalar_type type);

static inline const struct launch *launch_of_call(const loom_ast_node *user)
{
    return user->expr->args[0]->id->user;
}

static inline bool statement_is_barrier(const struct statement *statement)
{
    return statement->n_assignments == 0;
}

/* The number of the axes along one of the hardware's. */
static inline size_t launch_axes_along(const struct launch *launch, size_t along)
{
    return along >= launch->n_axes ? 0 : along + 1 < GRID_AXES ? 1 : launch->n_axes - along;
}

#endif
