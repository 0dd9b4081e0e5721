/* polyloom-cloog: CLooG's command line. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>

#include "files.h"
#include "generate.h"
#include "output.h"

static const char help[] =
    "Usage: polyloom-cloog [OPTION]... FILE\n"
    "Prints the loops for a .cloog or OpenScop file, as CLooG does. FILE may be stdin.\n"
    "Depths count from 1, and -1 is infinity.\n"
    "\n"
    "  -f DEPTH             split loops by their statements from this depth on (1)\n"
    "  -l DEPTH             below this depth, tied statements get loops of their own (-1)\n"
    "  -first-unroll DEPTH  from this depth on, unroll loops with a constant bound (-1)\n"
    "  -compilable VALUE    print a whole program, with every parameter at VALUE (0: do not)\n"
    "  -callable 1          print a function test() that calls hash() for each instance\n"
    "  -openscop            insist on OpenScop, which is recognised anyway\n"
    "  -o FILE              write FILE, which a failed run leaves as it was\n"
    "  -v, --version        print the version\n"
    "  -h, --help           print this text\n"
    "\n"
    "Accepted, with no effect: -strides N, -sh N, -esp N, -fsp N, -otl N, -block N, -stop N,\n"
    "-backtrack, -override, -q.\n";

static const struct flag {
    const char *name;
    size_t field; /* an int of CloogOptions */
    bool has_value;
} flags[] = {
    {"-f", offsetof(CloogOptions, f), true},
    {"-l", offsetof(CloogOptions, l), true},
    {"-first-unroll", offsetof(CloogOptions, first_unroll), true},
    {"-compilable", offsetof(CloogOptions, compilable), true},
    {"-callable", offsetof(CloogOptions, callable), true},
    {"-stop", offsetof(CloogOptions, stop), true},
    {"-strides", offsetof(CloogOptions, strides), true},
    {"-sh", offsetof(CloogOptions, sh), true},
    {"-esp", offsetof(CloogOptions, esp), true},
    {"-fsp", offsetof(CloogOptions, fsp), true},
    {"-otl", offsetof(CloogOptions, otl), true},
    {"-block", offsetof(CloogOptions, block), true},
    {"-backtrack", offsetof(CloogOptions, backtrack), false},
    {"-override", offsetof(CloogOptions, override), false},
    {"-openscop", offsetof(CloogOptions, openscop), false},
    {"-q", offsetof(CloogOptions, quiet), false},
    {"--quiet", offsetof(CloogOptions, quiet), false},
};

struct command {
    CloogOptions options; /* name is the input */
    const char *output;   /* NULL for standard output */
    const char *answer;   /* all that is wanted, if it is the help or the version */
};

static bool read_integer(const char *text, int *value)
{
    char *end = NULL;
    errno = 0;
    const long number = text ? strtol(text, &end, 10) : 0;
    *value = (int)number;
    return text && end > text && !*end && !errno && number >= INT_MIN && number <= INT_MAX;
}

/* Returns how many words it has used, or 0 after an error. */
static int read_flag(char *const *words, struct command *command)
{
    if (strcmp(words[0], "-o") == 0) {
        if (!words[1])
            fputs("polyloom-cloog: -o needs the name of a file\n", stderr);
        command->output = words[1] && strcmp(words[1], "stdout") != 0 ? words[1] : NULL;
        return words[1] ? 2 : 0;
    }
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        if (strcmp(words[0], flags[i].name) != 0)
            continue;
        int value = 1;
        if (flags[i].has_value && !read_integer(words[1], &value)) {
            fprintf(stderr, "polyloom-cloog: %s needs an integer, not '%s'\n", words[0],
                    words[1] ? words[1] : "");
            return 0;
        }
        memcpy((char *)&command->options + flags[i].field, &value, sizeof value);
        return 1 + flags[i].has_value;
    }
    /* Old scripts pass options that CLooG has dropped, such as -cpp 1. */
    fprintf(stderr, "polyloom-cloog: warning: ignoring the unknown option %s\n", words[0]);
    return read_integer(words[1], &(int){0}) ? 2 : 1;
}

static bool read_command(char **words, struct command *command)
{
    for (int used = 1; *words && !command->answer; words += used) {
        used = 1;
        if (strcmp(*words, "-h") == 0 || strcmp(*words, "--help") == 0) {
            command->answer = help;
        } else if (strcmp(*words, "-v") == 0 || strcmp(*words, "--version") == 0) {
            command->answer = "polyloom-cloog " PACKAGE_VERSION "\n";
        } else if (**words == '-' && !is_standard_input(*words)) {
            used = read_flag(words, command);
        } else if (command->options.name) {
            fprintf(stderr, "polyloom-cloog: expected one input, but got both %s and %s\n",
                    command->options.name, *words);
            used = 0;
        } else {
            command->options.name = *words;
        }
        if (used == 0)
            return false;
    }
    if (!command->answer && !command->options.name)
        fputs("polyloom-cloog: no input file; try -h\n", stderr);
    return command->answer || command->options.name;
}

static void warn(const char *place, const char *cause, void *name)
{
    fprintf(stderr, "%s: warning: %s\n", place ? place : (const char *)name, cause);
}

static bool is_endless(const struct node *node, const void *data)
{
    (void)data;
    return node->kind == NODE_LOOP && !node->last;
}

static bool read_input(struct clast_stmt *tree, const struct command *command)
{
    const CloogOptions *options = &command->options;
    const char *path = strcmp(options->name, "stdin") == 0 ? "-" : options->name;
    if (command->output && would_overwrite(command->output, path))
        return tree_fail(tree, "the output is also the input");
    size_t length = 0;
    char *text = read_text(path, &length);
    if (!text)
        return tree_fail(tree, strerror(errno));
    /* Warnings about loop types would be about what the user has not written. */
    loom_ctx_set_warning_handler(tree->ctx, warn, options->name);
    const bool is_read = tree_read(tree, text, length, options);
    loom_ctx_set_warning_handler(tree->ctx, NULL, NULL);
    free(text);
    return is_read && (!options->openscop || tree->scop->is_openscop ||
                       tree_fail(tree, "-openscop is given, but no line starts with <OpenScop>"));
}

/* The whole output, for free(). NULL after tree_fail. */
static char *translate(struct clast_stmt *tree, const struct command *command)
{
    const CloogOptions *options = &command->options;
    if (!read_input(tree, command) || !tree_generate(tree, options, true))
        return NULL;
    if (options->stop >= 0)
        warn(NULL, "-stop has no effect; all loops are generated", options->name);
    if (nodes_contain(tree->code, is_endless, NULL))
        warn(NULL, "a loop has no upper bound, so it never ends", options->name);
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    const bool is_printed = out && print_output(out, tree, options) && !ferror(out);
    if (out && fclose(out) == 0 && is_printed)
        return text;
    tree_fail(tree, NULL);
    free(text);
    return NULL;
}

static bool run(const struct command *command)
{
    const char *name = command->options.name;
    struct clast_stmt *tree = tree_open();
    char *text = tree ? translate(tree, command) : NULL;
    const char *failure = tree ? tree->failure : "out of memory";
    const bool has_place =
        strncmp(failure, name, strlen(name)) == 0 && failure[strlen(name)] == ':';
    if (!text)
        fprintf(stderr, "%s%s%s\n", has_place ? "" : name, has_place ? "" : ": ", failure);
    const bool is_done = text && write_output(command->output, (const char *const *)&text, 1, NULL);
    free(text);
    tree_free(tree);
    return is_done;
}

int main(int argc, char **argv)
{
    /* A file size limit then makes the write fail, which removes the unfinished file. */
    signal(SIGXFSZ, SIG_IGN);
    struct command command = {.options = default_options()};
    const bool is_done =
        read_command(argv + (argc > 0), &command) &&
        (command.answer ? write_output(NULL, &command.answer, 1, NULL) : run(&command));
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
