#include "files.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool would_overwrite(const char *output, const char *input)
{
    struct stat target;
    struct stat source;
    return stat(output, &target) == 0 && S_ISREG(target.st_mode) &&
           (is_standard_input(input) ? fstat(STDIN_FILENO, &source) : stat(input, &source)) == 0 &&
           is_same_file(&target, &source);
}

static bool stat_folder(const char *path, struct stat *status)
{
    char *copy = strdup(path);
    const bool found = copy && stat(dirname(copy), status) == 0;
    free(copy);
    return found;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool are_same_place(const char *a, const char *b)
{
    struct stat of_a;
    struct stat of_b;
    return would_overwrite(a, b) ||
           (strcmp(last_part(a), last_part(b)) == 0 && stat_folder(a, &of_a) &&
            stat_folder(b, &of_b) && is_same_file(&of_a, &of_b));
}

char *read_text(const char *path, size_t *length)
{
    FILE *file = is_standard_input(path) ? stdin : fopen(path, "r");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t n = getdelim(&text, &capacity, '\0', file);
    const int cause = errno;
    const bool failed = ferror(file) || (n < 0 && !feof(file));
    if (file != stdin)
        fclose(file);
    *length = n < 0 ? 0 : (size_t)n;
    if (n >= 0 && !failed)
        return text;
    free(text);
    errno = cause;
    return failed ? NULL : strdup("");
}

/* The texts, and then the bytes. */
struct contents {
    const char *const *texts;
    size_t n_texts;
    const void *bytes;
    size_t n_bytes;
};

/* Closes file, which may be NULL after a failure. */
static bool write_and_close(FILE *file, const struct contents *contents)
{
    if (!file)
        return false;
    bool written = true;
    for (size_t i = 0; written && i < contents->n_texts; i++)
        written = fputs(contents->texts[i], file) != EOF;
    if (written && contents->n_bytes)
        written = fwrite(contents->bytes, contents->n_bytes, 1, file) == 1;
    const int cause = errno;
    if (fclose(file) != 0)
        return false;
    errno = cause;
    return written;
}

static bool replace(const char *path, mode_t mode, const struct contents *contents)
{
    const char *slash = strrchr(path, '/');
    char *temporary = NULL;
    if (asprintf(&temporary, "%.*s.polyloom-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path) < 0)
        return false;
    const int descriptor = mkstemp(temporary);
    const bool done = descriptor >= 0 && write_and_close(fdopen(descriptor, "w"), contents) &&
                      chmod(temporary, mode) == 0 && rename(temporary, path) == 0;
    const int cause = errno;
    if (!done && descriptor >= 0)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return done;
}

static bool write_file(const char *path, const struct contents *contents)
{
    struct stat old;
    struct stat standard;
    if (lstat(path, &old) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        return replace(path, 0666 & ~mask, contents);
    }
    /* A device, a pipe or a link to a file that is not there has no contents to keep. */
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return write_and_close(fopen(path, "w"), contents);
    if (fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&old, &standard))
        return write_and_close(stdout, contents);
    char *target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    const bool done = target && replace(target, old.st_mode & 0777, contents);
    free(target);
    return done;
}

bool write_bytes(const char *path, const void *bytes, size_t n)
{
    return write_file(path, &(const struct contents){.bytes = bytes, .n_bytes = n});
}

bool write_output(const char *path, const char *const *texts, size_t n)
{
    const struct contents contents = {.texts = texts, .n_texts = n};
    if (path ? write_file(path, &contents) : write_and_close(stdout, &contents))
        return true;
    fprintf(stderr, "polyloom: cannot write %s: %s\n", path ? path : "standard output",
            strerror(errno));
    return false;
}
