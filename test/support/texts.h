/* Formatted strings that are freed together. */
#ifndef LOOM_TEST_TEXTS_H
#define LOOM_TEST_TEXTS_H

#include <stddef.h>

struct texts {
    char **at;
    size_t n;
};

__attribute__((format(printf, 2, 3), returns_nonnull)) const char *text_of(struct texts *texts,
                                                                           const char *format, ...);
/* list and item with the separator between them, or item alone if list is empty. */
const char *text_join(struct texts *texts, const char *list, const char *separator,
                      const char *item);
void texts_free(struct texts *texts);

/* Makes room for element n of an array that has grown one element at a time from NULL. */
__attribute__((returns_nonnull)) void *array_extend(void *array, size_t n, size_t element_size);

#define APPEND(array, n, ...)                                                                      \
    do {                                                                                           \
        const __typeof__(*(array)) appended = __VA_ARGS__;                                         \
        (array) = (__typeof__(array))array_extend((void *)(array), n, sizeof appended);            \
        (array)[(n)++] = appended;                                                                 \
    } while (0)

#endif
