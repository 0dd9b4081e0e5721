/*
 * Bodies in the part of C that CUDA's C++ and OpenCL C read alike. There a function is chosen by
 * the types of its arguments, so those are cast, and a long long may have 128 bits.
 */
#include <inttypes.h>

#include "kernel/builder.h"
#include "map/assembly.h"

/* Each has the same value as the function on its right, which all devices have. */
static const char synonyms[][2][sizeof "nearbyint"] = {
    {"nearbyint", "rint"}, {"lrint", "rint"},   {"llrint", "rint"}, {"lround", "round"},
    {"llround", "round"},  {"scalbn", "ldexp"}, {"labs", "abs"},    {"llabs", "abs"}};

enum scalar_type portable_type(enum scalar_type type)
{
    return type == TYPE_LLONG ? TYPE_LONG : type == TYPE_ULLONG ? TYPE_ULONG : type;
}

static const struct typed *portable_call(loom_ctx *ctx, const struct typed *expr,
                                         const struct statement *statement)
{
    const struct callee callee = library_callee(expr->text);
    if (!callee.name)
        place_fail(ctx, statement->place,
                   "the statement '%.40s' calls '%.40s', which the device does not have",
                   tuple_name(statement->tuple), expr->text);
    struct typed call = *expr;
    const struct typed **args = SCRATCH(ctx, const struct typed *, expr->n);
    bool has_floats = false;
    for (size_t i = 0; i < expr->n; i++) {
        args[i] = expr->args[i]->op == OP_CONVERT
                      ? typed_cast(ctx, expr->args[i]->args[0], expr->args[i]->type)
                      : expr->args[i];
        has_floats |= callee.args[i] == TYPE_FLOAT && !callee.is_generic;
    }
    call.args = args;
    call.text = text_format(ctx, "%.*s", (int)strlen(expr->text) - has_floats, expr->text);
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++)
        if (strcmp(call.text, synonyms[i][0]) == 0) {
            call.text = synonyms[i][1];
            call.type = args[0]->type;
        }
    /* OpenCL's abs has no sign. */
    const bool is_cast = call.type != expr->type || strcmp(call.text, "abs") == 0;
    return is_cast ? typed_cast(ctx, typed_make(ctx, call), expr->type) : typed_make(ctx, call);
}

static const struct typed *portable(loom_ctx *ctx, const struct typed *expr, void *data)
{
    const struct strand *strand = data;
    struct typed node = *expr;
    node.type = portable_type(expr->type);
    if (node.type != expr->type && node.op == OP_CONSTANT)
        node.text = text_format(ctx, "%" PRIu64 "%s", (uint64_t)node.value,
                                node.type == TYPE_LONG ? "L" : "UL");
    if (node.type != expr->type)
        expr = typed_make(ctx, node);
    return expr->op == OP_CALL ? portable_call(ctx, expr, strand->statement) : expr;
}

void portable_bodies(loom_ctx *ctx, const loom_kernel *kernel, struct strand *strand)
{
    for (size_t i = 0; i < kernel->n_callees; i++)
        if (library_callee(kernel->callees[i].name).name)
            ctx_fail(ctx, loom_error_invalid,
                     "the kernel declares its own '%.40s', which the device does not have",
                     kernel->callees[i].name);
    const struct statement statement = statement_rewrite(ctx, *strand->statement, portable, strand);
    strand->statement = store_copy(ctx, &statement, sizeof statement);
}
