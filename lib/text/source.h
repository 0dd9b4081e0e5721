/* Input text, and messages that point into it. */
#ifndef LOOM_TEXT_SOURCE_H
#define LOOM_TEXT_SOURCE_H

#include "schedule/place.h"

struct source {
    const char *file; /* in the store; may be NULL */
    const char *begin, *end;
};

/* Checks the size, and leaves out a byte-order mark. text must outlive the source. */
struct source source_open(loom_ctx *ctx, const char *text, size_t length, const char *file);

static inline bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* The bytes of a backslash and a line break that start at at; otherwise 0. */
static inline size_t join_length(const char *at, const char *end)
{
    if (*at != '\\' || at + 1 == end || !is_line_break(at[1]))
        return 0;
    return at[1] == '\r' && at + 2 < end && at[2] == '\n' ? 3 : 2;
}

/* Warns of the first line that ends in a backslash and could be read in two ways. */
void source_warn_of_backslashes(loom_ctx *ctx, const struct source *source);

/* Columns count characters, from 1. Both take time in proportion to the position. */
struct place source_place(const struct source *source, const char *at);
const char *source_position(const struct source *source, struct place place);

/* Fails with the place, the cause, and the line with a caret under at. */
_Noreturn void source_fail(loom_ctx *ctx, const struct source *source, const char *at,
                           enum loom_error error, const char *cause);
/* Fails with a message that names the character at at. */
_Noreturn void source_fail_character(loom_ctx *ctx, const struct source *source, const char *at);
/* The same for the first typographic character in the line of at; returns if there is none. */
void source_blame_typography(loom_ctx *ctx, const struct source *source, const char *at);

#endif
