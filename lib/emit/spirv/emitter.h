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

enum builtin { BUILTIN_POSITION, BUILTIN_SIZE, N_BUILTINS };

struct iterator {
    const loom_id *name;
    struct value value;
};

/* What is known of the entry point that is being written. */
struct entry_state {
    struct spirv_function function;
    struct grid grid;
    LIST(struct input) inputs;
    word_list input_types, input_values;
    spirv_id input_block;
    word_list interface;
    LIST(struct iterator) iterators; /* of the loops on the device */
};

struct emitter {
    loom_ctx *ctx;
    const loom_spirv_target *target;
    struct data_plan plan;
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
struct value emit_conversion(struct emitter *e, struct value value, enum scalar_type type);
struct value emit_binary(struct emitter *e, SpvOp op, struct value a, struct value b);
/* As C's %. Vulkan leaves SPIR-V's own remainders undefined for negative operands. */
struct value emit_remainder(struct emitter *e, struct value a, struct value b);
struct value emit_select(struct emitter *e, spirv_id condition, struct value a, struct value b);
spirv_id emit_bool_type(struct emitter *e);
/* Gives a Boolean. */
spirv_id emit_test(struct emitter *e, SpvOp op, spirv_id a, spirv_id b);
spirv_id emit_is_nonzero(struct emitter *e, struct value value);
struct value emit_zero_or_one(struct emitter *e, spirv_id condition, enum scalar_type type);

/* emit_interface.c: what differs between the environments */

void emit_entry_start(struct emitter *e, struct grid grid);
/* In the store. */
const struct entry_point *emit_entry_finish(struct emitter *e, size_t number);
struct value emit_input(struct emitter *e, loom_ast_expr *value, enum scalar_type type);
/* The invocation's position along the axis, or the size of the grid. Both are below 2^31. */
struct value emit_builtin(struct emitter *e, enum builtin builtin, size_t axis);
/* A pointer to an element of the array's section. */
spirv_id emit_element(struct emitter *e, size_t array, struct value index);
struct value emit_load(struct emitter *e, spirv_id pointer, enum scalar_type type);
void emit_store(struct emitter *e, spirv_id pointer, struct value value);

/* emit_expr.c: the expressions of the AST */

struct measured emitter_measure(struct emitter *e, const loom_ast_expr *expr);
/* The narrower integer type that holds the range. Fails with loom_error_overflow if none may. */
enum scalar_type emitter_type_for(const struct emitter *e, struct interval range);
struct interval emitter_range(const struct emitter *e, struct measured expr);
/* Modulo the size of the type. */
struct value emit_integer(struct emitter *e, struct measured expr, enum scalar_type type);
spirv_id emit_condition(struct emitter *e, struct measured expr);
spirv_id emit_access(struct emitter *e, const loom_ast_expr *access, const struct argument *array);

/* emit_body.c */

void emit_body(struct emitter *e, const loom_ast_node *user);

/* emit_node.c */

void emit_node(struct emitter *e, const loom_ast_node *node);

#endif
