/* One C file while it is worked on: its memory, its failures, and what libclang found in it. */
#ifndef LOOM_CFRONT_UNIT_H
#define LOOM_CFRONT_UNIT_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* A growing array in the memory of a unit. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t n, capacity;                                                                        \
    }
#define LIST_PUSH(unit, list, ...)                                                                 \
    do {                                                                                           \
        __typeof__(*(list).at) list_pushed = __VA_ARGS__;                                          \
        if ((list).n == (list).capacity)                                                           \
            (list).at = unit_grow(unit, (list).at, &(list).capacity, sizeof list_pushed);          \
        (list).at[(list).n++] = list_pushed;                                                       \
    } while (0)

typedef LIST(const char *) name_list;

/* Always ends with a NUL, unless at is NULL. */
typedef LIST(char) text;

/* The column counts characters. */
struct position {
    unsigned line, column;
};

struct failure {
    const char *file;         /* NULL for the unit's own */
    struct position position; /* its line is 0 if there is none */
    const char *cause;
};

struct unit {
    const char *file, *text;
    size_t length;
    name_list macros; /* defined outside the system's headers */
    LIST(struct region) regions;
    struct block *blocks;
    jmp_buf *on_failure;
    struct failure failure;
};

/* Runs work. Returns false, with unit->failure set, if it fails. */
bool unit_try(struct unit *unit, void (*work)(struct unit *unit, void *data), void *data);
_Noreturn void unit_fail(struct unit *unit, struct position position, const char *format, ...)
    PRINTF_LIKE(3, 4);
void unit_free(struct unit *unit);

/* These fail if there is no memory. What they return lasts as long as the unit. */

/* Filled with zeros. */
void *unit_alloc(struct unit *unit, size_t size);
void *unit_grow(struct unit *unit, const void *array, size_t *capacity, size_t element_size);
char *unit_format(struct unit *unit, const char *format, ...) PRINTF_LIKE(2, 3);
void text_add(struct unit *unit, text *text, const char *bytes, size_t n);
void text_print(struct unit *unit, text *text, const char *format, ...) PRINTF_LIKE(3, 4);

size_t unit_line_start(const struct unit *unit, size_t offset);
bool has_name(name_list names, const char *name, size_t length);

static inline bool is_name_character(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26 || (unsigned char)(c - '0') < 10 || c == '_';
}

#endif
