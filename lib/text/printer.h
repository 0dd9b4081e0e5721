/*
 * A growing text. Nothing here jumps: after a failure, which records its error, further writes
 * do nothing, and printer_finish reports it.
 */
#ifndef LOOM_TEXT_PRINTER_H
#define LOOM_TEXT_PRINTER_H

#include <polyloom/print.h>

#include <string.h>

#include "ast/ranges.h"

struct loom_printer {
    loom_ctx *ctx;
    FILE *file; /* NULL if the text is kept */
    char *text;
    size_t length, capacity;
    bool failed;
    bool lacks_huge;                       /* the language has no __int128 */
    bool (*is_reserved)(const char *name); /* NULL, or more names than C has to escape */
    int indent;
    uint32_t macros_defined;  /* a set of operators */
    char *names[N_OPERATORS]; /* NULL for the usual spelling */
    struct ranges ranges;     /* at the place being printed, so that hooks have them too */
    size_t open_calls;        /* public calls that print code; hooks nest them */
    loom_ast_node *root;      /* a reference to what the outermost of them prints; may be NULL */
    const struct note *note;  /* of the next subexpression; NULL if there are to be no casts */
};

bool printer_grow(loom_printer *p, size_t extra);

/* Whether extra more bytes may be written at text + length. */
static inline bool printer_reserve(loom_printer *p, size_t extra)
{
    return LIKELY(extra < p->capacity - p->length) || printer_grow(p, extra);
}

static inline void put_bytes(loom_printer *p, const char *bytes, size_t n)
{
    if (!printer_reserve(p, n))
        return;
    memcpy(p->text + p->length, bytes, n);
    p->length += n;
}

static inline void put_text(loom_printer *p, const char *text)
{
    put_bytes(p, text, strlen(text));
}

static inline void put_char(loom_printer *p, char c)
{
    put_bytes(p, &c, 1);
}

void put_indent(loom_printer *p);
void put_int(loom_printer *p, int64_t value);
void put_val(loom_printer *p, const loom_val *val);
/* The prefix, and the byte as two hexadecimal digits. */
void put_escape(loom_printer *p, const char *prefix, char byte);

/* Ends a public call: hands the text to the file, if any. Frees a failed printer. */
loom_printer *printer_finish(loom_printer *p);
/* Frees the printer and returns its text, for free(). */
char *printer_into_text(loom_printer *p);

#endif
