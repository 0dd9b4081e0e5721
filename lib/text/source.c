#include "text/source.h"

#include <stdio.h>
#include <string.h>

#include "base/limits.h"

/* How much of a long line is shown on either side of the caret, in bytes. */
enum { EXCERPT_REACH = 70 };

struct source source_open(loom_ctx *ctx, const char *text, size_t length, const char *file)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (!text)
        ctx_fail(ctx, loom_error_invalid, "the text is NULL");
    struct source source = {NULL, text, text + length};
    if (file)
        source.file = memcpy(STORE(ctx, char, strlen(file) + 1), file, strlen(file) + 1);
    if (length > LIMIT_INPUT_BYTES) {
        ctx_error(ctx, loom_error_limit, "the input exceeds the size limit of %d bytes",
                  LIMIT_INPUT_BYTES);
        place_unwind(ctx, (struct place){source.file, 1, 1});
    }
    if (length >= 3 && memcmp(text, byte_order_mark, 3) == 0)
        source.begin += 3;
    const char *zero = memchr(text, 0, length);
    if (zero)
        source_fail(ctx, &source, zero, loom_error_syntax,
                    "a zero byte; the input must be UTF-8 text, not UTF-16 or binary");
    return source;
}

static bool is_continuation(char c)
{
    return ((unsigned char)c & 0xC0) == 0x80;
}

/* Moves place from the character at at to the next one, which it returns. */
static const char *step(const struct source *source, const char *at, struct place *place)
{
    const char c = *at++;
    if (c == '\r' && at < source->end && *at == '\n')
        at++;
    while (at < source->end && is_continuation(*at))
        at++;
    place->line += is_line_break(c);
    place->column = is_line_break(c) ? 1 : place->column + 1;
    return at;
}

struct place source_place(const struct source *source, const char *at)
{
    struct place place = {source->file, 1, 1};
    for (const char *p = source->begin; p < at;)
        p = step(source, p, &place);
    return place;
}

const char *source_position(const struct source *source, struct place place)
{
    struct place reached = {NULL, 1, 1};
    const char *at = source->begin;
    while (at < source->end && (reached.line < place.line ||
                                (reached.line == place.line && reached.column < place.column)))
        at = step(source, at, &reached);
    return at;
}

static const char *backslash_doubt(const struct source *source, const char *at, const char *next)
{
    while (next < source->end && (*next == ' ' || *next == '\t'))
        next++;
    if (next == source->end || is_line_break(*next) || *next == '#')
        return NULL;
    for (const char *p = at; p > source->begin && !is_line_break(p[-1]); p--)
        if (p[-1] == '#')
            return "the comment ends in a backslash; the next line is read, but isl would skip it";
    if (at > source->begin && at[-1] == '/' && *next >= '1' && *next <= '9')
        return "this may be 'and', or a division that goes on in the next line; write 'and', or "
               "put a space before the backslash";
    return NULL;
}

void source_warn_of_backslashes(loom_ctx *ctx, const struct source *source)
{
    for (const char *at = source->begin; wants_warnings(ctx) && at < source->end; at++) {
        const size_t join = join_length(at, source->end);
        const char *doubt = join ? backslash_doubt(source, at, at + join) : NULL;
        if (doubt) {
            place_warn(ctx, source_place(source, at), "%s", doubt);
            return;
        }
    }
}

void source_fail(loom_ctx *ctx, const struct source *source, const char *at, enum loom_error error,
                 const char *cause)
{
    const char *first = at;
    const char *last = at;
    while (first > source->begin && !is_line_break(first[-1]) && at - first < EXCERPT_REACH)
        first--;
    while (first < at && is_continuation(*first))
        first++;
    while (last < source->end && !is_line_break(*last) && last - at < EXCERPT_REACH)
        last++;
    while (last > at && last < source->end && is_continuation(*last))
        last--;
    const char *cut_before = first > source->begin && !is_line_break(first[-1]) ? "..." : "";
    const char *cut_after = last < source->end && !is_line_break(*last) ? "..." : "";

    char excerpt[2 * EXCERPT_REACH + 1] = "";
    int caret = (int)strlen(cut_before) + 1;
    for (const char *p = first; p < last; p++) {
        excerpt[p - first] = (char)((unsigned char)*p < ' ' ? ' ' : *p);
        caret += p < at && !is_continuation(*p);
    }
    ctx_error(ctx, error, "%s\n%s%s%s\n%*s", cause, cut_before, excerpt, cut_after, caret, "^");
    place_unwind(ctx, source_place(source, at));
}

/* What papers and word processors put in place of the notation. */
static const struct lookalike {
    char text[4], name[32], advice[16];
} lookalikes[] = {
    {"\u2212", "minus sign (U+2212)", "-"},
    {"\u2010", "hyphen (U+2010)", "-"},
    {"\u2011", "non-breaking hyphen (U+2011)", "-"},
    {"\u2013", "en dash (U+2013)", "-"},
    {"\u2014", "em dash (U+2014)", "-"},
    {"\u2264", "less-than or equal (U+2264)", "<="},
    {"\u2A7D", "less-than or equal (U+2A7D)", "<="},
    {"\u2265", "greater-than or equal (U+2265)", ">="},
    {"\u2A7E", "greater-than or equal (U+2A7E)", ">="},
    {"\u2260", "not equal (U+2260)", "!="},
    {"\u00D7", "multiplication sign (U+00D7)", "*"},
    {"\u00B7", "middle dot (U+00B7)", "*"},
    {"\u2192", "arrow (U+2192)", "->"},
    {"\u21A6", "arrow (U+21A6)", "->"},
    {"\u2227", "logical and (U+2227)", "and"},
    {"\u2228", "logical or (U+2228)", "or"},
    {"\u00AC", "not sign (U+00AC)", "not"},
    {"\u2203", "there exists (U+2203)", "exists"},
    {"\u230A", "left floor (U+230A)", "floor("},
    {"\u2308", "left ceiling (U+2308)", "ceil("},
    {"\u2032", "prime (U+2032)", "'"},
    {"\u2018", "curly quote (U+2018)", "'"},
    {"\u2019", "curly quote (U+2019)", "'"},
    {"\u201C", "curly quote (U+201C)", "\""},
    {"\u201D", "curly quote (U+201D)", "\""},
    {"\u00A0", "no-break space (U+00A0)", "a plain space"},
    {"\u2009", "thin space (U+2009)", "a plain space"},
    {"\u202F", "no-break space (U+202F)", "a plain space"},
    {"\u200B", "zero-width space (U+200B)", "nothing"},
    {"\uFEFF", "byte-order mark (U+FEFF)", "nothing"},
};

static void blame_lookalike(loom_ctx *ctx, const struct source *source, const char *at)
{
    for (size_t i = 0; i < sizeof lookalikes / sizeof *lookalikes; i++) {
        const struct lookalike *known = &lookalikes[i];
        const size_t length = strlen(known->text);
        if ((size_t)(source->end - at) < length || memcmp(at, known->text, length) != 0)
            continue;
        char cause[128];
        (void)snprintf(cause, sizeof cause,
                       "unexpected character '%.3s', %.31s; write %.15s instead", known->text,
                       known->name, known->advice);
        source_fail(ctx, source, at, loom_error_syntax, cause);
    }
}

void source_fail_character(loom_ctx *ctx, const struct source *source, const char *at)
{
    blame_lookalike(ctx, source, at);
    const unsigned char lead = at < source->end ? (unsigned char)*at : 0;
    int length = 1;
    while (lead >= 0xC0 && length < 4 && at + length < source->end && is_continuation(at[length]))
        length++;
    if (lead == '\x1B')
        source_fail(ctx, source, at, loom_error_syntax,
                    "unexpected byte 0x1B; remove the terminal's colour codes");
    char cause[64];
    if (length > 1 || (lead > ' ' && lead < 0x7F))
        (void)snprintf(cause, sizeof cause, "unexpected character '%.*s'", length, at);
    else
        (void)snprintf(cause, sizeof cause, "unexpected byte 0x%02X", lead);
    source_fail(ctx, source, at, loom_error_syntax, cause);
}

void source_blame_typography(loom_ctx *ctx, const struct source *source, const char *at)
{
    while (at > source->begin && !is_line_break(at[-1]))
        at--;
    for (; at < source->end && !is_line_break(*at) && *at != '#'; at++)
        if ((unsigned char)*at >= 0xC0)
            blame_lookalike(ctx, source, at);
}
