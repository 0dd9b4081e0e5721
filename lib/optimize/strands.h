/*
 * A schedule in the form that scripts edit. A strand is a statement, or a part of one, with the
 * loops around it. The strands are in the order of the text, and neighbours that point to the same
 * loop share it. In scratch memory.
 */
#ifndef LOOM_OPTIMIZE_STRANDS_H
#define LOOM_OPTIMIZE_STRANDS_H

#include "kernel/kernel.h"

struct shared_loop {
    enum loop_type type;
    bool is_parallel, is_simd;
    struct place asked; /* for either */
};

/* One loop, as one strand sees it. */
struct rung {
    struct shared_loop *loop;
    struct aff value;      /* of the coordinates */
    struct loop_name name; /* the iterator may be NULL */
};

struct strand {
    const struct statement *statement;
    const struct set *instances;
    LIST(struct rung) rungs; /* outermost first */
};

typedef LIST(struct strand) strand_list;

/* Strands first to end, the last left out, which share the loops down to depth. */
struct stretch {
    size_t first, end, depth;
};

/* Fails at place if the tree adds or replaces instances. */
strand_list strands_of(loom_ctx *ctx, const loom_kernel *kernel, struct place place);
const struct tree *strands_to_tree(loom_ctx *ctx, const loom_kernel *kernel, strand_list strands);

/* The end of the loop at depth, or else the statement, that the strand at first is in. */
size_t strands_group_end(strand_list strands, size_t first, size_t depth);
/* Gives the strands of stretch copies of their loops from its depth on. */
void strands_detach(loom_ctx *ctx, strand_list strands, struct stretch stretch);
struct strand strand_copy(loom_ctx *ctx, const struct strand *strand);
void strand_insert(loom_ctx *ctx, struct strand *strand, size_t depth, struct rung rung);
/* base and suffix, with a number if the strand has a loop of that name. NULL if base is. */
loom_id *strand_derive_name(loom_ctx *ctx, const struct strand *strand, const loom_id *base,
                            const char *suffix);
struct shared_loop *shared_loop_new(loom_ctx *ctx, struct shared_loop model);

#endif
