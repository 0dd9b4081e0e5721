#include "text/c_options.h"

#include <string.h>

#include "base/ctx.h"

loom_ast_print_options *loom_ast_print_options_alloc(loom_ctx *ctx)
{
    loom_ast_print_options *options = ctx ? ctx_malloc(ctx, sizeof *options) : NULL;
    if (options)
        *options = (loom_ast_print_options){.ctx = ctx, .refs = 1};
    return options;
}

loom_ast_print_options *loom_ast_print_options_copy(loom_ast_print_options *options)
{
    if (options)
        options->refs++;
    return options;
}

loom_ast_print_options *loom_ast_print_options_free(loom_ast_print_options *options)
{
    if (options && --options->refs == 0)
        ctx_mfree(options->ctx, options, sizeof *options);
    return NULL;
}

loom_ctx *loom_ast_print_options_get_ctx(loom_ast_print_options *options)
{
    return options ? options->ctx : NULL;
}

/* Takes old. */
static loom_ast_print_options *with_hooks(loom_ast_print_options *old, struct print_hook statement,
                                          struct print_hook loop)
{
    loom_ast_print_options *options = loom_ast_print_options_alloc(old->ctx);
    if (options) {
        options->statement = statement;
        options->loop = loop;
    }
    loom_ast_print_options_free(old);
    return options;
}

loom_ast_print_options *loom_ast_print_options_set_print_user(loom_ast_print_options *options,
                                                              loom_ast_print_hook *hook, void *user)
{
    return options ? with_hooks(options, (struct print_hook){hook, user}, options->loop) : NULL;
}

loom_ast_print_options *loom_ast_print_options_set_print_for(loom_ast_print_options *options,
                                                             loom_ast_print_hook *hook, void *user)
{
    return options ? with_hooks(options, options->statement, (struct print_hook){hook, user})
                   : NULL;
}

loom_stat loom_options_set_ast_iterator_type(loom_ctx *ctx, const char *type)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_: ";
    if (!ctx || !type)
        return loom_stat_error;
    const size_t length = strlen(type);
    if (length >= sizeof ctx->options.iterator_type) {
        ctx_error(ctx, loom_error_limit, "the iterator type is longer than the limit of %zu bytes",
                  sizeof ctx->options.iterator_type - 1);
        return loom_stat_error;
    }
    if (strspn(type, allowed) < length || strspn(type, " ") == length) {
        ctx_error(ctx, loom_error_invalid, "'%s' is not the name of a type", type);
        return loom_stat_error;
    }
    memmove(ctx->options.iterator_type, type, length + 1);
    return loom_stat_ok;
}

const char *loom_options_get_ast_iterator_type(loom_ctx *ctx)
{
    if (!ctx)
        return NULL;
    return *ctx->options.iterator_type ? ctx->options.iterator_type : "int";
}

/* The field is false while the option has its first value. */
#define DEFINE_SWITCH(name, field, first)                                                          \
    loom_stat loom_options_set_ast_##name(loom_ctx *ctx, int value)                                \
    {                                                                                              \
        if (!ctx)                                                                                  \
            return loom_stat_error;                                                                \
        ctx->options.field = (value != 0) != (first);                                              \
        return loom_stat_ok;                                                                       \
    }                                                                                              \
    int loom_options_get_ast_##name(loom_ctx *ctx)                                                 \
    {                                                                                              \
        return ctx ? ctx->options.field != (first) : -1;                                           \
    }

DEFINE_SWITCH(always_print_block, always_print_block, false)
DEFINE_SWITCH(print_outermost_block, omit_outermost_block, true)
DEFINE_SWITCH(print_macro_once, print_macro_once, false)
