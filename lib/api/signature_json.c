/* The signature of a kernel as JSON. doc/kernels.md describes the format. */
#include "emit/c_body.h"
#include "kernel/operands.h"
#include "schedule/algebra.h"
#include "text/c_name.h"
#include "text/json.h"
#include "text/write_set.h"

/* These expressions have nothing to escape. */
static void put_expression(loom_printer *p, const char *key, const struct typed *expr)
{
    if (!expr) {
        json_string(p, key, NULL);
        return;
    }
    put_char(json_value(p, key), '"');
    put_c_viewed(p, expr, &(const struct c_view){.has_wide_scalars = true});
    put_char(p, '"');
}

static void put_accesses(struct writer *writer, const loom_kernel *kernel,
                         const struct argument *array)
{
    loom_ctx *ctx = writer->ctx;
    part_list parts = {0};
    bool is_written = false;
    for (size_t s = 0; s < kernel->n_statements; s++) {
        const struct statement *statement = &kernel->statements[s];
        for (size_t i = 0; i < statement->n_operands; i++) {
            const struct operand *operand = &statement->operands[i];
            if (!operand->array || operand->array->id != array->id)
                continue;
            is_written |= operand->is_written;
            /* A subscript that is not affine then counts as 0, so the others are still checked. */
            struct operand known = *operand;
            known.is_opaque = NULL;
            if (!operand->is_conditional)
                operand_add_accesses(ctx, &parts, statement->tuple, &known);
        }
    }
    const struct relation *accesses =
        relation_make(ctx, parts.at, parts.n, kernel->signature.params);
    json_bool(writer->out, "written", is_written);
    put_char(json_value(writer->out, "touched"), '"');
    write_relation(writer, relation_compose(ctx, kernel->instances, accesses));
    put_char(writer->out, '"');
}

static void put_argument(struct writer *writer, const loom_kernel *kernel,
                         const struct argument *argument)
{
    loom_printer *p = writer->out;
    json_open(p, NULL, '{');
    json_string(p, "name", argument->id->name);
    put_char(json_value(p, "c_name"), '"');
    put_c_name(p, argument->id);
    put_char(p, '"');
    json_string(p, "type", type_name(argument->type));
    json_open(p, "sizes", '[');
    for (size_t k = 0; k < argument->rank; k++)
        put_expression(p, NULL, argument->sizes[k]);
    put_char(p, ']');
    if (argument->rank > 0) {
        json_bool(p, "row_pointers", argument->has_row_pointers);
        json_bool(p, "small", argument->is_small);
        json_bool(p, "file_scope", argument->origin != ORIGIN_ARGUMENT);
        put_accesses(writer, kernel, argument);
    } else {
        put_expression(p, "value", argument->value);
    }
    put_char(p, '}');
}

static const struct set *assumed_values(loom_ctx *ctx, const loom_kernel *kernel)
{
    const struct tree *node = kernel->schedule->children[0];
    const struct set *set = node->kind == TREE_CONTEXT
                                ? relation_project_to_params(ctx, node->relation)->parts[0].set
                                : set_universe(ctx);
    const num limit = num_from_int(ctx, INT64_C(1) << (BOUNDED_BITS - 1));
    for (size_t i = 0; i < kernel->signature.n; i++) {
        const struct argument *scalar = &kernel->signature.arguments[i];
        if (!scalar->is_bounded || type_bytes(scalar->type) < sizeof(int64_t))
            continue;
        const struct aff value = aff_shift(ctx, aff_var(ctx, param_var(ctx, scalar->id)), limit);
        const struct aff room =
            aff_shift(ctx, aff_neg(value), num_add(ctx, limit, num_add(ctx, limit, -1)));
        set = set_intersect(ctx, set, set_from_con(ctx, con_ge(value)));
        set = set_intersect(ctx, set, set_from_con(ctx, con_ge(room)));
    }
    return set;
}

static void write_signature(struct writer *writer, const void *object)
{
    const loom_kernel *kernel = object;
    loom_printer *p = writer->out;
    json_open(p, NULL, '{');
    json_string(p, "name", kernel->signature.name->name);
    put_char(json_value(p, "context"), '"');
    const struct relation_part all = {.set = assumed_values(writer->ctx, kernel)};
    write_relation(writer, relation_make(writer->ctx, &all, 1, kernel->signature.params));
    put_char(p, '"');
    json_open(p, "arguments", '[');
    for (size_t i = 0; i < kernel->signature.n; i++)
        put_argument(writer, kernel, &kernel->signature.arguments[i]);
    put_text(p, "]}");
}

char *loom_kernel_signature_to_json(loom_kernel *kernel)
{
    return kernel ? write_to_text(kernel->ctx, &kernel->hold, write_signature, kernel) : NULL;
}
