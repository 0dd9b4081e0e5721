#include "support/texts.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *array_extend(void *array, size_t n, size_t element_size)
{
    if (n & (n - 1))
        return array;
    void *larger = realloc(array, (n ? 2 * n : 1) * element_size);
    if (!larger)
        abort();
    return larger;
}

const char *text_of(struct texts *texts, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    APPEND(texts->at, texts->n, text);
    return text;
}

const char *text_join(struct texts *texts, const char *list, const char *separator,
                      const char *item)
{
    return *list ? text_of(texts, "%s%s%s", list, separator, item) : item;
}

void texts_free(struct texts *texts)
{
    for (size_t i = 0; i < texts->n; i++)
        free(texts->at[i]);
    free((void *)texts->at);
    *texts = (struct texts){0};
}
