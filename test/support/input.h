/* The text of a generator input: a schedule tree, or a schedule map, a context and options. */
#ifndef LOOM_TEST_INPUT_H
#define LOOM_TEST_INPUT_H

struct input {
    char *tree;     /* NULL for the map form */
    char *parts[3]; /* schedule, context, options; NULL where the text lacks one */
};

/* Leaves out the lines that are comments. */
struct input input_split(const char *text);
void input_free(struct input *input);
/* The caller frees the text. NULL if the file cannot be read. */
char *read_file(const char *path);

#endif
