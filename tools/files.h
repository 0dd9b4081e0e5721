/* Reading inputs and writing the output. */
#ifndef LOOM_TOOLS_FILES_H
#define LOOM_TOOLS_FILES_H

#include <stdbool.h>
#include <stddef.h>

bool is_standard_input(const char *path);
/* Whether the input is the regular file that output names. */
bool would_overwrite(const char *output, const char *input);
/* Whether writing to both would write one file, which need not exist yet. */
bool are_same_place(const char *a, const char *b);

/* The text up to and including the first NUL, if any, for free(). NULL, with errno, on failure. */
char *read_text(const char *path, size_t *length);

/*
 * Writes the texts to path, or to standard output for NULL. A regular file is replaced whole or
 * not at all. Reports a failure on standard error.
 */
bool write_output(const char *path, const char *const *texts, size_t n);
/* Replaces a file in the same way. False, with errno, on failure. */
bool write_bytes(const char *path, const void *bytes, size_t n);

#endif
