#include "support/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *without_comments(const char *text)
{
    char *kept = malloc(strlen(text) + 1), *end = kept;
    if (!kept)
        abort();
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (text[strspn(text, " \t")] != '#')
            end = mempcpy(end, text, length);
        text += length;
    }
    *end = '\0';
    return kept;
}

struct input input_split(const char *text)
{
    struct input input = {0};
    char *kept = without_comments(text);

    if (strstr(kept, "domain:")) {
        input.tree = kept;
        return input;
    }
    const char *start = kept;
    for (int i = 0; i < 3; i++) {
        const char *end = strchr(start, '}');
        if (!end)
            break;
        input.parts[i] = strndup(start, (size_t)(end + 1 - start));
        start = end + 1;
    }
    free(kept);
    return input;
}

void input_free(struct input *input)
{
    free(input->tree);
    for (int i = 0; i < 3; i++)
        free(input->parts[i]);
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;

    if (!file)
        return NULL;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = NULL;
    }
    (void)fclose(file);
    return text;
}
