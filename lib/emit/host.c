#include "emit/host.h"

#include "text/c_expr.h"
#include "text/c_name.h"

void host_check_arrays(loom_ctx *ctx, const loom_kernel *kernel, const char *target,
                       bool takes_device_pointers)
{
    for (size_t i = 0; i < kernel->signature.n; i++) {
        const struct argument *array = &kernel->signature.arguments[i];
        const bool is_reachable =
            array->memory == MEMORY_HOST ||
            (takes_device_pointers && array->memory == MEMORY_DEVICE && !array->has_row_pointers);
        if (array->rank && (!is_reachable || array->origin != ORIGIN_ARGUMENT))
            ctx_fail(ctx, loom_error_invalid,
                     "for %s, the array '%.40s' must be an argument in the host's memory%s", target,
                     array->id->name,
                     takes_device_pointers ? ", or one in the device's without row pointers" : "");
    }
}

void put_host_head(loom_printer *p, const struct signature *signature, const loom_id *name)
{
    put_text(p, "\nstatic void ");
    put_text(p, name->name);
    put_text(p, signature->n ? "(" : "(void");
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        put_text(p, i ? ", " : "");
        put_text(p, argument->rank                    ? "const void *"
                    : type_is_integer(argument->type) ? "int64_t "
                    : argument->type == TYPE_FLOAT    ? "float "
                                                      : "double ");
        put_c_name(p, argument->id);
    }
    put_text(p, ")\n{\n");
}

void put_host_checks(loom_printer *p, const struct device_program *program, const char *accepts)
{
    const struct signature *signature = &program->kernel->signature;
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *argument = &signature->arguments[i];
        if (program->is_limited[i]) {
            put_text(p, "  if (!");
            put_text(p, accepts);
            put_text(p, "(\"");
            put_c_name(p, argument->id);
            put_text(p, "\", ");
            put_c_name(p, argument->id);
            put_text(p, ", ");
            put_int(p, program->parameter_width);
            put_text(p, "))\n    return;\n");
        } else if (argument->rank == 0 && !nest_mentions(program->host, argument->id)) {
            put_text(p, "  (void)");
            put_c_name(p, argument->id);
            put_text(p, ";\n");
        }
    }
}

void put_host_axes(loom_printer *p, const struct array_plan *plan)
{
    for (size_t k = 0; k < plan->array->rank; k++) {
        const struct axis_plan *axis = &plan->axes[k];
        const loom_ast_expr *const parts[] = {axis->offset, axis->count, axis->stride,
                                              axis->extent};
        put_text(p, k ? ",\n      " : "\n      ");
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            put_text(p, i ? ", " : "{");
            if (parts[i])
                put_c_expr(p, parts[i]);
            else
                put_char(p, '0');
        }
        put_char(p, '}');
    }
}
