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

/* A file that goes with the output, such as a bare module. */
struct side_file {
    const char *path; /* NULL if there is none */
    void *bytes;      /* for free() */
    size_t n_bytes;
};

/*
 * Writes the texts to path, or to standard output for NULL, and side unless it is NULL. Regular
 * files are replaced whole, and only once both are written. Reports a failure on standard error.
 */
bool write_output(const char *path, const char *const *texts, size_t n,
                  const struct side_file *side);

#endif
