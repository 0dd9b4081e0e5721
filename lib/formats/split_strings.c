#include "formats/split_strings.h"

#include <string.h>

#include "text/lexer.h"

/* The closing quote of the string that starts at at, or end. */
static const char *closing_quote(const char *at, const char *end)
{
    const char *first = memchr(at + 1, '"', (size_t)(end - at - 1));
    if (first && first[-1] != '\\')
        return first;
    for (at++; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at;
}

/* If the line has the form `key: "`, that quote; otherwise NULL. */
static const char *quoted_value(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t' || *at == '-'))
        at++;
    while (at < end && is_letter(*at))
        at++;
    if (at == end || *at != ':')
        return NULL;
    at = skip_blanks(at + 1, end);
    return at < end && *at == '"' ? at : NULL;
}

static bool is_key(const char *quote, const char *end)
{
    const char *at = closing_quote(quote, end);
    at = at < end ? skip_blanks(at + 1, end) : end;
    return at < end && *at == ':';
}

struct source join_split_strings(loom_ctx *ctx, struct source source)
{
    const char *end = source.end;
    const size_t length = (size_t)(end - source.begin);
    char *joined = NULL;
    for (const char *at = source.begin; at < end;) {
        const char *quote = quoted_value(at, end);
        while (quote && (at = closing_quote(quote, end)) < end) {
            quote = skip_blanks(at + 1, end);
            if (quote == end || *quote != '"' || is_key(quote, end))
                break;
            if (!joined)
                joined = memcpy(SCRATCH(ctx, char, length), source.begin, length);
            for (; at <= quote; at++)
                if (!is_line_break(*at))
                    joined[at - source.begin] = ' ';
        }
        while (at < end && !is_line_break(*at++))
            continue;
    }
    return joined ? (struct source){source.file, joined, joined + length} : source;
}
