/* The public calls on SPIR-V targets and programs. */
#include "api/handles.h"
#include "emit/spirv/program.h"

static void *from_triple(loom_ctx *ctx, const void *text)
{
    return loom_spirv_target_copy(target_from_triple(ctx, text));
}

loom_spirv_target *loom_spirv_target_from_triple(loom_ctx *ctx, const char *triple)
{
    return handle_call(ctx, NULL, from_triple, triple);
}

loom_spirv_target *loom_spirv_target_copy(loom_spirv_target *target)
{
    if (target)
        ctx_handle_opened(target->ctx, &target->hold);
    return target;
}

loom_spirv_target *loom_spirv_target_free(loom_spirv_target *target)
{
    if (target)
        ctx_handle_closed(target->ctx, &target->hold);
    return NULL;
}

struct allowed_args {
    const loom_spirv_target *target;
    enum loom_spirv_feature kind;
    const char *names;
};

static void *set_allowed(loom_ctx *ctx, const void *data)
{
    const struct allowed_args *args = data;
    if (args->kind != loom_spirv_capability && args->kind != loom_spirv_extension)
        ctx_fail(ctx, loom_error_invalid, "only capabilities and extensions can be chosen");
    if (!args->names)
        ctx_fail(ctx, loom_error_invalid, "the list of names is NULL");
    loom_spirv_target *changed = store_copy(ctx, args->target, sizeof *changed);
    *(args->kind == loom_spirv_capability ? &changed->capabilities : &changed->extensions) =
        store_copy(ctx, args->names, strlen(args->names) + 1);
    target_doubt_names(changed, args->kind);
    return loom_spirv_target_copy(changed);
}

loom_spirv_target *loom_spirv_target_set_allowed(loom_spirv_target *target,
                                                 enum loom_spirv_feature kind, const char *names)
{
    loom_spirv_target *changed = handle_call(target ? target->ctx : NULL, HOLD(target), set_allowed,
                                             &(const struct allowed_args){target, kind, names});
    loom_spirv_target_free(target);
    return changed;
}

int loom_spirv_target_get(loom_spirv_target *target, enum loom_spirv_property property)
{
    if (!target)
        return -1;
    const int values[] = {[loom_spirv_is_kernel] = target->is_kernel,
                          [loom_spirv_is_physical] = target->is_physical,
                          [loom_spirv_pointer_bits] = target->pointer_bits,
                          [loom_spirv_version] = target->version,
                          [loom_spirv_api_version] = target->api_version,
                          [loom_spirv_is_embedded] = target->is_embedded};
    if ((size_t)property < sizeof values / sizeof *values)
        return values[property];
    ctx_error(target->ctx, loom_error_invalid, "there is no property %d", (int)property);
    return -1;
}

loom_bool loom_spirv_target_allows_version(loom_spirv_target *target, int version)
{
    return target ? (loom_bool)(version >= 10 && version <= target->version) : loom_bool_error;
}

loom_bool loom_spirv_target_allows(loom_spirv_target *target, enum loom_spirv_feature kind,
                                   const char *name)
{
    if (target && name && (unsigned)kind <= loom_spirv_instruction_set)
        return (loom_bool)target_allows(target, kind, name);
    if (target)
        ctx_error(target->ctx, loom_error_invalid, "a feature needs a known kind and a name");
    return loom_bool_error;
}

loom_spirv_program *loom_kernel_to_spirv(loom_kernel *kernel, loom_spirv_target *target)
{
    loom_ctx *ctx = handle_shared_ctx(loom_kernel_get_ctx(kernel), target ? target->ctx : NULL);
    return ctx ? program_make(kernel, target) : NULL;
}

loom_spirv_program *loom_spirv_program_free(loom_spirv_program *program)
{
    if (program)
        ctx_handle_closed(program->kernel->ctx, &program->hold);
    return NULL;
}

const uint32_t *loom_spirv_program_get_words(loom_spirv_program *program, size_t *n_words)
{
    if (n_words)
        *n_words = program ? program->module.n : 0;
    return program ? program->module.at : NULL;
}

const char *loom_spirv_program_get_notes(loom_spirv_program *program)
{
    return program ? program->notes : NULL;
}

static void *write_file(loom_ctx *ctx, const void *program)
{
    return program_source(ctx, program);
}

char *loom_spirv_program_to_source(loom_spirv_program *program)
{
    return handle_call(program ? program->kernel->ctx : NULL, HOLD(program), write_file, program);
}
