#include "unit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct block {
    struct block *next;
    max_align_t bytes[];
};

bool unit_try(struct unit *unit, void (*work)(struct unit *unit, void *data), void *data)
{
    jmp_buf *const outer = unit->on_failure;
    jmp_buf jump;
    unit->on_failure = &jump;
    if (setjmp(jump)) {
        unit->on_failure = outer;
        return false;
    }
    work(unit, data);
    unit->on_failure = outer;
    return true;
}

void unit_free(struct unit *unit)
{
    while (unit->blocks) {
        struct block *next = unit->blocks->next;
        free(unit->blocks);
        unit->blocks = next;
    }
}

void *unit_alloc(struct unit *unit, size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block) {
        unit->failure = (struct failure){.cause = "out of memory"};
        longjmp(*unit->on_failure, 1);
    }
    block->next = unit->blocks;
    unit->blocks = block;
    return block->bytes;
}

void *unit_grow(struct unit *unit, const void *array, size_t *capacity, size_t element_size)
{
    const size_t size = *capacity * element_size;
    void *larger = unit_alloc(unit, 2 * size + 4 * element_size);
    *capacity = 2 * *capacity + 4;
    return size ? memcpy(larger, array, size) : larger;
}

PRINTF_LIKE(2, 0) static char *format_list(struct unit *unit, const char *format, va_list args)
{
    va_list copy;
    va_copy(copy, args);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, copy) + 1;
    va_end(copy);
    char *result = unit_alloc(unit, size);
    (void)vsnprintf(result, size, format, args);
    return result;
}

char *unit_format(struct unit *unit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *result = format_list(unit, format, args);
    va_end(args);
    return result;
}

void unit_fail(struct unit *unit, struct position position, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    unit->failure = (struct failure){NULL, position, format_list(unit, format, args)};
    va_end(args);
    longjmp(*unit->on_failure, 1);
}

void text_add(struct unit *unit, text *text, const char *bytes, size_t n)
{
    while (text->capacity <= text->n + n)
        text->at = unit_grow(unit, text->at, &text->capacity, 1);
    memcpy(text->at + text->n, bytes, n);
    text->n += n;
    text->at[text->n] = '\0';
}

void text_print(struct unit *unit, text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *part = format_list(unit, format, args);
    va_end(args);
    text_add(unit, text, part, strlen(part));
}

size_t unit_line_start(const struct unit *unit, size_t offset)
{
    const size_t first = strncmp(unit->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (offset > first && unit->text[offset - 1] != '\n' && unit->text[offset - 1] != '\r')
        offset--;
    return offset;
}

bool has_name(name_list names, const char *name, size_t length)
{
    for (size_t i = 0; i < names.n; i++)
        if (strncmp(names.at[i], name, length) == 0 && !names.at[i][length])
            return true;
    return false;
}
