#include "map/names.h"

#include "kernel/builder.h"

static struct signature as_signature(const struct names_in_use *names)
{
    return (struct signature){.n = names->all.n, .arguments = names->all.at};
}

struct names_in_use names_of_host(loom_ctx *ctx, const loom_kernel *kernel, struct affs place)
{
    struct names_in_use names = {0};
    for (size_t i = 0; i < kernel->signature.n; i++)
        LIST_PUSH(ctx, names.all, kernel->signature.arguments[i]);
    for (size_t i = 0; i < kernel->n_locals; i++)
        LIST_PUSH(ctx, names.all, *kernel->locals[i]);
    for (size_t k = 0; k < place.n; k++)
        if (!aff_is_constant(place.at[k]))
            LIST_PUSH(ctx, names.all,
                      (struct argument){name_of_number(ctx, place.at[k]), .type = TYPE_LONG});
    return names;
}

loom_id *names_add(loom_ctx *ctx, struct names_in_use *names, const char *stem, const char *suffix)
{
    const struct signature taken = as_signature(names);
    const char *text = text_format(ctx, "%s%s", stem, suffix);
    for (size_t number = 2; signature_find(&taken, id_in_store(ctx, text, strlen(text))); number++)
        text = text_format(ctx, "%s%s_%zu", stem, suffix, number);
    loom_id *name = id_in_store(ctx, text, strlen(text));
    LIST_PUSH(ctx, names->all, (struct argument){name, .type = TYPE_LONG});
    return name;
}

struct aff names_add_number(loom_ctx *ctx, struct names_in_use *names, const char *stem,
                            const char *suffix)
{
    return aff_var(ctx, param_var(ctx, names_add(ctx, names, stem, suffix)));
}

const struct typed *names_typed(loom_ctx *ctx, const struct names_in_use *names, struct aff aff)
{
    const struct signature signature = as_signature(names);
    return typed_from_aff(ctx, &signature, aff);
}
