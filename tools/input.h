/* One input while it is worked on. */
#ifndef LOOM_TOOLS_INPUT_H
#define LOOM_TOOLS_INPUT_H

#include "arguments.h"
#include "files.h"

struct input {
    const struct arguments *arguments;
    const char *name;
    FILE *messages;
    struct side_file *side; /* written with the output; only for a lone input */
    bool refused;           /* messages has the cause */
    void *warnings;         /* a tree of tsearch, with those of the library that messages has */
    loom_ctx *ctx;
    /* Either the tree, or the other three. */
    loom_schedule *tree;
    loom_union_map *map, *options;
    loom_set *context;
};

enum severity { WARNING, ERROR };

/* Adds a line to the messages. */
__attribute__((format(printf, 3, 4))) void report(struct input *input, enum severity severity,
                                                  const char *format, ...);
/* The library's warning handler. Adds each warning once. */
void report_library_warning(const char *place, const char *cause, void *input);
void forget_warnings(struct input *input);

#endif
