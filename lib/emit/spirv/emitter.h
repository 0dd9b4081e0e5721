/* Writing the entry points of a module. Everything here needs a boundary. */
#ifndef LOOM_EMIT_SPIRV_EMITTER_H
#define LOOM_EMIT_SPIRV_EMITTER_H

#include "ast/ranges.h"
#include "emit/spirv/function.h"
#include "emit/spirv/program.h"

struct value {
    spirv_id id;
    enum scalar_type type;
};

/* Of an element. One that is packed in a word lies shift bits up in it. */
struct address {
    spirv_id pointer;
    enum scalar_type type;
    bool is_in_buffer;
    struct value shift; /* its id is 0 unless the element is packed */
};

enum builtin {
    BUILTIN_THREAD,
    BUILTIN_THREADS,
    BUILTIN_GROUP,
    BUILTIN_GROUPS,
    BUILTIN_IN_GROUP,
    N_BUILTINS
};

struct named {
    const loom_id *name;
    struct value value;
};

/* What is known of the entry point that is being written. */
struct entry_state {
    struct spirv_function function;
    const struct launch *launch;
    word_list interface;
    LIST(struct named) names; /* the inputs, the place in the grid, and the iterators around */
    spirv_id *variables;      /* for each of the launch's, once it is used */
};

struct emitter {
    loom_ctx *ctx;
    const loom_spirv_target *target;
    const struct device_program *program;
    struct module module;
    struct ranges *ranges;     /* at the node */
    const loom_ast_node *node; /* messages name its first statement */
    spirv_id builtins[N_BUILTINS];
    spirv_id *buffers; /* with logical addressing: a variable for each array, once it is used */
    struct entry_state entry;
};

static inline spirv_id emit(struct emitter *e, SpvOp op, spirv_id type, struct words operands)
{
    return function_value(&e->entry.function, op, type, operands);
}

/* emit_value.c */

/* Fails with a message that names the statement, and goes on with the text. */
_Noreturn void emitter_refuse(const struct emitter *e, enum loom_error error, const char *text);
/* Fails unless the target allows the type. */
spirv_id emit_type(struct emitter *e, enum scalar_type type);
struct value emit_integer_constant(struct emitter *e, enum scalar_type type, int64_t value);
struct value emit_real_constant(struct emitter *e, enum scalar_type type, double value);
/* The value of its type that has the same low bits. */
struct value emit_narrowed(struct emitter *e, struct value value);
struct value emit_conversion(struct emitter *e, struct value value, enum scalar_type type);
struct value emit_binary(struct emitter *e, SpvOp op, struct value a, struct value b);
/* As C's %. Vulkan leaves SPIR-V's own remainders undefined for negative operands. */
struct value emit_remainder(struct emitter *e, struct value a, struct value b);
struct value emit_floor_quotient(struct emitter *e, struct value a, struct value b);
struct value emit_select(struct emitter *e, spirv_id condition, struct value a, struct value b);
spirv_id emit_bool_type(struct emitter *e);
/* Gives a Boolean. */
spirv_id emit_test(struct emitter *e, SpvOp op, spirv_id a, spirv_id b);
spirv_id emit_is_nonzero(struct emitter *e, struct value value);
struct value emit_zero_or_one(struct emitter *e, spirv_id condition, enum scalar_type type);

/* emit_interface.c: what differs between the environments */

void emit_entry_start(struct emitter *e, const struct launch *launch);
void emit_entry_finish(struct emitter *e);
/* These two are below 2^31. The size of the grid is in threads. */
struct value emit_builtin(struct emitter *e, enum builtin builtin, size_t axis);
struct value emit_grid_size(struct emitter *e, size_t axis);
/* A pointer into the array's buffer. */
spirv_id emit_element(struct emitter *e, const loom_id *array, struct value index);
spirv_id emit_shared_variable(struct emitter *e, spirv_id type);

/* emit_memory.c */

/* Of the elements of a buffer. */
spirv_id emit_stored_type(struct emitter *e, enum scalar_type type);
struct address emit_buffer_address(struct emitter *e, const struct argument *array,
                                   struct value index);
/* The index counts the elements of the launch's variable with this number. */
struct address emit_variable_address(struct emitter *e, size_t number, struct value index);
struct value emit_load(struct emitter *e, struct address address);
void emit_store(struct emitter *e, struct address address, struct value value);

/* emit_math.c */

struct value emit_math(struct emitter *e, const struct typed *call, const struct value *args);
struct value emit_real_quotient(struct emitter *e, struct value a, struct value b);

/* emit_expr.c: the expressions of the AST */

struct measured emitter_measure(struct emitter *e, const loom_ast_expr *expr);
/* The narrower integer type that holds the range. Fails with loom_error_overflow if none may. */
enum scalar_type emitter_type_for(const struct emitter *e, struct interval range);
struct interval emitter_range(const struct emitter *e, struct measured expr);
/* Modulo the size of the type. */
struct value emit_integer(struct emitter *e, struct measured expr, enum scalar_type type);
spirv_id emit_condition(struct emitter *e, struct measured expr);
struct value emit_name(struct emitter *e, const loom_id *name);

/* emit_body.c */

void emit_body(struct emitter *e, const loom_ast_node *user);

/* emit_node.c */

void emit_bind(struct emitter *e, const loom_id *name, struct value value);
/* A whole entry point. */
void emit_launch(struct emitter *e, const struct launch *launch);

#endif
