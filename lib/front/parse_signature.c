#include "base/limits.h"
#include "front/parse.h"
#include "front/parse_expr.h"

static void skip_pointer_qualifiers(struct lexer *lexer)
{
    while (c_accept(lexer, "restrict") || c_accept(lexer, "__restrict") ||
           c_accept(lexer, "__restrict__") || c_accept(lexer, "const"))
        ;
}

void parse_sizes(struct parser *parser, struct argument *argument, bool is_pointer)
{
    struct lexer *lexer = &parser->lexer;
    LIST(const struct typed *) sizes = {0};
    if (is_pointer) {
        LIST_PUSH(lexer->ctx, sizes, NULL);
    } else if (c_accept(lexer, "[")) {
        skip_pointer_qualifiers(lexer);
        const bool needs_size = c_accept(lexer, "static");
        skip_pointer_qualifiers(lexer);
        LIST_PUSH(lexer->ctx, sizes,
                  !needs_size && c_accept(lexer, "]") ? NULL : parse_subscript(parser, "size"));
    }
    while (!is_pointer && c_accept(lexer, "[")) {
        if (sizes.n == LIMIT_DIMENSIONS)
            lexer_fail_limit(lexer, "the array", LIMIT_DIMENSIONS, "dimensions");
        LIST_PUSH(lexer->ctx, sizes, parse_subscript(parser, "size"));
    }
    argument->rank = sizes.n;
    argument->sizes = STORE_LIST(lexer->ctx, sizes);
}

struct argument parse_argument(struct parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct argument argument = {.is_const = c_accept(lexer, "const")};
    if (!c_read_type(lexer, &argument.type))
        lexer_fail_expected(lexer, "int, long, float or double");
    argument.is_const |= c_accept(lexer, "const");
    const bool is_pointer = c_accept(lexer, "*");
    if (is_pointer)
        skip_pointer_qualifiers(lexer);
    argument.has_row_pointers = is_pointer && c_accept(lexer, "*");
    if (argument.has_row_pointers)
        skip_pointer_qualifiers(lexer);
    const char *at = lexer->at;
    argument.id = c_read_name(lexer, "the name of an argument");
    if (signature_find(parser->signature, argument.id))
        lexer_fail(lexer, at, "two arguments have the name '%.40s'", argument.id->name);
    parse_sizes(parser, &argument, is_pointer);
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
    for (; lexer.token != TOKEN_END; c_advance(&lexer))
        if (c_is(&lexer, ",") && ++n >= LIMIT_DIMENSIONS)
            lexer_fail_limit(&lexer, "the function", LIMIT_DIMENSIONS, "arguments");
    return n;
}

/* A program has its own main, and generated code or the compiler's may call the others. */
static void doubt_name(struct lexer lexer, const char *at, const char *name)
{
    static const char taken[][sizeof "aligned_alloc"] = {
        "main",          "abort", "exit",   "malloc",  "calloc", "realloc",
        "aligned_alloc", "free",  "memcpy", "memmove", "memset", "memcmp"};
    lexer.at = at;
    for (size_t i = 0; i < sizeof taken / sizeof *taken; i++)
        if (strcmp(name, taken[i]) == 0)
            place_warn(lexer.ctx, lexer_place(&lexer),
                       "C gives the name '%s' a meaning, so the code may not compile, link or "
                       "run; choose another name for the function",
                       name);
}

struct signature parse_signature(struct lexer lexer, size_t n_extra)
{
    loom_ctx *ctx = lexer.ctx;
    /* Sizes point to earlier arguments, so these must not move. */
    struct argument *arguments = STORE(ctx, struct argument, count_commas(lexer) + 1 + n_extra);
    struct signature signature = {.arguments = arguments};
    struct parser parser = {.lexer = lexer, .signature = &signature};
    c_expect(&parser.lexer, "void");
    const char *at = parser.lexer.at;
    signature.name = c_read_name(&parser.lexer, "the name of the function");
    if (math_function_find(signature.name->name) < N_MATH_FUNCTIONS)
        lexer_fail(&lexer, at, "the C library already has a function '%s'", signature.name->name);
    doubt_name(lexer, at, signature.name->name);
    c_expect(&parser.lexer, "(");
    if (!c_is(&parser.lexer, ")") && !c_accept(&parser.lexer, "void"))
        do {
            const struct argument argument = parse_argument(&parser);
            arguments[signature.n++] = argument;
            if (argument.rank == 0 && type_is_integer(argument.type))
                signature.params = params_add_aff(ctx, signature.params,
                                                  aff_var(ctx, param_var(ctx, argument.id)));
        } while (c_accept(&parser.lexer, ","));
    const char *end = parser.lexer.next;
    if (!c_accept(&parser.lexer, ")"))
        lexer_fail_expected(&parser.lexer, "',' or ')'");
    c_accept(&parser.lexer, ";");
    if (parser.lexer.token != TOKEN_END)
        lexer_fail_expected(&parser.lexer, "nothing more");
    signature.text = join_tokens(lexer, end);
    return signature;
}
