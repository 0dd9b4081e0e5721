#include "front/c_lexer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const struct lexer *lexer, const char *at, const char *text)
{
    return (size_t)(lexer->end - at) >= strlen(text) && memcmp(at, text, strlen(text)) == 0;
}

static const char *skip_line_comment(const struct lexer *lexer, const char *start)
{
    const char *end = start;
    while (end < lexer->end && !is_line_break(*end))
        end++;
    if (memchr(start, '=', (size_t)(end - start)) &&
        *source_position(lexer->source, lexer->scalar) != '|')
        lexer_fail(lexer, start,
                   "YAML joins lines, so this comment may hide an assignment; write /* */ instead");
    return end;
}

static const char *skip_space(const struct lexer *lexer, const char *at)
{
    for (;;) {
        if (at < lexer->end && is_blank(*at)) {
            at++;
        } else if (starts_with(lexer, at, "//")) {
            at = skip_line_comment(lexer, at);
        } else if (starts_with(lexer, at, "/*")) {
            const char *end = memmem(at + 2, (size_t)(lexer->end - at - 2), "*/", 2);
            if (!end)
                lexer_fail(lexer, at, "this comment is not closed");
            at = end + 2;
        } else {
            return at;
        }
    }
}

/* As far as C's preprocessor would read. */
static const char *skip_number(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        const bool is_exponent_sign = (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e';
        if (!is_letter(*at) && !is_digit(*at) && *at != '.' && !is_exponent_sign)
            break;
    }
    return at;
}

static size_t punctuation_length(const struct lexer *lexer, const char *at)
{
    static const char pairs[][3] = {"+=", "-=", "*=", "/=", "%=", "<=", ">=", "==",
                                    "!=", "&&", "||", "++", "--", "<<", ">>", "->"};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (starts_with(lexer, at, pairs[i]))
            return 2;
    return 1;
}

void c_advance(struct lexer *lexer)
{
    const char *end = lexer->end;
    const char *at = lexer->next = lexer->at = skip_space(lexer, lexer->next);
    if (at == end) {
        lexer->token = TOKEN_END;
    } else if (is_letter(*at)) {
        lexer->token = TOKEN_NAME;
        while (lexer->next < end && (is_letter(*lexer->next) || is_digit(*lexer->next)))
            lexer->next++;
    } else if (is_digit(*at) || (*at == '.' && at + 1 < end && is_digit(at[1]))) {
        lexer->token = TOKEN_NUMBER;
        lexer->next = skip_number(at, end);
    } else if (*at > ' ' && *at <= '~') {
        lexer->token = TOKEN_PUNCTUATION;
        lexer->next += punctuation_length(lexer, at);
    } else {
        /* The set notation has no such character either, and names it as it fails. */
        lexer_advance(lexer);
    }
}

struct lexer c_lexer_open(loom_ctx *ctx, const struct source *source, struct scalar scalar)
{
    struct lexer lexer = {.ctx = ctx,
                          .source = source,
                          .scalar = scalar.place,
                          .begin = scalar.text,
                          .end = scalar.text + scalar.length,
                          .next = scalar.text};
    c_advance(&lexer);
    return lexer;
}

bool c_is(const struct lexer *lexer, const char *text)
{
    return lexer_length(lexer) == strlen(text) && starts_with(lexer, lexer->at, text);
}

bool c_accept(struct lexer *lexer, const char *text)
{
    const bool found = c_is(lexer, text);
    if (found)
        c_advance(lexer);
    return found;
}

void c_expect(struct lexer *lexer, const char *text)
{
    if (c_accept(lexer, text))
        return;
    char what[16];
    (void)snprintf(what, sizeof what, "'%s'", text);
    lexer_fail_expected(lexer, what);
}

static bool is_keyword(const struct lexer *lexer)
{
    static const char words[] =
        " asm auto break case char const continue default do double else enum extern float for"
        " goto if inline int long register restrict return short signed sizeof static struct"
        " switch typedef typeof union unsigned void volatile while"
        " linux unix "; /* macros in GNU C */
    char word[16];
    const size_t length = lexer_length(lexer);
    if (length + 3 > sizeof word)
        return false;
    (void)snprintf(word, sizeof word, " %.*s ", (int)length, lexer->at);
    return strstr(words, word) != NULL;
}

loom_id *c_read_name(struct lexer *lexer, const char *what)
{
    if (lexer->token != TOKEN_NAME || is_keyword(lexer))
        lexer_fail_expected(lexer, what);
    loom_id *id = id_in_store(lexer->ctx, lexer->at, lexer_length(lexer));
    c_advance(lexer);
    return id;
}

/* Unlike strtod, this does not depend on the client's locale. */
static bool is_floating(const char *text, enum scalar_type *type)
{
    static const char digits[] = "0123456789";
    const char *start = text + strspn(text, digits);
    text = *start == '.' ? start + 1 + strspn(start + 1, digits) : start;
    if ((*text | 0x20) == 'e') {
        text += text[1] == '+' || text[1] == '-' ? 2 : 1;
        if (!is_digit(*text))
            return false;
        text += strspn(text, digits);
    }
    *type = (*text | 0x20) == 'f' ? TYPE_FLOAT : TYPE_DOUBLE;
    return text > start && !text[*type == TYPE_FLOAT];
}

static void read_integer(const struct lexer *lexer, struct typed *constant)
{
    char *suffix = NULL;
    errno = 0;
    constant->value = strtoll(constant->text, &suffix, 0);
    if (errno)
        lexer_fail(lexer, lexer->at, "this constant does not fit a long");
    const bool is_long = (*suffix | 0x20) == 'l';
    /* C makes octal and hexadecimal constants unsigned where that saves a wider type. */
    const bool is_unsigned = !is_long && *constant->text == '0' && constant->value > INT32_MAX &&
                             constant->value <= UINT32_MAX;
    if (suffix[is_long] || is_unsigned)
        lexer_fail(lexer, lexer->at, "'%.40s' is not a constant of type int, long, float or double",
                   constant->text);
    constant->type = is_long || constant->value > INT32_MAX ? TYPE_LONG : TYPE_INT;
}

const struct typed *c_read_constant(struct lexer *lexer)
{
    struct typed constant = {.op = OP_CONSTANT,
                             .text = id_in_store(lexer->ctx, lexer->at, lexer_length(lexer))->name,
                             .offset = c_offset(lexer)};
    if (!is_floating(constant.text, &constant.type))
        read_integer(lexer, &constant);
    c_advance(lexer);
    return typed_make(lexer->ctx, constant);
}

bool c_read_type(struct lexer *lexer, enum scalar_type *type)
{
    static const enum scalar_type types[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (c_accept(lexer, type_name(types[i]))) {
            *type = types[i];
            if (*type == TYPE_LONG)
                c_accept(lexer, "int");
            return true;
        }
    return false;
}
