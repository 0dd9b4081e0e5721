#include "front/c_lexer.h"

#include <errno.h>
#include <stdarg.h>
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
    if (lexer->scalar.line && memchr(start, '=', (size_t)(end - start)) &&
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
        } else if (!lexer->scalar.line && starts_with(lexer, at, "@")) {
            for (at++; at < lexer->end && (is_digit(*at) || *at == ':');)
                at++;
        } else {
            return at;
        }
    }
}

/* As far as C's preprocessor would read. */
static const char *skip_number(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        const bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        if (!is_letter(*at) && !is_digit(*at) && *at != '.' && !is_exponent_sign)
            break;
    }
    return at;
}

static size_t punctuation_length(const struct lexer *lexer, const char *at)
{
    static const char symbols[][4] = {
        "<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<=",
        ">=",  "==",  "!=", "&&", "||", "++", "--", "<<", ">>", "->"};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (starts_with(lexer, at, symbols[i]))
            return strlen(symbols[i]);
    return 1;
}

/* Of the latest mark before at; its text is NULL if there is none. */
static struct scalar marked_place(const struct lexer *lexer, const char *at)
{
    const char *mark =
        lexer->scalar.line ? NULL : memrchr(lexer->begin, '@', (size_t)(at - lexer->begin));
    if (!mark || !is_digit(mark[1]))
        return (struct scalar){0};
    unsigned numbers[2] = {0};
    const char *p = mark + 1;
    for (size_t k = 0; k < 2; k++, p++)
        for (; p < at && is_digit(*p); p++)
            numbers[k] = 10 * numbers[k] + (unsigned)(*p - '0');
    return (struct scalar){mark, .place = {lexer->source->file, numbers[0], numbers[1]}};
}

struct place c_place(const struct lexer *lexer, size_t offset)
{
    const struct scalar mark = marked_place(lexer, lexer->begin + offset);
    return mark.text ? mark.place : source_place(lexer->source, lexer->begin + offset);
}

void c_fail(const struct lexer *lexer, size_t offset, const char *format, ...)
{
    char cause[512];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    const struct scalar mark = marked_place(lexer, lexer->begin + offset);
    if (mark.text)
        place_fail(lexer->ctx, mark.place, "%s", cause);
    lexer_fail(lexer, lexer->begin + offset, "%s", cause);
}

void c_fail_limit(const struct lexer *lexer, const char *what, int limit, const char *unit)
{
    if (marked_place(lexer, lexer->at).text)
        c_fail(lexer, c_offset(lexer), "%s exceeds the limit of %d %s", what, limit, unit);
    lexer_fail_limit(lexer, what, limit, unit);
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
    const bool is_hexadecimal = text[0] == '0' && (text[1] | 0x20) == 'x';
    const char *digits = is_hexadecimal ? "0123456789abcdefABCDEF" : "0123456789";
    text += is_hexadecimal ? 2 : 0;
    const char *start = text + strspn(text, digits);
    text = *start == '.' ? start + 1 + strspn(start + 1, digits) : start;
    if ((*text | 0x20) == (is_hexadecimal ? 'p' : 'e')) {
        text += text[1] == '+' || text[1] == '-' ? 2 : 1;
        if (!is_digit(*text))
            return false;
        text += strspn(text, "0123456789");
    } else if (is_hexadecimal) {
        return false;
    }
    *type = (*text | 0x20) == 'f' ? TYPE_FLOAT : TYPE_DOUBLE;
    return text > start && !text[*type == TYPE_FLOAT];
}

/* C takes the first type that holds the value, among those that the base and the suffix allow. */
static void read_integer(const struct lexer *lexer, struct typed *constant)
{
    char *suffix = NULL;
    errno = 0;
    const uint64_t value = strtoull(constant->text, &suffix, 0);
    bool is_unsigned = (*suffix | 0x20) == 'u';
    suffix += is_unsigned;
    const int n_longs = (*suffix | 0x20) != 'l' ? 0 : suffix[1] == suffix[0] ? 2 : 1;
    suffix += n_longs;
    if (!is_unsigned && (*suffix | 0x20) == 'u')
        is_unsigned = *suffix++;
    if (*suffix)
        lexer_fail(lexer, lexer->at, "'%.40s' is not an integer, float or double constant",
                   constant->text);
    constant->value = (int64_t)value;
    for (int type = TYPE_INT + 2 * n_longs; !errno && type <= TYPE_ULLONG; type++) {
        constant->type = (enum scalar_type)type;
        const bool has_sign = !type_is_unsigned(constant->type);
        if ((has_sign ? !is_unsigned : is_unsigned || *constant->text == '0') &&
            value <= UINT64_MAX >> (64 - 8 * type_bytes(constant->type) + has_sign))
            return;
    }
    lexer_fail(lexer, lexer->at, "this constant does not fit a long");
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

const struct typed *c_read_character(struct lexer *lexer)
{
    static const char letters[] = "0abtnvfr\\'\"";
    static const char meanings[] = "\0\a\b\t\n\v\f\r\\'\"";
    const char *at = lexer->at;
    const size_t length = starts_with(lexer, at, "'\\") ? 4 : 3;
    const bool is_closed = (size_t)(lexer->end - at) >= length && at[length - 1] == '\'';
    const char *escape = is_closed && length == 4 ? strchr(letters, at[2]) : NULL;
    if (!is_closed || (length == 4 && !escape))
        lexer_fail(lexer, at, "expected one character between the quotes, as in 'a' or '\\n'");
    lexer->next = at + length;
    c_advance(lexer);
    return typed_integer(lexer->ctx, escape ? meanings[escape - letters] : at[1]);
}

static bool read_type_name(struct lexer *lexer, enum scalar_type *type)
{
    static const struct {
        char name[sizeof "ptrdiff_t"];
        enum scalar_type type;
    } names[] = {{"float", TYPE_FLOAT},   {"double", TYPE_DOUBLE},   {"_Bool", TYPE_BOOL},
                 {"bool", TYPE_BOOL},     {"int8_t", TYPE_SCHAR},    {"uint8_t", TYPE_UCHAR},
                 {"int16_t", TYPE_SHORT}, {"uint16_t", TYPE_USHORT}, {"int32_t", TYPE_INT},
                 {"uint32_t", TYPE_UINT}, {"int64_t", TYPE_LONG},    {"uint64_t", TYPE_ULONG},
                 {"size_t", TYPE_ULONG},  {"ptrdiff_t", TYPE_LONG}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (c_accept(lexer, names[i].name)) {
            *type = names[i].type;
            return true;
        }
    return false;
}

bool c_read_type(struct lexer *lexer, enum scalar_type *type)
{
    enum { SIGNED, UNSIGNED, CHAR, SHORT, INT, LONG, N_WORDS };
    static const char words[N_WORDS][sizeof "unsigned"] = {"signed", "unsigned", "char",
                                                           "short",  "int",      "long"};
    const char *at = lexer->at;
    if (read_type_name(lexer, type))
        return true;
    int counts[N_WORDS] = {0};
    for (size_t word = 0; word < N_WORDS;)
        if (c_accept(lexer, words[word])) {
            counts[word]++;
            word = 0;
        } else {
            word++;
        }
    if (lexer->at == at)
        return false;
    if (counts[LONG] && c_is(lexer, "double"))
        lexer_fail(lexer, at, "long double is not supported");
    if (counts[SIGNED] + counts[UNSIGNED] > 1 || counts[CHAR] + counts[INT] > 1 ||
        counts[CHAR] + counts[SHORT] + (counts[LONG] + 1) / 2 > 1)
        lexer_fail(lexer, at, "these words do not make a type");
    const int with_sign = counts[CHAR]    ? TYPE_SCHAR
                          : counts[SHORT] ? TYPE_SHORT
                                          : TYPE_INT + 2 * counts[LONG];
    const bool is_plain = counts[CHAR] && !counts[SIGNED] && !counts[UNSIGNED];
    *type = is_plain ? TYPE_CHAR : (enum scalar_type)(with_sign + counts[UNSIGNED]);
    return true;
}
