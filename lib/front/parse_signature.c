#include <string.h>

#include "base/limits.h"
#include "front/parse.h"
#include "front/parse_expr.h"

/* Returns whether restrict is among them. */
static bool skip_pointer_qualifiers(struct lexer *lexer)
{
    bool is_restrict = false;
    for (;;)
        if (c_accept(lexer, "restrict") || c_accept(lexer, "__restrict") ||
            c_accept(lexer, "__restrict__"))
            is_restrict = true;
        else if (!c_accept(lexer, "const"))
            return is_restrict;
}

void parse_sizes(struct parser *parser, struct argument *argument, bool is_pointer)
{
    struct lexer *lexer = &parser->lexer;
    LIST(const struct typed *) sizes = {0};
    if (is_pointer) {
        LIST_PUSH(lexer->ctx, sizes, NULL);
    } else if (c_accept(lexer, "[")) {
        bool is_restrict = skip_pointer_qualifiers(lexer);
        const bool needs_size = c_accept(lexer, "static") || argument->origin == ORIGIN_LOCAL;
        is_restrict |= skip_pointer_qualifiers(lexer);
        argument->aliasing = is_restrict ? ALIASING_NONE : argument->aliasing;
        LIST_PUSH(lexer->ctx, sizes,
                  !needs_size && c_accept(lexer, "]") ? NULL : parse_size(parser));
    }
    while (!is_pointer && c_accept(lexer, "[")) {
        if (sizes.n == LIMIT_DIMENSIONS)
            c_fail_limit(lexer, "the array", LIMIT_DIMENSIONS, "dimensions");
        LIST_PUSH(lexer->ctx, sizes, parse_size(parser));
    }
    argument->rank = sizes.n;
    argument->sizes = STORE_LIST(lexer->ctx, sizes);
}

struct argument parse_argument(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct argument argument = {0};
    const bool is_aliased = parser->is_function && c_accept(lexer, "aliased");
    if (parser->is_function)
        argument.aliasing = c_accept(lexer, "extern") ? ALIASING_OBJECT : ALIASING_ANY;
    argument.type = parse_type(parser, &argument.is_const);
    argument.is_reference = parser->is_function && c_accept(lexer, "&");
    const bool is_pointer = !argument.is_reference && c_accept(lexer, "*");
    if ((is_pointer || argument.is_reference) && skip_pointer_qualifiers(lexer))
        argument.aliasing = ALIASING_NONE;
    argument.has_row_pointers = is_pointer && c_accept(lexer, "*");
    if (argument.has_row_pointers) {
        skip_pointer_qualifiers(lexer);
        argument.aliasing = parser->is_function ? ALIASING_ANY : ALIASING_NONE;
    }
    const char *at = lexer->at;
    argument.id = c_read_name(lexer, "the name of an argument");
    if (signature_find(parser->signature, argument.id))
        lexer_fail(lexer, at, "two arguments have the name '%.40s'", argument.id->name);
    if (argument.is_reference) {
        const struct typed *one = typed_integer(lexer->ctx, 1);
        argument.sizes = store_copy(lexer->ctx, &one, sizeof(const struct typed *));
        argument.rank = 1;
    } else {
        parse_sizes(parser, &argument, is_pointer);
    }
    if (argument.rank == 0 && argument.aliasing == ALIASING_ANY && !is_aliased)
        argument.aliasing = ALIASING_NONE;
    return argument;
}

/* The tokens that start before end, with one space in place of any blanks and comments. */
static const char *join_tokens(struct lexer lexer, const char *end)
{
    char *text = STORE(lexer.ctx, char, (size_t)(end - lexer.at) + 1);
    size_t length = 0;
    for (const char *last = lexer.at; lexer.at < end; c_advance(&lexer)) {
        if (lexer.at > last)
            text[length++] = ' ';
        memcpy(text + length, lexer.at, lexer_length(&lexer));
        length += lexer_length(&lexer);
        last = lexer.next;
    }
    text[length] = '\0';
    return text;
}

static size_t count_commas(struct lexer lexer)
{
    size_t n = 0;
    for (; lexer.token != TOKEN_END && !c_is(&lexer, "{"); c_advance(&lexer))
        if (c_is(&lexer, ",") && ++n >= LIMIT_DIMENSIONS)
            c_fail_limit(&lexer, "the function", LIMIT_DIMENSIONS, "arguments");
    return n;
}

const struct argument *signature_add(loom_ctx *ctx, struct signature *signature,
                                     struct argument argument)
{
    struct argument *added = (struct argument *)&signature->arguments[signature->n++];
    *added = argument;
    if (argument.rank == 0 && type_is_integer(argument.type))
        signature->params =
            params_add_aff(ctx, signature->params, aff_var(ctx, param_var(ctx, argument.id)));
    return added;
}

/* A program has its own main, and generated code or the compiler's may call the others. */
static void doubt_name(const struct lexer *lexer, const char *name)
{
    static const char taken[][sizeof "aligned_alloc"] = {
        "main",          "abort", "exit",   "malloc",  "calloc", "realloc",
        "aligned_alloc", "free",  "memcpy", "memmove", "memset", "memcmp"};
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        if (strcmp(name, taken[i]) == 0)
            place_warn(lexer->ctx, lexer_place(lexer),
                       "C gives the name '%s' a meaning, so the code may not compile, link or "
                       "run; choose another name for the function",
                       name);
}

const char *parse_prototype(struct parser *parser, struct signature *signature, size_t n_extra)
{
    struct lexer *lexer = &parser->lexer;
    /* Sizes point to earlier arguments, so these must not move. */
    signature->arguments = STORE(lexer->ctx, struct argument, count_commas(*lexer) + 1 + n_extra);
    c_expect(lexer, "void");
    const struct lexer at_name = *lexer;
    signature->name = c_read_name(lexer, "the name of the function");
    if (is_reserved_function(signature->name->name))
        lexer_fail(lexer, at_name.at, "the C library already has a function '%s'",
                   signature->name->name);
    doubt_name(&at_name, signature->name->name);
    c_expect(lexer, "(");
    if (!c_is(lexer, ")") && !c_accept(lexer, "void"))
        do
            signature_add(lexer->ctx, signature, parse_argument(parser));
        while (c_accept(lexer, ","));
    const char *end = lexer->next;
    if (!c_accept(lexer, ")"))
        lexer_fail_expected(lexer, "',' or ')'");
    return end;
}

struct signature parse_signature(struct lexer lexer, size_t n_extra)
{
    struct signature signature = {0};
    struct parser parser = {.lexer = lexer, .signature = &signature};
    const char *end = parse_prototype(&parser, &signature, n_extra);
    c_accept(&parser.lexer, ";");
    if (parser.lexer.token != TOKEN_END)
        lexer_fail_expected(&parser.lexer, "nothing more");
    signature.text = join_tokens(lexer, end);
    /* C has no floord. */
    for (size_t i = 0; i < signature.n; i++)
        for (size_t k = 0; k < signature.arguments[i].rank; k++)
            if (signature.arguments[i].sizes[k] &&
                typed_has(signature.arguments[i].sizes[k], OP_FLOOR_DIV, NULL))
                signature.text = NULL;
    return signature;
}
