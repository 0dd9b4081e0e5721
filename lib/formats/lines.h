/* Text that is read by lines and words, in which # starts a comment. */
#ifndef LOOM_FORMATS_LINES_H
#define LOOM_FORMATS_LINES_H

#include "num/num.h"
#include "text/source.h"

/* What is still unread of a file, of a line or of a word. A copy looks ahead. */
struct span {
    loom_ctx *ctx;
    const struct source *source;
    const char *at, *end;
};

static inline struct span span_of(loom_ctx *ctx, const struct source *source)
{
    return (struct span){ctx, source, source->begin, source->end};
}

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.at);
}

/* Skips blanks and comments, and tells whether anything follows. */
bool span_has_more(struct span *span);
/* Without the comment and the blanks around. Both are empty at the end. */
struct span span_next_line(struct span *span);
struct span span_next_word(struct span *span);
/* The same, but they fail at the end, saying that what was expected. */
struct span span_line(struct span *span, const char *what);
struct span span_word(struct span *span, const char *what);
size_t span_count_words(struct span span);

bool span_is(struct span span, const char *text);
bool span_starts_with(struct span span, const char *text);
bool span_starts_with_integer(struct span span);
/* The next word, which must be an integer. */
num span_integer(struct span *span, const char *what);
/* The same, from 0 to limit. */
int span_count(struct span *span, const char *what, int limit);
/* The same for the first word of the next line; the rest of it may be any remark. */
int span_count_line(struct span *span, const char *what);

/* Both point at the start of the span. */
_Noreturn void span_fail(struct span span, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void span_fail_expected(struct span span, const char *what);

#endif
