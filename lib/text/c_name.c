#include "text/c_name.h"

#include <stdlib.h>

#define ESCAPE_PREFIX "loom_"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* isalnum would depend on the client's locale. */
static bool is_letter_or_digit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c);
}

static int compare_words(const void *name, const void *word)
{
    return strcmp(name, *(const char *const *)word);
}

static bool is_reserved(const loom_id *id)
{
    /*
     * The keywords of C up to C23 and of GNU C, GNU C's plain macros, and the names that
     * printed code uses. In strcmp's order.
     */
    static const char *const words[] = {
        "INT64_MAX",     "_Alignas",      "_Alignof",     "_Atomic",    "_BitInt",
        "_Bool",         "_Complex",      "_Decimal128",  "_Decimal32", "_Decimal64",
        "_Generic",      "_Imaginary",    "_Noreturn",    "_Pragma",    "_Static_assert",
        "_Thread_local", "__FILE__",      "__LINE__",     "__asm__",    "__attribute__",
        "__extension__", "__func__",      "__int128",     "__typeof__", "alignas",
        "alignof",       "asm",           "auto",         "bool",       "break",
        "case",          "ceild",         "char",         "const",      "constexpr",
        "continue",      "default",       "do",           "double",     "else",
        "enum",          "extern",        "false",        "float",      "floord",
        "for",           "goto",          "if",           "inline",     "int",
        "int32_t",       "int64_t",       "linux",        "long",       "max",
        "min",           "nullptr",       "register",     "restrict",   "return",
        "short",         "signed",        "sizeof",       "static",     "static_assert",
        "struct",        "switch",        "thread_local", "true",       "typedef",
        "typeof",        "typeof_unqual", "union",        "unix",       "unsigned",
        "void",          "volatile",      "while"};
    /* No word has a digit second, as iterators and most statements do. */
    if (id->length == 1 || is_digit(id->name[1]))
        return false;
    return strncmp(id->name, ESCAPE_PREFIX, strlen(ESCAPE_PREFIX)) == 0 ||
           bsearch(id->name, words, sizeof words / sizeof *words, sizeof *words, compare_words);
}

static bool is_identifier(const loom_id *id)
{
    for (size_t i = 0; i < id->length; i++)
        if (!is_letter_or_digit(id->name[i]) && id->name[i] != '_')
            return false;
    return id->length > 0 && !is_digit(id->name[0]);
}

void put_c_name(loom_printer *p, const loom_id *id)
{
    if (!id->name) {
        ctx_error(p->ctx, loom_error_invalid, "an id without a name cannot be printed as C");
        p->failed = true;
    } else if (is_identifier(id) && !is_reserved(id) &&
               !(p->is_reserved && p->is_reserved(id->name))) {
        put_bytes(p, id->name, id->length);
    } else {
        put_text(p, ESCAPE_PREFIX);
        for (size_t i = 0; i < id->length; i++)
            if (is_letter_or_digit(id->name[i]))
                put_char(p, id->name[i]);
            else
                put_escape(p, "_", id->name[i]);
    }
}

void put_c_comment_text(loom_printer *p, const char *text, size_t length)
{
    put_text(p, length ? "// " : "//");
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = (unsigned char)text[i];
        /* A backslash would join the next line to the comment, and so would its trigraph. */
        const bool may_start_trigraph = c == '?' && text[i + 1] == '?';
        if (c < ' ' || c == 0x7f || c == '\\' || may_start_trigraph)
            put_escape(p, "\\x", text[i]);
        else
            put_char(p, text[i]);
    }
}

void put_c_comment(loom_printer *p, const loom_id *id)
{
    put_c_comment_text(p, id->name, id->length);
}

loom_printer *loom_printer_print_id(loom_printer *p, loom_id *id)
{
    if (!p || !id)
        return loom_printer_free(p);
    put_c_name(p, id);
    return printer_finish(p);
}
