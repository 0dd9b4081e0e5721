/*
 * What a kernel needs of each array on a device that has its own memory. Immutable, in the store,
 * which also holds the expressions. Those are over the integer arguments, and hold for all values.
 *
 * The section is the smallest box, with a constant stride along each axis, around the elements
 * that may be touched. The block is the smallest contiguous subarray around the section, and is
 * what the device stores. If nothing is touched, all offsets, counts and lengths are 0.
 */
#ifndef LOOM_ANALYSIS_DATA_PLAN_H
#define LOOM_ANALYSIS_DATA_PLAN_H

#include <polyloom/data_plan.h>

#include "ast/expr.h"
#include "kernel/kernel.h"

/* The subscripts offset + k * stride, for k below count. */
struct axis_plan {
    loom_ast_expr *offset, *count, *stride;
    loom_ast_expr *span;   /* how many there are from the first to the last, gaps included */
    loom_ast_expr *extent; /* as declared; NULL if it is not */
};

struct array_plan {
    const struct signature *signature;
    const struct argument *array;
    /* Each says whether it is so for some arguments. The last two are about the section. */
    bool is_touched, copies_in, copies_out;
    const struct axis_plan *axes;
    /* The block has one subscript on the axes before this one, and all on those after it. */
    size_t block_axis;
    /* The section is contiguous from this axis on; the rank if the last axis has a stride. */
    size_t run_axis;
    /* The block, in elements from the start of the array; with row pointers, in pointers. */
    loom_ast_expr *first, *length;
    /* Whether the block moves in one piece. If not, each run of the section moves by itself. */
    loom_ast_expr *moves_whole;
    loom_ast_expr *n_moved; /* elements, in each direction in which there is a copy */
};

/* One entry for each array, in the order of the signature. */
struct data_plan {
    size_t n;
    const struct array_plan *arrays;
};

/* Needs a boundary. The arguments are taken to have the context's parameter width. */
struct data_plan data_plan_make(loom_ctx *ctx, const loom_kernel *kernel);
/* Derives first, length, moves_whole and n_moved from the rest. */
void plan_measure(loom_ctx *ctx, struct array_plan *plan);

enum loom_map_type plan_map_type(const struct array_plan *plan);

static inline bool plan_is_contiguous(const struct array_plan *plan)
{
    return plan->run_axis <= plan->block_axis;
}

/* For a target that always moves whole blocks: the gaps have to come back as they were. */
static inline bool plan_block_copies_in(const struct array_plan *plan)
{
    return plan->copies_in || (plan->copies_out && !plan_is_contiguous(plan));
}

#endif
