/* The tokens of the set notation. A copy of a lexer looks ahead without disturbing it. */
#ifndef LOOM_TEXT_LEXER_H
#define LOOM_TEXT_LEXER_H

#include "text/source.h"

/* A token of one punctuation character is that character. */
enum token {
    TOKEN_END = 0,
    TOKEN_NUMBER = 128,
    TOKEN_ARROW,
    TOKEN_FLOOR_DIVIDE,
    TOKEN_LE,
    TOKEN_GE,
    TOKEN_NE,
    TOKEN_LEX_LT,
    TOKEN_LEX_LE,
    TOKEN_LEX_GT,
    TOKEN_LEX_GE,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_NOT,
    TOKEN_IMPLIES,
    TOKEN_EXISTS,
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_MOD,
    /* Those from here on can follow a number as a factor. */
    TOKEN_NAME,
    TOKEN_MIN,
    TOKEN_MAX,
    TOKEN_FLOOR,
    TOKEN_CEIL,
    TOKEN_FLOORD,
    TOKEN_CEILD
};

struct lexer {
    loom_ctx *ctx;
    const struct source *source;
    struct place
        scalar; /* where the YAML scalar that is read starts; line 0 for the source itself */
    const char *begin, *end;
    bool is_copy; /* of the source, with the same positions */
    int token;
    const char *at, *next; /* the text of the token */
};

/* A backslash at the end of a line joins it to the next. That takes scratch memory. */
struct lexer lexer_on_source(loom_ctx *ctx, const struct source *source);
struct lexer lexer_on_scalar(loom_ctx *ctx, const struct source *source, struct place scalar,
                             const char *text, size_t length);
void lexer_advance(struct lexer *lexer);
/* The token after the current one. */
int lexer_peek(const struct lexer *lexer);
/* A lexer at the token after the ']' that matches the current '['. */
struct lexer lexer_past_brackets(const struct lexer *lexer);

static inline bool is_letter(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26 || c == '_';
}

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

/* The first position from at on that is neither blank nor in a comment. */
const char *skip_blanks(const char *at, const char *end);
/* TOKEN_NAME unless the word is a keyword. */
int word_token(const char *word, size_t length);

static inline size_t lexer_length(const struct lexer *lexer)
{
    return (size_t)(lexer->next - lexer->at);
}

static inline bool lexer_accept(struct lexer *lexer, int token)
{
    if (lexer->token != token)
        return false;
    lexer_advance(lexer);
    return true;
}

/* The place of the current token; in a scalar, that of the scalar. */
struct place lexer_place(const struct lexer *lexer);
struct place lexer_token_place(const struct lexer *lexer);

/* at points into the lexer's text. */
_Noreturn void lexer_fail(const struct lexer *lexer, const char *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* "WHAT exceeds the limit of LIMIT UNIT", at the current token. */
_Noreturn void lexer_fail_limit(const struct lexer *lexer, const char *what, int limit,
                                const char *unit);
/* "expected WHAT, found ..." */
_Noreturn void lexer_fail_expected(const struct lexer *lexer, const char *what);

static inline void lexer_expect(struct lexer *lexer, int token, const char *what)
{
    if (!lexer_accept(lexer, token))
        lexer_fail_expected(lexer, what);
}

#endif
