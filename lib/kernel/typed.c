#include "kernel/typed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct c_operator operators[N_TYPED_OPS] = {[OP_CAST] = {"", PRECEDENCE_PREFIX},
                                                         [OP_NEGATE] = C_NEGATE,
                                                         [OP_NOT] = C_NOT,
                                                         [OP_MUL] = C_MUL,
                                                         [OP_DIV] = C_DIV,
                                                         [OP_REM] = C_REM,
                                                         [OP_ADD] = C_ADD,
                                                         [OP_SUB] = C_SUB,
                                                         [OP_LT] = C_LT,
                                                         [OP_LE] = C_LE,
                                                         [OP_GT] = C_GT,
                                                         [OP_GE] = C_GE,
                                                         [OP_EQ] = C_EQ,
                                                         [OP_NE] = C_NE,
                                                         [OP_AND] = C_AND,
                                                         [OP_OR] = C_OR,
                                                         [OP_COMPLEMENT] = C_COMPLEMENT,
                                                         [OP_SHIFT_LEFT] = C_SHIFT_LEFT,
                                                         [OP_SHIFT_RIGHT] = C_SHIFT_RIGHT,
                                                         [OP_BIT_AND] = C_BIT_AND,
                                                         [OP_BIT_XOR] = C_BIT_XOR,
                                                         [OP_BIT_OR] = C_BIT_OR,
                                                         [OP_CHOICE] = C_CHOICE};

static const struct {
    char name[sizeof "unsigned long long"];
    unsigned char bytes;
    bool is_unsigned;
} types[N_TYPES] = {
    {"_Bool", 1, true},         {"char", 1, false},      {"signed char", 1, false},
    {"unsigned char", 1, true}, {"short", 2, false},     {"unsigned short", 2, true},
    {"int", 4, false},          {"unsigned", 4, true},   {"long", 8, false},
    {"unsigned long", 8, true}, {"long long", 8, false}, {"unsigned long long", 8, true},
    {"float", 4, false},        {"double", 8, false}};

const char *type_name(enum scalar_type type)
{
    return types[type].name;
}

size_t type_bytes(enum scalar_type type)
{
    return types[type].bytes;
}

bool type_is_unsigned(enum scalar_type type)
{
    return types[type].is_unsigned;
}

bool type_holds(enum scalar_type wide, enum scalar_type narrow)
{
    if (wide == narrow || narrow == TYPE_BOOL)
        return true;
    if (wide == TYPE_BOOL || wide == TYPE_CHAR || (narrow == TYPE_CHAR && type_bytes(wide) == 1))
        return false;
    return type_is_unsigned(wide) == type_is_unsigned(narrow)
               ? type_bytes(wide) >= type_bytes(narrow)
               : type_is_unsigned(narrow) && type_bytes(wide) > type_bytes(narrow);
}

enum scalar_type type_promoted(enum scalar_type type)
{
    return type < TYPE_INT ? TYPE_INT : type;
}

enum scalar_type type_common(enum scalar_type a, enum scalar_type b)
{
    if (a < b)
        return type_common(b, a);
    return a == TYPE_LLONG && b == TYPE_ULONG ? TYPE_ULLONG : type_promoted(a);
}

const char *typed_symbol(enum typed_op op)
{
    return op < OP_CAST || op == N_TYPED_OPS ? "" : operators[op].symbol;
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

const struct typed *typed_cast(loom_ctx *ctx, const struct typed *expr, enum scalar_type type)
{
    if (expr->op == OP_CONVERT && expr->type == type)
        expr = expr->args[0];
    if (expr->type == type)
        return expr;
    return typed_make(ctx,
                      (struct typed){OP_CAST, type, .offset = expr->offset, .n = 1, .args = &expr});
}

const struct typed *typed_apply(loom_ctx *ctx, enum typed_op op, const struct typed **args,
                                size_t n, size_t offset)
{
    enum scalar_type type = args[n - 1]->type;
    if (op == OP_NEGATE || op == OP_COMPLEMENT || typed_is_shift(op)) {
        for (size_t i = 0; i < n; i++)
            args[i] = typed_convert(ctx, args[i], type_promoted(args[i]->type));
        type = args[0]->type;
    } else if (n > 1 && op != OP_AND && op != OP_OR) {
        type = type_common(type, args[n - 2]->type);
        args[n - 2] = typed_convert(ctx, args[n - 2], type);
        args[n - 1] = typed_convert(ctx, args[n - 1], type);
    }
    if (op == OP_NOT || (op >= OP_LT && op <= OP_OR))
        type = TYPE_INT;
    return typed_make(ctx, (struct typed){op, type, .offset = offset, .n = n, .args = args});
}

const struct typed *typed_binary(loom_ctx *ctx, enum typed_op op, const struct typed *a,
                                 const struct typed *b)
{
    return typed_apply(ctx, op, (const struct typed *[]){a, b}, 2, a->offset);
}

const struct typed *typed_integer(loom_ctx *ctx, int64_t value)
{
    if (value == INT64_MIN)
        return typed_binary(ctx, OP_SUB, typed_integer(ctx, value + 1), typed_integer(ctx, 1));
    if (value < 0)
        return typed_apply(ctx, OP_NEGATE, (const struct typed *[]){typed_integer(ctx, -value)}, 1,
                           0);
    enum { MAX_TEXT = sizeof "9223372036854775807" };
    char *text = STORE(ctx, char, MAX_TEXT);
    snprintf(text, MAX_TEXT, "%" PRId64, value);
    return typed_make(ctx, (struct typed){OP_CONSTANT, value > INT32_MAX ? TYPE_LONG : TYPE_INT,
                                          .text = text, .value = value});
}

/* Kept out of recursions, whose frames should stay small. */
__attribute__((noinline)) const struct typed *
typed_with_args(loom_ctx *ctx, const struct typed *expr, const struct typed **args)
{
    if (expr->n == 0 || memcmp(args, expr->args, expr->n * sizeof *args) == 0)
        return expr;
    struct typed node = *expr;
    node.args = args;
    return typed_make(ctx, node);
}

const struct typed *typed_rewrite(loom_ctx *ctx, const struct typed *expr, typed_rewriter *rewrite,
                                  void *user)
{
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    for (size_t i = 0; i < expr->n; i++)
        args[i] = typed_rewrite(ctx, expr->args[i], rewrite, user);
    return rewrite(ctx, typed_with_args(ctx, expr, args), user);
}

bool typed_has(const struct typed *expr, enum typed_op op, const struct argument *variable)
{
    bool found = expr->op == op && (!variable || expr->argument == variable);
    for (size_t i = 0; !found && i < expr->n; i++)
        found = typed_has(expr->args[i], op, variable);
    return found;
}

bool typed_is_same(const struct typed *a, const struct typed *b)
{
    bool is_same = a->op == b->op && a->type == b->type && a->n == b->n &&
                   a->argument == b->argument &&
                   (a->op != OP_COORDINATE || a->position == b->position) &&
                   ((a->op != OP_CONSTANT && a->op != OP_CALL) || strcmp(a->text, b->text) == 0);
    for (size_t i = 0; is_same && i < a->n; i++)
        is_same = typed_is_same(a->args[i], b->args[i]);
    return is_same;
}
