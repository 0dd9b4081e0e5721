/* Finding the loops that a step of a script names. Mistakes fail at their place. */
#ifndef LOOM_OPTIMIZE_STEP_LOOPS_H
#define LOOM_OPTIMIZE_STEP_LOOPS_H

#include "kernel/step.h"
#include "optimize/strands.h"

/* For each reference of the step, one loop. */
typedef LIST(struct shared_loop *const *) match_list;

/* There are several matches only where one statement stands in all of them, as after peeling. */
match_list loops_match(loom_ctx *ctx, strand_list strands, const struct loop_reference *references,
                       size_t n);
struct stretch loop_locate(strand_list strands, const struct shared_loop *loop);
/* The depth of the strand's loop of that name, or SIZE_MAX. */
size_t strand_find_loop(const struct strand *strand, const loom_id *name);
/* Fails unless a strand of stretch is of that statement. Returns the last one's position. */
size_t strands_find_statement(loom_ctx *ctx, strand_list strands, struct stretch stretch,
                              const loom_id *name, struct place place);

#endif
