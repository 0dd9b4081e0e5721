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

/* A file to write. A regular one is written beside its place first, and then takes that place. */
struct output {
    const char *path; /* NULL for standard output */
    struct contents contents;
    char *temporary, *target; /* NULL unless it is regular */
    bool is_standard;
};

static bool write_beside(struct output *output, mode_t mode)
{
    const char *path = output->target;
    char *name = NULL;
    if (!path || asprintf(&name, "%.*s.polyloom-XXXXXX", (int)(last_part(path) - path), path) < 0)
        return false;
    const int descriptor = mkstemp(name);
    if (descriptor < 0) {
        free(name);
        return false;
    }
    output->temporary = name;
    return write_and_close(fdopen(descriptor, "w"), &output->contents) && chmod(name, mode) == 0;
}

static bool prepare(struct output *output)
{
    struct stat old;
    struct stat standard;
    const char *path = output->path;
    output->is_standard = !path;
    if (!path)
        return true;
    if (lstat(path, &old) != 0) {
        /* A name that can never be made must fail now, not when files take their places. */
        if (errno != ENOENT || !*path)
            return false;
        const mode_t mask = umask(0);
        umask(mask);
        output->target = strdup(path);
        return write_beside(output, 0666 & ~mask);
    }
    /* A device, a pipe or a link to a file that is not there has no contents to keep. */
    if (stat(path, &old) != 0 || !S_ISREG(old.st_mode))
        return true;
    output->is_standard = fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&old, &standard);
    if (output->is_standard)
        return true;
    output->target = access(path, W_OK) == 0 ? realpath(path, NULL) : NULL;
    return write_beside(output, old.st_mode & 0777);
}

static bool write_unless_regular(struct output *output)
{
    return output->temporary ||
           write_and_close(output->is_standard ? stdout : fopen(output->path, "w"),
                           &output->contents);
}

static bool take_place(struct output *output)
{
    if (output->temporary && rename(output->temporary, output->target) != 0)
        return false;
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

/* Each stage is done for all outputs before the next, so a failure replaces no file. */
static bool write_all(struct output *outputs, size_t n)
{
    bool (*const stages[])(struct output *) = {prepare, write_unless_regular, take_place};
    bool done = true;
    for (size_t i = 0; done && i < n * (sizeof stages / sizeof *stages); i++) {
        struct output *output = &outputs[i % n];
        done = stages[i / n](output);
        if (!done)
            fprintf(stderr, "polyloom: cannot write %s: %s\n",
                    output->path ? output->path : "standard output", strerror(errno));
    }
    for (size_t i = 0; i < n; i++) {
        if (outputs[i].temporary)
            unlink(outputs[i].temporary);
        free(outputs[i].temporary);
        free(outputs[i].target);
    }
    return done;
}

bool write_output(const char *path, const char *const *texts, size_t n,
                  const struct side_file *side)
{
    struct output outputs[2];
    size_t n_outputs = 0;
    if (side && side->path)
        outputs[n_outputs++] = (struct output){
            .path = side->path, .contents = {.bytes = side->bytes, .n_bytes = side->n_bytes}};
    outputs[n_outputs++] =
        (struct output){.path = path, .contents = {.texts = texts, .n_texts = n}};
    return write_all(outputs, n_outputs);
}
