/*
 * A function under construction, with structured control flow. A value is found
 * again only where its definition dominates: closing a construct erases the values made in it.
 */
#ifndef LOOM_EMIT_SPIRV_FUNCTION_H
#define LOOM_EMIT_SPIRV_FUNCTION_H

#include "emit/spirv/module.h"

struct spirv_function {
    struct module *module;
    spirv_id id, first_block, block;
    word_list parameter_types, parameters;
    word_list prologue,
        body;         /* the first block starts with the prologue, which has the variables */
    word_list values; /* those that can be found */
    unsigned nesting;
    bool may_contract; /* a product may be fused with a sum */
};

struct spirv_function function_start(struct module *m);
void function_finish(struct spirv_function *f);
spirv_id function_variable(struct spirv_function *f, spirv_id type);
spirv_id function_parameter(struct spirv_function *f, spirv_id type);

/* For an instruction whose result depends on its operands alone. Finds or adds. */
spirv_id function_value(struct spirv_function *f, SpvOp op, spirv_id type, struct words operands);
/* Adds an instruction with a new result to the prologue or the body. */
spirv_id function_append(struct spirv_function *f, word_list *part, SpvOp op, spirv_id type,
                         struct words operands);
void function_do(struct spirv_function *f, SpvOp op, struct words operands);

struct selection {
    spirv_id otherwise, merge;
    spirv_id first_end; /* the last block of the first branch */
    size_t n_values;
};

/* Goes into the branch where condition holds. */
struct selection selection_open(struct spirv_function *f, spirv_id condition, bool has_else);
void selection_else(struct spirv_function *f, struct selection *selection);
void selection_close(struct spirv_function *f, const struct selection *selection);
/* Closes a selection with two branches, and gives the value from the one that ran. */
spirv_id selection_join(struct spirv_function *f, const struct selection *selection, spirv_id type,
                        spirv_id first, spirv_id second);

struct spirv_loop {
    spirv_id type, counter, next;
    spirv_id header, latch, merge;
    spirv_id condition;
    struct selection guard;
    int copies; /* as from loop_unrolling; to be set before the test */
    size_t n_values;
};

/* Goes into the header, where the condition is to be computed without any control flow. */
struct spirv_loop loop_open(struct spirv_function *f, spirv_id type, spirv_id start);
/* Goes into the body. */
void loop_test(struct spirv_function *f, struct spirv_loop *loop, spirv_id condition);
/* step must be made before the test. */
void loop_close(struct spirv_function *f, const struct spirv_loop *loop, spirv_id step);

#endif
