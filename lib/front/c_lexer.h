/* The tokens of C, in a lexer of text/lexer.h, whose ways of failing they share. */
#ifndef LOOM_FRONT_C_LEXER_H
#define LOOM_FRONT_C_LEXER_H

#include "kernel/typed.h"
#include "text/lexer.h"
#include "text/outline.h"

/* A token is TOKEN_END, TOKEN_NAME, TOKEN_NUMBER or this; its text tells the rest. */
enum { TOKEN_PUNCTUATION = 1 };

struct lexer c_lexer_open(loom_ctx *ctx, const struct source *source, struct scalar scalar);
void c_advance(struct lexer *lexer);
bool c_is(const struct lexer *lexer, const char *text);
bool c_accept(struct lexer *lexer, const char *text);
void c_expect(struct lexer *lexer, const char *text);

static inline size_t c_offset(const struct lexer *lexer)
{
    return (size_t)(lexer->at - lexer->begin);
}

/*
 * Outside YAML, a mark such as @12:5 says that the text after it comes from that line and column.
 * These three heed it.
 */
struct place c_place(const struct lexer *lexer, size_t offset);
_Noreturn void c_fail(const struct lexer *lexer, size_t offset, const char *format, ...)
    PRINTF_LIKE(3, 4);
_Noreturn void c_fail_limit(const struct lexer *lexer, const char *what, int limit,
                            const char *unit);

/* Each of these reads what it returns. */

/* Fails, saying that what was expected, unless the token is a name and no keyword. */
loom_id *c_read_name(struct lexer *lexer, const char *what);
const struct typed *c_read_constant(struct lexer *lexer);
const struct typed *c_read_character(struct lexer *lexer);
/* Returns false if no type starts here. */
bool c_read_type(struct lexer *lexer, enum scalar_type *type);

#endif
