#include "text/lexer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CAUSE_BYTES = 256, SHOWN_TOKEN_BYTES = 40 };

/* YAML changes only quotes, escapes and blanks, so the other characters can be counted off. */
static const char *position_in_source(const struct lexer *lexer, const char *at)
{
    if (!lexer->scalar.line)
        return lexer->is_copy ? lexer->source->begin + (at - lexer->begin) : at;
    const char *end = lexer->source->end;
    const char *p = source_position(lexer->source, lexer->scalar);
    const char style = (char)(p < end ? *p : 0);
    if (style == '"' || style == '\'')
        p++;
    while ((style == '|' || style == '>') && p < end && !is_line_break(*p))
        p++;
    for (const char *value = lexer->begin; value <= at && value < lexer->end; value++) {
        if (is_blank(*value))
            continue;
        while (p < end && (is_blank(*p) || (style == '"' && *p == '\\' && *value != '\\')))
            p++;
        if (value < at && p < end)
            p += *p == '\'' && style == '\'' && p + 1 < end ? 2 : 1;
    }
    return p;
}

struct place lexer_place(const struct lexer *lexer)
{
    return lexer->scalar.line ? lexer->scalar : lexer_token_place(lexer);
}

struct place lexer_token_place(const struct lexer *lexer)
{
    return source_place(lexer->source, position_in_source(lexer, lexer->at));
}

void lexer_fail(const struct lexer *lexer, const char *at, const char *format, ...)
{
    char cause[CAUSE_BYTES];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    source_fail(lexer->ctx, lexer->source, position_in_source(lexer, at), loom_error_syntax, cause);
}

void lexer_fail_limit(const struct lexer *lexer, const char *what, int limit, const char *unit)
{
    char cause[CAUSE_BYTES];
    (void)snprintf(cause, sizeof cause, "%s exceeds the limit of %d %s", what, limit, unit);
    source_fail(lexer->ctx, lexer->source, position_in_source(lexer, lexer->at), loom_error_limit,
                cause);
}

void lexer_fail_expected(const struct lexer *lexer, const char *what)
{
    if (lexer->token == TOKEN_END) {
        const char *at = lexer->at;
        while (at > lexer->begin && is_blank(at[-1]))
            at--;
        lexer_fail(lexer, at, "expected %s, found the end of the text", what);
    }
    const size_t length = lexer_length(lexer);
    const bool is_keyword = word_token(lexer->at, length) != TOKEN_NAME;
    lexer_fail(lexer, lexer->at, "expected %s, found %s'%.*s'", what,
               is_keyword ? "the keyword " : "",
               length < SHOWN_TOKEN_BYTES ? (int)length : SHOWN_TOKEN_BYTES, lexer->at);
}

int word_token(const char *word, size_t length)
{
    static const struct {
        char text[8];
        int token;
    } keywords[] = {{"and", TOKEN_AND},         {"floor", TOKEN_FLOOR},   {"or", TOKEN_OR},
                    {"mod", TOKEN_MOD},         {"exists", TOKEN_EXISTS}, {"not", TOKEN_NOT},
                    {"min", TOKEN_MIN},         {"max", TOKEN_MAX},       {"ceil", TOKEN_CEIL},
                    {"floord", TOKEN_FLOORD},   {"ceild", TOKEN_CEILD},   {"true", TOKEN_TRUE},
                    {"implies", TOKEN_IMPLIES}, {"false", TOKEN_FALSE}};
    char lower[sizeof keywords->text] = "";
    if (length < 2 || length >= sizeof lower || word[length - 1] < 'A')
        return TOKEN_NAME;
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(word[i] | 0x20);
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (memcmp(lower, keywords[i].text, sizeof lower) == 0)
            return keywords[i].token;
    return TOKEN_NAME;
}

const char *skip_blanks(const char *at, const char *end)
{
    for (;;) {
        while (at < end && is_blank(*at))
            at++;
        if (at == end || *at != '#')
            return at;
        while (at < end && !is_line_break(*at))
            at++;
    }
}

static bool take(struct lexer *lexer, char c)
{
    const bool found = lexer->next < lexer->end && *lexer->next == c;
    lexer->next += found;
    return found;
}

static int scan_punctuation(struct lexer *lexer, char c)
{
    switch (c) {
    case '-':
        return take(lexer, '>') ? TOKEN_ARROW : c;
    case '<':
        if (take(lexer, '<'))
            return take(lexer, '=') ? TOKEN_LEX_LE : TOKEN_LEX_LT;
        return take(lexer, '=') ? TOKEN_LE : c;
    case '>':
        if (take(lexer, '>'))
            return take(lexer, '=') ? TOKEN_LEX_GE : TOKEN_LEX_GT;
        return take(lexer, '=') ? TOKEN_GE : c;
    case '=':
        take(lexer, c);
        return c;
    case '!':
        return take(lexer, '=') ? TOKEN_NE : TOKEN_NOT;
    case '&':
    case '|':
        take(lexer, c);
        return c == '&' ? TOKEN_AND : TOKEN_OR;
    case '%':
        return TOKEN_MOD;
    case '/':
        if (take(lexer, '\\'))
            return TOKEN_AND;
        return take(lexer, '/') ? TOKEN_FLOOR_DIVIDE : c;
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case ';':
    case ':':
    case '+':
    case '*':
    case '?':
    case '^':
        return c;
    default:
        if (c == '\\' && take(lexer, '/'))
            return TOKEN_OR;
        source_fail_character(lexer->ctx, lexer->source, position_in_source(lexer, lexer->at));
    }
}

void lexer_advance(struct lexer *lexer)
{
    const char *end = lexer->end;
    const char *p = lexer->next + (lexer->next < end && *lexer->next == ' ');
    if (p < end && (*p == '#' || is_blank(*p)))
        p = skip_blanks(p, end);
    lexer->at = p;
    if (p == end) {
        lexer->next = p;
        lexer->token = TOKEN_END;
    } else if (is_letter(*p)) {
        while (p < end && (is_letter(*p) || is_digit(*p)))
            p++;
        while (p < end && *p == '\'')
            p++;
        lexer->next = p;
        lexer->token = word_token(lexer->at, lexer_length(lexer));
    } else if (is_digit(*p)) {
        while (p < end && is_digit(*p))
            p++;
        lexer->next = p;
        lexer->token = TOKEN_NUMBER;
    } else {
        lexer->next = p + 1;
        lexer->token = scan_punctuation(lexer, *p);
    }
}

struct lexer lexer_on_scalar(loom_ctx *ctx, const struct source *source, struct place scalar,
                             const char *text, size_t length)
{
    struct lexer lexer = {ctx, source, scalar, text, text + length, false, TOKEN_END, text, text};
    lexer_advance(&lexer);
    return lexer;
}

/* The bytes from at on that must stay together: a comment, an operator with a slash, or one. */
static size_t unbroken_length(const char *at, const char *end)
{
    size_t n = 1;
    while (*at == '#' && at + n < end && !is_line_break(at[n]))
        n++;
    const bool is_pair =
        at + 1 < end && (*at == '/' ? at[1] == '/' || at[1] == '\\' : *at == '\\' && at[1] == '/');
    return n + is_pair;
}

/* What is taken out comes back as spaces at the next blank, so that later positions stay. */
static const char *join_lines(loom_ctx *ctx, const struct source *source)
{
    const size_t length = (size_t)(source->end - source->begin);
    if (!memchr(source->begin, '\\', length))
        return source->begin;
    source_warn_of_backslashes(ctx, source);
    char *text = memset(SCRATCH(ctx, char, length), ' ', length);
    char *out = text;
    for (const char *at = source->begin; at < source->end;) {
        const size_t join = join_length(at, source->end);
        const size_t n = join ? 0 : unbroken_length(at, source->end);
        if (is_blank(*at) || (out > text && is_blank(out[-1])))
            out = text + (at - source->begin);
        out = mempcpy(out, at, n);
        at += join + n;
    }
    return text;
}

struct lexer lexer_on_source(loom_ctx *ctx, const struct source *source)
{
    const char *text = join_lines(ctx, source);
    struct lexer lexer = {.ctx = ctx,
                          .source = source,
                          .begin = text,
                          .end = text + (source->end - source->begin),
                          .is_copy = true,
                          .next = text};
    lexer_advance(&lexer);
    return lexer;
}

int lexer_peek(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    lexer_advance(&ahead);
    return ahead.token;
}

struct lexer lexer_past_brackets(const struct lexer *lexer)
{
    struct lexer ahead = *lexer;
    for (size_t open = 1; open && ahead.next < ahead.end;) {
        const char c = *ahead.next;
        open = open + (c == '[') - (c == ']');
        ahead.next = c == '#' ? skip_blanks(ahead.next, ahead.end) : ahead.next + 1;
    }
    lexer_advance(&ahead);
    return ahead;
}
