/* What the iterations of a generated loop share: conflicts, and the values of locals. */
#ifndef LOOM_MAP_ITERATIONS_H
#define LOOM_MAP_ITERATIONS_H

#include "analysis/dataflow.h"
#include "gen/build.h"

/* What is worked out once for a kernel. In scratch memory. */
struct sharing {
    LIST(struct meeting) conflicts; /* of any two instances, whatever their order */
    LIST(struct flow) flows;        /* through locals */
};

struct sharing sharing_of(loom_ctx *ctx, const loom_kernel *kernel, bool with_conflicts);

/* The instances that a loop runs, with the iterators at which it does. In scratch memory. */
struct iterations {
    const struct relation *schedule;
    struct tuple_index index;
    const struct tuple *iterators; /* the last is the loop's own */
};

struct iterations iterations_of(loom_ctx *ctx, const loom_ast_build *build);
/* Where one execution of the loop has the given end in an earlier iteration; NULL if nowhere. */
const struct set *iterations_carry(loom_ctx *ctx, const struct iterations *loop,
                                   const struct meeting *meeting, size_t first_end);
/* Whether no value of the local enters or leaves an iteration. */
bool iterations_enclose(loom_ctx *ctx, const struct iterations *loop, const struct sharing *sharing,
                        const struct argument *local);

#endif
