#include "formats/lines.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/limits.h"
#include "text/lexer.h"

enum { QUOTED_BYTES = 40 };

bool span_has_more(struct span *span)
{
    span->at = skip_blanks(span->at, span->end);
    return span->at < span->end;
}

static struct span take_until(struct span *span, bool (*is_end)(char c))
{
    span_has_more(span);
    struct span part = *span;
    while (span->at < span->end && *span->at != '#' && !is_end(*span->at))
        span->at++;
    part.end = span->at;
    while (part.end > part.at && is_blank(part.end[-1]))
        part.end--;
    return part;
}

struct span span_next_line(struct span *span)
{
    return take_until(span, is_line_break);
}

struct span span_next_word(struct span *span)
{
    return take_until(span, is_blank);
}

struct span span_line(struct span *span, const char *what)
{
    if (!span_has_more(span))
        span_fail_expected(*span, what);
    return span_next_line(span);
}

struct span span_word(struct span *span, const char *what)
{
    if (!span_has_more(span))
        span_fail_expected(*span, what);
    return span_next_word(span);
}

size_t span_count_words(struct span span)
{
    size_t n = 0;
    while (span_length(span_next_word(&span)) > 0)
        n++;
    return n;
}

bool span_starts_with(struct span span, const char *text)
{
    return span_length(span) >= strlen(text) && memcmp(span.at, text, strlen(text)) == 0;
}

bool span_is(struct span span, const char *text)
{
    return span_length(span) == strlen(text) && span_starts_with(span, text);
}

static const char *past_sign(struct span span)
{
    return span.at + (span.at < span.end && (*span.at == '-' || *span.at == '+'));
}

bool span_starts_with_integer(struct span span)
{
    return past_sign(span) < span.end && is_digit(*past_sign(span));
}

num span_integer(struct span *span, const char *what)
{
    const struct span word = span_word(span, what);
    const char *digits = past_sign(word);
    const char *end = digits;
    while (end < word.end && is_digit(*end))
        end++;
    if (end == digits || end < word.end)
        span_fail_expected(word, what);
    if (end - digits > LIMIT_DIGITS)
        span_fail(word, "the number exceeds the limit of %d digits", LIMIT_DIGITS);
    const num magnitude = num_from_digits(span->ctx, digits, (size_t)(end - digits));
    return *word.at == '-' ? -magnitude : magnitude;
}

int span_count(struct span *span, const char *what, int limit)
{
    span_has_more(span);
    const struct span start = *span;
    int64_t count = 0;
    if (!num_to_int(span_integer(span, what), &count) || count < 0 || count > limit)
        span_fail(start, "%s must be from 0 to %d", what, limit);
    return (int)count;
}

int span_count_line(struct span *span, const char *what)
{
    struct span line = span_line(span, what);
    const int count = span_count(&line, what, INT_MAX);
    if (span_has_more(&line) && span_starts_with_integer(line))
        span_fail(line, "expected only %s in this line; is a count above it wrong?", what);
    return count;
}

void span_fail(struct span span, const char *format, ...)
{
    char cause[256];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    source_blame_typography(span.ctx, span.source, span.at);
    source_fail(span.ctx, span.source, span.at, loom_error_syntax, cause);
}

void span_fail_expected(struct span span, const char *what)
{
    const struct span word = span_next_word(&span);
    const size_t length = span_length(word);
    if (word.at == span.source->end)
        span_fail(word, "the file ends too early: expected %s", what);
    if (length == 0)
        span_fail(word, "expected %s", what);
    span_fail(word, "expected %s, found '%.*s'", what,
              length < QUOTED_BYTES ? (int)length : QUOTED_BYTES, word.at);
}
