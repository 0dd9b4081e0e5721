#include "input.h"

#include <stdarg.h>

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
