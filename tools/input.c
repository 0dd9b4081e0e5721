#include "input.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void report(struct input *input, enum severity severity, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(input->messages, "%s: %s", input->name, severity == WARNING ? "warning: " : "");
    vfprintf(input->messages, format, args);
    fputc('\n', input->messages);
    va_end(args);
    input->refused |= severity == ERROR;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(a, b);
}

void report_library_warning(const char *place, const char *cause, void *input)
{
    struct input *self = input;
    char *line = NULL;
    if (asprintf(&line, "%s: warning: %s\n", place ? place : self->name, cause) < 0)
        return;
    char *const *known = tsearch(line, &self->warnings, compare_lines);
    if (known && *known == line)
        fputs(line, self->messages);
    else
        free(line);
}

void forget_warnings(struct input *input)
{
    tdestroy(input->warnings, free);
    input->warnings = NULL;
}
