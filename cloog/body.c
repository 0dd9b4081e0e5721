#include "body.h"

#include <string.h>
#include <strings.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_in_name(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' ||
           c == '$' || (unsigned char)c >= 0x80;
}

static const char *past_literal(const char *at, bool is_fortran)
{
    const char quote = *at++;
    for (; *at && *at != quote; at++)
        at += !is_fortran && at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

/* at itself if no comment starts there. */
static const char *past_comment(const char *at, bool is_fortran)
{
    if (is_fortran ? *at == '!' : strncmp(at, "//", 2) == 0)
        return at + strcspn(at, "\n");
    if (is_fortran || strncmp(at, "/*", 2) != 0)
        return at;
    const char *end = strstr(at + 2, "*/");
    return end ? end + 2 : at + strlen(at);
}

/* The length of an operator that a member's name follows, or 0. */
static size_t selector_length(const char *at, bool is_fortran)
{
    if (is_fortran)
        return *at == '%';
    return *at == '.' ? 1 : strncmp(at, "->", 2) == 0 ? 2 : 0;
}

struct word next_name(const char *at, bool is_fortran)
{
    for (bool is_member = false; *at;) {
        const char *start = at;
        if (is_in_name(*at)) {
            const bool is_number = is_digit(*at);
            while (is_in_name(*at) || (is_number && !is_fortran && *at == '.'))
                at++;
            if (!is_number && !is_member)
                return (struct word){start, (size_t)(at - start)};
            is_member = false;
        } else if (*at == '"' || *at == '\'') {
            at = past_literal(at, is_fortran);
        } else if (strncmp(at, "--", 2) == 0) {
            at += 2;
        } else if ((at = past_comment(at, is_fortran)) == start) {
            const size_t length = selector_length(at, is_fortran);
            is_member = length > 0 || (is_member && strchr(" \t\n", *at));
            at += length > 0 ? length : 1;
        }
    }
    return (struct word){0};
}

bool word_is(struct word word, const char *name, bool is_fortran)
{
    return strlen(name) == word.length &&
           (is_fortran ? strncasecmp : strncmp)(word.at, name, word.length) == 0;
}

size_t iterator_position(const loom_scop_statement *statement, struct word word, bool is_fortran)
{
    size_t k = 0;
    while (k < statement->n_iterators && !word_is(word, statement->iterators[k], is_fortran))
        k++;
    return k;
}
