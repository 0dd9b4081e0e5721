/* Putting a kernel together. Every front end and every transformation of bodies goes through here.
 */
#ifndef LOOM_KERNEL_BUILDER_H
#define LOOM_KERNEL_BUILDER_H

#include "kernel/kernel.h"

/* In scratch memory. */
struct builder {
    loom_ctx *ctx;
    loom_kernel kernel; /* always has the locals and statements so far, but no schedule */
    LIST(const struct argument *) locals;
    size_t n_shared; /* for a parser: so many of the first locals are in scope in every body */
    LIST(struct statement) statements;
};

/* The arguments of the signature must be in the store. */
struct builder builder_start(loom_ctx *ctx, struct signature signature);
/* Starts from all that kernel has. */
struct builder builder_from(loom_ctx *ctx, const loom_kernel *kernel);

/* An argument or a local; NULL if there is none. */
const struct argument *builder_find(const struct builder *builder, const loom_id *name);
/* The hint, with a number if a variable, a statement or a coordinate has that name. */
loom_id *builder_fresh_name(const struct builder *builder, const char *hint);
/* The sizes are affine in the parameters. */
const struct argument *builder_add_local(struct builder *builder, loom_id *name,
                                         enum scalar_type type, size_t rank,
                                         const struct typed *const *sizes);
/* No statement may use it. */
void builder_remove_local(struct builder *builder, size_t position);
/*
 * Adds statement, or replaces the one with its tuple. Copies its names and assignments, and
 * derives the operands. Without names, the coordinates are called i0, i1 and so on.
 */
void builder_set_statement(struct builder *builder, struct statement statement);
/* In the store, with no reference. Fails unless the tree suits the signature and the bodies. */
loom_kernel *builder_finish(struct builder *builder, const struct tree *schedule);

/* The parts of bodies. */

/* These convert value as C does. */
struct assignment assignment_plain(loom_ctx *ctx, const struct typed *target,
                                   const struct typed *value);
struct assignment assignment_compound(loom_ctx *ctx, const struct typed *target, enum typed_op op,
                                      const struct typed *value);
/* The value that it stores. */
const struct typed *assignment_result(loom_ctx *ctx, struct assignment assignment);
/* A scalar, or the element of an array at one subscript for each axis. */
const struct typed *typed_variable(loom_ctx *ctx, const struct argument *variable,
                                   const struct typed *const *subscripts);
const struct typed *typed_coordinate(loom_ctx *ctx, size_t position);
/* For a subscript or a size. The locals in aff are the coordinates. */
const struct typed *typed_from_aff(loom_ctx *ctx, const struct signature *signature,
                                   struct aff aff);
/* statement with rewrite applied to all its expressions, for builder_set_statement. */
struct statement statement_rewrite(loom_ctx *ctx, struct statement statement,
                                   typed_rewriter *rewrite, void *user);

#endif
