#include "kernel/typed.h"

#include <string.h>

static const struct math_function math_functions[N_MATH_FUNCTIONS] = {
    {"sqrt", TYPE_DOUBLE, 1}, {"sqrtf", TYPE_FLOAT, 1}, {"fabs", TYPE_DOUBLE, 1},
    {"fabsf", TYPE_FLOAT, 1}, {"exp", TYPE_DOUBLE, 1},  {"expf", TYPE_FLOAT, 1},
    {"log", TYPE_DOUBLE, 1},  {"logf", TYPE_FLOAT, 1},  {"pow", TYPE_DOUBLE, 2},
    {"powf", TYPE_FLOAT, 2},  {"fmin", TYPE_DOUBLE, 2}, {"fminf", TYPE_FLOAT, 2},
    {"fmax", TYPE_DOUBLE, 2}, {"fmaxf", TYPE_FLOAT, 2}};

static const struct {
    char symbol[3];
    enum precedence precedence;
} operators[N_TYPED_OPS] = {
    [OP_CAST] = {"", PRECEDENCE_PREFIX},   [OP_NEGATE] = {"-", PRECEDENCE_PREFIX},
    [OP_NOT] = {"!", PRECEDENCE_PREFIX},   [OP_MUL] = {"*", PRECEDENCE_PRODUCT},
    [OP_DIV] = {"/", PRECEDENCE_PRODUCT},  [OP_REM] = {"%", PRECEDENCE_PRODUCT},
    [OP_ADD] = {"+", PRECEDENCE_SUM},      [OP_SUB] = {"-", PRECEDENCE_SUM},
    [OP_LT] = {"<", PRECEDENCE_ORDER},     [OP_LE] = {"<=", PRECEDENCE_ORDER},
    [OP_GT] = {">", PRECEDENCE_ORDER},     [OP_GE] = {">=", PRECEDENCE_ORDER},
    [OP_EQ] = {"==", PRECEDENCE_EQUALITY}, [OP_NE] = {"!=", PRECEDENCE_EQUALITY},
    [OP_AND] = {"&&", PRECEDENCE_AND},     [OP_OR] = {"||", PRECEDENCE_OR},
    [OP_CHOICE] = {"?", PRECEDENCE_CHOICE}};

const struct math_function *math_function_at(size_t position)
{
    return &math_functions[position];
}

size_t math_function_find(const char *name)
{
    size_t position = 0;
    while (position < N_MATH_FUNCTIONS && strcmp(math_functions[position].name, name) != 0)
        position++;
    return position;
}

const char *type_name(enum scalar_type type)
{
    static const char names[N_TYPES][sizeof "double"] = {"int", "long", "float", "double"};
    return names[type];
}

const char *typed_symbol(enum typed_op op)
{
    return operators[op].symbol;
}

enum precedence typed_precedence(enum typed_op op)
{
    return op < OP_CAST ? PRECEDENCE_PRIMARY : operators[op].precedence;
}

const struct typed *typed_make(loom_ctx *ctx, struct typed node)
{
    ctx_spend(ctx, 1);
    const struct typed **args = STORE(ctx, const struct typed *, node.n);
    node.depth = 1;
    for (size_t i = 0; i < node.n; i++) {
        args[i] = node.args[i];
        if (args[i]->depth >= node.depth)
            node.depth = args[i]->depth + 1;
    }
    node.args = args;
    return memcpy(STORE(ctx, struct typed, 1), &node, sizeof node);
}

const struct typed *typed_convert(loom_ctx *ctx, const struct typed *expr, enum scalar_type type)
{
    if (expr->type == type)
        return expr;
    return typed_make(
        ctx, (struct typed){OP_CONVERT, type, .offset = expr->offset, .n = 1, .args = &expr});
}

const struct typed *typed_apply(loom_ctx *ctx, enum typed_op op, const struct typed **args,
                                size_t n, size_t offset)
{
    enum scalar_type type = args[n - 1]->type;
    if (n > 1 && op != OP_AND && op != OP_OR) {
        type = type_common(type, args[n - 2]->type);
        args[n - 2] = typed_convert(ctx, args[n - 2], type);
        args[n - 1] = typed_convert(ctx, args[n - 1], type);
    }
    if (op == OP_NOT || (op >= OP_LT && op <= OP_OR))
        type = TYPE_INT;
    return typed_make(ctx, (struct typed){op, type, .offset = offset, .n = n, .args = args});
}
