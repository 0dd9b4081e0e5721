#include "text/yaml_text.h"

#include <string.h>

#include "text/lexer.h"

enum { TAB_WIDTH = 8 };

/*
 * YAML refuses tabs in indentation, even of blank lines, and takes a comment line inside a string
 * for text. So this expands those tabs and empties comment lines. out may be NULL, to measure.
 */
static size_t tidy(const struct source *source, char *out)
{
    size_t n = 0;
    for (const char *at = source->begin; at < source->end;) {
        size_t column = 0;
        for (; at < source->end && (*at == ' ' || *at == '\t' || *at == '-'); at++) {
            const size_t width = *at == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
            if (out)
                memset(out + n + column, *at == '-' ? '-' : ' ', width);
            column += width;
        }
        n += column;
        const char *rest = at;
        while (at < source->end && !is_line_break(*at))
            at++;
        if (rest < at && *rest == '#')
            rest = at;
        at += at < source->end;
        if (out)
            memcpy(out + n, rest, (size_t)(at - rest));
        n += (size_t)(at - rest);
    }
    return n;
}

enum value_type { NO_KEY, NOTATION, MARK, STRUCTURE };

static enum value_type type_of_key(const char *word, size_t length)
{
    static const struct {
        char name[sizeof "contraction"];
        enum value_type type;
    } keys[] = {{"child", STRUCTURE},      {"filter", NOTATION},      {"schedule", NOTATION},
                {"sequence", STRUCTURE},   {"set", STRUCTURE},        {"permutable", STRUCTURE},
                {"coincident", STRUCTURE}, {"options", NOTATION},     {"domain", NOTATION},
                {"context", NOTATION},     {"guard", NOTATION},       {"extension", NOTATION},
                {"expansion", NOTATION},   {"contraction", NOTATION}, {"mark", MARK},
                {"leaf", STRUCTURE}};
    for (size_t i = 0; length < sizeof keys->name && i < sizeof keys / sizeof *keys; i++)
        if (length && keys[i].name[length] == '\0' && memcmp(keys[i].name, word, length) == 0)
            return keys[i].type;
    return NO_KEY;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static const char *line_end(const char *at, const char *end)
{
    while (at < end && !is_line_break(*at))
        at++;
    return at;
}

static const char *word_end(const char *at, const char *end)
{
    while (at < end && is_letter(*at))
        at++;
    return at;
}

static const char *string_end(const char *at, const char *end)
{
    const char quote = *at++;
    for (; at < end && *at != quote; at++)
        at += *at == '\\' && quote == '"' && at + 1 < end;
    return at + (at < end);
}

/* A key of a node, and its value if that is a string. */
struct entry {
    enum value_type type;
    const char *past_colon, *value, *end;
};

/* The position after the colon if a word, perhaps in quotes, and a colon start at at; or NULL. */
static const char *past_key(const char *at, const char *end)
{
    const bool is_quoted = is_quote(*at);
    const char *p = word_end(at + is_quoted, end);
    if (is_quoted && (p == end || *p++ != *at))
        return NULL;
    while (p < end && *p == ' ')
        p++;
    return p < end && *p == ':' ? p + 1 : NULL;
}

static struct entry entry_at(const char *at, const char *end, bool starts_line)
{
    const char *word = at + is_quote(*at);
    struct entry entry = {.type = type_of_key(word, (size_t)(word_end(word, end) - word)),
                          .past_colon = past_key(at, end)};
    if (entry.type == NO_KEY || !entry.past_colon)
        return (struct entry){.type = NO_KEY};
    entry.value = entry.end = skip_blanks(entry.past_colon, end);
    if (entry.value < end && is_quote(*entry.value) && !past_key(entry.value, end))
        entry.end = string_end(entry.value, end);
    else if (entry.type == MARK && starts_line)
        entry.end = line_end(entry.value, end);
    else
        entry.value = entry.end = entry.past_colon;
    return entry;
}

/* The first entry from at on; its type is NO_KEY if there is none. */
static struct entry next_entry(const struct source *source, const char *at)
{
    bool starts_line = at == source->begin;
    for (bool may_start = starts_line; at < source->end; at++) {
        if (*at == '#' && (at == source->begin || !is_letter(at[-1]))) {
            at = line_end(at, source->end) - 1;
            continue;
        }
        if (may_start && (is_letter(*at) || is_quote(*at))) {
            const struct entry entry = entry_at(at, source->end, starts_line);
            if (entry.type != NO_KEY)
                return entry;
        }
        if (*at == ' ' || *at == '-')
            continue;
        starts_line = is_line_break(*at);
        may_start = starts_line || *at == '{' || *at == '[' || *at == ',';
    }
    return (struct entry){.type = NO_KEY};
}

/* YAML needs a space after the colon of a key, and isl does not. out may be NULL, to measure. */
static size_t space_keys(const struct source *source, char *out)
{
    size_t n = 0;
    const char *copied = source->begin;
    for (struct entry entry = next_entry(source, source->begin); entry.type != NO_KEY;
         entry = next_entry(source, entry.end)) {
        if (entry.past_colon == source->end || is_blank(*entry.past_colon))
            continue;
        if (out)
            *(char *)mempcpy(out + n, copied, (size_t)(entry.past_colon - copied)) = ' ';
        n += (size_t)(entry.past_colon - copied) + 1;
        copied = entry.past_colon;
    }
    if (out)
        memcpy(out + n, copied, (size_t)(source->end - copied));
    return n + (size_t)(source->end - copied);
}

/* YAML drops the indentation of a joined line, which would run a keyword into its neighbour. */
static bool joins_keyword(const char *begin, const char *at, const char *next, const char *end)
{
    const char *first = at;
    while (first > begin && is_letter(first[-1]))
        first--;
    const char *second = next;
    while (second < end && *second == ' ')
        second++;
    return second > next &&
           (word_token(first, (size_t)(at - first)) != TOKEN_NAME ||
            word_token(second, (size_t)(word_end(second, end) - second)) != TOKEN_NAME);
}

/* text is a string in double quotes. YAML's own way to write /\, with two backslashes, stays. */
static void hide_operators(char *text, size_t length)
{
    const char *end = text + length;
    for (char *at = text; at + 2 < end; at++) {
        const size_t join = join_length(at, end);
        if (join && joins_keyword(text, at, at + join, end)) {
            *at = ' ';
        } else if (at[0] == '/' && at[1] == '\\' && at[2] != '\\' && !is_line_break(at[2])) {
            *at++ = '\\';
            *at = 'b';
        } else if (at[0] == '\\' && *++at == '/') {
            *at = 'a';
        }
    }
}

static void warn_of_escape(loom_ctx *ctx, const struct source *source, struct entry mark)
{
    const char *at = memchr(mark.value, '\\', (size_t)(mark.end - mark.value));
    if (at && wants_warnings(ctx))
        place_warn(ctx, source_place(source, at),
                   "a backslash in a mark starts one of YAML's escapes, but isl would keep it");
}

static void rewrite(loom_ctx *ctx, struct source *source, size_t length,
                    size_t (*write)(const struct source *source, char *out))
{
    char *text = SCRATCH(ctx, char, length);
    write(source, text);
    *source = (struct source){source->file, text, text + length};
}

static size_t source_length(const struct source *source)
{
    return (size_t)(source->end - source->begin);
}

static bool has(const struct source *source, char c)
{
    return memchr(source->begin, c, source_length(source)) != NULL;
}

static bool has_tight_colon(const struct source *source)
{
    const char *at = source->begin;
    while ((at = memchr(at, ':', (size_t)(source->end - at))) && ++at < source->end)
        if (!is_blank(*at))
            return true;
    return false;
}

const char *yaml_text_prepare(loom_ctx *ctx, struct source *source)
{
    if (has(source, '\\'))
        source_warn_of_backslashes(ctx, source);
    if (has(source, '\t') || has(source, '#'))
        rewrite(ctx, source, tidy(source, NULL), tidy);
    const size_t length =
        has_tight_colon(source) ? space_keys(source, NULL) : source_length(source);
    if (length > source_length(source))
        rewrite(ctx, source, length, space_keys);
    if (!has(source, '\\'))
        return source->begin;
    char *text = memcpy(SCRATCH(ctx, char, length), source->begin, length);
    for (struct entry entry = next_entry(source, source->begin); entry.type != NO_KEY;
         entry = next_entry(source, entry.end)) {
        if (entry.value == entry.end || *entry.value != '"')
            continue;
        if (entry.type == NOTATION)
            hide_operators(text + (entry.value - source->begin), (size_t)(entry.end - entry.value));
        else if (entry.type == MARK)
            warn_of_escape(ctx, source, entry);
    }
    return text;
}
