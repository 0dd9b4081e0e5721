/* The entries under the key "arrays": what a prototype cannot say. */
#include "front/parse.h"
#include "kernel/shape.h"

static enum memory parse_memory(struct lexer lexer)
{
    static const char words[][sizeof "present"] = {
        [MEMORY_HOST] = "host", [MEMORY_PRESENT] = "present", [MEMORY_DEVICE] = "device"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (c_accept(&lexer, words[i])) {
            if (lexer.token != TOKEN_END)
                lexer_fail_expected(&lexer, "nothing more");
            return (enum memory)i;
        }
    lexer_fail_expected(&lexer, "host, device or present");
}

static bool has_fixed_shape(loom_ctx *ctx, const struct argument *array)
{
    for (size_t k = 0; k < array->rank; k++)
        if (!array->sizes[k] || typed_has(array->sizes[k], OP_SCALAR, NULL))
            return false;
    return array->rank > 0 && !set_is_empty(ctx, array_shape(ctx, array));
}

static struct argument parse_file_scope(struct parser *parser, enum memory memory)
{
    struct lexer *lexer = &parser->lexer;
    const char *at = lexer->at;
    const bool is_extern = c_accept(lexer, "extern");
    struct argument array = parse_argument(parser);
    if (!has_fixed_shape(lexer->ctx, &array))
        lexer_fail(lexer, at, "'%.40s' is at file scope, so it needs positive constant sizes",
                   array.id->name);
    if (array.id == parser->signature->name || is_reserved_function(array.id->name))
        lexer_fail(lexer, at, "'%.40s' is already the name of a function", array.id->name);
    array.origin = is_extern ? ORIGIN_EXTERN : ORIGIN_DEFINED;
    /* Its name always stands for the host's address. */
    array.is_resident = memory == MEMORY_DEVICE;
    array.memory = array.is_resident ? MEMORY_PRESENT : memory;
    return array;
}

static void parse_shape(struct parser *parser, struct argument *array, const char *at)
{
    struct lexer *lexer = &parser->lexer;
    if (!array->has_row_pointers && c_is(lexer, "["))
        lexer_fail(lexer, lexer->at,
                   "only an array of row pointers, as in double **%.40s, "
                   "takes its shape from here",
                   array->id->name);
    if (!array->has_row_pointers)
        return;
    parse_sizes(parser, array, false);
    if (array->rank != 2)
        lexer_fail(lexer, at, "'%.40s' has row pointers, so it needs two sizes, as in %.40s[n][m]",
                   array->id->name, array->id->name);
}

/* Returns the position of the array in the signature. */
static size_t parse_entry(struct signature *signature, struct array_entry entry)
{
    /* The signature is not finished yet. */
    struct argument *arguments = (struct argument *)signature->arguments;
    const enum memory memory = parse_memory(entry.memory);
    struct parser parser = {.lexer = entry.head, .signature = signature};
    const struct lexer ahead = entry.head;
    size_t position = signature->n;
    if (c_is(&ahead, "extern") || parser_at_type(&parser)) {
        arguments[position] = parse_file_scope(&parser, memory);
        signature->n++;
    } else {
        const loom_id *id = c_read_name(&parser.lexer, "the name or the declaration of an array");
        const struct argument *array = signature_find(signature, id);
        if (!array || array->rank == 0 || array->origin != ORIGIN_ARGUMENT)
            lexer_fail(&ahead, ahead.at, "the function has no array argument '%.40s'", id->name);
        position = (size_t)(array - arguments);
        arguments[position].memory = memory;
        parse_shape(&parser, &arguments[position], ahead.at);
    }
    if (parser.lexer.token != TOKEN_END)
        lexer_fail_expected(&parser.lexer, "nothing more");
    return position;
}

void parse_arrays(struct signature *signature, struct lexer function,
                  const struct array_entry *entries, size_t n)
{
    size_t *positions = SCRATCH(function.ctx, size_t, n);
    for (size_t i = 0; i < n; i++) {
        positions[i] = parse_entry(signature, entries[i]);
        for (size_t j = 0; j < i; j++)
            if (positions[j] == positions[i])
                lexer_fail(&entries[i].head, entries[i].head.at, "the array '%.40s' appears twice",
                           signature->arguments[positions[i]].id->name);
    }
    for (size_t i = 0; i < signature->n; i++) {
        const struct argument *array = &signature->arguments[i];
        if (array->has_row_pointers && array->rank != 2)
            lexer_fail(&function, function.at,
                       "'%.40s' has row pointers, so its shape must be stated under 'arrays', "
                       "as in %.40s[n][m]: host",
                       array->id->name, array->id->name);
    }
}
